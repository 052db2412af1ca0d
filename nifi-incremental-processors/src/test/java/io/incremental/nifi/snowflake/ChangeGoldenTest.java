package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.RunView;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChangeGoldenTest extends Golden {
    @BeforeEach
    void createSource() {
        tables("NUMBER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
    }

    private Step query(String value, String more) {
        return step(
                RunView.class,
                "View Name",
                "shaped",
                "Query",
                "SELECT id, " + value + " AS val, ts" + more + " FROM src");
    }

    @Test
    void aQueryAppliesToNewRows() {
        String branch = ", 'A' AS source_suffix";
        start().through(query("val", branch), incremental(), stage()).succeeded();
        golden("change/new-rows", start("newrowsonly", "true"), query("UPPER(val)", branch), incremental(), stage());
    }

    @Test
    void aQueryAppliesToNewRowsWithoutAWindow() {
        start().through(query("val", ""), stage()).succeeded();
        golden("change/new-rows-whole-source", start("newrowsonly", "true"), query("UPPER(val)", ""), stage());
    }

    @Test
    void aQueryAppliesToNewVersions() {
        Step merge = stage("Business Key", "id");
        start().through(query("val", ""), incremental(), merge).succeeded();
        golden("change/new-versions", start("newrowsonly", "true"), query("UPPER(val)", ""), incremental(), merge);
    }

    @Test
    void aHistoryIsRenamedAndReordered() {
        Step window = incremental("Source", "src");
        Step history = stage("Business Key", "id", "Keep History", "true");
        start().through(window, history).succeeded();
        db.execute("ALTER TABLE src RENAME COLUMN val TO label");
        golden(
                "change/history",
                start("renamed", "val:label", "fullreload", "true"),
                window,
                history.with("Version Columns", "label"));
    }

    @Test
    void aVersionColumnIsRenamed() {
        Step merge = stage("Source", "src", "Business Key", "id");
        start().through(merge.with("Version Columns", "ts")).succeeded();
        db.execute("ALTER TABLE src RENAME COLUMN ts TO changed");

        golden("change/version-renamed", start("renamed", "ts:changed"), merge.with("Version Columns", "changed"));
    }

    @Test
    void aHistoryLosesARowToOtherTrackedColumns() {
        insert("src", "(1, 'b', 3)");
        Step history = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true");
        start().through(history).succeeded();

        golden("change/history-row-removed", start(), history.with("Tracked Columns", "id"));
    }

    @Test
    void aQueryAppliesToTheNewRowsOfOneOfTwoFeeds() {
        db.execute("CREATE TABLE more AS SELECT * FROM src");
        start().through(query("val", ""), stage(), stage("Source", "more")).succeeded();

        golden("change/new-rows-two-feeds", start("newrowsonly", "true").through(query("UPPER(val)", "")), stage());
    }

    @Test
    void aColumnOfTheClusteringKeyStopsARenameBeforeItBegins() {
        Step merge = stage("Source", "src", "Business Key", "id");
        start().through(merge).succeeded();
        List<String> before = target();
        db.execute(
                "ALTER TABLE \"DB\".\"WORK\".\"TGT\" CLUSTER BY (DATE_TRUNC('MONTH', ts))",
                "ALTER TABLE src RENAME COLUMN val TO label",
                "ALTER TABLE src RENAME COLUMN ts TO changed");

        start("renamed", "val:label, ts:changed").through(merge).failed("UNSUPPORTED", "\"TS\"", "DROP CLUSTERING KEY");
        assertThat(target()).isEqualTo(before);

        db.execute("ALTER TABLE \"DB\".\"WORK\".\"TGT\" DROP CLUSTERING KEY");
        start("renamed", "val:label, ts:changed").through(merge).succeeded();
        assertThat(db.rows("SELECT id, label FROM tgt WHERE changed IS NOT NULL ORDER BY id"))
                .isEqualTo(before);
    }
}
