package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Optional;

final class PostgresqlExpressions implements Expressions {
    @Override
    public Optional<String> rowAddress(final Columns columns) {
        return Optional.of("ctid");
    }

    @Override
    public String comparable(final Column column, final String value) {
        return column.kind() == Kind.OPAQUE ? asText(column, value) : value;
    }

    @Override
    public String exact(final Column column, final String value) {
        return column.kind() == Kind.TEXT ? bytewise(value) : comparable(column, value);
    }

    /** A padded column drops trailing spaces. */
    @Override
    public String asHeldText(final Column column, final String value) {
        return PostgresqlTypes.isPadded(column) ? "CAST(%s AS bpchar)".formatted(value) : value;
    }

    static String bytewise(final String text) {
        return "CAST(%s AS text) COLLATE \"C\"".formatted(text);
    }

    @Override
    public KeyMatch hashedMatch(final Columns key) {
        return new KeyMatch(key, KeyMatch.Rows.ALL, PostgresqlExpressions::equalAsArrays);
    }

    /** IS NOT DISTINCT FROM can use neither an index nor a hash table here, so keys with a NULL join apart. */
    @Override
    public List<KeyMatch> keyMatches(final Columns key) {
        return List.of(
                KeyMatch.withoutNulls(key),
                new KeyMatch(key, KeyMatch.Rows.WITH_NULL, PostgresqlExpressions::equalAsArrays));
    }

    /**
     * A key part as an array. Arrays treat NULL elements as equal, and PostgreSQL can hash and index them, but only
     * those of one type compare. So it is the widest type of the column's kind.
     */
    static String asArray(final Column column, final String value) {
        final String type = switch (column.kind()) {
            case NUMBER -> "numeric";
            case TEXT -> "text";
            case FLOAT, DATE, TIMESTAMP, TIMESTAMP_TZ, ORDERED, OPAQUE -> column.type();
        };
        return "ARRAY[CAST(%s AS %s)]".formatted(value, type);
    }

    private static String equalAsArrays(final Column column, final String left, final String right) {
        return asArray(column, left) + " = " + asArray(column, right);
    }

    @Override
    public int mostSelected() {
        return 1664;
    }
}
