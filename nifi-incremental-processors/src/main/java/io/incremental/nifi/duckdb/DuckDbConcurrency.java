package io.incremental.nifi.duckdb;

import io.incremental.nifi.plan.Concurrency;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** DuckDB aborts writers that collide. It is embedded, so they can queue in this JVM instead. */
final class DuckDbConcurrency implements Concurrency {
    private static final Map<String, Lock> WRITERS = new ConcurrentHashMap<>();

    @Override
    public Lock writerLock(final Connection connection) throws SQLException {
        return WRITERS.computeIfAbsent(
                String.valueOf(connection.getMetaData().getURL()), url -> new ReentrantLock(true));
    }

    @Override
    public boolean hasOneWriter() {
        return true;
    }
}
