package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The strategies beside the high water mark, reloads, and backlogs. */
abstract class StrategyContract extends Contract {
    private static String utc(Duration fromNow) {
        return "'"
                + DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS")
                        .format(LocalDateTime.now(ZoneOffset.UTC).plus(fromNow))
                + "'";
    }

    @Test
    void c15AFutureDateDoesNotMoveTheWatermark() {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', " + utc(Duration.ofHours(-1)) + "), (2, 'b', '2099-01-01 00:00:00')");
        Passage first = run(incremental("Source", "src"), stage());
        assertThat(first.notes())
                .singleElement()
                .asString()
                .startsWith("1 row ")
                .contains("future");
        insert("src", "(3, 'c', " + utc(Duration.ofMinutes(-59)) + ")");
        assertThat(run(incremental("Source", "src"), stage()).notes()).isEmpty();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aFutureDateIsNoWatermarkOnceItHasPassed() {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', '2024-01-01 09:00:00'), (2, 'b', '2024-01-01 10:30:00')");
        run(incremental("Source", "src"), stage());
        db.execute("UPDATE tgt__loads SET complete_ts = '2024-01-01 10:00:00+00:00' WHERE run_id IS NOT NULL");
        insert("src", "(3, 'c', '2024-01-01 10:10:00')");
        run(incremental("Source", "src"), stage());
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        assertThat(run(incremental("Source", "src"), stage()).counts()).isEqualTo("read=1 skipped=1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theWatermarkMayHaveAnotherNameInTheTable(boolean renamedByQuery) {
        tables("DATE", "src");
        Step window = incremental("Source", "src", "Persistent Watermark Column", "changed_on");
        Step query =
                step(RunView.class, "View Name", "named", "Query", "SELECT id, val, ts AS changed_on FROM $source");
        Step[] steps = renamedByQuery ? new Step[] {window, query, stage()} : new Step[] {window, stage()};
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
        run(steps);
        insert("src", "(3, 'c', '2024-01-02')");
        assertThat(run(steps).counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(db.rows("SELECT id FROM tgt WHERE changed_on = '2024-01-02' ORDER BY 1"))
                .containsExactly("2", "3");
    }

    @Test
    void keyJoinLoadsEachKeyOnce() {
        tables("DATE", "src");
        Step window = incremental("Source", "src", "Strategy", "Key Join", "Business Key", "id, val");
        insert("src", "(1, NULL, NULL), (NULL, NULL, NULL), (2, 'b', NULL)");
        Passage first = start().through(window);
        start().through(window, stage()).succeeded();
        assertThat(first.through(stage()).succeeded().counts()).isEmpty();
        insert("src", "(1, 'a', NULL)");
        start().through(window).succeeded();
        assertThat(db.rows("SELECT id, val FROM inc")).containsExactly("1|a");
        assertThat(run(window, stage()).counts()).isEqualTo("read=1 inserted=1");
        assertThat(target()).containsExactly("1|a", "1|null", "2|b", "null|null");
    }

    @Test
    void parameterRangesLoadOnceAndWarnOfAGap() {
        tables("TIMESTAMP", "src");
        IntStream.rangeClosed(1, 5)
                .forEach(day -> insert("src", "(" + day + ", 'a', '2024-01-0" + day + " 00:00:00')"));
        Step[] steps = {incremental("Source", "src", "Strategy", "Parameter"), stage()};
        start("to", "2024-01-02").through(steps).succeeded();
        assertThat(start("FROM", " 2024/1/2 ", "To", "'2024-01-03T00:00:00Z'")
                        .through(steps)
                        .succeeded()
                        .notes())
                .isEmpty();
        assertThat(start("from", "2024-01-04").through(steps).succeeded().notes())
                .singleElement()
                .asString()
                .contains("gap");
        assertThat(start("from", "2024-01-02 0:00", "to", "2024-01-05")
                        .through(steps)
                        .succeeded()
                        .counts())
                .isEqualTo("read=3 inserted=1 skipped=2");
        start().through(steps).failed("INVALID_PARAMETER", "from");
        start("from", "01/02/2024").through(steps).failed("INVALID_PARAMETER", "year first");
        start("from", "2024-01-01'; DROP TABLE src; --").through(steps).failed("INVALID_PARAMETER");
        start("from", "2024-01-02", "to", "2024-01-01").through(steps).failed("INVALID_PARAMETER", "empty");
        start("Phase", "Deploy").through(steps).succeeded();
        assertThat(db.rows("SELECT id FROM tgt ORDER BY 1")).containsExactly("1", "2", "3", "4", "5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void eachSourceBatchLoadsOnceAndLateOnesToo(String key) {
        tables("INTEGER", "src");
        Step[] steps = {incremental("Source", "src", "Strategy", "Source Batch"), stage("Business Key", key)};
        insert("src", "(1, 'c', 3), (1, 'a', 1)");
        run(steps);
        insert("src", "(1, 'b', 2)");
        assertThat(run(steps).counts()).startsWith("read=1 ");
        assertThat(run(steps).counts()).isEmpty();
        List<String> expected = key.isEmpty() ? List.of("1|a", "1|b", "1|c") : List.of("1|c");
        assertThat(target()).isEqualTo(expected);
        assertThat(start("reloadfrom", "2", "reloadto", "3")
                        .through(steps)
                        .succeeded()
                        .counts())
                .isEqualTo(key.isEmpty() ? "read=3 inserted=1 deleted=1 skipped=2" : "read=3 skipped=3");
        assertThat(target()).isEqualTo(expected);
        db.execute("DELETE FROM tgt");
        run(steps);
        assertThat(target()).isEqualTo(expected);
        insert("src", "(2, 'x', NULL)");
        start().through(steps).failed("BAD_DATA", "batch id");
    }

    @Test
    void branchesNumberTheirOwnBatches() {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', 1)");
        run(branches(), incremental("Strategy", "Source Batch"), stage());
        insert("stg_b", "(2, 'b', 1)");
        run(branches(), incremental("Strategy", "Source Batch"), stage());
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void aFullReloadReplacesOnlyTheSelectedBranches(String key) {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', 1), (2, 'gone', 2), (3, 'c', 3)");
        insert("stg_b", "(4, 'd', 1)");
        Step[] steps = {branches(), incremental(), stage("Business Key", key)};
        run(steps);
        refill("stg_a", "(1, 'fixed', 1), (3, 'c', 3)");
        assertThat(start("Full_Reload", "Yes", "sourcesuffix", "A")
                        .through(steps)
                        .succeeded()
                        .counts())
                .isEqualTo("read=2 inserted=2 deleted=3");
        db.execute("DELETE FROM stg_a", "DELETE FROM stg_b");
        start("fullreload", "true").through(steps).failed("BAD_DATA", "none to put");
        start("fullreload", "maybe").through(steps).failed("INVALID_PARAMETER", "true or false");
        assertThat(target()).containsExactly("1|fixed", "3|c", "4|d");
    }

    @Test
    void readersNeverSeeAReloadedTableEmpty() {
        needs(TestWarehouse.Feature.CONCURRENCY);
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        run(incremental("Source", "src"), stage());
        Set<List<String>> seen = new HashSet<>();
        db.tap(sql -> seen.add(target()));
        start("fullreload", "true")
                .through(incremental("Source", "src"), stage())
                .succeeded();
        assertThat(seen).containsExactly(List.of("1|a", "2|b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void aRangeReloadCorrectsItsRowsAndLeavesNoGap(String key) {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'a', 2), (3, 'a', 3), (4, 'a', 4)");
        Step[] steps = {incremental("Source", "src"), stage("Business Key", key)};
        run(steps);
        db.execute("UPDATE tgt SET val = 'b' WHERE id < 4", "INSERT INTO src VALUES (5, 'a', 5), (6, 'a', 6)");
        start("reloadfrom", "2", "reloadto", "3").through(steps).succeeded();
        assertThat(target()).containsExactly("1|b", "2|a", "3|b", "4|a", "5|a", "6|a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void aBacklogLoadsInSlicesAndResumes(String key) {
        tables("DATE", "src");
        IntStream.rangeClosed(1, 9)
                .forEach(id -> insert("src", "(" + id + ", 'a', '2024-01-0" + Math.max(3, id) + "')"));
        insert("src", "(10, 'a', NULL)");
        Step[] steps = {incremental("Source", "src", "Rows Per Commit", "2"), stage("Business Key", key)};
        AtomicInteger slices = new AtomicInteger();
        db.tap(sql -> {
            if (sql.contains("stage=Record Load") && slices.incrementAndGet() == 3) {
                throw new SQLException("The disk is full.");
            }
        });
        Passage failed = start().through(steps).failed("STATEMENT_FAILED");
        assertThat(failed.attributes()).containsEntry("incremental.progress", "5 rows read, up to 2024-01-05");
        assertThat(target()).hasSize(5);
        Passage resumed = run(steps);
        assertThat(resumed.counts()).isEqualTo("read=6 inserted=5 skipped=1");
        assertThat(resumed.attributes()).doesNotContainKey("incremental.progress");
        assertThat(db.rows("SELECT window_start, window_end FROM load_sequence ORDER BY 1"))
                .containsExactly("2024-01-05|2024-01-06", "2024-01-06|2024-01-08", "2024-01-08|2024-01-09");
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM tgt")).containsExactly("10|10");
    }
}
