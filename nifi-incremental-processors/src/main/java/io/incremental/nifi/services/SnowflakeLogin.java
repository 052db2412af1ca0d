package io.incremental.nifi.services;

import io.incremental.nifi.error.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import net.snowflake.client.api.driver.SnowflakeDriver;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.jspecify.annotations.Nullable;

/** What the driver needs to open a session. Secrets stay out of the URL, which pools and provenance record. */
final class SnowflakeLogin {
    private static final Map<String, String> DEFAULTS = Map.of(
            // Otherwise a login probes the metadata addresses of every cloud.
            "disablePlatformDetection", "true",
            "CLIENT_TELEMETRY_ENABLED", "false",
            "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false",
            // Otherwise a table with ERROR_LOGGING leaves out the rows that it cannot take, and the load commits.
            "OPT_OUT_ERROR_LOGGING", "true",
            // Arrow results need a JVM option that NiFi doesn't set.
            "JDBC_QUERY_RESULT_FORMAT", "JSON");

    private static final Map<String, PropertyDescriptor> NAMES = Map.of(
            "user", SnowflakeProperties.USER,
            "role", SnowflakeProperties.ROLE,
            "warehouse", SnowflakeProperties.WAREHOUSE,
            "db", SnowflakeProperties.DATABASE,
            "schema", SnowflakeProperties.SCHEMA);

    private final String url;
    private final Duration maxWait;
    private final @Nullable OAuth2AccessTokenProvider tokens;
    // The driver ignores the case of names, so a user's parameter must replace a default in any case.
    private final Map<String, String> parameters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    SnowflakeLogin(final ConfigurationContext context) {
        final SnowflakeAccount account = SnowflakeAccount.parse(value(context, SnowflakeProperties.ACCOUNT));
        final boolean hasHost = context.getProperty(SnowflakeProperties.HOST).isSet();
        url = "jdbc:snowflake://"
                + (hasHost ? value(context, SnowflakeProperties.HOST).strip() : account.host());
        maxWait = Duration.ofMillis(
                context.getProperty(SnowflakeProperties.MAX_WAIT_TIME).asTimePeriod(TimeUnit.MILLISECONDS));

        parameters.putAll(DEFAULTS);
        parameters.put("loginTimeout", Long.toString(maxWait.toSeconds()));
        context.getProperties().forEach((property, text) -> {
            if (property.isDynamic() && text != null) {
                parameters.put(property.getName().strip(), value(context, property));
            }
        });
        parameters.put("account", account.name());
        NAMES.forEach((name, property) -> {
            if (context.getProperty(property).isSet()) {
                parameters.put(name, value(context, property).strip());
            }
        });
        parameters.putAll(credentials(context));
        tokens = authentication(context) == SnowflakeAuthentication.OAUTH
                ? context.getProperty(SnowflakeProperties.TOKEN_PROVIDER)
                        .asControllerService(OAuth2AccessTokenProvider.class)
                : null;
    }

    static Map<String, String> credentials(final PropertyContext context) {
        return switch (authentication(context)) {
            case KEY_PAIR -> keyPair(context);
            case ACCESS_TOKEN ->
                Map.of(
                        "authenticator",
                        "PROGRAMMATIC_ACCESS_TOKEN",
                        "token",
                        value(context, SnowflakeProperties.ACCESS_TOKEN).strip());
            case OAUTH -> Map.of("authenticator", "OAUTH");
            case PASSWORD -> Map.of("password", value(context, SnowflakeProperties.PASSWORD));
        };
    }

    Duration maxWait() {
        return maxWait;
    }

    boolean hasQueryTag() {
        return parameters.containsKey("QUERY_TAG");
    }

    String url() {
        return url;
    }

    Properties parameters() {
        final Properties copy = new Properties();
        copy.putAll(parameters);
        return copy;
    }

    Connection connect() throws SQLException {
        final Properties login = parameters();
        if (tokens != null) {
            login.setProperty("token", token(tokens));
        }
        return new SnowflakeDriver().connect(url, login);
    }

    /** A token lasts minutes, so each login asks for the present one. A session outlives its token. */
    private static String token(final OAuth2AccessTokenProvider provider) throws SQLException {
        try {
            return Objects.requireNonNull(provider.getAccessDetails().getAccessToken(), "its answer has none");
        } catch (final RuntimeException e) {
            throw new SQLTransientConnectionException("The OAuth Token Provider gave no token: " + e.getMessage(), e);
        }
    }

    private static SnowflakeAuthentication authentication(final PropertyContext context) {
        return context.getProperty(SnowflakeProperties.AUTHENTICATION).asAllowableValue(SnowflakeAuthentication.class);
    }

    private static Map<String, String> keyPair(final PropertyContext context) {
        final boolean pasted =
                context.getProperty(SnowflakeProperties.PRIVATE_KEY).isSet();
        if (pasted == context.getProperty(SnowflakeProperties.PRIVATE_KEY_FILE).isSet()) {
            throw Failure.invalidSetting(
                    "A key pair login needs exactly one private key.", "Set either Private Key or Private Key File.");
        }
        final PrivateKeyText key = pasted
                ? PrivateKeyText.parse(value(context, SnowflakeProperties.PRIVATE_KEY))
                : PrivateKeyText.read(value(context, SnowflakeProperties.PRIVATE_KEY_FILE));
        final Map<String, String> credentials =
                new TreeMap<>(Map.of("authenticator", "SNOWFLAKE_JWT", "private_key_base64", key.forDriver()));
        if (key.isEncrypted()) {
            if (!context.getProperty(SnowflakeProperties.PRIVATE_KEY_PASSPHRASE).isSet()) {
                throw Failure.invalidSetting("The private key is encrypted.", "Set Private Key Passphrase.");
            }
            credentials.put("private_key_pwd", value(context, SnowflakeProperties.PRIVATE_KEY_PASSPHRASE));
        }
        return credentials;
    }

    private static String value(final PropertyContext context, final PropertyDescriptor property) {
        return context.getProperty(property).getValue();
    }
}
