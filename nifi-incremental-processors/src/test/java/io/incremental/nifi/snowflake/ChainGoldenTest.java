package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Step;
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
}
