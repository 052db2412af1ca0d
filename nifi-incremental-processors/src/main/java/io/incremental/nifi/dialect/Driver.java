package io.incremental.nifi.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a warehouse's JDBC driver does in its own way. */
public interface Driver {
    Fault classify(SQLException exception);

    /** A value of a user's query as text, with all its digits. */
    default @Nullable String text(final ResultSet results, final int column) throws SQLException {
        return results.getString(column);
    }

    /** A query to send in place of a user's, if this result of it has lost digits on its way. */
    default Optional<String> withAllDigits(final String query, final ResultSetMetaData result) throws SQLException {
        return Optional.empty();
    }

    /** Whether the driver would wait for ever on a server that has vanished, even past a statement's time-out. */
    default boolean needsNetworkTimeout() {
        return false;
    }

    /** The id under which the warehouse's query history lists the statement that was last executed. */
    default @Nullable String queryId(final Statement statement) {
        return null;
    }

    /** Whether each statement is a slow, billed round trip, so that a run without changes skips housekeeping. */
    default boolean hasCostlyStatements() {
        return false;
    }

    /** Tells the session from the warehouse's others, without a round trip. */
    default Optional<String> sessionId(final Connection connection) {
        return Optional.empty();
    }

    /** Gives the statement a tag by which the warehouse's query history can be filtered. */
    default void tag(final Statement statement, final String tag) {}

    /** Bounds the statement's wait for locks, and says whether that is possible. If not, its time-out must do that. */
    default boolean limitLockWait(final Statement statement, final Duration limit) {
        return false;
    }

    /** Whether a statement gave up because of a lock, given what its failure would otherwise mean. */
    default boolean isLockWait(final SQLException exception, final Fault fault) {
        return fault == Fault.TIMEOUT;
    }

    /** False for a statement that is sure to be answered without starting compute that is billed. */
    default boolean needsCompute(final String sql) {
        return true;
    }

    /** Whether the statement changes the session as a side effect, so that nobody else may use it. */
    default boolean changesSession(final String sql) {
        return false;
    }
}
