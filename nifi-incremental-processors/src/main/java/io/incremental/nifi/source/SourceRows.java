package io.incremental.nifi.source;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.RowStream;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One query's rows, streamed through JDBC.
 *
 * @param narrowed the columns whose values have to be checked, because the warehouse would round some
 */
record SourceRows(
        Warehouse warehouse,
        SourceSession session,
        SourceTable table,
        List<SourceColumn> columns,
        String filter,
        Predicate<SourceColumn> narrowed,
        boolean truncateTimes)
        implements RowSource {
    static final String STAGE = "Read Source Rows";

    static Failure unfit(final SourceTable table, final SourceColumn column, final Unfit reason) {
        return unfit(table, column, String.valueOf(reason.getMessage()), "Correct the value");
    }

    private static Failure unfit(
            final SourceTable table, final SourceColumn column, final String reason, final String remedy) {
        return new Failure(
                ErrorCode.BAD_DATA,
                "A value of the column %s of %s %s.".formatted(Failure.excerpt(column.name()), table.label(), reason),
                remedy + ", or extract a view that casts the column.");
    }

    @Override
    public long send(final RowStream stream) {
        final Vendor vendor = session.vendor();
        final String values = columns.stream()
                .map(column -> vendor.select(column, column.sql()))
                .collect(Collectors.joining(", "));
        final List<UnaryOperator<String>> checks =
                columns.stream().map(this::check).toList();
        final Stage stage = warehouse.stage(
                STAGE, "source/select", Map.of("values", values, "table", table.sql(), "filter", filter));
        return session.query(stage, (results, watch) -> {
            long rows = 0;
            while (results.next()) {
                for (int index = 0; index < columns.size(); index++) {
                    try {
                        final String value = vendor.read(results, index + 1, columns.get(index));
                        stream.field(value == null ? null : checks.get(index).apply(value));
                    } catch (final Unfit e) {
                        throw unfit(table, columns.get(index), e);
                    }
                }
                stream.endRow();
                rows++;
            }
            // A driver may end a cancelled result as if it were complete.
            watch.check();
            return rows;
        });
    }

    private UnaryOperator<String> check(final SourceColumn column) {
        if (column.family() == Family.TEXT) {
            final BulkPath path = BulkPath.of(warehouse.dialect());
            return value -> {
                path.requireText(value);
                return value;
            };
        }
        if (!narrowed.test(column)) {
            return UnaryOperator.identity();
        }
        final ValueType held = warehouse.dialect().types().nearest(Objects.requireNonNull(column.type()));
        if (held.family() == Family.DECIMAL) {
            return value -> Objects.requireNonNull(Values.fit(value, held));
        }
        return value -> {
            if (!truncateTimes && Times.finerThan(value, held.scale())) {
                throw unfit(
                        table,
                        column,
                        "has more than the warehouse's %d digits of a second".formatted(held.scale()),
                        "Set Truncate To Microseconds to true");
            }
            return Times.toMicroseconds(value);
        };
    }
}
