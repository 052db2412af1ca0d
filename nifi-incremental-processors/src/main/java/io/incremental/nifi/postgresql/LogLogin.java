package io.incremental.nifi.postgresql;

import io.debezium.connector.postgresql.PostgresConnector;
import io.incremental.nifi.changelog.LogEngine;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.StageFailure;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import org.postgresql.Driver;

/** How Debezium connects: to the host of the pool's URL, with the URL's options and the pool's user. */
final class LogLogin {
    private static final Pattern PASSED_ON = Pattern.compile("gss.*|channelBinding|kerberos.*|jaas.*|connectTimeout");

    private final LogSource source;
    private final String address;
    private final Properties options;

    private LogLogin(final LogSource source, final String address, final Properties options) {
        this.source = source;
        this.address = address;
        this.options = options;
    }

    static LogLogin of(final LogSource source) {
        return source.visit(connection -> {
            final String url = connection.getMetaData().getURL();
            final Properties options = Driver.parseURL(url, null);
            if (options == null || options.getProperty("PGHOST").contains(",")) {
                throw Failure.unsupported(
                        "The source's URL does not name one host, and only one has the slot.",
                        "Write it as jdbc:postgresql://host/database with the"
                                + " primary's host, or set Method to Compare.");
            }
            options.setProperty("user", connection.getMetaData().getUserName());
            source.password().ifPresent(password -> options.setProperty("password", password));
            return new LogLogin(source, url.replaceFirst("\\?.*", ""), options);
        });
    }

    void require() {
        try {
            Objects.requireNonNull(new Driver().connect(address, options)).close();
        } catch (final SQLException e) {
            throw String.valueOf(e.getSQLState()).matches("28...|08004")
                    ? LogSource.refusedLogin(e)
                    : new StageFailure("Connect To Log", source.vendor()::classify, e);
        }
    }

    LogEngine engine(final String database, final long start) {
        final LogEngine engine =
                new LogEngine(getClass().getClassLoader(), PostgresConnector.class.getName(), Map.of("lsn", start));
        for (final String name : options.stringPropertyNames()) {
            if (name.startsWith("ssl")) {
                engine.set("database." + name, options.getProperty(name));
            } else if (PASSED_ON.matcher(name).matches()) {
                engine.set("driver." + name, options.getProperty(name));
            }
        }
        // Debezium's default mode would let ssl=true fall back to no encryption.
        if (options.getProperty("sslmode") == null
                && !options.getProperty("ssl", "false").equals("false")) {
            engine.set("database.sslmode", "verify-full");
        }
        final String settings = options.getProperty("options", "") + " -c extra_float_digits=3 -c bytea_output=hex";
        return engine.set("database.hostname", options.getProperty("PGHOST"))
                .set("database.port", options.getProperty("PGPORT"))
                .set("database.dbname", database)
                .set("database.user", options.getProperty("user"))
                .set("database.password", options.getProperty("password", ""))
                .set("driver.options", settings.strip())
                .set("plugin.name", "pgoutput")
                .set("slot.name", source.name())
                .set("slot.max.retries", 4)
                .set("slot.retry.delay.ms", 250)
                .set("publication.name", source.name())
                .set("publication.autocreate.mode", "disabled")
                .set("message.prefix.include.list", source.name())
                // Otherwise Debezium drops the changes of PostGIS's spatial_ref_sys.
                .set("table.ignore.builtin", false)
                .set("snapshot.mode", "no_data")
                .set("sourceinfo.struct.maker", BareEvents.Origin.class.getName())
                .set("topic.naming.strategy", BareEvents.Topics.class.getName())
                .set("lsn.flush.mode", "manual")
                .set("include.unknown.datatypes", true);
    }
}
