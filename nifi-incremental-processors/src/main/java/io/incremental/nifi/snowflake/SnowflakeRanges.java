package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.stream.Collectors;

final class SnowflakeRanges implements Ranges {
    private final Expressions expressions = new SnowflakeExpressions();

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

    @Override
    public String fingerprint(final Columns columns) {
        return checksum(columns.list());
    }

    @Override
    public String infinity() {
        return "'inf'";
    }
}
