package io.incremental.nifi.patterns.inspect;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A page of a table's rows. Values are the user's text.
 *
 * @param sort the column to sort by; null for the table's key
 */
public record RowQuery(List<Filter> filters, @Nullable String sort, boolean descending, int page) {
    public static final int PAGE_SIZE = 50;
    public static final int VALUE_LENGTH = 2000;

    private static final int MAX_FILTERS = 20;
    private static final int MAX_PAGE = 2000;

    public enum Test {
        EQUALS("="),
        DIFFERS("IS DISTINCT FROM"),
        AT_LEAST(">="),
        AT_MOST("<="),
        CONTAINS(""),
        IS_NULL("IS NULL"),
        IS_NOT_NULL("IS NOT NULL");

        private final String operator;

        Test(final String operator) {
            this.operator = operator;
        }
    }

    public record Filter(String column, Test test, String value) {
        public Filter {
            Objects.requireNonNull(column);
            Objects.requireNonNull(test);
            Objects.requireNonNull(value);
        }
    }

    public RowQuery {
        filters = List.copyOf(filters);
    }

    /** One row more than a page holds, if there is one. */
    Answer read(final Warehouse warehouse, final Description table, final Columns key) {
        if (filters.size() > MAX_FILTERS || page < 0 || page >= MAX_PAGE) {
            throw Failure.limitExceeded(
                    "A preview has at most %d filters and %d pages.".formatted(MAX_FILTERS, MAX_PAGE),
                    "Narrow it with a filter.");
        }
        final Columns columns = table.columns();
        final Columns sorted = columns.with(sort == null ? List.of() : List.of(column(table, sort)));
        final Map<String, ?> model = Map.of(
                "table",
                table.name(),
                "columns",
                columns.join(", ", column -> shown(warehouse, column)),
                "filter",
                filters.isEmpty()
                        ? "TRUE"
                        : filters.stream()
                                .map(filter -> condition(warehouse, column(table, filter.column), filter))
                                .collect(Collectors.joining(" AND ")),
                "order",
                sorted.plus(key.without(sorted))
                        .join(
                                ", ",
                                column -> warehouse.expressions().comparable(column, column.of("t"))
                                        + (descending ? " DESC" : "")),
                "limit",
                PAGE_SIZE + 1,
                "offset",
                page * PAGE_SIZE);
        return warehouse.executor().ask(warehouse.stage("Preview Rows", "page/rows", model));
    }

    /** A value may be larger than NiFi's heap. */
    private static String shown(final Warehouse warehouse, final Column column) {
        return !column.kind().isNumeric() && !column.kind().isTemporal()
                ? "LEFT(%s, %d) AS %s".formatted(text(warehouse, column), VALUE_LENGTH + 1, column)
                : column.of("t");
    }

    private static String text(final Warehouse warehouse, final Column column) {
        return column.kind() == Kind.OPAQUE || column.kind() == Kind.ORDERED
                ? warehouse.expressions().asText(column, column.of("t"))
                : "CAST(%s AS VARCHAR)".formatted(column.of("t"));
    }

    private static String condition(final Warehouse warehouse, final Column column, final Filter filter) {
        final String value = column.of("t");
        final String text = text(warehouse, column);
        return switch (filter.test) {
            case IS_NULL, IS_NOT_NULL -> value + " " + filter.test.operator;
            case CONTAINS -> "POSITION(LOWER(%s) IN LOWER(%s)) > 0".formatted(warehouse.literal(filter.value), text);
            default ->
                column.kind() == Kind.OPAQUE
                        ? String.join(" ", text, filter.test.operator, warehouse.literal(filter.value))
                        : String.join(" ", value, filter.test.operator, operand(warehouse, column, filter.value));
        };
    }

    /** A cast to the column's own type would round a number, and find rows that do not match. */
    private static String operand(final Warehouse warehouse, final Column column, final String typed) {
        if (column.kind() != Kind.NUMBER) {
            return warehouse.dialect().literal(column, column.kind() == Kind.TEXT ? typed : typed.strip());
        }
        if (!typed.strip().matches("[-+]?\\d{1,100}(\\.\\d{1,100})?")) {
            throw Failure.invalidSetting(
                    "%s holds numbers, and %s is none.".formatted(column, Failure.excerpt(typed)),
                    "Write digits, with a point before any decimals.");
        }
        return typed.strip();
    }

    private static Column column(final Description table, final String name) {
        return table.columns()
                .named(name)
                .orElseThrow(() -> new Failure(
                        ErrorCode.UNKNOWN_COLUMN,
                        "%s has no column %s.".formatted(table.name(), Failure.excerpt(name)),
                        "Refresh the page."));
    }
}
