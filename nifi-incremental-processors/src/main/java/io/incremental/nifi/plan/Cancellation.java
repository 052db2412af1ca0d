package io.incremental.nifi.plan;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stops work that is more than one statement, when its time is up or its processor stops. */
public final class Cancellation implements AutoCloseable {
    private final List<Stop> stops = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean stopped;
    private volatile @Nullable String queryId;

    /** Interrupts a call that blocks. It runs on another thread. */
    public interface Stop {
        void run() throws SQLException;
    }

    Cancellation(final Duration limit) {
        final CompletableFuture<?> unused = ended.completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
                .thenAcceptAsync(
                        inTime -> {
                            if (!inTime) {
                                stop();
                            }
                        },
                        Thread::startVirtualThread);
    }

    public void onStop(final Stop stop) throws SQLException {
        stops.add(stop);
        check();
    }

    /** A statement that is cancelled with the work. */
    public Statement statement(final Connection connection) throws SQLException {
        check();
        final Statement statement = connection.createStatement();
        stops.add(statement::cancel);
        return statement;
    }

    public void check() throws SQLException {
        if (stopped) {
            throw new SQLTimeoutException("The stage ran out of time");
        }
    }

    @Nullable
    String queryId() {
        return queryId;
    }

    void setQueryId(final @Nullable String id) {
        queryId = id;
    }

    boolean stopped() {
        return stopped;
    }

    synchronized void stop() {
        stopped = true;
        stops.removeIf(stop -> !interrupt(stop));
    }

    /** A statement that has ended refuses this, and then the next check stops the work. */
    private static boolean interrupt(final Stop stop) {
        try {
            stop.run();
            return true;
        } catch (final SQLException e) {
            return false;
        }
    }

    /** Once this returns, nothing is cancelled any more, so the connections can serve other work. */
    @Override
    public synchronized void close() {
        stops.clear();
        ended.complete(true);
    }
}
