package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One job defines a view, and another reads it. */
abstract class LiveViewContract extends Contract {
    @BeforeEach
    void createSources() {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', 1)");
        insert("stg_b", "(2, 'b', 1)");
    }

    private Passage other(Step... steps) {
        return start("Job Name", "OTHER").through(steps);
    }

    private Step dynamic(String... properties) {
        return step(DynamicTable.class, "Table Name", "tgt").with(properties);
    }

    private List<String> ids(String view) {
        return db.rows("SELECT id FROM " + view + " ORDER BY id");
    }

    @Test
    void c62ADeployLeavesTheRowsOfLiveViewsAlone() {
        Step plain = step(RunView.class, "View Name", "plain", "Sources", "stg_a, stg_b");
        Step query = step(
                RunView.class,
                "View Name",
                "shaped",
                "Query",
                "SELECT id, val FROM plain WHERE val = $parameters.get('only', 'none')");
        start("Phase", "Deploy").through(plain, query, branches()).succeeded();
        assertThat(ids("plain")).containsExactly("1", "2");
        assertThat(ids("rv")).isEmpty();

        start("sourcesuffix", "B", "only", "a")
                .through(plain, query, branches())
                .succeeded();
        start("sourcesuffix", "DEPLOY").through(plain, query, branches()).succeeded();
        assertThat(ids("plain")).containsExactly("1", "2");
        assertThat(ids("shaped")).containsExactly("1");
        assertThat(ids("rv")).containsExactly("2");
    }

    @Test
    void c62ADynamicTableKeepsItsRowsWhateverAnotherJobDoesToItsView() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        Step over = step(RunView.class, "View Name", "over_rv", "Query", "SELECT id, val FROM rv");
        Step dynamic = dynamic("Query", "SELECT * FROM over_rv");
        run(branches(), over);
        other(dynamic).succeeded();
        start("Phase", "Deploy").through(branches(), over).succeeded();
        other(dynamic).succeeded();
        start("sourcesuffix", "A").through(branches()).succeeded();
        other(dynamic).failed("BAD_DATA", "all of its branches");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aViewThatLeavesBranchesOutIsNoEmptySource() {
        Step append = stage("Source", "rv");
        Step over = step(RunView.class, "View Name", "over_rv", "Query", "SELECT id FROM rv");
        run(branches());
        other(append).succeeded();

        start("Phase", "Undeploy").through(branches()).succeeded();
        start("Phase", "Deploy").through(branches()).succeeded();
        other(append).succeeded();
        start("sourcesuffix", "A").through(branches()).succeeded();
        other(append).succeeded();
        other(over, step(ReconcileDeletes.class, "Table Name", "tgt", "Business Key", "id"))
                .failed("BAD_DATA", "all of its branches");
        start("Job Name", "OTHER", "fullreload", "true")
                .through(incremental("Source", "rv"), stage())
                .failed("BAD_DATA", "all of its branches");

        run(branches());
        other(append).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b");
    }
}
