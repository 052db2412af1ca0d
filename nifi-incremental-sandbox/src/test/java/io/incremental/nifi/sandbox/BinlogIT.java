package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.templates.ReplicateDatabase;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.MariaDbServer;
import io.incremental.nifi.testing.MySqlServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debezium borrows the driver from a stock pool, whose class loader only a real NiFi has. */
class BinlogIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(classes = {org.mariadb.jdbc.Driver.class, com.mysql.cj.jdbc.Driver.class})
    void readsTheBinlogWithThePoolsDriver(Class<?> driver) throws Exception {
        String url = driver == org.mariadb.jdbc.Driver.class
                ? MariaDbServer.shared().newDatabase()
                : MySqlServer.shared().newDatabase();
        try (ProcessGroup flow = SharedNiFi.canvas().importFlow(new ReplicateDatabase().file())) {
            flow.setParameters(Map.of(
                    "Source File",
                    folder.resolve("unused.duckdb").toString(),
                    "SOURCE",
                    url.replaceFirst(".*/(\\w+)\\?.*", "$1")));
            Warehouse warehouse = Engine.POSTGRESQL.attach(flow, folder);
            Path jar = Path.of(
                    driver.getProtectionDomain().getCodeSource().getLocation().toURI());
            Service pool = flow.addService(
                    "org.apache.nifi.dbcp.DBCPConnectionPool",
                    "Origin",
                    Map.of(
                            "Database Connection URL",
                            url,
                            "Database Driver Class Name",
                            driver.getName(),
                            "database-driver-locations",
                            jar.toString()));
            flow.processor(ReplicateDatabase.REPLICATE)
                    .setProperties(Map.of(
                            "Source Connection Pool",
                            pool.id(),
                            "Method",
                            "Log",
                            "Source Password",
                            url.replaceFirst(".*password=", "")));
            // Its statements are plain JDBC, so it serves any database.
            Warehouse source = new PostgresWarehouse(flow, url);
            source.execute("CREATE TABLE a (id INT PRIMARY KEY, val TEXT)", "INSERT INTO a VALUES (1, 'a'), (2, 'b')");
            flow.startExceptSources();
            FlowFile first = flow.run(ReplicateDatabase.SCHEDULE);
            assertThat(first.queue())
                    .as(first.attributes().get("incremental.error"))
                    .isEqualTo("success");
            List<String> ports = Sockets.awaitListening(SharedNiFi.server().pid(), 2);

            source.execute("DELETE FROM a WHERE id = 1", "UPDATE a SET val = 'B'");
            FlowFile report = flow.run(ReplicateDatabase.SCHEDULE);

            assertThat(report.json().path("notes").findValuesAsText("text"))
                    .as(report.attributes().get("incremental.error"))
                    .anyMatch(note -> note.startsWith("Read 2 changes from the log"));
            assertThat(warehouse.query("SELECT id, val FROM raw.a").values()).containsExactly(List.of("2", "B"));
            assertThat(Sockets.listening(SharedNiFi.server().pid())).hasSameElementsAs(ports);
        }
    }
}
