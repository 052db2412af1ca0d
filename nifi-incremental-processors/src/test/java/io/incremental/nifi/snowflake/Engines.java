package io.incremental.nifi.snowflake;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.duckdb.DuckDBConnection;

/** The stand-ins' DuckDB instances. Starting one takes longer than many a test, so the next stand-in takes it over. */
final class Engines {
    private static final Deque<DuckDBConnection> IDLE = new ConcurrentLinkedDeque<>();

    private Engines() {}

    /** A connection to an instance with a new database, which nobody else uses. */
    static DuckDBConnection take() throws SQLException {
        DuckDBConnection idle = IDLE.poll();
        DuckDBConnection root = idle == null ? start() : idle;
        execute(root, Sqlglot.resource("stand-in.sql"));
        return root;
    }

    /** No other connection to the instance may be open, since it would see the next stand-in's database. */
    static void giveBack(DuckDBConnection root) throws SQLException {
        try (root) {
            DuckDBConnection fresh = root.duplicate();
            execute(fresh, "DETACH DB");
            IDLE.push(fresh);
        }
    }

    private static DuckDBConnection start() throws SQLException {
        DuckDBConnection root = DriverManager.getConnection("jdbc:duckdb:").unwrap(DuckDBConnection.class);
        // The tables are tiny, so optimizing a statement takes longer than running it.
        execute(root, "SET GLOBAL enable_optimizer = false");
        return root;
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
