package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.ChangeEventsContract;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.LoadRecords;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.ReplicateDatabase;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.SqlTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * The short check that scripts/snowflake-check runs: each kind of statement, with the rows that it must give. A test's
 * display name is its line in the table. Tests share nothing, so on an account they run at the same time.
 */
@ExtendWith(CheckTable.class)
abstract class AccountCheck extends CostCheck {
    @Test
    @DisplayName("Pipeline: views, watermarks, a merge, a late row, new columns, Undeploy")
    void pipeline() {
        tables("TIMESTAMP_NTZ", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10'), (2, 'b', '2024-01-10')");
        pipeline("sourcesuffix", "ALL").succeeded();
        db.execute("ALTER TABLE stg_a ADD COLUMN note VARCHAR", "ALTER TABLE stg_b ADD COLUMN note VARCHAR");
        insert("stg_a", "(1, 'new', '2024-01-11', 'n'), (3, 'late', '2024-01-01', 'n')");

        pipeline("sourcesuffix", "ALL").succeeded();

        assertThat(target()).containsExactly("1|new", "2|b", "3|late");
        start("Phase", "Undeploy")
                .through(branches(), incremental(), stage("Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).doesNotContain("rv", "inc", "tgt");
    }

    @Test
    @DisplayName("Appending without a key: ties, a failed test rolls back")
    void append() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step window = incremental("Source", "src");
        start().through(window, stage()).succeeded();
        insert("src", "(1, 'a', 1), (2, NULL, 2)");

        start().through(window, stage("not null", "val")).failed("TEST_FAILED");
        assertThat(target()).containsExactly("1|a");

        start().through(window, stage()).succeeded();
        assertThat(target()).containsExactly("1|a", "1|a", "2|null");
    }

    @Test
    @DisplayName("History within the bounds of its keys, surrogate keys and ReconcileDeletes")
    void history() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'gone', 1)");
        Step history = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true")
                .with("Surrogate Key", "sk");
        start().through(history).succeeded();
        insert("src", "(1, 'b', 2)");
        assertThat(start().through(history).succeeded().stages("name")).contains("Bound Keys");
        db.execute("CREATE TABLE listed AS SELECT 1 AS id");
        Step reconcile = step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "listed");

        start().through(reconcile).succeeded();
        db.execute("INSERT INTO listed VALUES (3)");
        start().through(reconcile).succeeded();

        assertThat(db.rows("SELECT val, is_current FROM tgt WHERE sk IS NOT NULL AND id = 1 ORDER BY val"))
                .containsExactly("a|false", "b|true");
        assertThat(db.rows("SELECT id FROM tgt WHERE is_current")).containsExactly("1");
    }

    @Test
    @DisplayName("Chained tables: a reload reaches the next table")
    void chain() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step[] down = {incremental("Source", "up"), stage("Business Key", "id")};
        start().through(up).through(down).succeeded();
        refill("src", "(2, 'x', 2)");

        start("fullreload", "true").through(up).succeeded();
        start().through(down).succeeded();

        assertThat(target()).containsExactly("2|x");
    }

    @Test
    @DisplayName("SqlTest and RunSql")
    void ownSql() {
        tables("DATE", "src");
        Step fill = step(RunSql.class, "SQL", "INSERT INTO src VALUES (1, 'a', NULL)");
        Step test = step(SqlTest.class, "Source", "src", "Columns", "id");

        start().through(fill, test.with("Test", "Relationship", "Parent Table", "src"), test.with("Test", "Unique"))
                .succeeded();

        start().through(test.with("Test", "Not Null", "Columns", "ts")).failed("TEST_FAILED", "1 offending");
    }

    @Test
    @DisplayName("LoadRecords: PUT, COPY and partial updates")
    void records() {
        Step load = step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id", "Version Columns", "v");
        ChangeEventsContract.json("{'id': 1, 'v': 1, 'val': 'a', 'doc': {'n': 1}}")
                .through(load)
                .succeeded();

        Passage update = ChangeEventsContract.json("{'id': 1, 'v': 2}").with("filename", "update.json");

        assertThat(update.through(load).succeeded().stages("name")).contains("Copy Held Rows");
        assertThat(db.rows("SELECT id, val, v FROM tgt")).containsExactly("1|a|2");
    }

    @Test
    @DisplayName("LoadRecords: the files of a stage, each once")
    void stagedFiles(@TempDir Path folder) throws IOException {
        db.execute(
                "CREATE STAGE landing",
                "CREATE FILE FORMAT with_header TYPE = CSV PARSE_HEADER = TRUE ESCAPE_UNENCLOSED_FIELD = NONE");
        for (Path file : List.of(
                Files.writeString(folder.resolve("a.csv"), "id,val\n1,007\n"),
                Files.writeString(folder.resolve("b.csv"), "val,id,note\nb,2,n\n"))) {
            db.execute("PUT 'file://" + file + "' @landing/orders/ AUTO_COMPRESS = FALSE");
        }
        Step load = step(LoadRecords.class, "Table Name", "tgt", "Stage Location", "@landing/orders/")
                .with("File Format", "with_header");

        start().through(load).succeeded();
        start().through(load).succeeded();

        assertThat(target()).containsExactly("1|007", "2|b");
        assertThat(db.rows("SELECT rows_read FROM tgt__files")).containsExactly("1", "1");
    }

    @Test
    @DisplayName("Assumed: STRIP_OUTER_ARRAY also reads JSON that has no array")
    void stagedJson(@TempDir Path folder) throws IOException {
        db.execute("CREATE STAGE landing", "CREATE FILE FORMAT stripped TYPE = JSON STRIP_OUTER_ARRAY = TRUE");
        for (Path file : List.of(
                Files.writeString(folder.resolve("a.json"), "[{\"id\": 1, \"val\": \"a\"}]"),
                Files.writeString(
                        folder.resolve("b.json"), "{\"id\": 2, \"val\": \"b\"}\n{\"id\": 3, \"val\": \"c\"}\n"))) {
            db.execute("PUT 'file://" + file + "' @landing/ AUTO_COMPRESS = FALSE");
        }
        start().through(step(
                        LoadRecords.class,
                        "Table Name",
                        "tgt",
                        "Stage Location",
                        "@landing",
                        "File Format",
                        "stripped"))
                .succeeded();
        assertThat(db.rows("SELECT val FROM tgt ORDER BY id")).containsExactly("a", "b", "c");
    }

    @Test
    @DisplayName("Assumed: a statement's own TIMEZONE holds, so an instant in Parquet is stored as UTC")
    void stagedParquet(@TempDir Path folder) throws SQLException {
        Path file = folder.resolve("a.parquet");
        try (Database writer = Origin.DUCKDB.open()) {
            writer.execute("COPY (SELECT 1 AS id, TIMESTAMPTZ '2024-11-03 09:30:00+00' AS ts) TO '" + file + "'");
        }
        db.execute(
                "CREATE STAGE landing",
                "CREATE FILE FORMAT typed TYPE = PARQUET USE_VECTORIZED_SCANNER = TRUE",
                "PUT 'file://" + file + "' @landing/ AUTO_COMPRESS = FALSE");
        start().through(step(
                        LoadRecords.class, "Table Name", "tgt", "Stage Location", "@landing", "File Format", "typed"))
                .succeeded();
        assertThat(db.rows("SELECT id FROM tgt WHERE ts = CAST('2024-11-03 09:30:00' AS TIMESTAMP_NTZ)"))
                .containsExactly("1");
    }

    @Test
    @DisplayName("ReplicateDatabase: checksums agree with another database's")
    void replicate() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute("""
                    CREATE TABLE tgt (id INTEGER PRIMARY KEY, val VARCHAR, amount DECIMAL(12,2), ratio DOUBLE,
                        bytes BLOB, zoned TIMESTAMPTZ)""", """
                    INSERT INTO tgt VALUES (1, 'a', 0.50, 0.30000000000000004, '\\xFF', '2024-01-01 05:30:00.5+05:30')""");
            String schema = db.rows("SELECT CURRENT_SCHEMA()").getFirst();
            Step replicate = step(ReplicateDatabase.class, "Source Schema", "main", "Target Schema", schema)
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            start().through(replicate).succeeded();

            assertThat(start().through(replicate).succeeded().stages("name")).doesNotContain("Write Rows");
            assertThat(target()).containsExactly("1|a");
        }
    }

    @Test
    @DisplayName("DeferredMergeTask: a triggered task merges, clustering, Undeploy")
    void triggeredTask() {
        createLog();
        Step task = task("Cluster Key", "id");
        start("Phase", "Deploy").through(task).succeeded();
        insert("src", "(1, 'new', 2, 'U')");

        eventually(() -> assertThat(target()).containsExactly("1|new"));

        start().through(task).succeeded();
        eventually(() -> start("Phase", "Deploy")
                .through(task("Task Schedule", "Minutes"))
                .succeeded());
        eventually(() -> start("Phase", "Undeploy").through(task()).succeeded());
        assertThat(db.objects()).contains("tgt").doesNotContain("hybrid");
    }

    @Test
    @DisplayName("DeferredMergeTask: a task graph runs, and outlives a change of its root")
    void taskGraph() {
        createLog();
        Step root = task();
        Step child = task("Table Name", "copy", "Hybrid View Name", "copy_now", "Task Schedule", "Predecessor")
                .with("Predecessor Tasks", "tgt__task", "Root Task", "tgt__task");
        eventually(() -> start("Phase", "Deploy").through(root, child).succeeded());
        eventually(() -> start("Phase", "Deploy")
                .through(root.with("Statement Timeout", "2 hours"))
                .succeeded());
        insert("src", "(1, 'new', 2, 'U')");
        eventually(() -> assertThat(db.rows("SELECT val FROM copy")).containsExactly("new"));
        eventually(() -> start("Phase", "Undeploy").through(child).succeeded());
        assertThat(db.rows("SHOW TASKS")).singleElement().asString().contains("TGT__TASK", "started");
    }

    @Test
    @DisplayName("DynamicTable: history, refresh by runs, a new lag and mode, Undeploy")
    void dynamicTable() {
        tables("TIMESTAMP_NTZ", "src");
        insert("src", "(1, 'a', '2024-01-10')");
        Step history = step(DynamicTable.class, "Table Name", "tgt", "Source", "src", "Mode", "History")
                .with(
                        "Business Key",
                        "id",
                        "Version Columns",
                        "ts",
                        "Refresh Mode",
                        "Incremental",
                        "Transient",
                        "true");
        start().through(history).succeeded();
        insert("src", "(1, 'b', '2024-01-11')");

        start().through(history).succeeded();
        assertThat(target()).containsExactly("1|a", "1|b");

        Step lagged = history.with("Target Lag", "1 hour", "Cluster Key", "id");
        start().through(
                        lagged,
                        lagged.with("Refresh Mode", "Adaptive"),
                        lagged.with("Refresh Mode", "Full", "Transient", "false"))
                .succeeded();
        assertThat(target()).containsExactly("1|a", "1|b");
        start("Phase", "Undeploy")
                .through(lagged.with("Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).containsExactly("src");
    }

    @Test
    @DisplayName("A view stays SECURE when it is altered or replaced")
    void secureView() {
        tables("INTEGER", "src");
        start().through(view("id, val")).succeeded();
        db.execute("ALTER VIEW rv SET SECURE");

        start().through(view("id, val, ts")).succeeded();
        assertThat(viewDdl()).containsIgnoringCase("secure view");
        start().through(view("val, id")).succeeded();
        assertThat(viewDdl()).containsIgnoringCase("secure view");
    }

    @Test
    @DisplayName("Transient and Iceberg tables: exact values, a merge, a new column")
    void tableTypes() {
        tables("TIMESTAMP_NTZ", "src");
        insert("src", "(1, 'a', '2024-01-10 00:00:00.123456789')");
        Step iceberg = stage("Source", "src", "Business Key", "id", "Table Type", "Iceberg");
        start().through(iceberg, iceberg.with("Table Name", "copy", "Table Type", "Transient"))
                .succeeded();
        db.execute("CREATE TABLE zoned AS SELECT CAST('2024-01-10 00:00:00+05:30' AS TIMESTAMP_TZ) AS ts");
        Step append = stage("Source", "zoned", "Table Name", "instants", "Table Type", "Iceberg");
        start().through(append).succeeded();
        start().through(append).succeeded();
        assertThat(db.rows("SELECT COUNT(*) FROM instants")).containsExactly("1");
        db.execute("ALTER TABLE src ADD COLUMN ratio FLOAT", "UPDATE src SET ratio = 0.1");
        start().through(iceberg).succeeded();

        assertThat(db.rows("SELECT id, val, ts, ratio FROM src EXCEPT SELECT id, val, ts, ratio FROM tgt"))
                .isEmpty();
        assertThat(db.rows("SELECT val FROM copy")).containsExactly("a");
    }
}
