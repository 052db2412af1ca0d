package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.stream.Collectors;

final class SnowflakeRanges implements Ranges {
    private final Expressions expressions = new SnowflakeExpressions();
    private final Types types = new SnowflakeTypes();

    @Override
    public long rows() {
        return 500_000;
    }

    @Override
    public String checksum(final List<Column> columns) {
        return columns.stream()
                .map(column -> expressions.comparable(column, column.toString()))
                .collect(Collectors.joining(", ", "HASH(", ")"));
    }

    /** HASH promises one result for equal numbers of any type, but for times only within one type. */
    @Override
    public String fingerprint(final Columns columns) {
        return "HASH(" + columns.join(", ", this::inWidestType) + ")";
    }

    @Override
    public String infinity() {
        return "'inf'";
    }

    private String inWidestType(final Column column) {
        return types.parse(column.type())
                .filter(type -> type.family().hasTime())
                .map(type -> "CAST(%s AS %s)".formatted(column, types.spelling(type)))
                .orElseGet(() -> expressions.comparable(column, column.toString()));
    }
}
