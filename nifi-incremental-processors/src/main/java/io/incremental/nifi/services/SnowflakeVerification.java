package io.incremental.nifi.services;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.jspecify.annotations.Nullable;

/** Logs in once and reads the session's context. That statement starts no warehouse. */
final class SnowflakeVerification {
    private static final String QUERY =
            "SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE(), CURRENT_DATABASE(), CURRENT_SCHEMA()";
    private static final List<PropertyDescriptor> COLUMNS = List.of(
            SnowflakeProperties.ROLE,
            SnowflakeProperties.WAREHOUSE,
            SnowflakeProperties.DATABASE,
            SnowflakeProperties.SCHEMA);

    private SnowflakeVerification() {}

    static List<ConfigVerificationResult> run(final ConfigurationContext context) {
        final List<ConfigVerificationResult> results = new ArrayList<>();
        final ConfigVerificationResult loggedIn = Verification.step("Log in and run a query", () -> {
            final SnowflakeLogin login = new SnowflakeLogin(context);
            try (Connection connection = new SnowflakeSource(login).getConnection();
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(QUERY)) {
                row.next();
                for (int index = 0; index < COLUMNS.size(); index++) {
                    final PropertyDescriptor property = COLUMNS.get(index);
                    final String current = row.getString(index + 1);
                    results.add(Verification.step(property.getName(), () -> describe(context, property, current)));
                }
            } catch (final SQLException e) {
                // The driver reports only an internal error, with the place in Arrow where it happened.
                if (String.valueOf(e.getMessage()).contains("apache.arrow")) {
                    throw explainArrow(e);
                }
                throw e;
            }
            return "Logged in at " + login.url() + ".";
        });
        results.addFirst(loggedIn);
        return results;
    }

    /** Snowflake accepts a login with a warehouse, database or schema that it can't use, and leaves that one unset. */
    private static String describe(
            final ConfigurationContext context, final PropertyDescriptor property, final @Nullable String current) {
        if (current != null) {
            return "The session uses " + current + ".";
        }
        if (context.getProperty(property).isSet()) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    property.getName() + " "
                            + Failure.excerpt(context.getProperty(property).getValue())
                            + " does not exist, or the role may not use it.",
                    "Correct the name, or grant USAGE on it to the role.");
        }
        if (SnowflakeProperties.WAREHOUSE.equals(property)) {
            throw Failure.invalidSetting(
                    "The session has no warehouse, so it cannot load rows.",
                    "Set Warehouse, or give the user a default warehouse.");
        }
        return "The session has none, so object names must include it.";
    }

    private static Failure explainArrow(final SQLException cause) {
        return new Failure(
                ErrorCode.UNSUPPORTED,
                "The driver could not read the result (" + cause.getMessage() + ").",
                "Results in Arrow format need --add-opens=java.base/java.nio=ALL-UNNAMED as a java.arg in NiFi's"
                        + " conf/bootstrap.conf. Add it, or leave JDBC_QUERY_RESULT_FORMAT at JSON.",
                cause);
    }
}
