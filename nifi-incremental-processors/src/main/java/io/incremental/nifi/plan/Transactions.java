package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.run.RunError;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;

/** Groups a connection's stages so that all or none take effect. */
final class Transactions {
    private final Connection connection;
    private final Driver driver;
    private final Concurrency concurrency;

    private final Journal journal;
    private boolean open;
    private boolean spoilt;

    Transactions(final Connection connection, final Dialect dialect, final Journal journal) {
        this.connection = connection;
        this.driver = dialect.driver();
        this.concurrency = Concurrency.of(dialect);

        this.journal = journal;
    }

    /** Work inside an open transaction joins it. */
    <T> T run(final Executor executor, final Supplier<T> work) {
        if (open) {
            return work.get();
        }
        final Lock lock = awaitWriterLock();
        final Runnable undo = journal.undoPoint();
        try {
            open = true;
            begin(executor);
            final T result = work.get();
            commit(executor);
            return result;
        } catch (final RuntimeException e) {
            undo.run();
            throw e;
        } finally {
            rollBackIfOpen(executor);
            lock.unlock();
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

    private Lock awaitWriterLock() {
        try {
            final Lock lock = concurrency.writerLock(connection);
            if (lock.tryLock(ReadingExecutor.LOCK_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                return lock;
            }
        } catch (final SQLException e) {
            throw new StageFailure("Begin", driver, e);
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Busy("another run to finish writing to the embedded database");
    }

    private void begin(final Executor executor) {
        try {
            concurrency.begin(connection, executor);
        } catch (final SQLException e) {
            throw new StageFailure("Begin", driver, e);
        }
    }

    private void commit(final Executor executor) {
        try {
            concurrency.commit(connection, executor);
        } catch (final SQLException e) {
            throw new StageFailure("Commit", driver, e);
        }
        open = false;
    }

    private void rollBackIfOpen(final Executor executor) {
        if (!open) {
            return;
        }
        open = false;
        try {
            concurrency.rollBack(connection, executor);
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
