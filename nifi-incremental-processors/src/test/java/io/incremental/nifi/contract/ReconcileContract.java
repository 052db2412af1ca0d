package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deletes that the source never reports. */
abstract class ReconcileContract extends SourceContract {
    @BeforeEach
    void createSource() {
        tables("TIMESTAMP", "src");
        insert(
                "src",
                "(1, 'a', '2024-01-01 00:00:00'), (2, 'b', '2024-01-02 00:00:00'), (NULL, 'c', '2024-01-02 00:00:00')");
    }

    private Passage load(String... properties) {
        return run(incremental("Source", "src"), stage("Business Key", "id").with(properties));
    }

    private Step reconcile(String... properties) {
        return step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with(properties);
    }

    @Test
    void c18AVanishedRowIsRemovedOnce() {
        load();
        db.execute("DELETE FROM src WHERE id = 2");
        Passage started = start();
        assertThat(started.through(reconcile()).succeeded().counts()).isEqualTo("read=2 deleted=1");
        assertThat(started.through(reconcile()).succeeded().counts()).isEqualTo("read=2 deleted=1");
        assertThat(run(reconcile()).counts()).isEqualTo("read=2");
        assertThat(db.rows("SELECT id, load_sequence FROM tgt ORDER BY id NULLS LAST"))
                .containsExactly("1|1", "null|1");
    }

    @Test
    void aKeyOfAnotherTypeIsComparedInTheTablesType() {
        db.execute(
                "CREATE TABLE tgt (id DECIMAL(24,7), val TIMESTAMP)",
                "INSERT INTO tgt (id) VALUES (1234567890123456.0000001), (1234567890123456.0000002)",
                "CREATE TABLE listed AS SELECT CAST('1234567890123456.0000001' AS VARCHAR) AS id",
                "CREATE TABLE zoned (val TIMESTAMP WITH TIME ZONE)");
        start().through(reconcile("Source", "listed", "Source Holds", "Deleted Keys"))
                .succeeded();
        assertThat(db.rows("SELECT id FROM tgt")).containsExactly("1234567890123456.0000002");
        start().through(reconcile("Source", "zoned", "Business Key", "val")).failed("COLUMN_MISMATCH", "time zone");
    }

    @Test
    void c18AVanishedRowIsFlaggedUntilItReturns() {
        load();
        db.execute("DELETE FROM src WHERE id = 2");
        assertThat(run(reconcile("Soft Delete", "true")).counts()).isEqualTo("read=2 deleted=1");
        assertThat(run(reconcile("Soft Delete", "true")).counts()).isEqualTo("read=2");
        assertThat(db.rows("SELECT val, is_deleted FROM tgt ORDER BY 1"))
                .containsExactly("a|false", "b|true", "c|false");
        insert("src", "(2, 'b', '2024-01-03 00:00:00'), (4, 'd', '2024-01-03 00:00:00')");
        load();
        assertThat(db.rows("SELECT val FROM tgt WHERE NOT is_deleted ORDER BY 1"))
                .containsExactly("a", "b", "c", "d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2023-12-31", "2024-01-05"})
    void aKeyThatTheTableHoldsTwiceIsRememberedByItsNewestVersion(String day) {
        assumeTrue(db.syntax() != Snowflake.SYNTAX, "its MERGE takes one row for a key");
        load();
        String twin = "(2, 'twin', '%s 00:00:00')".formatted(day);
        insert("src", twin);
        db.execute("INSERT INTO tgt (id, val, ts) VALUES " + twin);
        db.execute("CREATE TABLE gone (id BIGINT)");
        insert("gone", "(2)");
        run(reconcile("Source", "gone", "Source Holds", "Deleted Keys"));
        load();
        assertThat(target()).containsExactly("1|a", "null|c");
    }

    @Test
    void aListOfDeletedKeysIsRemembered() {
        load();
        db.execute("CREATE TABLE gone (id BIGINT)");
        Step byList = reconcile("Source", "gone", "Source Holds", "Deleted Keys");
        assertThat(run(byList).counts()).isEmpty();
        insert("gone", "(NULL), (NULL), (9)");
        assertThat(run(byList).counts()).isEqualTo("read=3 deleted=1");
        load();
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void c24HistoryIsClosedOnceAndSurvivesALateVersion(boolean soft) {
        load("Keep History", "true");
        db.execute("DELETE FROM src WHERE id = 2");
        for (int time = 0; time < 3; time++) {
            run(reconcile("Soft Delete", String.valueOf(soft)));
        }
        String query =
                "SELECT val, is_current, end_time > '2025-01-01 00:00:00' FROM tgt WHERE id = 2 ORDER BY start_time, end_time NULLS LAST";
        List<String> closed = soft ? List.of("b|false|true", "b|true|null") : List.of("b|false|true");
        assertThat(db.rows(query)).isEqualTo(closed);
        insert("src", "(2, 'early', '2024-01-01 00:00:00')");
        run(incremental("Source", "src", "Lookback", "9 days"), stage("Business Key", "id", "Keep History", "true"));
        assertThat(db.rows(query).subList(1, closed.size() + 1)).isEqualTo(closed);
        insert("src", "(2, 'b', '2024-06-01 00:00:00')");
        load("Keep History", "true");
        assertThat(db.rows(query)).endsWith("b|true|null").hasSize(closed.size() + 2);
        assertThat(db.rows("SELECT id FROM tgt WHERE start_time > end_time")).isEmpty();
    }

    /** Reads the whole source, and so every old row again. */
    private Step whole(String... properties) {
        return stage("Source", "src", "Business Key", "id", "Version Columns", "ts")
                .with(properties);
    }

    private void listKeys() {
        db.execute("DROP TABLE IF EXISTS listed", "CREATE TABLE listed AS SELECT id FROM src");
    }

    @Test
    void c44AKeyThatIsNewerThanAFilledListWaitsForTheNext() {
        load();
        db.execute("DELETE FROM src WHERE id = 1");
        listKeys();
        insert("src", "(8, 'late', '2023-01-01 00:00:00'), (9, 'new', '2024-01-03 00:00:00')");
        run(whole());
        assertThat(run(reconcile("Source", "listed")).counts()).isEqualTo("read=2 deleted=1 skipped=2");
        assertThat(run(reconcile("Source", "listed")).counts()).isEqualTo("read=2 skipped=2");
        db.execute("DELETE FROM src WHERE id = 8");
        listKeys();
        run(reconcile("Source", "listed"));
        assertThat(target()).containsExactly("2|b", "9|new", "null|c");
    }

    @Test
    void c44AKeyThatIsNewerThanACopyOfTheSourceStays() {
        load();
        db.execute("CREATE TABLE copied AS SELECT * FROM src WHERE val <> 'a'");
        insert("src", "(9, 'new', '2024-01-03 00:00:00')");
        load();
        run(reconcile("Source", "copied"));
        assertThat(target()).containsExactly("2|b", "9|new", "null|c");

        insert("src", "(10, 'brief', '2024-01-04 00:00:00')");
        load();
        db.execute("DELETE FROM src WHERE id = 10");
        assertThat(run(reconcile()).counts()).isEqualTo("read=4 deleted=1");
    }

    @Test
    void aDeleteByPartOfTheKeyOutlastsTheNextLoad() {
        Step load = whole("Business Key", "id, val");
        insert("src", "(2, 'bb', '2024-01-02 00:00:00')");
        run(load);
        db.execute("CREATE TABLE listed AS SELECT id FROM src WHERE val IN ('a', 'c')");
        run(reconcile("Source", "listed"), load);
        assertThat(target()).containsExactly("1|a", "null|c");
        insert("listed", "(2)");
        run(reconcile("Source", "listed"), load);
        assertThat(target()).containsExactly("1|a", "2|b", "2|bb", "null|c");
    }

    @Test
    void aReconcileBetweenAnExtractsReadAndItsMergeIsNotUndone() {
        assumeTrue(db.syntax() == Syntaxes.SNOWFLAKE, "elsewhere the source is read in the table's turn");
        source(Origin.DUCKDB, "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-01')");
        Step rows = extract("Business Key", "id");
        start().through(rows).succeeded();
        AtomicBoolean due = new AtomicBoolean(true);
        db.tap(sql -> {
            if (sql.contains("__CHANGES") && due.getAndSet(false)) {
                source.execute("DELETE FROM src WHERE id = 2");
                db.execute("CREATE VIEW listed AS SELECT 1 AS id");
                start().through(reconcile("Source", "listed")).succeeded();
            }
        });
        Passage started = start();
        String first = started.through(rows).relationship();
        assertThat(target()).containsExactly("1|a");
        assertThat(first).isEqualTo("waiting");
        started.through(rows).succeeded();
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void c44AKeyThatIsNewerThanTheExtractedListStays() {
        source(Origin.DUCKDB, "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-01'), (3, 'c', '2024-01-01')");
        Step rows = extract("Business Key", "id");
        Step keys = rows.with("Keys Only", "true");
        Step reconcile = step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "tgt__keys", "Business Key", "id");
        run(rows);
        source.execute("DELETE FROM src WHERE id = 2");
        run(keys);
        add("(8, 'h', '2024-01-02'), (9, 'i', '2024-01-02')");
        start().through(rows, reconcile).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c", "8|h", "9|i");

        // Without numbers, only the earlier list shows that 8 is older than this one.
        source.execute("DELETE FROM src WHERE id = 8");
        run(keys);
        add("(10, 'j', '2024-01-02')");
        start().through(rows, reconcile).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c", "9|i", "10|j");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hard", "soft", "retained", "soft history"})
    void c45ARestoredRowReturnsWithItsOldVersion(String mode) {
        String soft = String.valueOf(!mode.equals("hard"));
        Step load = whole("Keep History", String.valueOf(mode.endsWith("history")), "Soft Delete", soft)
                .with("Retain Last Non-Deleted Values", String.valueOf(mode.equals("retained")));
        String live = "SELECT id, val FROM tgt WHERE TRUE" + (soft.equals("true") ? " AND NOT is_deleted" : "")
                + (mode.endsWith("history") ? " AND is_current" : "") + " ORDER BY val";
        start().through(load).succeeded();
        for (String row : List.of("(2, 'b', '2024-01-02 00:00:00')", "(NULL, 'c', '2024-01-02 00:00:00')")) {
            db.execute("DELETE FROM src WHERE val = " + row.split(",")[1]);
            start().through(reconcile("Soft Delete", soft)).succeeded();
            assertThat(db.rows(live)).hasSize(2);
            insert("src", row);
            start().through(load).succeeded();
            assertThat(db.rows(live)).containsExactly("1|a", "2|b", "null|c");
        }
        assertThat(start().through(load).counts()).isEqualTo("read=3 skipped=3");
        assertThat(target()).hasSize(3);
    }

    @Test
    void aRowThatTheLoadsSourceKeepsReturnsOnlyWhenListedOrEmptied() {
        run(whole());
        db.execute("CREATE TABLE listed AS SELECT id FROM src WHERE id IS NULL");
        Step reconcile = reconcile("Source", "listed", "Max Delete Percent", "70");
        run(reconcile, whole());
        assertThat(target()).containsExactly("null|c");
        insert("listed", "(1)");
        run(reconcile, whole());
        assertThat(target()).containsExactly("1|a", "null|c");
        db.execute("DELETE FROM tgt");
        run(whole());
        assertThat(target()).hasSize(3);
    }

    @Test
    void aGapThatANewerVersionFollowedStaysInTheHistory() {
        Step load = whole("Keep History", "true");
        run(load);
        db.execute("DELETE FROM src WHERE id = 2");
        run(reconcile());
        insert("src", "(2, 'b', '2024-01-02 00:00:00'), (2, 'b', '2200-01-01 00:00:00')");
        run(load);
        assertThat(db.rows("SELECT is_current FROM tgt WHERE id = 2 ORDER BY start_time"))
                .containsExactly("false", "true");
        assertThat(run(reconcile(), load).counts()).isEqualTo("read=4 skipped=4");
    }

    /** Dropping INCR_ABSENCE, and the tombstones of flagged rows, leaves the tables as the first release wrote them. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void earlierDeletesOfAListLapseAndThoseOfAChangeLogDoNot(boolean soft) {
        db.execute("CREATE TABLE changes AS SELECT src.*, 'I' AS op FROM src");
        insert("changes", "(1, 'a', '2024-01-01 00:00:00', 'D')");
        Step load = whole("Source", "changes", "Operation Column", "op", "Soft Delete", String.valueOf(soft));
        Step reconcile = reconcile("Soft Delete", String.valueOf(soft));
        String live = "SELECT val FROM tgt" + (soft ? " WHERE NOT is_deleted" : "") + " ORDER BY 1";
        run(load);
        db.execute("DELETE FROM src WHERE id = 2", "DELETE FROM changes WHERE op = 'D'");
        run(reconcile, load);
        assertThat(db.rows(live)).containsExactly("c");
        db.execute(soft ? "DROP TABLE tgt__deletes" : "ALTER TABLE tgt__deletes DROP COLUMN incr_absence");
        insert("src", "(2, 'b', '2024-01-02 00:00:00')");
        run(reconcile, load);
        assertThat(db.rows(live)).containsExactly("b", "c");
    }

    @Test
    void tombstonesExpireWithoutAChangeLog() {
        load();
        db.execute("DELETE FROM src WHERE id = 2");
        run(reconcile());
        db.execute("UPDATE tgt__deletes SET incr_deleted_ts = '2020-01-01 00:00:00'");
        insert("src", "(4, 'd', '2024-01-03 00:00:00')");
        load();
        assertThat(db.rows("SELECT id FROM tgt__deletes")).isEmpty();
    }

    @Test
    void aRowThatMovedIsNotReportedAsDeleted() {
        assumeTrue(db.syntax() == Syntaxes.POSTGRESQL, "only there does an update move a row");
        load();
        db.execute("DELETE FROM src WHERE id = 2");
        db.tap(sql -> {
            if (sql.startsWith("DELETE FROM") && sql.contains("INCR_ROW")) {
                db.execute("UPDATE tgt SET val = 'moved' WHERE id = 2");
            }
        });
        assertThat(start().through(reconcile()).relationship()).isEqualTo("retry");
        db.tap(sql -> {});
        run(reconcile());
        assertThat(target()).containsExactly("1|a", "null|c");
    }

    @Test
    void c20AnEmptyOrThinSourceDeletesNothing() {
        load();
        Step view = step(RunView.class, "View Name", "rv", "Query", "SELECT * FROM src WHERE id < 0");
        start("sourcesuffix", "DEPLOY").through(view, reconcile("Source", "rv")).succeeded();
        start().through(reconcile("Source", "rv", "Max Delete Percent", "100")).failed("BAD_DATA", "is empty");
        start().through(incremental("Source", "src"), reconcile("Source", "")).failed("INVALID_SETTING", "window");
        db.execute("DELETE FROM src WHERE id IS NOT NULL");
        start().through(reconcile("Max Delete Percent", "49"))
                .failed("LIMIT_EXCEEDED", "2 of the 3", "Max Delete Percent");
        start("Dry Run", "true")
                .through(reconcile("Max Delete Percent", "66,7 %"))
                .succeeded();
        assertThat(target()).hasSize(3);
        run(reconcile("Max Delete Percent", "66,7 %"));
        assertThat(target()).containsExactly("null|c");
    }

    @Test
    void theKeyIsTheLoadsAndAFewRowsAreNoMassDelete() {
        Step plain = step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src");
        Step[] job = {incremental("Source", "src"), stage("Business Key", "id"), plain};
        start("Dry Run", "true").through(job).succeeded();
        start("Phase", "Deploy").through(job).succeeded();
        run(job);
        db.execute("DELETE FROM src WHERE id IS NOT NULL");
        assertThat(run(plain).counts()).isEqualTo("read=1 deleted=2");
        assertThat(target()).containsExactly("null|c");

        insert("tgt (id)", "(1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11)");
        start().through(plain).failed("LIMIT_EXCEEDED", "11 of the 12");
        start().through(stage("Table Name", "keyless", "Source", "src"), plain.with("Table Name", "keyless"))
                .failed("INVALID_SETTING", "not loaded by a key");
    }

    @Test
    void aRunOfOneBranchLeavesTheOthersAlone() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', NULL), (3, 'a', NULL)");
        insert("stg_b", "(2, 'b', NULL)");
        pipeline().succeeded();
        db.execute("DELETE FROM stg_a WHERE id = 3");
        start("sourcesuffix", "A")
                .through(branches(), incremental(), stage("Business Key", "id"), reconcile("Source", "rv"))
                .succeeded();
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void keysAloneFeedReconcileDeletes() {
        source(
                Origin.MARIADB,
                "id INTEGER PRIMARY KEY, val VARCHAR(9), ts DATETIME",
                IntStream.rangeClosed(1, 30)
                        .mapToObj(id -> "(%d, 'v', '2024-01-01 10:00:00')".formatted(id))
                        .collect(Collectors.joining(",")));
        run(extract("Business Key", "id"));
        Step keys = extract("Keys Only", "true");
        assertThat(run(keys).counts()).isEqualTo("read=30");
        assertThat(
                        db.rows(
                                "SELECT rows_inserted FROM load_sequence WHERE rows_read = 30 AND LOWER(table_name) LIKE '%keys%'"))
                .containsExactly("0");
        source.execute("DELETE FROM src WHERE id = 2");
        Passage end = start().through(keys, step(ReconcileDeletes.class, "Table Name", "tgt"));
        assertThat(end.succeeded().counts()).contains("deleted=1");
        assertThat(db.rows("SELECT id FROM tgt__keys ORDER BY id"))
                .isEqualTo(source.rows("SELECT id FROM src ORDER BY id"));
        assertThat(target()).hasSize(29).doesNotContain("2|v");
    }
}
