package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads for which nobody has typed a key. */
abstract class DefaultsContract extends Contract {
    private static final String KEYED = "CREATE TABLE %s (id INTEGER PRIMARY KEY, val VARCHAR(40), ts INTEGER)";

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c43ABatchThatGrowsIsLoadedOnce(String key) {
        tables("INTEGER", "src");
        Step[] steps = {incremental("Source", "src", "Strategy", "Source Batch"), stage("Business Key", key)};
        insert("src", "(1, 'a', 7), (2, 'erased', 7), (3, 'c', 8)");
        run(steps);
        db.execute("DELETE FROM tgt WHERE id = 2");
        insert("src", "(4, 'd', 7)");
        assertThat(run(steps).counts()).isEqualTo("read=3 inserted=1 skipped=2");
        assertThat(run(steps).counts()).isEmpty();
        assertThat(target()).containsExactly("1|a", "3|c", "4|d");
    }

    @Test
    void c46APrimaryKeyMergesANewTableAndLeavesAnOldOneAppending() {
        needs(TestWarehouse.Feature.DRIVER_CATALOG);
        db.execute(KEYED.formatted("src"), KEYED.formatted("other"));
        Step old = incremental("Source", "src", "View Name", "inc_old", "Persistent Table", "appended");
        insert("src", "(1, 'a', 10)");
        start("Phase", "Deploy").through(incremental("Source", "src"), stage()).succeeded();
        run(incremental("Source", "src"), stage(), old, stage("Table Name", "appended", "Use Primary Key", "false"));
        db.execute("UPDATE src SET val = 'b', ts = 20");
        run(incremental("Source", "src"), stage(), old, stage("Table Name", "appended"));
        assertThat(target()).containsExactly("1|b");
        assertThat(db.rows("SELECT val FROM appended ORDER BY ts")).containsExactly("a", "b");

        insert("other", "(1, 'another row', 30)");
        start().through(incremental("Source", "other"), stage())
                .failed("INVALID_SETTING", "another source", "Business Key");
        assertThat(target()).containsExactly("1|b");
    }

    @Test
    void aPrimaryKeyHoldsWithinItsBranchAndBehindAQuery() {
        needs(TestWarehouse.Feature.DRIVER_CATALOG);
        db.execute(KEYED.formatted("stg_a"), KEYED.formatted("stg_b"), "CREATE TABLE copies AS SELECT 1 AS n");
        Step join = step(RunView.class, "View Name", "joined", "Query", "SELECT * FROM $source AS s, copies");
        insert("stg_a", "(1, 'a', 10)");
        insert("stg_b", "(1, 'b', 10)");
        run(branches(), incremental(), join, stage());
        db.execute("UPDATE stg_a SET val = 'c', ts = 20");
        run(branches(), incremental(), join, stage());
        assertThat(target()).containsExactly("1|b", "1|c");

        insert("copies", "(2)");
        start().through(branches(), incremental(), join, stage()).failed("BAD_DATA", "repeat", "Business Key");
    }

    @Test
    void c47AWholeSourceIsAppendedOnceAndALandingTableEachTime() {
        tables("INTEGER", "src");
        Step load = stage("Source", "src");
        insert("src", "(1, 'a', 1), (1, 'a', 1), (2, 'b', 1)");
        run(load);
        assertThat(run(load).counts()).isEqualTo("read=3 skipped=3");
        insert("src", "(1, 'a', 1)");
        assertThat(run(load).counts()).isEqualTo("read=4 inserted=1 skipped=3");
        refill("src", "(2, 'b', 1), (3, 'c', 1)");
        // Snowflake has no system column that tells this from a delete and an insert.
        Step landing = db.syntax() == Syntaxes.SNOWFLAKE ? load.with("Source Is Refilled", "true") : load;
        assertThat(run(landing).counts()).isEqualTo("read=2 inserted=2");
        assertThat(target()).containsExactly("1|a", "1|a", "1|a", "2|b", "2|b", "3|c");

        run(load.with("Pre-SQL", "DELETE FROM $this WHERE id = 3", "Post-SQL", "DELETE FROM $source"));
        insert("src", "(2, 'b', 1), (3, 'c', 1)");
        run(load);
        assertThat(target()).containsExactly("1|a", "1|a", "1|a", "2|b", "2|b", "2|b", "3|c", "3|c");
    }

    @Test
    void aLandingTableThatIsFilledAgainWithTheSameRowsAppendsThem() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        tables("INTEGER", "src");
        for (int delivery = 0; delivery < 2; delivery++) {
            refill("src", "(1, 'a', 1)");
            run(stage("Source", "src"));
            run(stage("Source", "src"));
        }
        assertThat(target()).containsExactly("1|a", "1|a");
    }

    @Test
    void aTableThatLosesOrChangesARowWasNotFilledAgain() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        insert("src", "(2, 'b', 1), (3, 'c', 1)");
        run(stage("Source", "src"));
        db.execute("UPDATE src SET val = 'd' WHERE id = 3");
        run(stage("Source", "src"));
        db.execute("DELETE FROM src WHERE id = 1");
        run(stage("Source", "src"));
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "3|d");
    }

    @Test
    void aViewThatLosesSomeRowsLoadsOnlyOnceItsKindIsKnown() {
        tables("INTEGER", "src");
        db.execute("CREATE VIEW seen AS SELECT * FROM src");
        Step load = stage("Source", "seen");
        insert("src", "(1, 'a', 1), (2, 'b', 1)");
        run(load);
        refill("src", "(2, 'b', 1), (3, 'c', 1)");
        start().through(load).failed("BAD_DATA", "Source Is Refilled");
        assertThat(target()).containsExactly("1|a", "2|b");
        run(load.with("Source Is Refilled", "false"));
        refill("src", "(3, 'c', 1)");
        run(load.with("Source Is Refilled", "true"));
        run(load.with("Source Is Refilled", "true"));
        refill("src", "(4, 'd', 1)");
        run(load);
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "3|c", "4|d");
    }

    @Test
    void aSourceThatChangesItsColumnsIsNotAppendedAgain() {
        tables("INTEGER", "src");
        Step load = stage("Source", "src");
        insert("src", "(1, 'a', 1)");
        run(load);
        for (String change : List.of("ADD COLUMN more INTEGER DEFAULT 5", "ALTER COLUMN id SET DATA TYPE BIGINT")) {
            db.execute("ALTER TABLE src " + change);
            run(load);
            run(load);
            assertThat(target()).as(change).containsExactly("1|a");
        }
        db.execute("ALTER TABLE src DROP COLUMN ts");
        insert("src", "(2, 'b', 5)");
        run(load.with("Source Is Refilled", "false"));
        run(load);
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aBranchThatWasSeenEmptyDeliversTheSameRowsAgain() {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', 1)");
        for (int delivery = 0; delivery < 2; delivery++) {
            insert("stg_b", "(2, 'b', 1)");
            run(branches(), stage());
            db.execute("DELETE FROM stg_b");
            run(branches(), stage());
        }
        assertThat(target()).containsExactly("1|a", "2|b", "2|b");
    }

    @Test
    void c68ASourceColumnWithOneOfOurNamesIsRefused() {
        db.execute(
                "CREATE TABLE src (id INTEGER, load_sequence INTEGER, ts INTEGER)",
                "INSERT INTO src VALUES (1, 77, 1)",
                "CREATE VIEW seen AS SELECT * FROM src",
                "CREATE TABLE odd (id INTEGER, incr_action INTEGER)");
        start().through(incremental("Source", "src"), stage()).failed("COLUMN_MISMATCH", "load_sequence");
        start().through(stage("Source", "seen")).failed("COLUMN_MISMATCH", "load_sequence");
        start().through(stage("Source", "odd")).failed("COLUMN_MISMATCH", "incr_action");
        assertThat(db.objects()).doesNotContain("tgt");
    }
}
