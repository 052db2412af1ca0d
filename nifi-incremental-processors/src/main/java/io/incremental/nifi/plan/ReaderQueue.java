package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.LongSupplier;

/** Bounds the time for which readers queue behind DDL that itself waits for an earlier reader. */
final class ReaderQueue {
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    private ReaderQueue() {}

    /** Call it in a transaction. If the object stays in use, the run waits in its queue and tries again. */
    static long briefly(final Connection connection, final Dialect dialect, final Stage stage, final LongSupplier ddl) {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET LOCAL lock_timeout = '200ms'");
            final long rows = ddl.getAsLong();
            statement.execute("SET LOCAL lock_timeout TO DEFAULT");
            return rows;
        } catch (final SQLException e) {
            throw new StageFailure(stage.name(), dialect, e);
        } catch (final StageFailure e) {
            if (e.getCause() instanceof SQLException cause && LOCK_NOT_AVAILABLE.equals(cause.getSQLState())) {
                throw new Busy("the transactions to end that use the object of " + Failure.excerpt(stage.sql()));
            }
            throw e;
        }
    }
}
