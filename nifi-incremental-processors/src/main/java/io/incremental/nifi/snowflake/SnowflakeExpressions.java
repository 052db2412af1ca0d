package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;

final class SnowflakeExpressions implements Expressions {
    @Override
    public String comparable(final Column column, final String value) {
        return column.kind() == Kind.OPAQUE ? "ST_ASEWKB(" + value + ")" : value;
    }

    @Override
    public String asText(final Column column, final String value) {
        return switch (column.kind()) {
            case DATE -> SnowflakeTimes.date(value);
            case TIMESTAMP -> SnowflakeTimes.timestamp(value);
            case TIMESTAMP_TZ -> SnowflakeTimes.zoned(value);
            case NUMBER, FLOAT, TEXT, ORDERED, OPAQUE ->
                column.type().matches("TIME(\\(\\d\\))?")
                        ? SnowflakeTimes.time(value)
                        : Expressions.super.asText(column, value);
        };
    }

    /** A FLOAT's text may have only ten digits, so the value is first lowered by more than rounding can add. */
    @Override
    public String asLowerBound(final Column column, final String value) {
        return asText(
                column,
                column.kind() == Kind.FLOAT ? "%1$s * IFF(%1$s > 0, 0.99999999, 1.00000001)".formatted(value) : value);
    }

    /** MAX is answered from metadata. */
    @Override
    public boolean prefersMax(final Column column) {
        return column.kind() != Kind.ORDERED && column.kind() != Kind.OPAQUE;
    }
}
