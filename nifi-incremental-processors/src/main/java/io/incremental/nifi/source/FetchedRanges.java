package io.incremental.nifi.source;

import io.incremental.nifi.late.Checksum;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Window;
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

/** The ranges of a source that has no hash function that we know. Its rows are fetched, without their large objects. */
final class FetchedRanges implements RangeSource {
    static final long RANGE_ROWS = 1_000;

    private final Warehouse warehouse;
    private final SourceWatermark watermark;
    private final List<SourceColumn> columns;
    private final Vendor vendor;

    private interface Reader {
        void read(ResultSet results, String watermark, Checksum row) throws SQLException;
    }

    FetchedRanges(final Warehouse warehouse, final SourceWatermark watermark, final List<SourceColumn> columns) {
        this.warehouse = warehouse;
        this.watermark = watermark;
        this.columns = columns.stream()
                .filter(column -> column.family() != Family.BINARY
                        && column.family() != Family.JSON
                        && !ValueType.text(0).equals(column.type()))
                .toList();
        this.vendor = watermark.session().vendor();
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
        return watermark.session().uncommitted(() -> check(probe));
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
        final List<String> newest = new ArrayList<>();
        if (probe.measure()) {
            final String highest = vendor.select(
                    watermark.column(), "MAX(" + watermark.column().sql() + ")");
            final String filter = watermark.sql().after(probe.frontier()) + " AND " + watermark.isSettled();
            watermark.session().query(select("Find Newest Row", highest, filter), (results, watch) -> {
                Optional.ofNullable(results.next() ? watermark.read(results, 1) : null)
                        .ifPresent(newest::add);
                return newest.size();
            });
        }
        return new Finding(checksums, newest.isEmpty() ? null : newest.getFirst(), 0);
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
                .map(column -> vendor.select(column, column.sql()))
                .collect(Collectors.joining(", ", "", ", " + position));
        watermark.session().query(select(stage, values, filter), (results, watch) -> {
            long rows = 0;
            for (; results.next(); rows++) {
                final String value = String.valueOf(watermark.read(results, 1));
                final StringBuilder contents = new StringBuilder(value);
                for (int index = 0; index < hashed.size(); index++) {
                    contents.append('\0').append(results.getString(index + 2));
                }
                reader.read(results, value, new Checksum(1, hash(value), hash(contents.toString())));
            }
            watch.check();
            return rows;
        });
    }

    private Stage select(final String stage, final String values, final String filter) {
        return warehouse.stage(
                stage,
                "source/select",
                Map.of("values", values, "table", watermark.table().sql(), "filter", filter));
    }

    private static BigInteger hash(final String text) {
        return BigInteger.valueOf(
                UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits());
    }
}
