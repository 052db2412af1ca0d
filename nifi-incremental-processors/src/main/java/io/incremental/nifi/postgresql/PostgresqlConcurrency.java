package io.incremental.nifi.postgresql;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Concurrency;
import io.incremental.nifi.plan.Executor;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

final class PostgresqlConcurrency implements Concurrency {
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final Pattern EXCLUSIVE_DDL =
            Pattern.compile("(?s)\\s*(?:CREATE OR REPLACE VIEW|ALTER|DROP|TRUNCATE|DO)\\s(?![^\"]*\"pg_temp\"\\.).*");

    /** Otherwise the locks of a host that has vanished stay for hours. */
    private static final String PROBE_CLIENT = "SET LOCAL tcp_keepalives_idle = 60;"
            + " SET LOCAL tcp_keepalives_interval = 10; SET LOCAL tcp_keepalives_count = 6";

    /** A page tries again. The block keeps a role that may not cancel from failing. */
    private static final String CANCEL_PAGES = """
            DO $$ BEGIN
                PERFORM pg_stat_clear_snapshot();
                PERFORM pg_cancel_backend(pid) FROM pg_stat_activity
                WHERE datname = current_database() AND state = 'active' AND starts_with(query, '%s')
                    AND query_start < clock_timestamp() - INTERVAL '100 ms';
            EXCEPTION WHEN insufficient_privilege THEN NULL;
            END $$""".formatted(GIVES_WAY);

    /** A role or a pool may default to one snapshot per transaction, which hides what a lock was waited for. */
    @Override
    public void begin(final Connection connection, final Executor executor) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + PROBE_CLIENT);
        }
    }

    @Override
    public boolean queuesReaders(final String sql) {
        return EXCLUSIVE_DDL.matcher(sql).matches();
    }

    @Override
    public long briefly(final Connection connection, final Stage stage, final LongSupplier send) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(CANCEL_PAGES + "; SET LOCAL lock_timeout = '200ms'");
            final long rows = send.getAsLong();
            statement.execute("SET LOCAL lock_timeout TO DEFAULT");
            return rows;
        } catch (final StageFailure e) {
            if (e.hasSqlState(LOCK_NOT_AVAILABLE)) {
                throw new Busy("the transactions to end that use the object of " + Failure.excerpt(stage.sql()));
            }
            throw e;
        }
    }
}
