package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;

/** One way to join rows by key, where NULL parts match each other. */
public record KeyMatch(Columns key, Rows rows, Equality equality) {
    /** The keys that a join serves. */
    public enum Rows {
        ALL,
        WITHOUT_NULL,
        WITH_NULL
    }

    /** The condition that two values of a column are equal. */
    public interface Equality {
        String of(Column column, String left, String right);
    }

    public static KeyMatch nullSafe(final Columns key) {
        return new KeyMatch(key, Rows.ALL, KeyMatch::notDistinct);
    }

    public static KeyMatch withoutNulls(final Columns key) {
        return new KeyMatch(key, Rows.WITHOUT_NULL, (column, left, right) -> left + " = " + right);
    }

    public static String notDistinct(final Column column, final String left, final String right) {
        return "(%s IS NOT DISTINCT FROM %s)".formatted(left, right);
    }

    /** The condition that this join serves a row. */
    public String covers(final String alias) {
        return switch (rows) {
            case ALL -> "TRUE";
            case WITHOUT_NULL -> key.join(" AND ", column -> column.of(alias) + " IS NOT NULL");
            case WITH_NULL -> "(" + key.join(" OR ", column -> column.of(alias) + " IS NULL") + ")";
        };
    }

    public String on(final String left, final String right) {
        final String equal = key.join(" AND ", column -> equality.of(column, column.of(left), column.of(right)));
        return rows == Rows.WITH_NULL ? equal + " AND " + covers(right) : equal;
    }
}
