package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Expressions with which a table is summed up by ranges of a column. */
public record Ranges(Syntax syntax) {
    private static final Set<String> WITHOUT_EXTREMES = Set.of("boolean", "uuid", "bytea");

    /** About how many rows can be hashed in a small share of an idle run's time. */
    public long rows() {
        return switch (syntax) {
            case POSTGRESQL -> 2_000;
            case DUCKDB -> 20_000;
            case SNOWFLAKE -> 500_000;
        };
    }

    /** Whether any role can see which transactions are open. The other warehouses count a table without a scan. */
    public boolean showsTransactions() {
        return syntax == Syntax.POSTGRESQL;
    }

    /** MIN or MAX, also of the types for which PostgreSQL has neither. */
    public String extreme(final String function, final Column column, final String value) {
        return syntax == Syntax.POSTGRESQL && WITHOUT_EXTREMES.contains(column.type())
                ? "CAST(%s(CAST(%s AS text) COLLATE \"C\") AS %s)".formatted(function, value, column.type())
                : function + "(" + value + ")";
    }

    /** For a column that can hold NaN and infinity, which sort after every number. */
    public Optional<String> isFinite(final Column column, final String value) {
        final boolean special = column.kind() == Kind.FLOAT
                || (syntax == Syntax.POSTGRESQL && column.type().startsWith("numeric"));
        return special ? Optional.of(value + " < 'inf'") : Optional.empty();
    }

    /** The quickest hash of a row. It may change with the columns' types, or with the database's version. */
    public String checksum(final List<Column> columns) {
        final String values = columns.stream().map(this::hashable).collect(Collectors.joining(", "));
        return switch (syntax) {
            // A row's hash is linear in its columns', so a sum would miss two rows that swap a value.
            case POSTGRESQL ->
                "hashint8extended(%s, 0)"
                        .formatted(columns.stream()
                                .map(column ->
                                        "COALESCE(%s, 0)".formatted(postgresqlHash(column, columns.indexOf(column))))
                                .collect(Collectors.joining(" # ")));
            case DUCKDB -> "hash(hash(%s))".formatted(values);
            case SNOWFLAKE -> "HASH(%s)".formatted(values);
        };
    }

    /** A hash of 64 bits that is stored, so it is permanent. It stays the same when a column is widened. */
    public String fingerprint(final Columns columns) {
        return switch (syntax) {
            case POSTGRESQL ->
                columns.list().size() == 1 && isPlainText(columns.list().getFirst())
                        ? "COALESCE(hashtextextended(%s, 0), 0)"
                                .formatted(postgresqlForm(columns.list().getFirst()))
                        : "hash_record_extended(ROW(%s), 0)".formatted(columns.join(", ", Ranges::postgresqlForm));
            case DUCKDB ->
                "CAST(md5_number_lower(concat_ws(chr(31), %s)) >> 1 AS BIGINT)"
                        .formatted(columns.join(", ", Ranges::duckDbForm));
            case SNOWFLAKE -> checksum(columns.list());
        };
    }

    /** Whether rows are put into ranges by a search among sampled bounds, which is quick for values of a fixed size. */
    public boolean cutsBySample(final Column watermark) {
        return syntax == Syntax.POSTGRESQL && watermark.type().matches("(small|big)int|integer|date|timestamp.*");
    }

    private static boolean isPlainText(final Column column) {
        return column.kind() == Kind.NUMBER || column.type().matches("text|character varying.*");
    }

    /** Making a record takes longer than hashing it, so the common types are hashed directly. */
    private String postgresqlHash(final Column column, final int seed) {
        final String type =
                column.kind() == Kind.OPAQUE ? "text" : column.type().replaceAll("\\(.*?\\)", "");
        final String hash = switch (type) {
            case "smallint", "integer", "bigint" -> "hashint8extended(%s, %d)";

            case "date", "timestamp without time zone" -> "timestamp_hash_extended(%s, %d)";
            case "text", "bytea", "character varying" -> "hashtextextended(%s COLLATE \"C\", %d)";
            // The hash of a numeric ignores its sign.
            case "numeric" -> "hash_numeric_extended(%1$s, CASE WHEN %1$s < 0 THEN -%2$d ELSE %2$d END)";
            default -> "hash_record_extended(ROW(%s), %d)";
        };
        return hash.formatted(hashable(column), seed + 1);
    }

    private String hashable(final Column column) {
        if (syntax != Syntax.POSTGRESQL) {
            return column.kind() == Kind.OPAQUE ? "ST_ASEWKB(" + column + ")" : column.toString();
        }
        // A long value is stored apart, and only its size can be had without fetching it.
        if (column.kind() == Kind.OPAQUE
                || column.type().equals("text")
                || column.type().equals("bytea")) {
            return ("CASE WHEN pg_column_size(%1$s) > 2000 THEN CAST(pg_column_size(%1$s) AS" + " text)"
                            + " ELSE CAST(%1$s AS text) END")
                    .formatted(column);
        }
        return column.toString();
    }

    /** PostgreSQL folds a number or a time to 32 bits before it hashes it. */
    private static String postgresqlForm(final Column column) {
        return switch (column.kind()) {
            case NUMBER ->
                "CAST(%s AS text)"
                        .formatted(column.type().startsWith("numeric") ? "trim_scale(" + column + ")" : column);
            case DATE, TIMESTAMP -> "timestamp_send(" + column + ")";
            case TIMESTAMP_TZ -> "timestamptz_send(" + column + ")";
            case OPAQUE -> "CAST(" + column + " AS text)";
            case FLOAT, TEXT, ORDERED -> column.toString();
        };
    }

    /** DuckDB's own hash changes between its versions. */
    private static String duckDbForm(final Column column) {
        final String value = switch (column.kind()) {
            case FLOAT -> "CAST(" + column + " AS DOUBLE)";
            case DATE -> "TRY_CAST(" + column + " AS TIMESTAMP)";
            case TIMESTAMP_TZ -> "epoch_us(" + column + ")";
            case NUMBER, TEXT, TIMESTAMP, ORDERED, OPAQUE -> column.toString();
        };
        final String text = "CAST(" + value + " AS VARCHAR)";
        final boolean decimals = column.type().matches("DECIMAL\\(\\d+, ?[1-9]\\d*\\)");
        return "COALESCE(%s, chr(30))".formatted(decimals ? "rtrim(rtrim(%s, '0'), '.')".formatted(text) : text);
    }
}
