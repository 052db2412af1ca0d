package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

final class PostgresqlRanges implements Ranges {
    private static final Set<String> WITHOUT_EXTREMES = Set.of("boolean", "uuid", "bytea");
    /** A long value is stored apart, and only its size can be had without fetching it. */
    private static final String BY_SIZE =
            "hashtextextended(CASE WHEN pg_column_size(%1$s) > 2000 THEN CAST(pg_column_size(%1$s) AS text)"
                    + " ELSE CAST(%1$s AS text) END COLLATE \"C\", %2$d)";

    @Override
    public long rows() {
        return 2_000;
    }

    @Override
    public boolean showsTransactions() {
        return true;
    }

    /** A search among sampled bounds is quick for values of a fixed size. */
    @Override
    public boolean cutsBySample(final Column watermark) {
        return watermark.type().matches("(small|big)int|integer|date|timestamp.*");
    }

    @Override
    public String extreme(final String function, final Column column, final String value) {
        return WITHOUT_EXTREMES.contains(column.type())
                ? "CAST(%s(CAST(%s AS text) COLLATE \"C\") AS %s)".formatted(function, value, column.type())
                : Ranges.super.extreme(function, column, value);
    }

    @Override
    public boolean holdsInfinity(final Column column) {
        return Ranges.super.holdsInfinity(column) || column.type().startsWith("numeric");
    }

    @Override
    public String checksum(final List<Column> columns) {
        return hash(columns, false);
    }

    @Override
    public String rowHash(final Columns columns) {
        return hash(columns.list(), true);
    }

    @Override
    public String fingerprint(final Columns columns) {
        final Column first = columns.list().getFirst();
        final boolean asText = first.kind() == Kind.NUMBER || first.type().matches("text|character varying.*");
        return columns.list().size() == 1 && asText
                ? "COALESCE(hashtextextended(%s, 0), 0)".formatted(stableForm(first))
                : "hash_record_extended(ROW(%s), 0)".formatted(columns.join(", ", PostgresqlRanges::stableForm));
    }

    /** The columns' hashes are hashed again, or a sum would miss two rows that swap a value. */
    private static String hash(final List<Column> columns, final boolean fetchesLongValues) {
        return columns.stream()
                .map(column ->
                        "COALESCE(%s, 0)".formatted(hash(column, columns.indexOf(column) + 1, fetchesLongValues)))
                .collect(Collectors.joining(" # ", "hashint8extended(", ", 0)"));
    }

    /** Making a record takes longer than hashing it, so the common types are hashed directly. */
    private static String hash(final Column column, final int seed, final boolean fetchesLongValues) {
        final String type =
                column.kind() == Kind.OPAQUE ? "text" : column.type().replaceAll("\\(.*?\\)", "");
        final String hash = switch (type) {
            case "smallint", "integer", "bigint" -> "hashint8extended(%s, %d)";
            case "date", "timestamp without time zone" -> "timestamp_hash_extended(%s, %d)";
            case "character varying" -> "hashtextextended(%s COLLATE \"C\", %d)";
            case "text", "bytea" ->
                fetchesLongValues ? "hashtextextended(CAST(%s AS text) COLLATE \"C\", %d)" : BY_SIZE;
            // The hash of a numeric ignores its sign.
            case "numeric" -> "hash_numeric_extended(%1$s, CASE WHEN %1$s < 0 THEN -%2$d ELSE %2$d END)";
            default -> "hash_record_extended(ROW(%s), %d)";
        };
        return hash.formatted(column, seed);
    }

    /** PostgreSQL folds a number or a time to 32 bits before it hashes it. */
    private static String stableForm(final Column column) {
        return switch (column.kind()) {
            case NUMBER ->
                "CAST(%s AS text)"
                        .formatted(column.type().startsWith("numeric") ? "trim_scale(" + column + ")" : column);
            case DATE, TIMESTAMP -> "timestamp_send(" + column + ")";
            case TIMESTAMP_TZ -> "timestamptz_send(" + column + ")";
            case OPAQUE -> "CAST(" + column + " AS text)";
            case TEXT -> PostgresqlExpressions.bytewise(column.toString());
            case FLOAT, ORDERED -> column.toString();
        };
    }
}
