package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.run.RunError;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Groups a connection's stages so that all or none take effect. */
final class Transactions {
    /** Otherwise the locks of a host that has vanished stay for hours. */
    private static final String PROBE_CLIENT = "SET LOCAL tcp_keepalives_idle = 60;"
            + " SET LOCAL tcp_keepalives_interval = 10; SET LOCAL tcp_keepalives_count = 6";

    private static final Map<String, Lock> EMBEDDED_WRITERS = new ConcurrentHashMap<>();

    private final Connection connection;
    private final Dialect dialect;
    private final Executor executor;
    private final Journal journal;
    private boolean open;
    private boolean spoilt;

    Transactions(final Connection connection, final Dialect dialect, final Executor executor, final Journal journal) {
        this.connection = connection;
        this.dialect = dialect;
        this.executor = executor;
        this.journal = journal;
    }

    /** Work inside an open transaction joins it. */
    <T> T run(final Supplier<T> work) {
        if (open) {
            return work.get();
        }
        final Lock turn = awaitTurn();
        final Runnable undo = journal.undoPoint();
        try {
            open = true;
            begin();
            final T result = work.get();
            commit();
            return result;
        } catch (final RuntimeException e) {
            undo.run();
            throw e;
        } finally {
            rollBackIfOpen();
            turn.unlock();
        }
    }

    void spoilSession() {
        spoilt = true;
    }

    void endSpoiltSession() {
        if (spoilt) {
            abandonConnection();
        }
    }

    private Lock awaitTurn() {
        try {
            final Lock turn = dialect.has(Trait.OPTIMISTIC_WRITES)
                    ? EMBEDDED_WRITERS.computeIfAbsent(
                            String.valueOf(connection.getMetaData().getURL()), url -> new ReentrantLock(true))
                    : new ReentrantLock();
            if (turn.tryLock(Executor.LOCK_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                return turn;
            }
        } catch (final SQLException e) {
            throw new StageFailure("Begin", dialect, e);
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Busy("another run to finish writing to the embedded database");
    }

    /** Switching auto-commit is itself a statement on Snowflake, and changes the pooled session. */
    private boolean usesStatements() {
        return dialect.has(Trait.COSTLY_STATEMENTS);
    }

    private void begin() {
        if (usesStatements()) {
            executor.write(new Stage("Begin", "BEGIN TRANSACTION"));
            return;
        }
        try {
            connection.setAutoCommit(false);
            if (dialect.has(Trait.ISOLATION_LEVELS)) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + PROBE_CLIENT);
                }
            }
        } catch (final SQLException e) {
            throw new StageFailure("Begin", dialect, e);
        }
    }

    private void commit() {
        if (usesStatements()) {
            executor.write(new Stage("Commit", "COMMIT"));
        } else {
            try {
                connection.commit();
                connection.setAutoCommit(true);
            } catch (final SQLException e) {
                throw new StageFailure("Commit", dialect, e);
            }
        }
        open = false;
    }

    private void rollBackIfOpen() {
        if (!open) {
            return;
        }
        open = false;
        try {
            if (usesStatements()) {
                executor.cleanUp(new Stage("Roll Back", "ROLLBACK"));
            } else {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        } catch (final SQLException | StageFailure e) {
            abandonConnection();
        }
    }

    /** A connection that cannot roll back must not serve anyone else, who might commit half a load. */
    private void abandonConnection() {
        try {
            connection.abort(Runnable::run);
        } catch (final SQLException e) {
            journal.inform("The connection could not be taken out of its pool: " + RunError.tidy(e.toString()));
        }
    }
}
