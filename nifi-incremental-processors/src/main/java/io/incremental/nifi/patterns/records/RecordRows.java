package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.RowStream;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.load.PartialRows;
import io.incremental.nifi.load.Supply;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records as a table's rows. Every value is checked against its column. */
final class RecordRows implements Supply, RowSource {
    private final Records records;
    private final Mapping mapping;
    private final long held;
    private final Optional<Columns> lacking;
    private final Columns original;
    private long seen;

    /**
     * The first {@code held} records are left out, because the table has them from an earlier load of the file. For
     * partial records, {@code lacking} has the columns that follow the file's own, and {@code original}
     * those that the table began with.
     */
    RecordRows(
            final Records records,
            final Mapping mapping,
            final long held,
            final Optional<Columns> lacking,
            final Columns original) {
        this.original = original;
        this.lacking = lacking;
        this.held = held;
        this.records = records;
        this.mapping = mapping;
    }

    @Override
    public Columns columns() {
        return lacking.map(mapping.columns()::plus).orElseGet(mapping::columns);
    }

    @Override
    public boolean isPartial() {
        return lacking.isPresent();
    }

    @Override
    public RowSource rows() {
        return this;
    }

    @Override
    public long send(final RowStream stream) {
        final List<Mapping.@Nullable Target> targets = mapping.targets();
        seen = 0;
        records.forEach((values, number) -> {
            if (++seen <= held) {
                return;
            }
            for (int index = 0; index < targets.size(); index++) {
                final Mapping.Target target = targets.get(index);
                final Object value = index < values.length ? values[index] : null;
                if (target != null) {
                    stream.field(value == null ? null : text(value, target, number));
                } else if (value != null && !value.toString().isBlank()) {
                    throw Failure.badData(
                            "In %s, field %d has a value but no name."
                                    .formatted(records.format().place(number), index + 1),
                            "Name the field in the header, or remove it.");
                }
            }
            lacking.ifPresent(others -> {
                others.list().forEach(column -> stream.field(null));
                stream.field(given(targets));
                stream.field(Long.toString(seen));
            });
            stream.endRow();
        });
        return seen - held;
    }

    private String given(final List<Mapping.@Nullable Target> targets) {
        final List<Column> columns = IntStream.range(0, targets.size())
                .filter(records::has)
                .mapToObj(targets::get)
                .flatMap(Stream::ofNullable)
                .map(Mapping.Target::column)
                .toList();
        return PartialRows.given(original.with(columns), original);
    }

    private @Nullable String text(final Object value, final Mapping.Target target, final long number) {
        try {
            return target.cells().text(value);
        } catch (final Unfit e) {
            throw Failure.badData(
                    "In %s, the value %s for the column %s (%s) %s."
                            .formatted(
                                    records.format().place(number),
                                    Failure.excerpt(String.valueOf(value)),
                                    target.column(),
                                    target.column().type(),
                                    e.getMessage()),
                    "Correct the value, change the column's type, or set a Record Reader with the file's schema and"
                            + " formats.");
        }
    }
}
