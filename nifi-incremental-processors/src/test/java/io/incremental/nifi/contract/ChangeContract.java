package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ReconcileDeletes;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A pipeline that has loaded its table is changed. */
abstract class ChangeContract extends ChangedPipeline {

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void c56TheKeyColumnIsRenamed(Origin origin) {
        source(origin, "id INTEGER PRIMARY KEY, val VARCHAR(9), ts INTEGER", "(1, 'a', 1), (2, 'b', 2)");
        run(extract());
        source.execute(
                "ALTER TABLE src RENAME COLUMN id TO order_id", "UPDATE src SET val = 'c', ts = 3 WHERE order_id = 2");
        runAfterRename(origin == Origin.POSTGRESQL, "id:order_id", extract());
        run(extract());
        assertThat(db.rows("SELECT order_id, val FROM tgt ORDER BY 1")).containsExactly("1|a", "2|c");
    }

    @Test
    void aChangedPrimaryKeyStopsTheExtractUntilItIsReloaded() {
        source(Origin.POSTGRESQL, "id INTEGER PRIMARY KEY, val VARCHAR(9), ts INTEGER", "(1, 'a', 1)");
        run(extract());
        source.execute(
                "ALTER TABLE src DROP CONSTRAINT src_pkey, ADD PRIMARY KEY (id, val)",
                "INSERT INTO src VALUES (1, 'b', 2)");
        attempt("", extract()).failed(CHANGED, "primary key", "fullreload");
        assertThat(target()).containsExactly("1|a");
        attempt("fullreload=true", extract()).succeeded();
        run(extract());
        assertThat(target()).containsExactly("1|a", "1|b");
    }

    @Test
    void c57TheKeyIsNarrowed() {
        db.execute("CREATE TABLE src (id INTEGER, line INTEGER, val VARCHAR(9), ts INTEGER)");
        insert("src", "(1, 1, 'a', 1), (1, 2, 'b', 1)");
        Step window = incremental("Source", "src");
        run(window, stage("Business Key", "id, line"));
        run(window, stage("Business Key", "LINE, id"));
        db.execute("UPDATE src SET val = 'c', ts = 2 WHERE line = 1");
        Step narrow = stage("Business Key", "id");
        attempt("", window, narrow).failed(CHANGED, "key", "line", "fullreload=true");
        attempt("Dry Run=true", window, narrow).failed(CHANGED, "key");
        start("Job Name", "OTHER").through(window, narrow).failed(CHANGED, "key");
        start("fullreload", "true", "reloadtables", "other")
                .through(window, narrow)
                .failed(CHANGED, "reloadtables");
        assertThat(target()).containsExactly("1|a", "1|b");
        attempt("fullreload=true", window, narrow).succeeded();
        run(window, narrow);
        assertThat(target()).containsExactly("1|c");
    }

    @Test
    void otherVersionsOrAnotherWatermarkStopTheRunUnlessTheTableIsEmpty() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), ts INTEGER, seq INTEGER)");
        insert("src", "(1, 'a', 1, 9), (2, 'b', 2, 8)");
        Step window = incremental("Source", "src");
        Step merge = stage("Business Key", "id");
        run(window, merge);
        insert("src", "(3, 'c', 3, 7)");
        attempt("", window, merge.with("Version Columns", "seq")).failed(CHANGED, "version columns", "seq");
        attempt("", window.with("Watermark Column", "seq"), merge).failed(CHANGED, "watermark column", "seq");
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(run(window, merge).bulletins()).isEmpty();
        db.execute("DELETE FROM tgt");
        run(window.with("Watermark Column", "seq"), merge);
        run(window.with("Watermark Column", "seq"), merge);
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aHistoryKeepsItsPastUnderANewKeyAndOrder() {
        db.execute("CREATE TABLE src (id INTEGER, line INTEGER, val VARCHAR(9), ts INTEGER, dated DATE)");
        insert("src", "(1, 1, 'a', 1, '2024-01-01')");
        Step window = incremental("Source", "src");
        Step history = stage("Business Key", "id", "Keep History", "true");
        run(window, history);
        refill("src", "(1, 2, 'b', 2, '2024-01-02')");
        run(window, history);
        Step wider = history.with("Business Key", "id, line", "Version Columns", "dated");
        attempt("", window, wider).failed(CHANGED, "history");
        attempt("fullreload=true", window, wider).succeeded();
        refill("src", "(1, 2, 'c', 3, '2024-01-03')");
        run(window, wider);
        assertThat(db.rows("SELECT line, val, CAST(start_time AS VARCHAR), is_current FROM tgt ORDER BY val"))
                .containsExactly("1|a|2024-01-01|true", "2|b|2024-01-02|false", "2|c|2024-01-03|true");
    }

    @Test
    void c58AColumnIsRenamedUnderAHistory() {
        db.execute("CREATE TABLE src (id INTEGER, email VARCHAR(9), ts INTEGER)");
        Step[] steps = {incremental("Source", "src"), stage("Business Key", "id", "Keep History", "true")};
        for (String row : List.of("(1, 'a', 1)", "(1, 'b', 2)")) {
            refill("src", row);
            run(steps);
        }
        rename("src", "email", "mail");
        refill("src", "(1, 'c', 3)");
        runAfterRename(onPostgresql(), "EMAIL -> mail", steps);
        assertThat(db.rows("SELECT mail, is_current FROM tgt ORDER BY ts"))
                .containsExactly("a|false", "b|false", "c|true");
    }

    @Test
    void theWatermarkColumnIsRenamed() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        run(incremental("Source", "src"), stage());
        rename("src", "ts", "changed");
        insert("src", "(3, 'c', 2), (4, 'late', 0)");
        Step[] steps = {incremental("Source", "src", "Watermark Column", "changed"), stage()};
        start("Dry Run", "true", "renamed", "ts:changed").through(steps).succeeded();
        runAfterRename(onPostgresql(), "ts:changed", steps);
        run(steps);
        assertThat(db.rows("SELECT id, changed FROM tgt ORDER BY id")).containsExactly("1|1", "2|2", "3|2", "4|0");
    }

    @Test
    void aColumnThatTheUserRenamedInTheTableIsFollowedByItsBookkeeping() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (1, 'b', 2)");
        Step[] steps = {incremental("Source", "src"), stage("Business Key", "id", "Keep History", "true")};
        run(steps);
        rename("tgt", "val", "label");
        attempt("", steps).failed(CHANGED, "label");
        rename("src", "val", "label");
        refill("src", "(1, 'c', 3)");
        run(steps);
        assertThat(db.rows("SELECT label FROM tgt ORDER BY ts")).containsExactly("a", "b", "c");
    }

    @Test
    void aSecondFeedDoesNotUndoARename() {
        tables("INTEGER", "src", "more");
        insert("src", "(1, 'a', 1)");
        insert("more", "(2, 'b', 2)");
        Step first = stage("Source", "src", "Business Key", "id");
        Step second = first.with("Source", "more");
        run(first, second);
        rename("src", "val", "label");
        runAfterRename(onPostgresql(), "val:label", first);
        attempt("", second).failed(CHANGED, "still has the old name");
        rename("more", "val", "label");
        run(second, first);
        assertThat(db.rows("SELECT label FROM tgt ORDER BY id")).containsExactly("a", "b");
    }

    @Test
    void deletesGoByTheRenamedKeyAndVersionThoughNoRowWasLoadedSince() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (1, 'b', 2)");
        run(stage("Source", "src", "Business Key", "id, val", "Version Columns", "ts"));
        rename("src", "val", "label");
        rename("src", "ts", "changed");
        Step merge = stage("Source", "src", "Business Key", "id, label", "Version Columns", "changed");
        runAfterRename(onPostgresql(), "val:label,ts:changed", merge);
        db.execute("CREATE TABLE gone AS SELECT * FROM src WHERE label = 'a'");
        run(step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "gone", "Source Holds", "Deleted Keys"));
        run(merge);
        assertThat(db.rows("SELECT label FROM tgt")).containsExactly("b");
    }

    @Test
    void pastVersionsWithoutAValueForTheNewOrderAreNotMerged() {
        tables("INTEGER", "src");
        insert("src", "(1, NULL, 1), (1, NULL, 2), (1, 'a', 3)");
        Step history = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true");
        run(history);
        attempt("fullreload=true", history.with("Version Columns", "val")).failed(CHANGED, "no value for", "val");
        assertThat(db.rows("SELECT COUNT(*) FROM tgt__versions")).containsExactly("3");
    }

    @Test
    void aDroppedAndAnAddedColumnStayTwo() {
        db.execute("CREATE TABLE src (id INTEGER, ts INTEGER, email VARCHAR(9))");
        insert("src", "(1, 1, 'a')");
        Step merge = stage("Source", "src", "Business Key", "id");
        run(merge);
        db.execute("ALTER TABLE src DROP COLUMN email", "ALTER TABLE src ADD COLUMN phone VARCHAR(9)");
        insert("src", "(2, 2, '5')");
        runAfterRename(onPostgresql(), "none", merge);
        run(merge);
        assertThat(db.rows("SELECT id, email, phone FROM tgt ORDER BY id")).containsExactly("1|a|null", "2|null|5");
    }

    @ParameterizedTest
    @CsvSource({"before, ''", "after, ''", "none, ''", "before, id", "after, id"})
    void c59TheQueryChanges(String place, String key) {
        db.execute("CREATE TABLE src (amt INTEGER, id INTEGER, ts INTEGER)");
        insert("src", "(10, 1, 1), (20, 2, 2), (40, 3, 2)");
        Function<String, Step[]> job = amount -> {
            Step load = stage("Business Key", key);
            String select = "SELECT " + amount + " AS amt, id, ts FROM ";
            return switch (place) {
                case "before" -> new Step[] {query(select + "src"), incremental(), load};
                case "after" -> new Step[] {incremental("Source", "src"), query(select + "$source"), load};
                default -> new Step[] {query(select + "src"), load};
            };
        };
        run(job.apply("amt"));
        run(job.apply("/* as it is */\n  AMT"));
        Step[] changed = job.apply("amt - 5");
        insert("src", "(80, 4, 2), (60, 5, 3)");
        attempt("", changed).failed(CHANGED, "shaped", "fullreload=true", "newrowsonly=true");
        assertThat(amounts()).containsExactly("10", "20", "40");
        attempt("newrowsonly=true", changed).succeeded();
        insert("src", "(90, 6, 1)");
        run(changed);
        run(changed);
        assertThat(amounts()).containsExactly("10", "20", "40", "75", "55", "85");
        if (!place.equals("none")) {
            attempt("fullreload=true", job.apply("amt - 1")).succeeded();
            run(job.apply("amt - 1"));
            assertThat(amounts()).containsExactly("9", "19", "39", "79", "59", "89");
        }
    }

    @Test
    void parameterValuesAndNewBranchesAreNoChange() {
        tables("INTEGER", "src", "stg_b");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        insert("stg_b", "(3, 'c', 1)");
        Step branch =
                query("SELECT * FROM src WHERE id <= $parameters.last.number").with("View Name", "stg_a");
        attempt("last=1", branch, branches("Sources", "stg_a"), incremental(), stage())
                .succeeded();
        attempt("last=2", branch, branches(), incremental(), stage()).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aQueryOfAnotherJobCountsToo() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        start("Job Name", "VIEWS").through(query("SELECT * FROM src")).succeeded();
        run(incremental("Source", "shaped"), stage());
        start("Job Name", "VIEWS")
                .through(query("SELECT id + 1 AS id, val, ts FROM src"))
                .succeeded();
        attempt("", incremental("Source", "shaped"), stage()).failed(CHANGED, "shaped");
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void otherTrackedColumnsGiveTheWholeHistoryAgain() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), note VARCHAR(9), ts INTEGER)");
        insert("src", "(1, 'a', 'x', 1), (1, 'a', 'y', 2), (2, 'b', 'x', 3)");
        Step window = incremental("Source", "src");
        Step history = stage("Business Key", "id", "Keep History", "true");
        run(window, history.with("Tracked Columns", "val"));
        assertThat(target()).containsExactly("1|a", "2|b");
        run(window, history);
        assertThat(db.rows("SELECT id, note, start_time FROM tgt ORDER BY 3"))
                .containsExactly("1|x|1", "1|y|2", "2|x|3");
        run(window, history.with("Tracked Columns", "val"));
        assertThat(db.rows("SELECT id, note, start_time FROM tgt ORDER BY 3")).containsExactly("1|y|1", "2|x|3");
    }

    @Test
    void bookkeepingTablesGoToTheirOwnSchemaIfThatExists() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step[] before = {incremental("Source", "src", "Persistent Table", "old"), stage("Table Name", "old")};
        run(before);
        String apart = db.rows("SELECT CURRENT_SCHEMA()").getFirst() + "__bookkeeping";
        db.execute("CREATE SCHEMA " + apart);
        Step[] steps = {incremental("Source", "src"), stage("Business Key", "id", "Keep History", "true")};
        run(steps);
        refill("src", "(1, 'c', 3)");
        run(steps);
        run(step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id"));
        run(before);
        assertThat(db.rows("SELECT val FROM tgt WHERE is_current")).containsExactly("c");
        assertThat(db.rows("SELECT val FROM old ORDER BY 1")).containsExactly("a", "b", "c");
        assertThat(db.objects()).contains("old__loads").noneMatch(name -> name.startsWith("tgt__"));
        assertThat(db.rows("SELECT COUNT(*) FROM " + apart + ".tgt__versions")).containsExactly("4");
        start("Phase", "Undeploy")
                .through(steps[1].with("Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.rows("SELECT table_name FROM information_schema.tables WHERE LOWER(table_name) LIKE 'tgt%'"))
                .isEmpty();
        db.execute("DROP SCHEMA " + apart);
    }

    @Test
    void verifyShowsTheChangeAndItsEffect() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step history = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true");
        run(history);
        assertThat(history.with("Version Columns", "val")
                        .verify(Map.of())
                        .getFirst()
                        .getExplanation())
                .contains("version columns", "1 row.", "fullreload=true");
        assertThat(history.with("Tracked Columns", "val").verify(Map.of()))
                .anyMatch(result -> result.getExplanation().contains("whole history"));
    }

    @Test
    void aQueryAppliesToTheNewRowsOfOneOfTwoFeeds() {
        tables("INTEGER", "src", "more");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        insert("more", "(1, 'a', 1), (7, 'm', 7), (8, 'm', 8)");
        run(query("SELECT id, val, ts FROM src"), stage(), stage("Source", "more"));
        insert("src", "(3, 'c', 3)");
        Step[] changed = {
            query("SELECT id, UPPER(val) AS val, ts, 1 AS extra FROM src"), stage(), stage("Source", "more")
        };
        attempt("newrowsonly=true", changed).succeeded();
        run(changed);
        assertThat(target()).containsExactly("1|a", "1|a", "2|b", "3|C", "7|m", "8|m");
    }

    private List<String> amounts() {
        return db.rows("SELECT amt FROM tgt ORDER BY id");
    }
}
