package io.incremental.nifi.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What a warehouse's JDBC driver does in its own way. */
public interface Driver {
    Fault classify(SQLException exception);

    /** A value of a user's query as text, with all its digits. */
    default @Nullable String text(final ResultSet results, final int column) throws SQLException {
        return results.getString(column);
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
}
