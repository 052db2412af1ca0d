package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table up is loaded from src, and tgt from up. */
abstract class ChainContract extends Contract {
    @BeforeEach
    void createSource() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10), (2, 'b', 20), (3, 'c', 30), (4, 'd', 40)");
    }

    private Step[] first(String... stageProperties) {
        return new Step[] {
            incremental("View Name", "up_inc", "Source", "src", "Persistent Table", "up"),
            stage("Table Name", "up", "Business Key", "id").with(stageProperties)
        };
    }

    private Step reconcile(String... properties) {
        return step(ReconcileDeletes.class, "Table Name", "up", "Source", "src").with(properties);
    }

    private Passage reloadUp(String... parameters) {
        return start(parameters)
                .through(sequence())
                .through(first())
                .through(finish())
                .succeeded();
    }

    private Passage second(Step... steps) {
        return start("Job Name", "SECOND")
                .through(sequence())
                .through(steps)
                .through(finish())
                .succeeded();
    }

    private List<String> ids(String rows) {
        return db.rows("SELECT id FROM " + rows + " ORDER BY id");
    }

    private void assertAgree(String columns) {
        assertThat(db.rows("SELECT %s FROM tgt ORDER BY 1, 2".formatted(columns)))
                .isEqualTo(db.rows("SELECT %s FROM up ORDER BY 1, 2".formatted(columns)));
    }

    @ParameterizedTest
    @CsvSource({"id, true", "id, false", "'', true", "'', false"})
    void c63ADeleteTravelsTwoHopsAndTheRowComesBack(String key, String soft) {
        Step[] down = {incremental("Source", "up"), stage("Business Key", key)};
        String columns = soft.equals("true") ? "id, val, COALESCE(is_deleted, FALSE)" : "id, val";
        run(first());
        second(down);

        db.execute("DELETE FROM src WHERE id IN (1, 4)");
        run(reconcile("Soft Delete", soft));
        second(down);
        assertAgree(columns);

        insert("src", "(1, 'a', 10), (5, 'late', 15)");
        db.execute("UPDATE src SET val = 'x' WHERE id = 2");
        run(first());
        second(down);
        assertThat(target()).contains("1|a", "2|x", "5|late");
        assertAgree(columns);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void purgedRowsStayWhileDeletedOnesGo(boolean windowed) {
        Step[] down = windowed
                ? new Step[] {incremental("Source", "up"), stage("Business Key", "id")}
                : new Step[] {stage("Source", "up", "Business Key", "id", "Version Columns", "ts")};
        run(first());
        second(down);
        db.execute("DELETE FROM src WHERE id <= 2", "DELETE FROM up WHERE id = 1");
        run(reconcile());
        assertThat(second(down).counts()).contains("deleted=1");
        assertThat(target()).containsExactly("1|a", "3|c", "4|d");

        // A reload removes one row, and takes another back to an older version.
        refill("src", "(4, 'old', 5)");
        reloadUp("fullreload", "true");
        second(down);
        assertThat(target()).containsExactly("1|a", "4|old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ts"})
    void aChangeLogsDeleteClosesTheHistoryDownstream(String versions) {
        Step up = stage(
                "Table Name",
                "up",
                "Source",
                "src",
                "Business Key",
                "id",
                "Version Columns",
                versions,
                "Operation Column",
                "val",
                "Insert Value",
                "a, b, c, d",
                "Delete Value",
                "gone");
        Step[] job = {up, incremental(), stage("Business Key", "id", "Keep History", "true")};
        run(job);
        db.execute("DELETE FROM up WHERE id = 1");
        refill("src", "(2, 'gone', 50)");
        run(job);
        assertThat(ids("tgt WHERE is_current")).containsExactly("1", "3", "4");
    }

    @Test
    void aFlagThatDeletesDownstreamCanBeTakenBack() {
        Step[] down = {incremental("Source", "up"), stage("Business Key", "id", "Operation Column", "is_deleted")};
        run(first());
        db.execute("DELETE FROM src WHERE id = 1");
        run(reconcile("Soft Delete", "true"));
        second(down);
        db.execute("DELETE FROM src WHERE id = 2");
        run(reconcile("Soft Delete", "true"));
        second(down);
        assertThat(ids("tgt")).containsExactly("3", "4");
        insert("src", "(2, 'b', 20)");
        run(first());
        second(down);
        assertThat(ids("tgt")).containsExactly("2", "3", "4");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsThatAQueryNowLeavesOutGo(boolean afterWindow) {
        String query = "SELECT id, val, ts FROM %s WHERE NOT is_deleted AND val <> 'out'";
        Step view =
                step(RunView.class, "View Name", "shaped", "Query", query.formatted(afterWindow ? "$source" : "up"));
        Step load = stage("Business Key", "id");
        Step[] down = afterWindow
                ? new Step[] {incremental("Source", "up"), view, load}
                : new Step[] {view, incremental(), load};
        run(first("Soft Delete", "false"));
        run(reconcile("Soft Delete", "true"));
        second(down);

        db.execute("DELETE FROM src WHERE id = 1", "UPDATE src SET val = 'out' WHERE id = 2");
        run(first());
        run(reconcile("Soft Delete", "true"));
        second(down);
        assertThat(target()).containsExactly("3|c", "4|d");
    }

    @Test
    void aTableThatReconcileDeletesFlagsKeepsItsRows() {
        Step[] down = {
            incremental("Source", "up"),
            stage("Business Key", "id"),
            reconcile("Table Name", "tgt", "Source", "up", "Soft Delete", "true")
        };
        run(first());
        second(down);
        db.execute("DELETE FROM src WHERE id = 1");
        run(reconcile());
        second(down);
        assertThat(ids("tgt WHERE is_deleted")).containsExactly("1");
    }

    @Test
    void aComputedKeyIsFollowedByCount() {
        Step[] down = {
            step(RunView.class, "View Name", "shaped", "Query", "SELECT id + 0 AS nr, ts FROM up"),
            incremental(),
            stage("Business Key", "nr")
        };
        run(first());
        second(down);
        db.execute("DELETE FROM src WHERE id = 1");
        run(reconcile());
        second(down);
        assertThat(db.rows("SELECT nr FROM tgt ORDER BY 1")).containsExactly("2", "3", "4");

        db.execute("DELETE FROM src WHERE id <= 3", "DELETE FROM up WHERE id = 2");
        run(reconcile());
        assertThat(second(down).notes()).anyMatch(note -> note.contains("nothing tells which"));
        assertThat(db.rows("SELECT nr FROM tgt ORDER BY 1")).containsExactly("2", "3", "4");
    }

    @Test
    void otherBranchesAndFeedsKeepTheirRows() {
        tables("INTEGER", "more");
        insert("more", "(1, 'm', 10), (2, 'm', 99)");
        Step view = step(RunView.class, "View Name", "slim_u", "Query", "SELECT id, val, ts FROM up");
        Step[] branched = {
            view, branches("Sources", "slim_u, more"), incremental(), stage("Business Key", "id, source_suffix")
        };
        Step shared = stage("Table Name", "both_feeds", "Business Key", "id", "Version Columns", "ts");
        run(first());
        second(branched);
        second(shared.with("Source", "slim_u"), shared.with("Source", "more"));

        db.execute("DELETE FROM src WHERE id <= 3");
        run(reconcile());
        start("Job Name", "SECOND", "sourcesuffix", "E").through(branched).succeeded();
        assertThat(target()).hasSize(6);
        second(branched);
        assertThat(target()).containsExactly("1|m", "2|m", "4|d");
        second(shared.with("Source", "slim_u"));
        assertThat(ids("both_feeds")).contains("2", "4").doesNotContain("3");
    }

    /** The second table is itself the source of a third. */
    @Test
    void inALargeTableEveryChangeArrivesAtOnceAndAnAppendComparesNothing() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        int rows = db.syntax() == Syntaxes.POSTGRESQL ? 24_000 : 240_000;
        refill("src", "(0, 'v', 0)");
        db.execute("INSERT INTO src SELECT n, 'v', 2 * n FROM generate_series(1, %d) AS s (n)".formatted(rows));
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id", "Version Columns", "ts");
        Step[] down = {incremental("Source", "up"), stage("Business Key", "id")};
        Step[] third = {
            incremental("View Name", "inc3", "Source", "tgt", "Persistent Table", "third"), stage("Table Name", "third")
        };
        run(up);
        second(down);
        second(third);

        insert("src", "(-1, 'new', 999999)");
        run(up);
        assertThat(second(down).stages("name"))
                .containsOnlyOnce("Check Ranges")
                .doesNotContain("Find Upstream Deletes");
        assertThat(second(down).stages("name")).containsOnlyOnce("Check Ranges").doesNotContain("Read Upstream Log");

        db.execute("DELETE FROM src WHERE id = " + rows / 2, "UPDATE src SET val = 'x' WHERE id = " + rows * 2 / 3);
        insert("src", "(-2, 'late', %d)".formatted(rows * 3 / 2 + 1));
        run(up, reconcile());
        assertThat(second(down).counts()).contains("inserted=1", "updated=1", "deleted=1");
        second(third);
        for (String table : List.of("tgt", "third")) {
            assertThat(db.rows("SELECT id, val FROM %s WHERE val <> 'v' OR id = %d ORDER BY id"
                            .formatted(table, rows / 2)))
                    .containsExactly("-2|late", "-1|new", rows * 2 / 3 + "|x");
            assertThat(db.rows("SELECT COUNT(*) FROM " + table)).containsExactly(String.valueOf(rows + 2));
        }
        assertThat(second(down).stages("name")).doesNotContain("Read Upstream Log");
    }

    @Test
    void rowsThatANarrowerKeyMergesGo() {
        Step[] down = {incremental("Source", "up"), stage("Business Key", "id, val")};
        insert("src", "(1, 'z', 15)");
        run(first("Business Key", "id, val"));
        second(down);
        db.execute("DELETE FROM src WHERE id = 2", "DELETE FROM up WHERE id = 2");
        reloadUp("fullreload", "true");
        second(down);
        assertThat(target()).containsExactly("1|z", "2|b", "3|c", "4|d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id, start_time", ""})
    void rowsThatLeaveAHistoryLeaveItsCopy(String key) {
        Step[] down = {incremental("Source", "up"), stage("Business Key", key)};
        Step[] history = first("Keep History", "true");
        insert("src", "(1, 'z', 15)");
        run(history);
        second(down);

        // The row of z now starts earlier.
        insert("src", "(1, 'z', 12)");
        run(history);
        second(down);
        assertAgree("id, start_time, val, is_current");

        start("fullreload", "true")
                .through(sequence())
                .through(first("Keep History", "true", "Version Columns", "id, ts"))
                .through(finish())
                .succeeded();
        second(down);
        assertThat(db.rows("SELECT DISTINCT id, start_time FROM tgt ORDER BY 1"))
                .containsExactly("1|1", "2|2", "3|3", "4|4");
    }

    @Test
    void rowsThatWereKeptFromAnEarlierQueryStayUntilTheyChange() {
        Step view = step(RunView.class, "View Name", "shaped", "Query", "SELECT id, val, ts FROM up");
        Step load = stage("Business Key", "id");
        run(first());
        second(view, incremental(), load);
        Step[] down = {view.with("Query", "SELECT id, val, ts FROM up WHERE id > 2"), incremental(), load};
        reloadUp("fullreload", "true");
        start("Job Name", "SECOND", "newrowsonly", "true").through(down).succeeded();
        assertThat(ids("tgt")).containsExactly("1", "2", "3", "4");

        db.execute("UPDATE src SET ts = 50 WHERE id = 1");
        reloadUp("fullreload", "true");
        second(down);
        assertThat(ids("tgt")).containsExactly("2", "3", "4");
    }
}
