package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.templates.ReplicateDatabase;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The replication template between two stock pools. The demo's scenario covers DuckDB. */
class ReplicateIT {
    @TempDir
    Path folder;

    @Test
    void copiesEachTableAlthoughOneFails() {
        try (ProcessGroup flow = SharedNiFi.canvas().importFlow(new ReplicateDatabase().file())) {
            flow.setParameters(
                    Map.of("Source File", folder.resolve("unused.duckdb").toString(), "SOURCE", "public"));
            Warehouse warehouse = Engine.POSTGRESQL.attach(flow, folder);
            PostgresWarehouse source =
                    new PostgresWarehouse(flow, PostgresServer.shared().newDatabase());
            flow.processor(ReplicateDatabase.REPLICATE)
                    .setProperties(Map.of(
                            "Source Connection Pool", source.addPool("Origin").id()));
            source.execute(
                    "CREATE TABLE a (id INTEGER PRIMARY KEY, val TEXT)",
                    "INSERT INTO a VALUES (1, 'a'), (2, 'b')",
                    "CREATE TABLE b AS SELECT 77 AS incr_action");
            flow.startExceptSources();

            FlowFile failed = flow.run(ReplicateDatabase.SCHEDULE);
            assertThat(failed.queue()).isEqualTo("failure");
            assertThat(failed.json().path("items").findValuesAsText("status")).containsExactly("SUCCESS", "FAILED");
            assertThat(warehouse.count("raw.a")).isEqualTo(2);

            source.execute(
                    "ALTER TABLE b RENAME incr_action TO id", "DELETE FROM a WHERE id = 1", "UPDATE a SET val = 'B'");
            FlowFile report = flow.run(ReplicateDatabase.SCHEDULE);
            assertThat(report.queue())
                    .as(report.attributes().get("incremental.error"))
                    .isEqualTo("success");
            assertThat(warehouse
                            .query("SELECT a.id, a.val, b.id FROM raw.a, raw.b")
                            .values())
                    .containsExactly(List.of("2", "B", "77"));
        }
    }
}
