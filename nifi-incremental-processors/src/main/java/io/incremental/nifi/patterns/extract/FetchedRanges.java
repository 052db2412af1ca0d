package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.late.Checksum;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceSession;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ranges of a source with no known hash function. Its rows are fetched and hashed here, without large objects. */
final class FetchedRanges implements RangeSource {
    static final long RANGE_ROWS = 1_000;

    private final SourceWatermark watermark;
    private final List<SourceColumn> columns;
    private final SourceSession session;

    private interface Reader {
        void read(ResultSet results, String watermark, Checksum row) throws SQLException;
    }

    FetchedRanges(final SourceWatermark watermark, final List<SourceColumn> columns) {

        this.watermark = watermark;
        this.columns = columns.stream()
                .filter(column -> column.family() != Family.BINARY
                        && column.family() != Family.JSON
                        && !ValueType.text(0).equals(column.type()))
                .toList();
        this.session = watermark.source().session();
    }

    @Override
    public long rangeRows() {
        return RANGE_ROWS;
    }

    @Override
    public boolean countsCheaply() {
        return false;
    }

    @Override
    public List<Finding> check(final List<Probe> probes) {
        return probes.stream().map(this::check).toList();
    }

    @Override
    public Optional<Finding> checkUncommitted(final Probe probe) {
        return session.uncommitted(() -> check(probe));
    }

    @Override
    public List<Piece> cut(final String suffix, final Window.Range range) {
        final List<Piece> pieces = new ArrayList<>();
        final StringBuilder previous = new StringBuilder();
        final String filter = "%s\nORDER BY %s"
                .formatted(
                        watermark.sql().within(range),
                        watermark.table().sql() + "." + watermark.column().sql());
        fetch("Sum Up Ranges", "0", columns, filter, (results, value, row) -> {
            if (pieces.isEmpty()
                    || (pieces.getLast().checksum().rows() >= RANGE_ROWS && !value.contentEquals(previous))) {
                pieces.add(new Piece(value, row));
            } else {
                final Piece last = pieces.removeLast();
                pieces.add(new Piece(last.low(), last.checksum().plus(row)));
            }
            previous.replace(0, previous.length(), value);
        });
        return pieces;
    }

    private Finding check(final Probe probe) {
        final Map<Integer, Checksum> checksums = new HashMap<>();
        sum(probe.whole(), 0, columns, checksums);
        sum(probe.light(), probe.whole().size(), List.of(), checksums);
        if (!probe.measure()) {
            return new Finding(checksums, null, 0);
        }
        final String filter = watermark.sql().after(probe.frontier()) + " AND " + watermark.isSettled();
        final Optional<String> newest =
                watermark.source().highest("Find Newest Row", watermark.table(), watermark.column(), filter);
        return new Finding(checksums, newest.map(watermark::asBound).orElse(null), 0);
    }

    private void sum(
            final List<Window.Range> ranges,
            final int first,
            final List<SourceColumn> hashed,
            final Map<Integer, Checksum> checksums) {
        if (!ranges.isEmpty()) {
            fetch(
                    "Check Ranges",
                    watermark.sql().position(ranges, first),
                    hashed,
                    watermark.sql().withinAny(ranges),
                    (results, value, row) -> checksums.merge(results.getInt(hashed.size() + 2), row, Checksum::plus));
        }
    }

    /** The position comes last, because some drivers read a row's values only in order. */
    private void fetch(
            final String stage,
            final String position,
            final List<SourceColumn> hashed,
            final String filter,
            final Reader reader) {
        final String values = Stream.concat(Stream.of(watermark.column()), hashed.stream())
                .map(column -> session.vendor().select(column, column.sql()))
                .collect(Collectors.joining(", ", "", ", " + position));
        session.forEach(session.select(stage, values, watermark.table().sql(), filter), results -> {
            final String value = String.valueOf(watermark.readBound(results));
            final StringBuilder contents = new StringBuilder(value);
            for (int index = 0; index < hashed.size(); index++) {
                contents.append('\0').append(results.getString(index + 2));
            }
            reader.read(results, value, new Checksum(1, hash(value), hash(contents.toString())));
        });
    }

    private static BigInteger hash(final String text) {
        return BigInteger.valueOf(
                UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits());
    }
}
