package io.incremental.nifi.source;

import io.incremental.nifi.sql.ValueType;

/**
 * Another way to read a column, for when it holds a value that its usual type in the warehouse cannot.
 *
 * @param needed the condition, in the source's SQL, for a row with such a value
 * @param column the column as it is then read
 * @param keepsOrder whether its values still sort as they do in the source
 */
public record Fallback(String needed, SourceColumn column, boolean keepsOrder) {
    /** Text without the zeros that end a fraction, so that every database prints a number or a time alike. */
    public static String trimmed(final String text) {
        return "CASE WHEN %1$s LIKE '%%.%%' THEN TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %1$s)) ELSE %1$s END"
                .formatted(text);
    }

    /** The condition that a number has more digits, before or after its point, than the type. */
    public static String exceeds(final String number, final ValueType type) {
        return "ABS(%1$s) >= 1%2$s OR %1$s <> ROUND(%1$s, %3$d)"
                .formatted(number, "0".repeat(type.size() - type.scale()), type.scale());
    }

    /** The condition that a date is infinite, or outside the years 1 to 9999. */
    public static String offTheCalendar(final String date) {
        return "%1$s < '0001-01-01' OR %1$s >= '10000-01-01'".formatted(date);
    }
}
