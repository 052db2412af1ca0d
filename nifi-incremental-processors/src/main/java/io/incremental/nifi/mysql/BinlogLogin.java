package io.incremental.nifi.mysql;

import io.incremental.nifi.changelog.LogEngine;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.StageFailure;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How Debezium connects: to the host of the pool's URL, as the pool's user, and no less securely. */
final class BinlogLogin {
    private static final Pattern URL =
            Pattern.compile("jdbc:(?:mysql|mariadb)://(\\[[^]]+]|[^/:,?()@]+)(?::(\\d+))?(?:/[^?]*)?(?:\\?(.*))?");
    private static final long FIRST_SERVER_ID = 1L << 30;

    private final LogSource source;
    private final boolean mariaDb;
    private final BorrowedDriver loader;
    private final String host;
    private final String port;
    private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final String user;

    private BinlogLogin(final LogSource source, final boolean mariaDb, final Connection connection, final String user)
            throws SQLException {
        final Matcher url = URL.matcher(connection.getMetaData().getURL());
        if (!url.matches()) {
            throw Failure.unsupported(
                    "The source's URL does not name one host, and each host has a binlog of its own.",
                    "Write it with the primary's host alone, or set Method to Compare.");
        }
        this.source = source;
        this.mariaDb = mariaDb;
        this.loader = BorrowedDriver.of(connection);
        this.host = url.group(1);
        this.port = Objects.requireNonNullElse(url.group(2), "3306");
        this.user = user;
        for (final String pair : Objects.requireNonNullElse(url.group(3), "").split("&", -1)) {
            final String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                options.put(parts[0], mariaDb ? parts[1] : URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
            }
        }
    }

    static BinlogLogin of(final LogSource source, final boolean mariaDb) {
        final String user = source.read("Read User", "SELECT USER()").getFirst().text(0);
        final boolean encrypted = source.read("Read Encryption", "SHOW SESSION STATUS LIKE 'Ssl_cipher'").stream()
                .anyMatch(row -> !row.text(1).isEmpty());
        final BinlogLogin login = source.visit(
                connection -> new BinlogLogin(source, mariaDb, connection, user.substring(0, user.lastIndexOf('@'))));
        final String mode = login.options.getOrDefault("sslMode", "").toLowerCase(Locale.ROOT);
        if (!mode.startsWith("verify")) {
            login.options.put(
                    "sslMode", mariaDb ? (encrypted ? "trust" : "disable") : (encrypted ? "required" : "preferred"));
        } else {
            login.options.put("sslMode", mariaDb ? mode.replace('_', '-') : mode);
        }
        return login;
    }

    void require() {
        final Properties properties = new Properties();
        properties.setProperty("user", user);
        properties.setProperty("password", password());
        properties.setProperty("sslMode", options.getOrDefault("sslMode", ""));
        try {
            loader.driver(mariaDb)
                    .connect("jdbc:%s://%s:%s/".formatted(mariaDb ? "mariadb" : "mysql", host, port), properties)
                    .close();
        } catch (final SQLException e) {
            throw "28000".equals(e.getSQLState())
                    ? LogSource.refusedLogin(e)
                    : new StageFailure("Connect To Log", source.vendor()::classify, e);
        }
    }

    /** It reads the tables' definitions as they are now, without a lock, and the binlog from the position. */
    LogEngine engine(final BinlogPosition start, final Set<String> tables) {
        final String connector = mariaDb ? "mariadb.MariaDbConnector" : "mysql.MySqlConnector";
        return new LogEngine(
                        loader,
                        "io.debezium.connector." + connector,
                        Map.of("file", start.file(), "pos", start.offset()))
                .set("database.hostname", host)
                .set("database.port", port)
                .set("database.user", user)
                .set("database.password", password())
                .set("database.ssl.mode", options.getOrDefault("sslMode", ""))
                .set(mariaDb ? "database.timezone" : "database.connectionTimeZone", "UTC")
                // The server ends an older connection that has the same id.
                .set("database.server.id", ThreadLocalRandom.current().nextLong(FIRST_SERVER_ID, Integer.MAX_VALUE))
                .set("database.include.list", LogEngine.anyOf(Set.of(source.schema())))
                .set("table.include.list", LogEngine.anyOf(Set.of(source.schema())) + "\\." + LogEngine.anyOf(tables))
                .set("schema.history.internal.store.only.captured.tables.ddl", true)
                .set("schema.history.internal.store.only.captured.databases.ddl", true)
                .set("snapshot.mode", "recovery")
                .set("snapshot.locking.mode", "none")
                .set("gtid.ignore.on.recovery", true)
                // In any other mode a zero date comes as NULL.
                .set("time.precision.mode", "structured")
                // Heartbeats tell how far the reading has come, also past the changes of other tables.
                .set("heartbeat.interval.ms", 20)
                .set("connect.keep.alive", false)
                .set("connect.keep.alive.interval.ms", 50);
    }

    private String password() {
        return source.password().orElseGet(() -> options.getOrDefault("password", ""));
    }
}
