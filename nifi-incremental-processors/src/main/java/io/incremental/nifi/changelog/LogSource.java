package io.incremental.nifi.changelog;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Executor;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.source.Vendor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The source as a log's reader reaches it. Each statement borrows a connection and commits by itself.
 *
 * @param schema the exact name of the schema
 * @param name what the source keeps for this reader is called so
 * @param password the password of the pool's user, which a pool does not tell
 */
public record LogSource(
        Warehouse warehouse,
        Supplier<Connection> pool,
        Vendor vendor,
        String schema,
        String name,
        Optional<String> password) {
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Work on a borrowed connection. */
    public interface Visit<T> {
        T at(Connection connection) throws SQLException;
    }

    /** The SQL is the source's. */
    public List<Row> read(final String name, final String sql) {
        final Stage stage = new Stage(name, sql);
        final List<Row> rows = new ArrayList<>();
        visit(borrowed -> warehouse.executor().readElsewhere(stage, borrowed, vendor::classify, (connection, watch) -> {
            final boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            try (Statement statement = watch.statement(connection)) {
                if (statement.execute(warehouse.executor().tagged(stage))) {
                    rows.addAll(Row.allOf(statement.getResultSet()));
                }
            } finally {
                if (!autoCommit) {
                    connection.setAutoCommit(false);
                }
            }
            return rows.size();
        }));
        return rows;
    }

    /** A statement that changes the source. A dry run only lists it. */
    public void write(final String name, final String sql) {
        warehouse.onWritten(
                () -> (long) read(name, sql).size(), () -> warehouse.executor().write(new Stage(name, sql)));
    }

    /** Runs work that has connections of its own as a stage, with its time limit and cancellation. */
    public void perform(final Stage stage, final Executor.Work work) {
        warehouse.executor().readElsewhere(stage, warehouse.connection(), vendor::classify, work);
    }

    public <T> T visit(final Visit<T> work) {
        try (Connection connection = pool.get()) {
            return work.at(connection);
        } catch (final SQLException e) {
            throw new StageFailure("Connect To Source", vendor::classify, e);
        }
    }

    /** Asks again and again, and says whether the condition came true in time. */
    public static boolean await(final Duration limit, final BooleanSupplier condition) {
        final long deadline = System.nanoTime() + limit.toNanos();
        for (Duration pause = PAUSE; !condition.getAsBoolean(); pause = pause.plus(PAUSE)) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(pause.toNanos());
        }
        return true;
    }

    public static Failure refusedLogin(final SQLException cause) {
        return new Failure(
                ErrorCode.INVALID_SETTING,
                "The reader of the log could not log in to the source: %s.".formatted(cause.getMessage()),
                "Set Source Password to the password of the Source Connection Pool's user.",
                cause);
    }

    @Override
    public String toString() {
        return name;
    }
}
