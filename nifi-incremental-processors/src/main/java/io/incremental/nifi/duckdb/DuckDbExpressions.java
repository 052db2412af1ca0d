package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Optional;

final class DuckDbExpressions implements Expressions {
    @Override
    public String exact(final Column column, final String value) {
        return column.kind() == Kind.TEXT ? "CAST(%s AS VARCHAR) COLLATE C".formatted(value) : value;
    }

    /** Only plain equality lets a small batch's keys prune the table's scan, so keys with a NULL join apart. */
    @Override
    public List<KeyMatch> keyMatches(final Columns key) {
        return List.of(KeyMatch.withoutNulls(key), new KeyMatch(key, KeyMatch.Rows.WITH_NULL, KeyMatch::notDistinct));
    }

    @Override
    public Optional<String> rowAddress(final Columns columns) {
        return columns.named("rowid").isPresent() ? Optional.empty() : Optional.of("rowid");
    }
}
