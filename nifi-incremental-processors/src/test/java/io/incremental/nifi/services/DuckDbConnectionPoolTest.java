package io.incremental.nifi.services;

import static io.incremental.nifi.services.DuckDbServices.execute;
import static io.incremental.nifi.services.DuckDbServices.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.util.MockControllerServiceInitializationContext;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DuckDbConnectionPoolTest {
    @RegisterExtension
    final DuckDbServices services = new DuckDbServices();

    @TempDir
    Path folder;

    private DuckDbConnectionPool enable(String... namesAndValues) {
        return services.enable(folder.resolve("w.duckdb"), namesAndValues);
    }

    @Test
    void nothingCarriesOverToTheNextUser() throws SQLException {
        DuckDbConnectionPool pool = enable("Max Connections", "1");
        execute(pool, "CREATE TABLE t (n int); CREATE SCHEMA other");
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TEMP TABLE scratch (n int); USE other");
            connection.setAutoCommit(false);
            statement.execute("INSERT INTO main.t VALUES (1)");
        }

        assertThat(value(pool, "SELECT count(*) FROM t")).isEqualTo("0");
        assertThat(value(pool, "SELECT count(*) FROM duckdb_tables() WHERE temporary"))
                .isEqualTo("0");
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.getAutoCommit()).isTrue();
            assertThat(connection.getSchema()).isEqualTo("main");
        }
    }

    @Test
    void aConnectionBehavesAsTheDriversOwn() throws SQLException {
        try (Connection connection = enable().getConnection()) {
            assertThat(connection.equals(connection)).isTrue();
            assertThat(connection.unwrap(DuckDBConnection.class)).isNotNull();
            assertThatThrownBy(() -> connection.prepareStatement("SELECT * FROM missing"))
                    .isInstanceOf(SQLException.class);
        }
    }

    @Test
    void anExhaustedPoolFailsAsTransientAndClosingTwiceFreesOnePlace() throws SQLException {
        DuckDbConnectionPool pool = enable("Max Connections", "1", "Max Wait Time", "10 ms");
        Connection first = pool.getConnection();
        first.close();
        first.close();

        try (Connection second = pool.getConnection()) {
            assertThatThrownBy(pool::getConnection)
                    .isInstanceOf(ProcessException.class)
                    .hasMessageContaining("Raise Max Connections")
                    .hasCauseInstanceOf(SQLTransientConnectionException.class);
        }
    }

    @Test
    void moreUsersThanConnectionsQueue() throws Exception {
        DuckDbConnectionPool pool = enable("Max Connections", "2");
        execute(pool, "CREATE TABLE t (n int)");
        Callable<String> insert = () -> value(pool, "INSERT INTO t VALUES (1) RETURNING n");

        try (ExecutorService users = Executors.newFixedThreadPool(8)) {
            for (Future<String> result : users.invokeAll(Collections.nCopies(64, insert))) {
                result.get();
            }
        }

        assertThat(value(pool, "SELECT count(*) FROM t")).isEqualTo("64");
    }

    @Test
    void aDisabledServiceGivesNoConnection() {
        DuckDbConnectionPool pool = enable();
        services.runner.disableControllerService(pool);

        assertThatThrownBy(pool::getConnection).hasMessageContaining("not enabled");
    }

    @ParameterizedTest
    @CsvSource({
        "Max Connections, 1, autoinstall_known_extensions, false",
        "AutoInstall_Known_Extensions, true, autoinstall_known_extensions, true",
        "Memory Limit, 256 MB, memory_limit, 256.0 MiB",
        "Memory Limit, 1gb, memory_limit, 1.0 GiB",
        "Threads, 3, threads, 3",
        "TimeZone, ' Asia/Tokyo ', TimeZone, Asia/Tokyo",
        "enable_external_access, false, enable_external_access, false"
    })
    void settingsReachEveryConnection(String property, String text, String setting, String expected)
            throws SQLException {
        assertThat(value(enable(property, text), "SELECT current_setting('" + setting + "')"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"no_such_setting, 1, no_such_setting", "TimeZone, Mars'; SELECT 1 --, Unknown TimeZone"})
    void aBadSettingFailsVerifyAndEnabling(String property, String text, String message) throws SQLException {
        ConfigVerificationResult result = services.verify(folder.resolve("w.duckdb"), property, text);

        assertThat(result.getOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(result.getExplanation()).contains(message);
        assertThatThrownBy(() -> services.open(folder.resolve("w.duckdb"), property, text))
                .hasMessageContaining(message);
        assertThat(value(enable(), "SELECT 1")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({
        "Database File, ' ', not the path of a local file",
        "Database File, jdbc:duckdb:/data/w.duckdb, no jdbc:duckdb: before it",
        "Database File, md:warehouse, not the path of a local file",
        "Database File, :memory, or :memory:",
        "Database File, w?.duckdb, question mark",
        "Database File, w.duckdb;threads=1, semicolon",
        "Memory Limit, 1 KB, Memory Limit",
        "Threads, 0, Threads",
        "memory_limit, 1GB, Use Memory Limit",
        "jdbc_auto_commit, false, not a DuckDB setting",
        "time zone, UTC, not a DuckDB setting"
    })
    void badPropertiesAreInvalid(String property, String text, String message) {
        assertThat(services.problems(services.add(":memory:", property, text))).contains(message);
    }

    @Test
    void isInvalidOnAClusterNodeEvenBeforeItJoins() throws Exception {
        DuckDbConnectionPool pool = services.add(":memory:");
        assertThat(services.problems(pool)).isEmpty();

        pool.initialize(new MockControllerServiceInitializationContext(pool, pool.getIdentifier()) {
            @Override
            public boolean isConfiguredForClustering() {
                return true;
            }
        });

        assertThat(services.problems(pool)).contains("part of a cluster", "each node", "PostgreSQL or Snowflake");
    }
}
