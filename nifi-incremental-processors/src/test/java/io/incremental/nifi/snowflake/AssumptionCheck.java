package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.RunView;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/** What the bundle takes for granted where Snowflake's documentation is silent, or has no example. */
abstract class AssumptionCheck extends Contract {
    /** Lets the account's scheduler work for a moment. False once the check has waited long enough. */
    protected abstract boolean letTimePass();

    /** An account has no way to. */
    protected void shortenLockWaits() {}

    protected void eventually(Runnable assertion) {
        while (true) {
            boolean again = letTimePass();
            try {
                assertion.run();
                return;
            } catch (AssertionError e) {
                if (!again) {
                    throw e;
                }
            }
        }
    }

    protected void createLog() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(40), ts INTEGER, op VARCHAR(1))");
        insert("src", "(1, 'a', 1, 'I')");
    }

    protected Step task(String... properties) {
        return step(DeferredMergeTask.class, "Table Name", "tgt", "Source", "src", "Hybrid View Name", "hybrid")
                .with("Business Key", "id", "Version Columns", "ts", "Task Schedule", "Triggered")
                .with(properties);
    }

    protected Step view(String columns) {
        return step(RunView.class, "View Name", "rv", "Query", "SELECT " + columns + " FROM src");
    }

    protected String quotedSchema() {
        return '"'
                + db.rows("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()")
                        .getFirst()
                        .replace("|", "\".\"")
                + '"';
    }

    protected String predictRefresh() {
        return "EXPLAIN CHANGES ALTER DYNAMIC TABLE %s.\"TGT\" REFRESH".formatted(quotedSchema());
    }

    protected String viewDdl() {
        return db.rows("SELECT GET_DDL('VIEW', 'rv')").getFirst();
    }

    @Test
    @DisplayName("DeferredMergeTask: a reader of the hybrid view consumes nothing")
    void changesInAView() {
        createLog();
        Step merge = task("Development Mode", "true");
        start().through(merge).succeeded();
        insert("src", "(2, 'b', 1, 'I')");

        db.execute("CREATE TABLE reader AS SELECT id FROM hybrid");

        assertThat(db.rows("SELECT id FROM reader")).containsExactlyInAnyOrder("1", "2");
        assertThat(start().through(merge).succeeded().counts()).isEqualTo("read=1 inserted=1");
    }

    @Test
    @DisplayName("DeferredMergeTask: CHANGES starts at the old offset until the consumer commits")
    void changesAfterConsuming() {
        createLog();
        insert("src", "(2, 'b', 1, 'I')");
        Step merge = task("Development Mode", "true", "Stream Type", "Standard");
        start().through(merge).succeeded();
        db.execute("UPDATE src SET val = 'first' WHERE id = 1", "DELETE FROM src WHERE id = 2");
        start().through(merge).succeeded();
        assertThat(target()).containsExactly("1|first");
        db.execute("CREATE TABLE seen (id INTEGER)", "DELETE FROM src");

        db.execute(
                "BEGIN TRANSACTION",
                "INSERT INTO seen SELECT id FROM \"TGT__STREAM\"",
                "INSERT INTO seen SELECT -id FROM src CHANGES (INFORMATION => DEFAULT) AT (STREAM => '\"TGT__STREAM\"')",
                "COMMIT");

        assertThat(db.rows("SELECT id FROM seen ORDER BY id")).containsExactly("-1", "1");
    }

    @Test
    @DisplayName("Assumed: CHANGES reaches as far back as its stream, beyond Time Travel")
    void changesBeyondRetention() {
        createLog();
        db.execute("ALTER TABLE src SET DATA_RETENTION_TIME_IN_DAYS = 0");
        start().through(task("Development Mode", "true", "Stream Type", "Standard"))
                .succeeded();
        db.execute("UPDATE src SET val = 'new'");
        letTimePass();

        assertThat(db.rows("SELECT id, val FROM hybrid")).containsExactly("1|new");
    }

    @Test
    @DisplayName("Assumed: a failed task shows in its stream and its history")
    void failedTask() {
        createLog();
        Step task = task("Operation Column", "op");
        start("Phase", "Deploy").through(task).succeeded();

        insert("src", "(1, 'b', 2, 'X'), (2, 'c', 2, 'I')");

        eventually(() -> start().through(task).failed("STATEMENT_FAILED", "Unknown value"));
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    @DisplayName("Assumed: CREATE OR ALTER makes a serverless triggered task, and keeps its settings")
    void serverlessTask() {
        createLog();
        Step task = task("Scheduling Mode", "Serverless Task");
        Passage deployed = start("Phase", "Deploy").through(task);
        Assumptions.assumeFalse(
                String.valueOf(deployed.error()).contains("EXECUTE MANAGED TASK privilege"),
                "The role lacks EXECUTE MANAGED TASK.");
        deployed.succeeded();

        eventually(() -> start("Phase", "Deploy")
                .through(task.with("Statement Timeout", "2 hours"))
                .succeeded());

        assertThat(db.rows("SHOW TASKS"))
                .singleElement()
                .asString()
                .contains("started")
                .containsIgnoringCase("15 MINUTES");
    }

    @Test
    @DisplayName("Assumed: a failed refresh shows in a dynamic table's age and history")
    void failedRefresh() {
        tables("INTEGER", "src");
        insert("src", "(1, '1', 1)");
        Step lagged = step(DynamicTable.class, "Table Name", "tgt", "Target Lag", "1 minute")
                .with("Query", "SELECT id, CAST(val AS INTEGER) AS val FROM src");
        start().through(lagged).succeeded();

        insert("src", "(2, 'no number', 1)");

        eventually(() -> start().through(lagged).failed("STATEMENT_FAILED", "last refresh failed", "no number"));
    }

    @Test
    @DisplayName("DynamicTable: EXPLAIN CHANGES foresees a refresh that cannot compile")
    void predictedRefresh() {
        tables("INTEGER", "src");
        start().through(step(DynamicTable.class, "Table Name", "tgt", "Target Lag", "1 day")
                        .with("Query", "SELECT id, val FROM src"))
                .succeeded();

        db.execute("ALTER TABLE src DROP COLUMN val");

        assertThat(db.rows(predictRefresh())).anyMatch(row -> row.contains("expect_failure_reason"));
    }

    @Test
    @DisplayName("Assumed: GET_DDL shows a masking policy, and altering the view keeps it")
    void maskingPolicy() {
        tables("INTEGER", "src");
        try {
            db.execute("CREATE MASKING POLICY hide AS (v VARCHAR) RETURNS VARCHAR -> 'hidden'");
        } catch (IllegalStateException e) {
            Assumptions.assumeFalse(e.getMessage().contains("Unsupported feature"), "The account has no policies.");
            throw e;
        }
        start().through(view("id, val")).succeeded();
        db.execute("ALTER VIEW rv MODIFY COLUMN val SET MASKING POLICY hide");

        start().through(view("id, val, ts")).succeeded();
        assertThat(db.rows("SELECT COUNT(ts) FROM rv")).containsExactly("0");
        start().through(view("val, id")).failed("UNSUPPORTED", "MASKING POLICY");

        assertThat(viewDdl()).containsIgnoringCase("MASKING POLICY");
    }

    @Test
    @DisplayName("Assumed: the format TME prints every digit of a FLOAT")
    void floats() {
        Step query = step(RunSql.class, "Parameter Query", "SELECT CAST('0.30000000000000004' AS FLOAT) AS val");

        String text = start().through(query).succeeded().attributes().get("incremental.param.val");

        assertThat(Double.valueOf(text)).isEqualTo(0.1 + 0.2);
    }

    @Test
    @DisplayName("Assumed: the catalog gives a time's precision, DECFLOAT and UUID")
    void catalogTypes() {
        db.execute(
                "CREATE TABLE src (id UUID, val DECFLOAT, ts TIMESTAMP_NTZ(9))",
                "CREATE TABLE coarse (id UUID, val DECFLOAT, ts TIMESTAMP_NTZ(3))",
                "CREATE TABLE whole (id UUID, val NUMBER(20,2), ts TIMESTAMP_NTZ(9))");

        start().through(stage("Source", "src")).succeeded();

        start().through(stage("Source", "src", "Table Name", "coarse")).failed("COLUMN_MISMATCH", "(3)");
        start().through(stage("Source", "src", "Table Name", "whole")).failed("COLUMN_MISMATCH", "DECFLOAT");
    }

    @Test
    @DisplayName("Assumed: the catalog gives a collation, so such a column widens and takes a change of case")
    void collation() {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR(9) COLLATE 'en-ci')",
                "CREATE TABLE tgt (id INTEGER, val VARCHAR(5) COLLATE 'en-ci')",
                "INSERT INTO tgt VALUES (1, 'smith')",
                "INSERT INTO src VALUES (1, 'Smith'), (2, 'Smithson')");
        start().through(stage("Source", "src", "Business Key", "id")).succeeded();
        assertThat(target()).containsExactly("1|Smith", "2|Smithson");
    }

    @Test
    @DisplayName("Assumed: IN and LIKE take a column that has a collation")
    void collatedConditions() {
        db.execute("CREATE TABLE log (val VARCHAR COLLATE 'en-ci')", "INSERT INTO log VALUES ('ab'), ('ac'), ('b')");
        assertThat(db.rows("SELECT val FROM log WHERE val IN ('ab', 'b') AND val LIKE 'a%'"))
                .containsExactly("ab");
    }

    @Test
    @DisplayName("Assumed: a column that is made from a cast to VARCHAR takes longer text")
    void castLength() {
        db.execute("CREATE TABLE made AS SELECT CAST('SKIP' AS VARCHAR) AS val", "UPDATE made SET val = 'WITHHOLD'");
        assertThat(db.rows("SELECT val FROM made")).containsExactly("WITHHOLD");
    }

    @Test
    @DisplayName("Assumed: the clocks of two statements differ by less than a statement takes")
    void clocks() {
        db.execute("CREATE TABLE ticks (n INTEGER, ts TIMESTAMP_TZ)");
        IntStream.range(0, 10).forEach(n -> db.execute("INSERT INTO ticks SELECT " + n + ", CURRENT_TIMESTAMP()"));
        assertThat(db.rows("SELECT n FROM ticks ORDER BY ts, n DESC"))
                .hasSize(10)
                .isSorted();
    }

    @Test
    @DisplayName("Assumed: runs that overlap see each other's commits, and double no row")
    void overlap() throws Exception {
        tables("INTEGER", "src");
        Step merge = stage("Source", "src", "Business Key", "id");
        start().through(merge).succeeded();
        insert("src", "(1, 'a', 1)");
        Callable<Passage> load = () -> patiently(start(), merge);

        together(List.of(load, load, load));

        assertThat(target()).containsExactly("1|a");
    }

    @Test
    @DisplayName("Assumed: a statement's own LOCK_TIMEOUT holds, also inside a script")
    void lockTimeout() throws SQLException {
        run();
        shortenLockWaits();
        try (Connection other = db.warehouse().connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN");
            statement.execute("UPDATE load_sequence__counter SET last_sequence = last_sequence");

            assertThat(start().through(sequence("Statement Timeout", "90 sec")).relationship())
                    .isEqualTo("waiting");
            statement.execute("ROLLBACK");
        }
    }

    @Test
    @DisplayName("Assumed: a write sees the latest rows, so one of several runs opens")
    void oneRunOpens() throws Exception {
        run();
        Callable<String> open = () -> start().through(sequence()).relationship();

        assertThat(together(List.of(open, open, open))).containsExactlyInAnyOrder("success", "waiting", "waiting");
    }
}
