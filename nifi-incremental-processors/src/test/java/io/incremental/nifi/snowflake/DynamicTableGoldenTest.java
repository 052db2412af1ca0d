package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DynamicTable;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DynamicTableGoldenTest extends Golden {
    private static final String SHOWN =
            "name|target_lag|warehouse|refresh_mode|refresh_mode_reason|scheduling_state|cluster_by|rows";

    @BeforeEach
    void createLog() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(40), ts TIMESTAMP_NTZ, op VARCHAR(1))");
        insert("src", "(1, 'a', '2024-01-01', 'I'), (1, NULL, '2024-01-02', 'D')");
    }

    private Step dynamic(String... properties) {
        return step(DynamicTable.class, "Table Name", "tgt", "Source", "src", "Target Lag", "60 Minutes")
                .with(properties);
    }

    private Step keyed(String mode, String... properties) {
        return dynamic("Mode", mode, "Business Key", "id", "Version Columns", "ts")
                .with(properties);
    }

    private Passage deploy() {
        return start("Phase", "Deploy");
    }

    private List<String> writes(Passage start, Step step) {
        db.takeSent();
        start.through(step).succeeded();
        return db.takeSent().stream()
                .filter(sql -> !sql.matches("(?s)(SELECT|SHOW|EXPLAIN).*"))
                .map(sql -> sql.lines().findFirst().orElseThrow().replace("\"DB\".\"WORK\".\"TGT\"", "tgt"))
                .toList();
    }

    @Test
    void aNameThatTwoSchemasHaveIsRefused() {
        db.execute("CREATE SCHEMA mart");
        db.execute("CREATE TABLE mart.src AS SELECT 7 AS id");
        Step table = step(DynamicTable.class, "Table Name", "mart.tgt");

        start().through(table.with("Query", "SELECT id FROM src")).failed("INVALID_SETTING", "\"MART\".\"SRC\"");
        Passage inFull = start("Dry Run", "true").through(table.with("Query", "SELECT id FROM mart.src"));

        assertThat(inFull.succeeded().stages("name")).contains("Create Dynamic Table");
    }

    @Test
    void modes() {
        golden("dynamic-table/history", deploy(), keyed("History", "Columns", "id, val, ts", "val", "UPPER(val)"));
        golden(
                "dynamic-table/current",
                deploy(),
                keyed("Current", "Operation Column", "op", "Propagate Last Non-Delete", "true"));
        assertThat(db.rows("SELECT id, val, op, is_deleted FROM tgt")).containsExactly("1|a|D|true");
        golden(
                "dynamic-table/query",
                deploy(),
                dynamic("Query", "SELECT id FROM $source", "Target Lag", "downstream", "Cluster Key", "id")
                        .with("Refresh Warehouse", "small_wh", "Initialize", "On Schedule", "Refresh Mode", "Full"));
        golden("dynamic-table/undeploy", start("Phase", "Undeploy"), dynamic());
    }

    @Test
    void theSelectAvoidsWhatForcesAFullRefresh() {
        for (String mode : List.of("History", "Current")) {
            deploy().through(keyed(mode, "Operation Column", "op", "Propagate Last Non-Delete", "true"));
            assertThat(db.takeSent())
                    .filteredOn(sql -> sql.startsWith("CREATE"))
                    .singleElement()
                    .asString()
                    .doesNotContainPattern("(?<!FROM )\\(\\s*SELECT|CURRENT_|LIMIT|EXCEPT|INTERSECT|ANY_VALUE");
        }
    }

    @Test
    void aRedeployDoesTheLeast() {
        deploy().through(dynamic()).succeeded();
        assertThat(writes(deploy(), dynamic("Target Lag", "1h", "Refresh Mode", "Adaptive")))
                .isEmpty();
        assertThat(writes(deploy(), dynamic("Refresh Mode", "Incremental")))
                .containsExactly("CREATE OR ALTER DYNAMIC TABLE tgt");
        assertThat(writes(deploy(), dynamic("Target Lag", "90 sec")))
                .containsExactly("ALTER DYNAMIC TABLE tgt SET TARGET_LAG = '90 seconds'");
        Step moved = dynamic("Refresh Warehouse", "big_wh", "Cluster Key", "id, ts");
        golden("dynamic-table/alter", deploy(), moved);
        assertThat(writes(deploy(), moved)).isEmpty();
        golden("dynamic-table/uncluster", deploy(), dynamic());
        assertThat(writes(deploy(), dynamic("Refresh Mode", "Full")))
                .containsExactly("CREATE OR REPLACE DYNAMIC TABLE tgt");
    }

    @Test
    void aFallBackToFullIsShownAndCanBeRefused() {
        snowflake.answer(
                "SHOW DYNAMIC TABLES",
                SHOWN,
                "TGt|1 minute|OTHER|INCREMENTAL|null|ACTIVE||0",
                "TGT|1 hour|COMPUTE_WH|FULL|Change tracking is not supported on queries with LIMIT|SUSPENDED||2");
        assertThat(deploy().through(dynamic()).succeeded().bulletins())
                .anyMatch(warning -> warning.contains("mode FULL") && warning.contains("queries with LIMIT"))
                .anyMatch(warning -> warning.contains("suspended"));
        snowflake.fail("CREATE OR REPLACE DYNAMIC TABLE.*REFRESH_MODE = INCREMENTAL", 91912, "not incremental");
        deploy().through(dynamic("Refresh Mode", "Incremental")).failed("STATEMENT_FAILED", "not incremental");
    }

    @Test
    void aRunRefreshesOnlyATableWithoutALag() {
        deploy().through(dynamic()).succeeded();
        assertThat(writes(start(), dynamic())).isEmpty();
        snowflake.answer(
                "ALTER DYNAMIC TABLE \\S+ REFRESH",
                "dt_name|statistics",
                "DB.WORK.TGT|{\"insertedRows\":5,\"copiedRows\":9,\"deletedRows\":2}");
        Step everyRun = step(DynamicTable.class, "Table Name", "tgt", "Source", "src");
        assertThat(golden("dynamic-table/refresh", start(), everyRun).counts())
                .isEqualTo("read=5 inserted=5 deleted=2");
    }

    @Test
    void whatSnowflakeWouldRefuseIsNamedFirst() {
        deploy().through(dynamic("Target Lag", "30 sec")).failed("INVALID_SETTING", "1 minute");
        deploy().through(dynamic("Cluster Key", "nope")).failed("UNKNOWN_COLUMN", "Cluster Key");
        snowflake.answer("SELECT CURRENT_WAREHOUSE", "name", "null");
        deploy().through(dynamic()).failed("INVALID_SETTING", "Set Refresh Warehouse");
    }
}
