package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;

final class SnowflakeExpressions implements Expressions {
    @Override
    public String comparable(final Column column, final String value) {
        return column.kind() == Kind.OPAQUE ? "ST_ASEWKB(" + value + ")" : value;
    }

    /** A table takes its collations from its source or its account, so any text may have one. */
    @Override
    public String exact(final Column column, final String value) {
        return column.kind() == Kind.TEXT ? "COLLATE(" + value + ", '')" : comparable(column, value);
    }

    @Override
    public String asText(final Column column, final String value) {
        return switch (column.kind()) {
            case DATE -> SnowflakeTimes.date(value);
            case TIMESTAMP -> SnowflakeTimes.timestamp(value);
            case TIMESTAMP_TZ -> SnowflakeTimes.zoned(value);
            case FLOAT -> SnowflakeFloats.text(value);
            // A geospatial value cannot be cast to text.
            case OPAQUE -> "ST_ASEWKT(" + value + ")";
            case NUMBER, TEXT, ORDERED ->
                column.type().matches("TIME(\\(\\d\\))?")
                        ? SnowflakeTimes.time(value)
                        : Expressions.super.asText(column, castable(column, value));
        };
    }

    /** MAX is answered from metadata. */
    @Override
    public boolean prefersMax(final Column column) {
        return column.kind() != Kind.ORDERED && column.kind() != Kind.OPAQUE;
    }

    /** Text is left out, because two collations may order it differently. */
    @Override
    public boolean prunesBy(final Column column) {
        return column.kind().isTemporal() || column.type().startsWith("NUMBER");
    }

    /** A vector or a structured value has no cast to text. The catalog names a structured ARRAY like any other. */
    private static String castable(final Column column, final String value) {
        return switch (column.type()) {
            case "VECTOR" -> "CAST(" + value + " AS ARRAY)";
            case "ARRAY", "OBJECT", "MAP" -> "CAST(" + value + " AS VARIANT)";
            default -> value;
        };
    }
}
