package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.IncrementalLoad;
import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.Test;

class ChainGoldenTest extends Golden {
    @Test
    void aTableFollowsAnotherThatWasReloaded() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2), (3, 'c', 3)");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step window = incremental("Source", "up");
        start().through(up, window, stage()).succeeded();
        refill("src", "(2, 'x', 2), (3, 'c', 3)");
        golden("chain/reload", start("fullreload", "true"), up);
        golden("chain/window", start(), window);
        golden("chain/load", start().through(window), stage());
    }

    @Test
    void aHistoryFollowsARevertThroughAUsersView() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step[] history = {incremental("Source", "mine"), stage("Business Key", "id", "Keep History", "true")};
        start().through(up).succeeded();
        db.execute("CREATE VIEW mine AS SELECT id, val, ts FROM up");
        start().through(history).succeeded();
        refill("src", "(1, 'a', 1), (2, 'x', 0)");
        start("fullreload", "true").through(up).succeeded();

        golden("chain/revert", start(), history);
    }

    @Test
    void aKeyJoinTakesCorrections() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step window = step(
                IncrementalLoad.class,
                "View Name",
                "inc",
                "Persistent Table",
                "tgt",
                "Strategy",
                "Key Join",
                "Business Key",
                "id");
        start().through(up, window, stage()).succeeded();
        refill("src", "(1, 'x', 1)");

        golden("chain/key-join", start().through(up), window, stage());
    }

    @Test
    void rowsThatWereKeptFromAnEarlierQueryAreNotDeleted() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step view = step(RunView.class, "View Name", "shaped", "Query", "SELECT id, val, ts FROM up");
        Step load = stage("Business Key", "id", "Version Columns", "ts");
        start().through(up, view, load).succeeded();
        refill("src", "(1, 'a', 3)");
        Passage changed =
                start("newrowsonly", "true").through(up, view.with("Query", "SELECT id, val, ts FROM up WHERE ts < 2"));

        golden("chain/kept-rows", changed, load);
    }
}
