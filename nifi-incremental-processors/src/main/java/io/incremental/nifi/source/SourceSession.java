package io.incremental.nifi.source;

import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.plan.Executor;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.plan.Watch;
import io.incremental.nifi.run.RunError;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A source's connection for one run. It only reads, in one transaction, and leaves the session as it found it. */
final class SourceSession implements AutoCloseable {
    /** Lost connections, conflicts, exhausted resources, shutdowns and killed sessions. */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("08...|40...|53...|55P03|57...|70100");

    /** PostgreSQL's, MariaDB's and SQL Server's. */
    private static final Pattern MISSING_STATES = Pattern.compile("42P01|3F000|42S0[24]|S0002");

    private final Warehouse warehouse;
    private final Connection connection;
    private final Vendor vendor;
    private final boolean autoCommit;
    private boolean begun;
    private boolean spoilt;

    interface Reader {
        long read(ResultSet results, Watch watch) throws SQLException;
    }

    SourceSession(final Warehouse warehouse, final Connection connection) throws SQLException {
        this.warehouse = warehouse;
        this.connection = connection;
        this.vendor = Vendor.of(connection.getMetaData());
        this.autoCommit = connection.getAutoCommit();
    }

    Vendor vendor() {
        return vendor;
    }

    Connection connection() {
        return connection;
    }

    long query(final Stage stage, final Reader reader) {
        return perform(stage, (source, watch) -> {
            final Statement statement = watch.statement(source);
            statement.setFetchSize(vendor.fetchSize());
            final ResultSet results =
                    statement.executeQuery(warehouse.executor().tagged(stage));
            // NiFi wraps what a service returns in a proxy, which would slow down the reading of each value.
            final long rows = reader.read(
                    results.isWrapperFor(ResultSet.class) ? results.unwrap(ResultSet.class) : results, watch);
            // After a fault it goes with the connection, because closing it would first read the remaining rows.
            statement.close();
            return rows;
        });
    }

    long perform(final Stage stage, final Executor.Work work) {
        return warehouse.executor().readElsewhere(stage, connection, SourceSession::classify, (source, watch) -> {
            spoilt = true;
            if (!begun) {
                begun = true;
                source.setAutoCommit(false);
                execute(vendor.setUp());
            }
            final long rows = work.run(source, watch);
            spoilt = false;
            return rows;
        });
    }

    /** Runs reads that also see what is not committed yet, if the database allows those. */
    <T> Optional<T> uncommitted(final Supplier<T> reads) {
        try {
            if (vendor.warehouseKind().isPresent()
                    || !connection
                            .getMetaData()
                            .supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_UNCOMMITTED)) {
                return Optional.empty();
            }
            final int usual = connection.getTransactionIsolation();
            isolate(Connection.TRANSACTION_READ_UNCOMMITTED);
            final T result = reads.get();
            isolate(usual);
            spoilt = false;
            return Optional.of(result);
        } catch (final SQLException e) {
            throw SourceDatabase.unreachable(e);
        }
    }

    /** The session is spoilt until it has its usual level again. */
    private void isolate(final int level) throws SQLException {
        spoilt = true;
        if (begun) {
            connection.rollback();
        }
        connection.setTransactionIsolation(level);
    }

    /** A connection that may be in the middle of a result must not serve anyone else. */
    @Override
    public void close() {
        try (connection) {
            if (spoilt && !(vendor instanceof DuckDbVendor)) {
                connection.abort(Runnable::run);
            } else if (begun) {
                connection.rollback();
                connection.setAutoCommit(autoCommit);
                execute(vendor.tearDown());
            }
        } catch (final SQLException e) {
            if (!spoilt) {
                warehouse.journal().inform(RunError.tidy("The source's connection could not be reset: " + e));
            }
        }
    }

    private void execute(final List<String> statements) throws SQLException {
        for (final String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    private static Fault classify(final SQLException exception) {
        final String state = String.valueOf(exception.getSQLState());
        if (MISSING_STATES.matcher(state).matches()
                || String.valueOf(exception.getMessage()).contains("Catalog Error: Table")) {
            return Fault.MISSING_OBJECT;
        }
        return TRANSIENT_STATES.matcher(state).matches() ? Fault.TRANSIENT : Fault.OTHER;
    }
}
