package io.incremental.nifi.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Comparator;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A private MariaDB on a free loopback port, which is stopped and deleted when the JVM exits. */
public final class MariaDbServer {
    private static final String HOST = "127.0.0.1";
    private static final Prerequisite INSTALLED =
            new Prerequisite("MariaDB", "Run scripts/test, which installs MariaDB on Debian, or put mariadbd on PATH.");
    private static MariaDbServer shared;

    private final Path folder = Files.createTempDirectory("mariadb-");
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final int port;
    private final Process process;

    private MariaDbServer(Path program) throws IOException, InterruptedException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            port = socket.getLocalPort();
        }
        Path base = program.toRealPath().getParent().getParent();
        String data = "--datadir=" + folder.resolve("data");
        String user = "--user=" + System.getProperty("user.name");
        Path accounts = Files.writeString(
                folder.resolve("accounts.sql"),
                "DELETE FROM mysql.global_priv WHERE User <> 'mariadb.sys';\nFLUSH PRIVILEGES;\n"
                        + "GRANT ALL ON *.* TO tester@'%s' IDENTIFIED BY '%s' WITH GRANT OPTION;\n"
                                .formatted(HOST, password));
        Files.createDirectory(folder.resolve("data"));
        createSystemTables(program, base, data, user);
        process = logged(
                        program.toString(),
                        "--no-defaults",
                        data,
                        user,
                        "--bind-address=" + HOST,
                        "--port=" + port,
                        "--socket=" + folder.resolve("socket"),
                        "--skip-name-resolve",
                        "--init-file=" + accounts,
                        "--character-set-server=utf8mb4",
                        "--default-time-zone=+05:30",
                        "--log-bin=binlog",
                        "--binlog-format=ROW",
                        "--server-id=1",
                        "--innodb-log-file-size=8M",
                        "--innodb-flush-log-at-trx-commit=0")
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
        awaitReady();
    }

    /** The server that this JVM's tests share. Without MariaDB, the rule of {@link Prerequisite} applies. */
    public static synchronized MariaDbServer shared() {
        if (shared == null) {
            Path program = INSTALLED.require(
                    Arrays.stream((System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator))
                            .map(place -> Path.of(place, "mariadbd"))
                            .filter(Files::isExecutable)
                            .findFirst());
            try {
                shared = new MariaDbServer(program);
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        return shared;
    }

    /** Creates an empty database, and returns a JDBC URL that logs in to it. */
    public String newDatabase() {
        String name = "test_" + databases.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(url(""));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return url(name);
    }

    /** mariadb-install-db does the same, but needs programs that Debian's server core package lacks. */
    private void createSystemTables(Path program, Path base, String data, String user)
            throws IOException, InterruptedException {
        Path script;
        try (Stream<Path> files = Stream.of("share/mariadb", "share/mysql", "share")
                .flatMap(place -> Stream.of("mariadb_system_tables.sql", "mysql_system_tables.sql")
                        .map(base.resolve(place)::resolve))) {
            script = files.filter(Files::exists).findFirst().orElseThrow();
        }
        Path input = Files.writeString(
                folder.resolve("system.sql"), "CREATE DATABASE mysql;\nUSE mysql;\n" + Files.readString(script));
        Process bootstrap = logged(
                        program.toString(), "--no-defaults", data, user, "--bootstrap", "--innodb-log-file-size=8M")
                .redirectInput(input.toFile())
                .start();
        if (bootstrap.waitFor() != 0) {
            throw failure();
        }
    }

    private ProcessBuilder logged(String... command) {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
    }

    private void awaitReady() throws IOException, InterruptedException {
        for (int attempt = 0; attempt < 600 && process.isAlive(); attempt++) {
            try {
                DriverManager.getConnection(url("")).close();
                return;
            } catch (SQLException e) {
                Thread.sleep(100);
            }
        }
        throw failure();
    }

    private IllegalStateException failure() throws IOException {
        return new IllegalStateException("MariaDB did not start. Its log:\n" + Files.readString(folder.resolve("log")));
    }

    private String url(String database) {
        return "jdbc:mariadb://%s:%d/%s?user=tester&password=%s".formatted(HOST, port, database, password);
    }

    private void remove() {
        process.destroyForcibly().onExit().join();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
