package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Properties;
import java.util.UUID;
import net.snowflake.client.api.driver.SnowflakeDriver;

/** A throwaway schema in the database that SNOWFLAKE_JDBC_URL names, through the real driver. */
public final class LiveSnowflake implements TestWarehouse {
    public static final String VARIABLE = "SNOWFLAKE_JDBC_URL";

    private final String schema =
            "INCREMENTAL_TEST_" + UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
    private final Connection owner;

    public LiveSnowflake() {
        try {
            owner = logIn();
            execute(owner, "CREATE SCHEMA " + schema);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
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
            execute(owner, "DROP SCHEMA " + schema + " CASCADE");
        }
    }

    private static Connection logIn() throws SQLException {
        Properties settings = new Properties();
        settings.put("disablePlatformDetection", "true");
        settings.put("CLIENT_TELEMETRY_ENABLED", "false");
        settings.put("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");
        settings.put("JDBC_QUERY_RESULT_FORMAT", "JSON");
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
