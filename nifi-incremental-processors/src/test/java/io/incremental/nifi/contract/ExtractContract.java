package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

public abstract class ExtractContract extends SourceContract {
    private static final String TEN = "'2024-01-01 10:00:00'";
    private static final String ELEVEN = "'2024-01-01 11:00:00.000001'";
    private static final String NOON = "'2024-01-01 12:00:00'";

    private static String row(int id, String value, String time) {
        return "(%d, '%s', %s)".formatted(id, value, time);
    }

    @ParameterizedTest
    @EnumSource
    void appendsTiesTwinsAndNullWatermarksOnceEach(Origin origin) {
        source(origin, row(1, "a", TEN) + "," + row(2, "b", ELEVEN) + "," + row(3, "n", "NULL"));
        assertThat(pull().counts()).isEqualTo("read=3 inserted=3");

        add(row(2, "b", ELEVEN) + "," + row(4, "tie", ELEVEN) + "," + row(5, "new", NOON) + "," + row(6, "n", "NULL"));
        assertThat(pull().counts()).isEqualTo("read=6 inserted=4 skipped=2");
        assertThat(pull().counts()).isEqualTo("read=3 skipped=3");

        assertThat(target()).containsExactly("1|a", "2|b", "2|b", "3|n", "4|tie", "5|new", "6|n");
        assertThat(audit("status, rows_read, rows_inserted, LOWER(source_table), LOWER(watermark_column)"))
                .containsExactly("SUCCESS|3|3|src|ts", "SUCCESS|6|4|src|ts", "UNCHANGED|3|0|src|ts");
        assertThat(audit("batch_id")).doesNotHaveDuplicates().doesNotContain("null");
        assertThat(audit("SUBSTR(low_mark, 1, 19), SUBSTR(high_mark, 1, 19)").subList(0, 2))
                .containsExactly("null|2024-01-01 11:00:00", "2024-01-01 11:00:00|2024-01-01 12:00:00");
    }

    @ParameterizedTest
    @EnumSource
    void mergesByThePrimaryKey(Origin origin) {
        source(
                origin,
                "id INTEGER PRIMARY KEY, val VARCHAR(40), ts " + origin.wallClock,
                row(1, "a", TEN) + "," + row(2, "b", TEN));
        Step extract = extract("Use Primary Key", "true");
        assertThat(run(extract).counts()).isEqualTo("read=2 inserted=2");

        source.execute("UPDATE src SET val = 'c', ts = " + NOON + " WHERE id = 1");
        assertThat(run(extract).counts()).isEqualTo("read=2 updated=1 skipped=1");
        assertThat(db.rows("SELECT id, val, load_sequence FROM tgt ORDER BY id"))
                .containsExactly("1|c|2", "2|b|1");
    }

    @Test
    void keepsTheNewestOfAKeyThatTheSourceRepeats() {
        source(Origin.POSTGRESQL, row(1, "new", NOON) + "," + row(1, "old", TEN));
        assertThat(pull("Business Key", " ID ").counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(target()).containsExactly("1|new");
    }

    @Test
    void distrustsAPrimaryKeyThatChildTablesRepeat() {
        source(Origin.POSTGRESQL, "id INTEGER PRIMARY KEY, val TEXT, ts TIMESTAMP", row(1, "old", TEN));
        source.execute("CREATE TABLE child () INHERITS (src)", "INSERT INTO child VALUES " + row(1, "new", NOON));
        pull("Business Key", "id");
        assertThat(target()).containsExactly("1|new");
    }

    @Test
    void c30KeepsNoStateForRowsThatShareTheWatermark() {
        source(Origin.POSTGRESQL, "");
        int rows = db.syntax() == Syntaxes.SNOWFLAKE ? 200 : 100_000;
        source.execute("INSERT INTO src SELECT n, 'v', " + TEN + " FROM generate_series(1, " + rows + ") AS n");
        pull();
        assertThat(pull().counts()).isEqualTo("read=%d skipped=%d".formatted(rows, rows));
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM tgt")).containsExactly(rows + "|" + rows);
        assertThat(db.objects())
                .containsExactlyInAnyOrder("extract_audit", "tgt", "tgt__loads", "tgt__ranges", "tgt__loaded");
        assertThat(db.rows("SELECT (SELECT COUNT(*) FROM tgt__ranges), (SELECT COUNT(*) FROM tgt__loaded)"))
                .containsExactly("2|0");
        assertThat(db.rows("SELECT COUNT(*) FROM tgt__loads WHERE run_id <> ''"))
                .containsExactly("2");
    }

    @Test
    void c31AChangeAfterTheBoundWaitsForTheNextRun() {
        source(Origin.MARIADB, row(1, "a", TEN) + "," + row(9, "z", TEN));
        beforeSource(
                "Read Source Rows", () -> source.execute("UPDATE src SET val = 'z2', ts = " + NOON + " WHERE id = 9"));
        pull("Business Key", "id");
        source.execute("UPDATE src SET val = 'a2', ts = " + ELEVEN + " WHERE id = 1");
        pull("Business Key", "id");
        assertThat(target()).containsExactly("1|a2", "9|z2");
    }

    @Test
    void c32AReadThatBreaksOffLoadsNothingUntilItIsRepeated() {
        source(Origin.POSTGRESQL, row(1, "a", TEN) + "," + row(2, "b", ELEVEN) + "," + row(3, "c", NOON));
        source.execute(
                "CREATE TABLE fuse AS SELECT TRUE AS lit",
                "CREATE FUNCTION hang_up() RETURNS text STABLE LANGUAGE plpgsql"
                        + " AS 'BEGIN RETURN CAST(pg_terminate_backend(pg_backend_pid()) AS text) || pg_sleep(5); END'",
                "CREATE FUNCTION fetched(id integer, val text) RETURNS text STABLE LANGUAGE plpgsql"
                        + " AS 'BEGIN IF id = 3 AND (SELECT lit FROM fuse) THEN RETURN hang_up(); END IF; RETURN val; END'",
                "CREATE VIEW shaky AS SELECT id, fetched(id, val) AS val, ts FROM src");
        Step extract = extract("Source", "shaky");
        Passage broken = extract.send(start());
        assertThat(broken.relationship()).as(broken.error()).isEqualTo("retry");
        assertThat(broken.error()).contains("Read Source Rows");

        source.execute("UPDATE fuse SET lit = FALSE");
        assertThat(extract.send(broken).succeeded().counts()).isEqualTo("read=3 inserted=3");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        assertThat(audit("status")).containsExactly("FAILED", "SUCCESS");
    }

    @Test
    void c33ARowThatArrivesDuringTheReadComesOnce() {
        source(Origin.DUCKDB, row(1, "a", TEN) + "," + row(2, "b", TEN));
        beforeSource("Read Source Rows", () -> add(row(3, "c", TEN)));
        assertThat(pull("Watermark Column", "id").counts()).isEqualTo("read=2 inserted=2");
        pull("Watermark Column", "id");
        pull("Watermark Column", "id");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aReplayReadsAndWritesNothing() {
        source(Origin.DUCKDB, row(1, "a", TEN));
        Passage start = start();
        extract().send(start).succeeded();
        add(row(2, "b", NOON));
        assertThat(extract().send(start).succeeded().counts()).isEqualTo("read=1 inserted=1");
        assertThat(target()).containsExactly("1|a");
        assertThat(audit("status")).containsExactly("SUCCESS");
    }

    @Test
    void rowsAndTheirAuditRowCommitTogether() {
        source(Origin.POSTGRESQL, row(1, "a", TEN));
        pull();
        add(row(2, "b", NOON));
        db.tap(sql -> {
            if (sql.contains("stage=Record Load")) {
                throw new SQLException("disk on fire");
            }
        });
        extract().send(start()).failed("STATEMENT_FAILED", "disk on fire");
        assertThat(target()).containsExactly("1|a");
        assertThat(audit("status, error_message")).containsExactly("SUCCESS|null", "FAILED|disk on fire.");
    }

    @Test
    void overlappingRunsLoadEachRowOnce() throws Exception {
        needs(TestWarehouse.Feature.CONCURRENCY);
        source(Origin.POSTGRESQL, row(1, "a", TEN) + "," + row(1, "a", TEN) + "," + row(2, "b", NOON));
        start("Phase", "Deploy").through(extract()).succeeded();
        together(Collections.<Callable<Passage>>nCopies(3, () -> patiently(start(), extract())));
        assertThat(target()).containsExactly("1|a", "1|a", "2|b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM tgt", "DROP TABLE tgt"})
    void reloadsATableThatLostItsRows(String loss) {
        source(Origin.DUCKDB, row(1, "a", TEN) + "," + row(2, "b", NOON));
        pull();
        db.execute(loss);
        assertThat(pull().counts()).isEqualTo("read=2 inserted=2");
    }

    @Test
    void startsOverIfTheTableIsEmptiedAfterItsWatermarkWasRead() throws InterruptedException {
        source(Origin.DUCKDB, row(1, "a", TEN) + "," + row(2, "b", NOON));
        pull();
        AtomicBoolean done = new AtomicBoolean();
        db.tap(new Database.Tap() {
            @Override
            public void before(String sql) {}

            @Override
            public void after(String sql) {
                if (sql.contains("stage=Read Watermarks") && !done.getAndSet(true)) {
                    db.execute("DELETE FROM tgt");
                }
            }
        });
        patiently(start(), extract());
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aLookbackOrAReloadReadsOldRowsAgain() {
        source(Origin.DUCKDB, row(1, "a", NOON));
        pull();
        add(row(2, "late", ELEVEN) + "," + row(3, "later", TEN));
        assertThat(pull().counts()).isEqualTo("read=3 inserted=2 skipped=1");
        assertThat(pull("Lookback", "1 hour").counts()).isEqualTo("read=2 skipped=2");
        db.execute("DELETE FROM tgt WHERE id = 3");
        start("reloadfrom", "2024-01-01 09:00", "reloadto", "2024-01-01 10:30")
                .through(extract())
                .succeeded();
        assertThat(target()).containsExactly("1|a", "2|late", "3|later");
        source.execute("DELETE FROM src WHERE id = 2");
        start("fullreload", "true").through(extract()).succeeded();
        assertThat(target()).containsExactly("1|a", "3|later");
    }

    @Test
    void aFutureRowDoesNotHideLaterOnes() {
        source(Origin.POSTGRESQL, row(1, "a", TEN) + "," + row(2, "future", "'2200-01-01 00:00:00'"));
        assertThat(pull().bulletins()).anyMatch(bulletin -> bulletin.contains("future"));
        add(row(3, "c", NOON));
        pull();
        assertThat(target()).containsExactly("1|a", "2|future", "3|c");
    }

    @Test
    void aTextWatermarkFollowsTheSourcesOrder() {
        source(Origin.MARIADB, row(1, "a\\\\''", TEN));
        pull("Watermark Column", "val");
        add(row(2, "B", TEN));
        pull("Watermark Column", "val");
        pull("Watermark Column", "val");
        assertThat(target()).containsExactly("1|a\\'", "2|B");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            POSTGRESQL | TIMESTAMPTZ  | '2024-11-03 01:30:00.000001-07' | '2024-11-03 01:10:00-08'
            MARIADB    | TIMESTAMP(6) | '2024-01-01 10:00:00.000001'    | '2024-01-01 10:00:00.000002'
            DUCKDB     | TIMESTAMPTZ  | '2024-01-01 10:00:00+09'        | '2024-01-01 02:00:00+00'
            H2         | TIMESTAMP WITH TIME ZONE | '2024-01-01 10:00:00+09' | '2024-01-01 02:00:00+00'
            MARIADB    | DATE         | '2024-01-01'                    | '2024-01-02'
            POSTGRESQL | NUMERIC      | 9.5                             | 10.25
            POSTGRESQL | REAL         | 0.1                             | 0.7
            MARIADB    | FLOAT        | 0.1                             | 0.7
            MARIADB    | BIGINT UNSIGNED | 18446744073709551614         | 18446744073709551615
            """)
    void watermarksKeepTheirValueBetweenDatabases(Origin origin, String type, String first, String second) {
        source(origin, "id INTEGER, val VARCHAR(9), ts " + type, row(1, "a", first));
        db.setUpSessions(db.warehouse().setTimeZone("America/Los_Angeles"));
        pull();
        add(row(2, "b", first) + "," + row(3, "c", second));
        assertThat(pull().counts()).isEqualTo("read=3 inserted=2 skipped=1");
        assertThat(pull().counts()).isEqualTo("read=1 skipped=1");
    }

    @Test
    void followsSchemaDrift() {
        source(Origin.POSTGRESQL, row(1, "a", TEN));
        pull();
        source.execute("ALTER TABLE src ADD \"Unit Price\" NUMERIC(6,2), ALTER id TYPE BIGINT");
        add("(5000000000, 'b', " + NOON + ", 1.25)");
        extract("Schema Drift", "Fail").send(start()).failed("COLUMN_MISMATCH");
        pull();
        assertThat(db.rows("SELECT id, \"Unit Price\" FROM tgt ORDER BY id"))
                .containsExactly("1|null", "5000000000|1.25");
    }

    @Test
    void appliesAChangeLogsDeletes() {
        source(Origin.DUCKDB, row(1, "I", TEN) + "," + row(2, "I", TEN) + "," + row(1, "D", NOON));
        pull("Business Key", "id", "Operation Column", "val");
        assertThat(target()).containsExactly("2|I");
    }

    @Test
    void itemsMayLeaveOutTheKeyOrTheWatermark() {
        source(Origin.DUCKDB, row(1, "a", TEN));
        Step extract =
                extract("Watermark Column", "${incremental.param.mark}", "Business Key", "${incremental.param.key}");
        Passage item = start().with("incremental.param.key", "id");
        assertThat(extract.send(item).succeeded().bulletins()).anyMatch(text -> text.contains("left unset"));
        extract.send(item.with("incremental.param.mark", "")).succeeded();
        extract.send(item.with("incremental.param.mark", "").with("incremental.param.key", ""))
                .failed("DEFINITION_CHANGED", "no key");
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void deploysDryRunsAndUndeploys() {
        source(Origin.POSTGRESQL, row(1, "a", TEN));
        assertThat(start("Dry Run", "true").through(extract()).succeeded().stages("name"))
                .contains("Write Rows", "Write Audit Row");
        assertThat(extract().verify(Map.of()))
                .allMatch(result -> result.getOutcome().name().equals("SUCCESSFUL"));
        assertThat(db.objects()).isEmpty();

        start("Phase", "Deploy").through(extract()).succeeded();
        start("Phase", "Deploy").through(extract()).succeeded();
        assertThat(target()).isEmpty();
        assertThat(audit("status")).containsExactly("INITIALIZED");

        pull();
        start("Dry Run", "true").through(extract()).succeeded();
        start("Phase", "Undeploy").through(extract()).succeeded();
        assertThat(target()).containsExactly("1|a");
        assertThat(audit("status")).containsExactly("SUCCESS");
        start("Phase", "Undeploy")
                .through(extract("Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void namesAMistake(Origin origin) {
        source(origin, row(1, "a", TEN));
        extract("Source", "srcs").send(start()).failed("MISSING_OBJECT", "srcs");
        extract("Watermark Column", "tss").send(start()).failed("UNKNOWN_COLUMN", "tss", "src");
        extract("Columns", "id, val").send(start()).failed("INVALID_SETTING", "Columns leaves out");
        assertThat(audit("status")).containsExactly("FAILED", "FAILED", "FAILED");
        extract("Audit Table", "tgt").send(start()).failed("INVALID_SETTING");
        assertThat(extract("Watermark Column", "", "Keep History", "true").problems())
                .contains("Set Business Key");
        assertThat(extract("Use Primary Key", "true", "Delete Value", "X").problems())
                .contains("Set Operation Column");
        assertThat(extract("Use Primary Key", "true", "Soft Delete", "true").problems())
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void extractsTheTablesThatForEachListsInTheSource(Origin origin) {
        source(origin, row(1, "a", TEN));
        source.execute("CREATE TABLE src2 AS SELECT * FROM src", "CREATE VIEW src3 AS SELECT * FROM src");
        String schema = source.rows(origin.speaksMySql() ? "SELECT DATABASE()" : "SELECT CURRENT_SCHEMA")
                .getFirst();
        Step tables = step(ForEach.class, "Items From", "Tables", "Schema", schema)
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
        Step extract = extract("Source", "${incremental.param.source}", "Table Name", "raw_${incremental.param.table}");
        new Queue(finish())
                .one(new Queue(tables).send(start()).stream().map(extract::send).toList())
                .succeeded();
        assertThat(db.rows("SELECT val FROM raw_src UNION ALL SELECT val FROM raw_src2"))
                .containsExactly("a", "a");
        assertThat(audit("status")).hasSize(2);
    }

    @Test
    void quotesNamesForEachSide() {
        source = Origin.MARIADB.open();
        source.execute(
                "CREATE TABLE `Order ``Details` (OrderId INT, `it's \"x\"; --` TEXT)",
                "INSERT INTO `Order ``Details` VALUES (1, 'a')");
        pull("Source", "`Order ``Details`", "Watermark Column", "orderid");
        assertThat(db.rows("SELECT orderid, \"it's \"\"x\"\"; --\" FROM tgt")).containsExactly("1|a");
    }
}
