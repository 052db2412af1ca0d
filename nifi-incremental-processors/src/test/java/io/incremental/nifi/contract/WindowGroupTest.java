package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The edges of a query that groups the window's rows. */
class WindowGroupTest extends WindowQueryFixture {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ts"})
    void aLateSaleJoinsItsDayAndAMovedOneLeavesIt(String key) {
        sales("");
        String sql = "SELECT ts, SUM(amount) AS val FROM $source GROUP BY ts";
        String[] settings = key.isEmpty() ? new String[0] : new String[] {"Business Key", key};
        load(sql, settings);
        insert("src", "(3, 1, 5, 10)");
        load(sql, settings);
        assertThat(db.rows("SELECT ts, val FROM tgt ORDER BY ts")).containsExactly("10|15", "20|7");
        db.execute("UPDATE src SET ts = 20 WHERE nr = 1");
        load(sql, settings);
        assertThat(db.rows("SELECT ts, val FROM tgt ORDER BY ts")).containsExactly("10|5", "20|17");
    }

    @Test
    void aQueryThatCannotBeTracedIsComputedWhole() {
        sales("");
        String sql = TOTALS.replace("BY sold", "BY ROLLUP (sold)");
        load(sql, BY_ID);
        db.execute("UPDATE src SET sold = 3, ts = 30 WHERE nr = 1");
        assertThat(load(sql, BY_ID).notes()).anyMatch(note -> note.contains("ROLLUP"));
        assertThat(target()).containsExactly("2|7", "3|10", "null|17");
    }

    @Test
    void groupsFollowAJoinedTableAndTheDeletesUpstream() {
        db.execute(
                "CREATE TABLE log (nr INTEGER, shop INTEGER, amount INTEGER, ts INTEGER, op VARCHAR(1))",
                "CREATE TABLE shops (shop INTEGER, region INTEGER)");
        insert("log", "(1, 1, 10, 10, 'I'), (2, 2, 7, 20, 'I'), (3, 2, 1, 30, 'I')");
        insert("shops", "(1, 1), (2, 2)");
        Step upstream = stage(
                "Table Name",
                "src",
                "Source",
                "log",
                "Business Key",
                "nr",
                "Version Columns",
                "ts",
                "Operation Column",
                "op");
        String sql =
                "SELECT region AS id, SUM(amount) AS val, MAX(ts) AS ts FROM $source s JOIN shops ON shops.shop = s.shop GROUP BY region";
        start().through(upstream).through(job(sql, BY_ID)).succeeded();
        db.execute("UPDATE shops SET region = 2");
        load(sql, BY_ID);
        assertThat(target()).containsExactly("2|18");
        insert("log", "(3, 2, 1, 40, 'D')");
        start().through(upstream).through(job(sql, BY_ID)).succeeded();
        assertThat(target()).containsExactly("2|17");
    }

    @Test
    void deletedRowsLeaveTheirGroupsIfTheSourceIsNotRefilled() {
        sales("PRIMARY KEY");
        insert("src", "(3, 1, 5, 30)");
        String[] settings = {"Business Key", "id", "Source Is Refilled", "false"};
        load(TOTALS, settings);
        db.execute("DELETE FROM src WHERE nr < 3");
        load(TOTALS, settings);
        assertThat(target()).containsExactly("1|5");
    }

    @Test
    void purgedRowsCountAfterARenameAndNotAfterAReload() {
        sales("PRIMARY KEY");
        load(TOTALS, BY_ID);
        refill("src", "(3, 1, 5, 30)");
        db.execute("DROP VIEW queried", "DROP VIEW inc", "ALTER TABLE src RENAME COLUMN amount TO price");
        Step[] job = job(TOTALS.replace("amount", "price"), BY_ID);
        start("newrowsonly", "true").through(job).succeeded();
        assertThat(target()).containsExactly("1|15", "2|7");
        start("fullreload", "true").through(job).succeeded();
        assertThat(target()).containsExactly("1|5");
    }

    @Test
    void aRefillThatMayBeAnUpdateStopsASumButNotAQueryThatDropsRepeats() {
        sales("");
        String newest = "SELECT * FROM $source QUALIFY ROW_NUMBER() OVER (PARTITION BY nr ORDER BY ts DESC) = 1";
        Step[] other = {
            incremental("Source", "src", "View Name", "inc_2", "Persistent Table", "newest"),
            step(RunView.class, "View Name", "deduplicated", "Query", newest),
            stage("Table Name", "newest", "Business Key", "nr")
        };
        start().through(other).through(job(TOTALS, BY_ID)).succeeded();
        refill("src", "(1, 1, 4, 30)");
        start().through(other).succeeded();
        assertThat(db.rows("SELECT nr, amount FROM newest ORDER BY nr")).containsExactly("1|4", "2|7");
        start().through(job(TOTALS, BY_ID)).failed("BAD_DATA", "primary key", "Source Is Refilled");
        load(TOTALS, "Business Key", "id", "Source Is Refilled", "true");
        assertThat(target()).containsExactly("1|14", "2|7");
    }

    @Test
    void aRangeReloadKeepsThePurgedRowsOfOtherRanges() {
        sales("PRIMARY KEY");
        insert("src", "(3, 1, 5, 30)");
        load(TOTALS, BY_ID);
        db.execute("DELETE FROM src WHERE nr = 1", "UPDATE src SET amount = 6 WHERE nr = 3");
        start("reloadfrom", "25").through(job(TOTALS, BY_ID)).succeeded();
        assertThat(target()).containsExactly("1|16", "2|7");
    }

    @Test
    void aHistoryGetsAVersionOfEachWholeGroup() {
        sales("PRIMARY KEY");
        String[] settings = {"Business Key", "id", "Keep History", "true"};
        load(TOTALS, settings);
        insert("src", "(3, 1, 5, 30)");
        load(TOTALS, settings);
        db.execute("UPDATE src SET sold = 2, ts = 40 WHERE nr = 3");
        load(TOTALS, settings);
        assertThat(db.rows("SELECT id, val FROM tgt WHERE is_current ORDER BY id"))
                .containsExactly("1|10", "2|12");
    }

    @Test
    void eachBranchKeepsItsGroups() {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'x', 10)");
        insert("stg_b", "(1, 'x', 10), (2, 'x', 11)");
        Step[] job = {
            branches(),
            incremental(),
            query("SELECT source_suffix, val, COUNT(*) AS id, MAX(ts) AS ts FROM $source GROUP BY 1, 2"),
            stage("Business Key", "source_suffix, val")
        };
        start().through(job).succeeded();
        insert("stg_a", "(2, 'x', 20), (3, 'x', 5)");
        start("sourcesuffix", "A").through(job).succeeded();
        start("Dry Run", "true").through(job).succeeded();
        assertThat(db.rows("SELECT source_suffix, id FROM tgt ORDER BY 1")).containsExactly("A|3", "B|2");
    }

    @Test
    void aWindowThatAViewFindsInItsOwnSchemaGivesWholeGroups() {
        sales("");
        db.execute("CREATE SCHEMA mart");
        Step[] job = {
            incremental("Source", "src", "View Name", "mart.recent"),
            query(TOTALS.replace("$source", "recent")).with("View Name", "mart.totals"),
            stage(BY_ID)
        };
        start().through(job).succeeded();

        insert("src", "(3, 1, 5, 30)");
        start().through(job).succeeded();

        assertThat(target()).containsExactly("1|15", "2|7");
    }

    @Test
    void aSubqueryHidesAWindowOfItsNameInTheViewsSchema() {
        sales("");
        db.execute("CREATE SCHEMA mart");
        Step[] job = {
            incremental("Source", "src", "View Name", "mart.recent"),
            query("WITH recent AS (SELECT * FROM $source WHERE amount > 5) " + TOTALS.replace("$source", "recent"))
                    .with("View Name", "mart.totals"),
            stage(BY_ID)
        };
        start("Dry Run", "true").through(job).succeeded();
        start().through(job).succeeded();
        insert("src", "(3, 1, 5, 30), (4, 1, 6, 30)");
        start("Dry Run", "true").through(job).succeeded();
        start().through(job).succeeded();
        assertThat(target()).containsExactly("1|16", "2|7");
    }

    @Test
    void overrideCreateSqlFindsTheWindowBeforeANamesakeOfTheSession() {
        sales("");
        db.execute("CREATE SCHEMA mart", "CREATE TABLE recent AS SELECT * FROM src LIMIT 0");
        Step[] job = {
            incremental("Source", "src", "View Name", "mart.recent"),
            step(
                    RunView.class,
                    "View Name",
                    "mart.totals",
                    "Override Create SQL",
                    "CREATE OR REPLACE VIEW mart.totals AS " + TOTALS.replace("$source", "recent")),
            stage(BY_ID)
        };
        start("Dry Run", "true").through(job).succeeded();
        start().through(job).succeeded();
        insert("src", "(3, 1, 5, 30)");
        start().through(job).succeeded();
        assertThat(target()).containsExactly("1|15", "2|7");
    }
}
