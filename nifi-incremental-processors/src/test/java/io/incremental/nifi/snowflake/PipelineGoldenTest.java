package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PipelineGoldenTest extends Golden {
    private Step[] steps;

    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
        steps = new Step[] {sequence(), branches(), incremental(), stage("Business Key", "id"), finish()};
    }

    @Test
    void phases() {
        golden("pipeline/deploy", start("Phase", "Deploy"), steps);
        pipeline("sourcesuffix", "A").succeeded();
        golden("pipeline/run", start(), steps);
        golden("pipeline/run-with-nothing-new", start(), steps);
        golden("pipeline/undeploy", start("Phase", "Undeploy"), steps);
        golden(
                "pipeline/undeploy-with-rows",
                start("Phase", "Undeploy"),
                sequence("Drop Table With Rows", "true"),
                stage("Drop Table With Rows", "true"));
    }

    @Test
    void sequences() {
        db.execute("CREATE TABLE load_sequence (load_sequence INTEGER, source_suffix VARCHAR, load_ts TIMESTAMP_TZ)");
        Passage run = start("sourcesuffix", "A,B");
        golden("load-sequence/classic-table", run, sequence());
        golden("load-sequence/replay", run, sequence());
        db.execute("UPDATE load_sequence SET active_ts = '2020-01-01 00:00:00+00:00'");
        Passage next = golden("load-sequence/expire", start(), sequence("Run Timeout", "10 min"));
        next.through(finish()).succeeded();
        db.execute("DELETE FROM load_sequence__counter");
        golden("load-sequence/restore-counter", start(), sequence());
    }

    @Test
    void lostAndOldRuns() {
        Passage failed = finish().send(start().through(sequence(), stage("Source", "later")));
        tables("DATE", "later");
        golden("finish-job/sent-again", stage("Source", "later").send(failed), finish());
        db.execute("UPDATE load_sequence SET end_ts = '2020-01-01 00:00:00+00:00'");
        golden("load-sequence/prune", start(), sequence());
        db.execute("UPDATE load_sequence SET active_ts = DATEADD(MINUTE, -10, CURRENT_TIMESTAMP())");
        golden("load-sequence/gone", start(), sequence());
    }

    @Test
    void aSecondPathFailsAfterTheRunIsClosed() {
        Passage fork = start().through(sequence());
        finish().send(fork.through(stage("Source", "nowhere")));
        Passage late = fork.through(stage("Source", "neither"));
        db.takeSent();
        finish().send(late);

        compare("finish-job/second-cause", db.takeSent());
    }
}
