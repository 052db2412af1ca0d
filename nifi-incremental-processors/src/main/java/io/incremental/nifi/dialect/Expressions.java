package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.Optional;

/** SQL expressions that compare, print and find values. The defaults are standard SQL. */
public interface Expressions {
    /** An expression that finds a row again within a transaction, if the warehouse has one. */
    default Optional<String> rowAddress(final Columns columns) {
        return Optional.empty();
    }

    /** A value in a form that can be compared and sorted. */
    default String comparable(final Column column, final String value) {
        return value;
    }

    /** Like {@link #comparable}, for finding a change that a collation could hide. */
    default String exact(final Column column, final String value) {
        return comparable(column, value);
    }

    /** Text of another type, in a form that compares as it will once the column holds it. It is never cut short. */
    default String asHeldText(final Column column, final String value) {
        return value;
    }

    /** A value as text that {@link Dialect#literal} turns back into the same value, whatever the session's settings. */
    default String asText(final Column column, final String value) {
        return "CAST(" + value + " AS VARCHAR)";
    }

    /** Whether MAX finds a column's highest value faster than the first row of a descending order does. */
    default boolean prefersMax(final Column column) {
        return false;
    }

    /** How many columns a select list may have. */
    default int mostSelected() {
        return Integer.MAX_VALUE;
    }

    /** Whether literal bounds on the column let the warehouse skip parts of a table. */
    default boolean prunesBy(final Column column) {
        return false;
    }

    /** One way to join all rows by key, for two small sets that have no index. */
    default KeyMatch hashedMatch(final Columns key) {
        return KeyMatch.nullSafe(key);
    }

    /** The joins by key that together cover each row once. */
    default List<KeyMatch> keyMatches(final Columns key) {
        return List.of(KeyMatch.nullSafe(key));
    }
}
