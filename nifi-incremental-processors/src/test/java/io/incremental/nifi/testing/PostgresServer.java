package io.incremental.nifi.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A private PostgreSQL on a free loopback port. It is stopped and deleted on close, or else when the JVM exits. */
public final class PostgresServer implements AutoCloseable {
    /** Whether commits are flushed to disk. Benchmarks and fault tests need that; other tests are faster without. */
    public enum Fsync {
        ON,
        OFF
    }

    private static final String HOST = "127.0.0.1";
    private static final String USER = "postgres";
    private static final File MEMORY = new File("/dev/shm");
    private static final long ROOM_BYTES = 4L << 30;
    private static final Prerequisite INSTALLED = new Prerequisite("PostgreSQL", PostgresInstallation.REMEDY);
    private static PostgresServer shared;

    private final PostgresInstallation installation;
    private final Path folder;
    private final int port;
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();

    private PostgresServer(final PostgresInstallation installation, final Fsync fsync) throws IOException {
        this.installation = installation;
        this.folder = installation.createFolder(parentFolder(fsync));
        this.port = freePort();
    }

    /** The server that this JVM's tests share. Without PostgreSQL, the rule of {@link Prerequisite} applies. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = start(installation(), Fsync.OFF);
        }
        return shared;
    }

    /** For a test that starts its own server. Without PostgreSQL, the rule of {@link Prerequisite} applies. */
    public static PostgresInstallation installation() {
        return INSTALLED.require(PostgresInstallation.find());
    }

    /** Starts a server of the caller's own. This needs no JUnit. */
    public static PostgresServer start(
            final PostgresInstallation installation, final Fsync fsync, final String... settings) {
        try {
            final PostgresServer server = new PostgresServer(installation, fsync);
            Runtime.getRuntime().addShutdownHook(new Thread(server::close));
            server.initialize(fsync, String.join("\n", settings));
            server.launch();
            return server;
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates an empty database, and returns a JDBC URL that logs in to it as a superuser. */
    public String newDatabase() {
        final String name = "test_" + databases.incrementAndGet();
        administer("CREATE DATABASE " + name + " STRATEGY FILE_COPY");
        return url(name);
    }

    /** Files that go at once never reach the disk. Hundreds of databases would take half a minute to delete at the end. */
    public void dropDatabase(final String url) {
        administer("DROP DATABASE " + url.replaceFirst(".*/(\\w+)\\?.*", "$1") + " WITH (FORCE)");
    }

    private void administer(final String sql) {
        try (Connection connection = DriverManager.getConnection(url("postgres"));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (final SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    /** Stops the server as a crash would, then starts it on the same port and waits until it has recovered. */
    public synchronized void restart() {
        halt();
        launch();
    }

    @Override
    public synchronized void close() {
        if (Files.notExists(folder)) {
            return;
        }
        if (Files.exists(folder.resolve("data/postmaster.pid"))) {
            halt();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (final Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void initialize(final Fsync fsync, final String more) throws IOException {
        final Path passwordFile = Files.writeString(folder.resolve("password"), password);
        Files.setOwner(passwordFile, Files.getOwner(folder));
        installation.run(
                folder,
                "initdb",
                "--pgdata=data",
                "--username=" + USER,
                "--pwfile=password",
                // SCRAM costs each login 15 ms on purpose, and tests log in thousands of times.
                "--auth=md5",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync");
        final String settings = """
                listen_addresses = '%s'
                port = %s
                unix_socket_directories = ''
                fsync = %s
                """.formatted(HOST, port, fsync);
        Files.writeString(folder.resolve("data/postgresql.conf"), settings + more, StandardOpenOption.APPEND);
    }

    private void launch() {
        try {
            installation.run(folder, "pg_ctl", "start", "--pgdata=data", "--log=server.log", "--wait");
        } catch (final IllegalStateException e) {
            throw new IllegalStateException("PostgreSQL did not start. Its log:\n" + log(), e);
        }
    }

    private void halt() {
        installation.run(folder, "pg_ctl", "stop", "--pgdata=data", "--mode=immediate", "--wait");
    }

    private String log() {
        try {
            return Files.readString(folder.resolve("server.log"));
        } catch (final IOException e) {
            return e.toString();
        }
    }

    private String url(final String database) {
        return "jdbc:postgresql://%s:%s/%s?user=%s&password=%s".formatted(HOST, port, database, USER, password);
    }

    /** Each new database is 300 files, which Linux makes and deletes much sooner in memory. */
    private static Path parentFolder(final Fsync fsync) {
        return fsync == Fsync.OFF && MEMORY.canWrite() && MEMORY.getUsableSpace() > ROOM_BYTES
                ? MEMORY.toPath()
                : Path.of(System.getProperty("java.io.tmpdir"));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            return socket.getLocalPort();
        }
    }
}
