package io.incremental.nifi.dialect;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A warehouse's rules for names, types and errors. Statements are in the dialect's template folder. */
public sealed interface Dialect permits Postgresql, DuckDb, Snowflake {

    static Dialect of(final DatabaseMetaData metadata) throws SQLException {
        final String product = metadata.getDatabaseProductName();
        if (product.equalsIgnoreCase("DuckDB")) {
            return new DuckDb();
        }
        if (product.equalsIgnoreCase("Snowflake")) {
            return new Snowflake();
        }
        if (product.equalsIgnoreCase("PostgreSQL") && metadata.getDatabaseMajorVersion() >= Postgresql.OLDEST_VERSION) {
            return new Postgresql();
        }
        throw new Failure(
                ErrorCode.UNSUPPORTED,
                "%s %s is not a supported warehouse.".formatted(product, metadata.getDatabaseProductVersion()),
                "Connect to Snowflake, DuckDB, or PostgreSQL 15 or later.");
    }

    Syntax syntax();

    boolean has(Trait trait);

    Names names(Connection connection);

    /** Where a load keeps rows while it works. Only the load's own connection sees it. */
    Relation scratch(Relation table, String role);

    Kind kindOf(String type);

    /** The type of a query's column, spelled as the catalog spells it. */
    default String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        return metadata.getColumnTypeName(column);
    }

    /** A value of a user's query as text, with all its digits. */
    default @Nullable String text(final ResultSet results, final int column) throws SQLException {
        return results.getString(column);
    }

    Fault classify(SQLException exception);

    /** Whether the driver would wait for ever on a server that has vanished, even past a statement's time-out. */
    default boolean needsNetworkTimeout() {
        return false;
    }

    /** Whether later readers of an object would queue behind the statement while it waits for the present ones. */
    default boolean queuesReaders(final String sql) {
        return false;
    }

    /** An expression that finds a row again within a transaction, if the warehouse has one. */
    Optional<String> rowAddress(Columns columns);

    /** A value in a form that can be compared and sorted. */
    default String comparable(final Column column, final String value) {
        return value;
    }

    /** A value as text that {@link #literal} turns back into the same value, whatever the session's settings. */
    default String asText(final Column column, final String value) {
        return "CAST(" + value + " AS VARCHAR)";
    }

    /** Like {@link #asText}, for the start of a window: where text cannot be exact, it is a little too low. */
    default String asLowerBound(final Column column, final String value) {
        return asText(column, value);
    }

    default String literal(final Column column, final String text) {
        // A cast to a text type of limited length would cut the value short.
        return column.kind() == Kind.TEXT
                ? syntax().literal(text)
                : "CAST(" + syntax().literal(text) + " AS " + column.type() + ")";
    }

    default Clock clock() {
        return new Clock(syntax());
    }

    /** One way to join all rows by key, for two small sets that have no index. */
    default KeyMatch hashedMatch(final Columns key) {
        return new KeyMatch(key, KeyMatch.Mode.ANY_KEY);
    }

    default List<KeyMatch> keyMatches(final Columns key) {
        return List.of(new KeyMatch(key, KeyMatch.Mode.ANY_KEY));
    }
}
