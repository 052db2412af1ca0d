package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.IncrementalLoad;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table up is loaded from src, and tgt from up. Rows of up change in ways that no watermark shows. */
abstract class ChainRepairContract extends Contract {
    private Step up;

    @BeforeEach
    void createSource() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
        up = stage("Table Name", "up", "Source", "src", "Business Key", "id", "Version Columns", "ts");
    }

    private Step reconcile(String soft) {
        return step(ReconcileDeletes.class, "Table Name", "up", "Source", "src", "Soft Delete", soft);
    }

    private void reload(Step step) {
        start("fullreload", "true").through(sequence(), step, finish()).succeeded();
    }

    private Passage follow(Step... steps) {
        return start("Job Name", "SECOND").through(steps).succeeded();
    }

    private Step query(String sql) {
        return step(RunView.class, "View Name", "shaped", "Query", sql);
    }

    private List<String> rows(String table) {
        return db.rows("SELECT id, val, ts FROM " + table + " ORDER BY 1, 3, 2");
    }

    private Step[] copy(boolean windowed) {
        return windowed ? new Step[] {incremental("Source", "up"), stage()} : new Step[] {stage("Source", "up")};
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCopyLosesOneOfSeveralIdenticalRowsAndGetsItBack(boolean windowed) {
        Step keyless = stage("Table Name", "up", "Source", "src");
        insert("src", "(1, 'a', 10), (1, 'a', 10)");
        run(keyless);
        follow(copy(windowed));

        refill("src", "(1, 'a', 10), (1, 'a', 10), (2, 'b', 25), (3, 'c', 30)");
        reload(keyless);
        follow(copy(windowed));
        assertThat(rows("tgt")).containsExactly("1|a|10", "1|a|10", "2|b|25", "3|c|30");

        insert("src", "(1, 'a', 10)");
        run(keyless);
        follow(copy(windowed));
        assertThat(rows("tgt")).hasSize(5).isEqualTo(rows("up"));

        reload(up);
        follow(copy(windowed));
        assertThat(rows("tgt")).containsExactly("1|a|10", "2|b|25", "3|c|30");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRebuiltRowReplacesItsCopyAndEarlierUpdatesStay(boolean windowed) {
        insert("src", "(3, 'merged', 28)");
        Step wide = up.with("Business Key", "id, val");
        run(wide);
        run(copy(windowed));
        db.execute("UPDATE src SET ts = 40 WHERE id = 1");
        run(wide);
        run(copy(windowed));

        db.execute("UPDATE src SET ts = 15 WHERE id = 1", "UPDATE src SET ts = 50 WHERE id = 2");
        reload(up);
        run(copy(windowed));
        run(copy(windowed));
        assertThat(rows("tgt")).containsExactly("1|a|10", "1|a|15", "2|b|50", "3|c|30");
    }

    @Test
    void aHistoryTakesBackTheVersionsThatAReloadUndoes() {
        Step[] history = {incremental("Source", "up"), stage("Business Key", "id", "Keep History", "true")};
        run(up);
        follow(history);
        db.execute("UPDATE src SET val = 'bad', ts = 40 WHERE id = 1");
        run(up);
        follow(history);

        refill("src", "(1, 'a', 10), (2, 'old', 5), (3, 'c', 30)");
        reload(up);
        follow(history);
        assertThat(rows("tgt")).containsExactly("1|a|10", "2|old|5", "3|c|30").isEqualTo(rows("tgt WHERE is_current"));
        assertThat(rows("tgt__versions WHERE incr_step < 0")).containsExactly("1|bad|40", "2|b|20");

        db.execute("UPDATE src SET val = 'good', ts = 40 WHERE id = 1");
        run(up);
        follow(history);
        assertThat(rows("tgt WHERE id = 1")).containsExactly("1|a|10", "1|good|40");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHistoryReopensARowWhoseFlagIsTakenBack(boolean filtered) {
        Step history = stage("Business Key", "id", "Keep History", "true");
        Step[] down = filtered
                ? new Step[] {query("SELECT id, val, ts FROM up WHERE NOT is_deleted"), incremental(), history}
                : new Step[] {incremental("Source", "up"), history.with("Operation Column", "is_deleted")};
        db.execute("UPDATE src SET ts = 30 WHERE id = 1");
        run(up, reconcile("true"));
        follow(down);
        db.execute("DELETE FROM src WHERE id = 1");
        run(reconcile("true"));
        follow(down);
        follow(down);
        assertThat(rows("tgt WHERE is_current")).containsExactly("2|b|20", "3|c|30");
        assertThat(rows("tgt WHERE end_time IS NOT NULL")).containsExactly("1|a|30");

        insert("src", "(1, 'a', 30)");
        run(up);
        follow(down);
        assertThat(rows("tgt WHERE is_current"))
                .containsExactly("1|a|30", "2|b|20", "3|c|30")
                .isEqualTo(rows("tgt"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"before", "after", "own views"})
    void aKeyIsFollowedThroughAnAliasAndPurgedRowsStay(String place) {
        Step load = stage("Business Key", "nr");
        run(up);
        db.execute(
                "CREATE TABLE other AS SELECT 7 AS id",
                "CREATE VIEW mine AS SELECT u.id AS code, o.id AS other_id, val, ts FROM up u, other o",
                "CREATE VIEW mine_too AS SELECT code AS nr, val, ts FROM mine JOIN other ON other.id = other_id");
        Step[] down = switch (place) {
            case "before" -> new Step[] {query("SELECT id AS nr, val, ts FROM up"), incremental(), load};
            case "after" -> new Step[] {incremental("Source", "up"), query("SELECT id nr, val, ts FROM $source"), load};
            default -> new Step[] {incremental("Source", "mine_too"), load};
        };
        follow(down);

        db.execute("DELETE FROM src WHERE id <= 2", "DELETE FROM up WHERE id = 1", "UPDATE src SET val = 'x'");
        run(up, reconcile("false"));
        assertThat(follow(down).bulletins()).isEmpty();
        assertThat(db.rows("SELECT nr, val FROM tgt ORDER BY 1")).containsExactly("1|a", "3|x");
    }

    @ParameterizedTest
    @CsvSource({"Key Join, id", "Key Join, ''", "Parameter, id", "Parameter, ''", "Source Batch, ''", "strict, ''"})
    void flagsAndCorrectionsArriveUnderEveryStrategy(String strategy, String key) {
        Step window = switch (strategy) {
            case "strict" -> incremental("Strictly Newer", "true");
            case "Key Join" ->
                step(
                        IncrementalLoad.class,
                        "View Name",
                        "inc",
                        "Persistent Table",
                        "tgt",
                        "Strategy",
                        strategy,
                        "Business Key",
                        "id");
            default -> incremental("Strategy", strategy);
        };
        Step[] down = {window.with("Source", "up"), stage("Business Key", key)};
        String all = "SELECT id, val, ts, is_deleted FROM %s ORDER BY 1";
        run(up);
        start("from", "0", "to", "40").through(down).succeeded();

        db.execute("DELETE FROM src WHERE id = 1", "UPDATE src SET val = 'x' WHERE id = 2");
        insert("src", "(4, 'd', 40)");
        run(up, reconcile("true"));
        start("from", "40", "to", "50").through(down).succeeded();
        assertThat(db.rows(all.formatted("tgt"))).contains("1|a|10|true").isEqualTo(db.rows(all.formatted("up")));

        db.execute("UPDATE src SET val = 'old', ts = 25 WHERE id = 3");
        reload(up);
        start("from", "50", "to", "60").through(down).succeeded();
        assertThat(rows("tgt")).containsExactly("2|x|20", "3|old|25", "4|d|40");
        assertThat(start("from", "60", "to", "70").through(down).succeeded().counts())
                .doesNotContain("read=");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueryThatShowsOnlyNewRowsDeletesNoOthers(boolean ownView) {
        String newer = "SELECT id, val, ts FROM up WHERE ts > (SELECT COALESCE(MAX(ts), 0) FROM %s)";
        tables("INTEGER", "tgt", "loaded");
        follow(up);
        db.execute("CREATE VIEW mine AS " + newer.formatted("loaded"));
        Step load = stage("Business Key", "id", "Post-SQL", "INSERT INTO loaded SELECT id, val, ts FROM tgt");
        Step[] down =
                ownView ? new Step[] {load.with("Source", "mine")} : new Step[] {query(newer.formatted("tgt")), load};
        follow(down);

        db.execute("UPDATE src SET val = 'x', ts = 40 WHERE id = 1");
        follow(up);
        follow(down);
        assertThat(target()).containsExactly("1|x", "2|b", "3|c");
    }

    @Test
    void deletesCommitWithTheLoadAndItsTestsSeeThem() {
        Step window = incremental("Source", "up");
        Step load = stage("Business Key", "id", "Post-SQL", "INSERT INTO seen SELECT COUNT(*) FROM tgt");
        db.execute("CREATE TABLE seen (n INTEGER)");
        run(up);
        follow(window, load);
        refill("src", "(2, 'b', 20), (3, 'c', 30), (4, 'd', 40)");
        run(up, reconcile("false"));

        Step tested = load.with("query first", "SELECT 1 AS missing WHERE NOT EXISTS (SELECT 1 FROM tgt WHERE id = 1)");
        start("Job Name", "SECOND").through(window, tested).failed("TEST_FAILED");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");

        assertThat(follow(window, load).counts()).contains("inserted=1", "deleted=1");
        assertThat(target()).containsExactly("2|b", "3|c", "4|d");
        assertThat(db.rows("SELECT n FROM seen")).containsExactly("3", "3");
    }

    @Test
    void branchesWithTimesAreFollowedInSlicesAndInAHistory() {
        tables("TIMESTAMP", "timed");
        insert("timed", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02'), (3, 'c', '2024-01-03')");
        db.execute("CREATE TABLE more AS SELECT id, 'm' AS val, ts, FALSE AS is_deleted FROM timed WHERE id = 1");
        Step load = up.with("Source", "timed");
        Step flags = reconcile("true").with("Source", "timed");
        Step[] down = {
            branches("Sources", "up, rest"),
            incremental("Strictly Newer", "true", "Rows Per Commit", "1"),
            stage(),
            stage("Source", "rv", "Table Name", "past", "Business Key", "id, source_suffix", "Version Columns", "ts")
                    .with("Keep History", "true", "Operation Column", "is_deleted")
        };
        run(load, flags, up.with("Source", "more", "Table Name", "rest"));
        follow(down);

        db.execute("UPDATE timed SET val = 'old', ts = '2023-01-01' WHERE id = 2");
        reload(load);
        db.execute("DELETE FROM timed WHERE id = 1");
        run(flags);
        follow(down);
        follow(down);
        assertThat(db.rows("SELECT id, val, is_deleted FROM tgt ORDER BY 1, 2"))
                .containsExactly("1|a|true", "1|m|false", "2|old|false", "3|c|false");
        assertThat(db.rows("SELECT id, val, COALESCE(end_time > start_time, FALSE) FROM past ORDER BY 1, 2"))
                .containsExactly("1|a|true", "1|m|false", "2|old|false", "3|c|false");
    }
}
