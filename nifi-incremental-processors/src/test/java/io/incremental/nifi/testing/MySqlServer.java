package io.incremental.nifi.testing;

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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A private MySQL on a free loopback port, which is stopped and deleted when the JVM exits. */
public final class MySqlServer {
    private static final String HOST = "127.0.0.1";
    private static final Prerequisite INSTALLED = new Prerequisite(
            "MySQL",
            "Run scripts/test, which installs MySQL if it finds micromamba, or set MYSQL_BIN to the folder of mysqld.");
    private static MySqlServer shared;

    private final Path folder = Files.createTempDirectory("mysql-");
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final int port;
    private final Process process;

    private MySqlServer(Path program) throws IOException, InterruptedException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            port = socket.getLocalPort();
        }
        Path accounts = Files.writeString(folder.resolve("accounts.sql"), """
                CREATE USER tester@'%1$s' IDENTIFIED BY '%2$s';
                GRANT ALL ON *.* TO tester@'%1$s' WITH GRANT OPTION;
                DROP USER root@localhost;
                """.formatted(HOST, password));
        if (start(program, "--initialize-insecure", "--init-file=" + accounts).waitFor() != 0) {
            throw failure();
        }
        process = start(
                program,
                "--bind-address=" + HOST,
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--mysqlx=OFF",
                "--skip-name-resolve",
                "--default-time-zone=+05:30",
                "--sql-mode=STRICT_TRANS_TABLES",
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON");
        Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
        awaitReady();
    }

    /** The server that this JVM's tests share. Without MySQL, the rule of {@link Prerequisite} applies. */
    public static synchronized MySqlServer shared() {
        if (shared == null) {
            // MariaDB installs a mysqld too, so PATH is not searched.
            Path program = INSTALLED.require(Optional.ofNullable(System.getenv("MYSQL_BIN"))
                    .map(place -> Path.of(place, "mysqld"))
                    .filter(Files::isExecutable));
            try {
                shared = new MySqlServer(program);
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

    private Process start(Path program, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-redo-log-capacity=8M",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-flush-method=nosync",
                "--innodb-doublewrite=OFF",
                "--sync-binlog=0"));
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private void awaitReady() throws IOException, InterruptedException {
        for (int attempt = 0; attempt < 1200 && process.isAlive(); attempt++) {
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
        return new IllegalStateException("MySQL did not start. Its log:\n" + Files.readString(folder.resolve("log")));
    }

    private String url(String database) {
        return "jdbc:mysql://%s:%d/%s?user=tester&password=%s".formatted(HOST, port, database, password);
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
