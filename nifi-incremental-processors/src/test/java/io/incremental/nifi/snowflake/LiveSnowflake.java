package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Feature;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Properties;
import java.util.UUID;
import net.snowflake.client.api.driver.SnowflakeDriver;

/** A throwaway schema on the account that SNOWFLAKE_JDBC_URL names, through the real driver. */
public final class LiveSnowflake implements TestWarehouse {
    public static final String VARIABLE = "SNOWFLAKE_JDBC_URL";

    private final String name =
            "INCREMENTAL_TEST_" + UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
    private final String kind;
    private final String schema;
    private final Connection owner;

    /** A task that an interrupted test left behind would go on costing money. */
    private final Thread onInterrupt = new Thread(this::dropWhileExiting);

    private LiveSnowflake(String kind) {
        this.kind = kind;
        this.schema = kind.equals("SCHEMA") ? name : name + ".PUBLIC";
        try {
            owner = logIn();
            Runtime.getRuntime().addShutdownHook(onInterrupt);
            execute(owner, "CREATE " + kind + " " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** For tests that stay within their schema. It is made in the URL's database. */
    static LiveSnowflake inOwnSchema() {
        return new LiveSnowflake("SCHEMA");
    }

    /** The contracts make schemas with names like RAW, which a database of the user's may already have. */
    static LiveSnowflake inOwnDatabase() {
        return new LiveSnowflake("DATABASE");
    }

    static boolean offers(Feature feature) {
        return feature != Feature.TRANSACTIONAL_DDL && feature != Feature.FREE_WIDENING;
    }

    @Override
    public Connection connect() throws SQLException {
        Connection connection = logIn();
        execute(connection, "USE SCHEMA " + schema);
        return connection;
    }

    @Override
    public Syntax syntax() {
        return Syntaxes.SNOWFLAKE;
    }

    @Override
    public boolean has(Feature feature) {
        return offers(feature);
    }

    @Override
    public String setTimeZone(String zone) {
        return "ALTER SESSION SET TIMEZONE = '" + zone + "'";
    }

    @Override
    public void close() throws SQLException {
        try (owner) {
            drop();
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
        }
    }

    private void drop() throws SQLException {
        execute(owner, "DROP " + kind + " IF EXISTS " + name + " CASCADE");
    }

    private void dropWhileExiting() {
        try {
            drop();
        } catch (SQLException e) {
            System.err.println("Could not drop the " + kind + " " + name);
        }
    }

    static Connection logIn() throws SQLException {
        Properties settings = new Properties();
        settings.put("disablePlatformDetection", "true");
        settings.put("CLIENT_TELEMETRY_ENABLED", "false");
        settings.put("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");
        settings.put("JDBC_QUERY_RESULT_FORMAT", "JSON");
        settings.put("OPT_OUT_ERROR_LOGGING", "true");
        Connection connection = new SnowflakeDriver().connect(System.getenv(VARIABLE), settings);
        if (connection == null) {
            throw new SQLException(VARIABLE + " must start with jdbc:snowflake://");
        }
        return connection;
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
