package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Features that are each right alone, used together. */
abstract class CombinationContract extends Contract {

    @BeforeEach
    void createSources() {
        tables("INTEGER", "src", "stg_a", "stg_b");
        insert("src", "(1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
        insert("stg_a", "(1, 'a', 10), (2, 'a', 20)");
        insert("stg_b", "(1, 'b', 5)");
    }

    private Step query(String sql) {
        return step(RunView.class, "View Name", "joined", "Query", sql);
    }

    private Step reconcile(String... properties) {
        return step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with(properties);
    }

    @Test
    void aRangeThatTheSourceHasPurgedIsNotReloaded() {
        run(incremental("Source", "src"), stage());
        db.execute("DELETE FROM src WHERE ts < 25");
        start("reloadto", "25").through(incremental("Source", "src"), stage()).failed("BAD_DATA", "remove 2 rows");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aBranchThatIsEmptyIsNotReloaded() {
        run(branches(), incremental(), stage());
        db.execute("DELETE FROM stg_b");
        start("fullreload", "true").through(branches(), incremental(), stage()).failed("BAD_DATA", "branch B");
        assertThat(target()).containsExactly("1|a", "1|b", "2|a");
    }

    @Test
    void historyKeepsTheRowsThatDifferInAColumnTheSourceHasLost() {
        insert("src", "(1, 'b', 15)");
        Step history = stage("Business Key", "id", "Keep History", "true");
        run(query("SELECT * FROM src"), incremental(), history);
        insert("src", "(1, 'c', 40)");
        start("newrowsonly", "true")
                .through(query("SELECT id, ts FROM src"), incremental(), history)
                .succeeded();
        assertThat(db.rows("SELECT val, start_time, end_time FROM tgt WHERE id = 1 ORDER BY 2"))
                .containsExactly("a|10|15", "b|15|40", "null|40|null");
    }

    @Test
    void aQueryMayNotHideWhichBranchesARunSelected() {
        Step unlabelled = query("SELECT id, val, ts FROM $source");
        start("sourcesuffix", "A")
                .through(branches(), unlabelled, incremental())
                .failed("UNKNOWN_COLUMN", "SOURCE_SUFFIX");
        run(branches(), unlabelled, stage());
        start("sourcesuffix", "B")
                .through(branches(), unlabelled, reconcile("Source", "joined"))
                .failed("UNKNOWN_COLUMN", "SOURCE_SUFFIX");
        assertThat(target()).hasSize(3);
        start("sourcesuffix", "A")
                .through(branches(), query("SELECT * FROM src"), incremental())
                .succeeded();
    }

    @Test
    void aQueryOverAWindowIsStillAWindowFurtherDownstream() {
        Step[] steps = {
            incremental("Source", "src"),
            query("SELECT * FROM $source"),
            stage(),
            stage("Table Name", "second", "Source", "joined", "Pre-SQL", "DELETE FROM $this")
        };
        run(steps);
        run(steps);
        assertThat(db.rows("SELECT id FROM second")).isEqualTo(db.rows("SELECT id FROM joined"));
        start().through(steps)
                .through(reconcile("Source", "joined", "Max Delete Percent", "100"))
                .failed("INVALID_SETTING", "window");
        start().through(steps)
                .through(query("SELECT id FROM inc"), reconcile("Source", "", "Max Delete Percent", "100"))
                .failed("INVALID_SETTING", "window");
        assertThat(target()).hasSize(3);
    }

    @Test
    void rowsAppendedAfterASoftDeleteAreLive() {
        Step[] steps = {incremental("Source", "src"), stage("Schema Drift", "Fail"), reconcile("Soft Delete", "true")};
        run(steps);
        refill("src", "(2, 'b', 20), (3, 'c', 30), (4, 'd', 40)");
        run(steps);
        assertThat(db.rows("SELECT id, is_deleted FROM tgt ORDER BY 1"))
                .containsExactly("1|true", "2|false", "3|false", "4|false");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyJoinSeesADeletedKeyReturn(boolean history) {
        Step[] steps = {
            incremental("Source", "src", "Strategy", "Key Join", "Business Key", "id"),
            stage("Business Key", "id", "Version Columns", "ts", "Keep History", String.valueOf(history)),
            reconcile("Soft Delete", String.valueOf(!history))
        };
        run(steps);
        db.execute("DELETE FROM src WHERE id = 1");
        run(steps);
        insert("src", "(1, 'back', 40)");
        run(steps);
        assertThat(db.rows("SELECT val FROM tgt WHERE id = 1 AND " + (history ? "is_current" : "NOT is_deleted")))
                .containsExactly("back");
    }

    @Test
    void reconcilingOneBranchKeepsAnEqualKeyInAnother() {
        run(branches(), incremental(), stage());
        db.execute("DELETE FROM stg_a WHERE id = 1");
        start("sourcesuffix", "A")
                .through(branches(), reconcile("Source", "rv"))
                .succeeded();
        assertThat(target()).containsExactly("1|b", "2|a");
    }

    @Test
    void reconcilingByAPartOfTheKeyForgetsNoDelete() {
        db.execute("CREATE TABLE changes (id INTEGER, val VARCHAR(9), ts INTEGER, op VARCHAR(1))");
        Step load = stage(
                "Source", "changes", "Business Key", "id, val", "Version Columns", "ts", "Operation Column", "op");
        insert("changes", "(1, 'a', 10, 'I'), (1, 'b', 30, 'D'), (2, 'a', 10, 'I'), (9, 'a', 10, 'I')");
        run(load, reconcile());
        refill("changes", "(1, 'b', 20, 'U'), (9, 'a', 10, 'I')");
        run(load);
        assertThat(target()).containsExactly("1|a", "2|a");
    }

    @ParameterizedTest
    @CsvSource({"INTEGER, VARCHAR(9)", "TIMESTAMP, TIMESTAMP WITH TIME ZONE", "VARCHAR(9), DATE"})
    void branchesWhoseValuesWouldChangeMeaningAreRefused(String first, String second) {
        tables(first, "part_x");
        tables(second, "part_y");
        start().through(branches("Sources", "part_x, part_y")).failed("COLUMN_MISMATCH", "ts", "part_y");
    }

    @Test
    void aNumberThatOrdersRowsIsNotKeptAsText() {
        tables("VARCHAR(9)", "tgt");
        start().through(incremental("Source", "src"), stage()).failed("COLUMN_MISMATCH", "ts", "text");
        start().through(stage("Source", "src", "Business Key", "id", "Version Columns", "ts"))
                .failed("COLUMN_MISMATCH", "ts", "text");
    }

    @Test
    void aBranchThatIsLeftAloneKeepsItsOwnWatermark() {
        run(branches("Filter By Source Suffix", "false"), incremental(), stage());
        insert("stg_b", "(3, 'b', 6)");
        run(branches("Filter By Source Suffix", "false", "Sources", "stg_b"), incremental(), stage());
        assertThat(target()).containsExactly("1|a", "1|b", "2|a", "3|b");
    }

    @Test
    void batchesLoadedBeforeThereWereBranchesAreNotLoadedAgain() {
        Step batches = incremental("Strategy", "Source Batch");
        run(batches.with("Source", "stg_a"), stage());
        run(branches(), batches, stage());
        assertThat(target()).containsExactly("1|a", "1|b", "2|a");
        start("fullreload", "true").through(branches(), batches, stage()).succeeded();
        run(branches(), batches, stage());
        assertThat(target()).containsExactly("1|a", "1|b", "2|a");
    }
}
