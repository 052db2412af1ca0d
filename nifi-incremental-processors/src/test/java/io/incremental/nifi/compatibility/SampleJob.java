package io.incremental.nifi.compatibility;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.RunSql;

/** A job that uses every kind of bookkeeping table. Nothing in it expires, so its state can be stored. */
abstract class SampleJob extends Contract {
    private static final String CENTURY = "36500 days";

    /** One whole run, and a second that has loaded the first table, and is queued before the second. */
    Passage leaveARunHalfDone() {
        for (String table : new String[] {"stg_a", "stg_b"}) {
            db.execute("CREATE TABLE " + table + " (id INTEGER, val VARCHAR(9), op VARCHAR(1), at_time INTEGER,"
                    + " ts INTEGER)");
        }
        insert("stg_a", "(1, 'a', 'I', 10, 1), (2, 'x', 'I', 10, 1), (2, NULL, 'D', 30, 2)");
        insert("stg_b", "(3, 'p', 'I', 10, 2)");
        secondHalf(firstHalf());
        start().through(followers()).succeeded();
        insert("stg_a", "(1, 'c', 'U', 30, 5)");
        return firstHalf();
    }

    Passage firstHalf() {
        return start().through(
                        patientSequence(), branches(), incremental(), merge("tgt"), window("hist", "High Water Mark"))
                .succeeded();
    }

    Passage secondHalf(Passage queued) {
        return queued.through(
                        merge("hist").with("Keep History", "true"),
                        window("batched", "Source Batch"),
                        stage("Table Name", "batched"),
                        finish())
                .succeeded();
    }

    /** The processors that keep a stream, changed keys, an audit table and a log of stages. */
    Step[] followers() {
        String[] ofChanges = {
            "Source", "stg_a", "Business Key", "id", "Version Columns", "at_time", "Operation Column", "op"
        };
        return new Step[] {
            step(DeferredMergeTask.class, "Table Name", "deferred", "Delete Retention", CENTURY)
                    .with(ofChanges),
            step(DynamicTable.class, "Table Name", "declared", "Mode", "Current")
                    .with(ofChanges),
            step(ExtractTable.class, "Table Name", "extracted", "Source", "stg_b", "Business Key", "id")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", db)),
            step(RunSql.class, "SQL", "SELECT 1")
        };
    }

    Step patientSequence() {
        return sequence("Run Timeout", CENTURY, "Run Retention", CENTURY);
    }

    private Step window(String table, String strategy) {
        return incremental(
                "Source", "rv", "View Name", "inc_" + table, "Persistent Table", table, "Strategy", strategy);
    }

    private Step merge(String table) {
        return stage("Table Name", table, "Business Key", "id", "Version Columns", "at_time")
                .with("Operation Column", "op", "Delete Retention", CENTURY);
    }
}
