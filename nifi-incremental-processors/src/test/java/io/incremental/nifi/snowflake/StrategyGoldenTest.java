package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ReconcileDeletes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StrategyGoldenTest extends Golden {
    @BeforeEach
    void createSource() {
        tables("TIMESTAMP_NTZ", "src");
        insert("src", "(1, 'a', '2024-01-10 10:00:00'), (2, 'b', '2024-01-11 10:00:00')");
    }

    private Step[] afterAFirstLoad(String... properties) {
        Step[] steps = {incremental("Source", "src").with(properties), stage()};
        start("to", "2024-01-11").through(steps).succeeded();
        insert("src (id, val, ts)", "(3, 'c', '2024-01-12 10:00:00'), (4, 'd', '2024-01-13 10:00:00')");
        return steps;
    }

    @Test
    void lateRows() {
        Step[] steps = afterAFirstLoad();
        insert("src", "(5, 'late', '2024-01-01 10:00:00'), (6, 'late', '2024-01-02 10:00:00')");
        db.execute("INSERT INTO src SELECT * FROM src WHERE id = 1");
        golden("strategy/late-rows", start(), steps);
        db.execute("DELETE FROM src WHERE id = 5");
        golden(
                "reconcile/after-a-window",
                start(),
                step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                        .with("Max Delete Percent", "50"));
    }

    @Test
    void keyJoin() {
        golden("strategy/key-join", start(), afterAFirstLoad("Strategy", "Key Join", "Business Key", "id, val"));
    }

    @Test
    void parameter() {
        golden(
                "strategy/parameter",
                start("from", "2024-01-12", "to", "2024-02-01"),
                afterAFirstLoad("Strategy", "Parameter"));
    }

    @Test
    void sourceBatch() {
        Step[] steps = {incremental("Source", "src", "Strategy", "Source Batch", "Watermark Column", "id"), stage()};
        golden("strategy/source-batch-first", start(), steps);
        golden("strategy/source-batch-reload", start("reloadfrom", "2"), steps);
        golden("strategy/source-batch-nothing-new", start(), steps);
    }

    @Test
    void renamedWatermarkInSlices() {
        golden(
                "strategy/slices",
                start(),
                afterAFirstLoad("Persistent Watermark Column", "changed_at", "Rows Per Commit", "2"));
    }

    @Test
    void fullReload() {
        db.execute("ALTER TABLE src ADD COLUMN source_suffix VARCHAR", "UPDATE src SET source_suffix = 'A'");
        golden("strategy/full-reload", start("fullreload", "true"), afterAFirstLoad());
    }

    @Test
    void rangeReloadOfAMerge() {
        db.execute("ALTER TABLE src ADD COLUMN op VARCHAR", "UPDATE src SET op = 'I'");
        Step[] steps = {
            incremental("Source", "src"),
            stage(
                    "Business Key",
                    "id",
                    "Operation Column",
                    "op",
                    "Soft Delete",
                    "true",
                    "Retain Last Non-Deleted Values",
                    "true")
        };
        start().through(steps).succeeded();
        db.execute("UPDATE src SET val = 'c', ts = '2024-01-01 10:00:00' WHERE id = 1");
        golden("strategy/range-reload", start("reloadfrom", "2024-01-10", "reloadto", "2024-01-11"), steps);
        assertThat(target()).containsExactly("1|c", "2|b");
    }
}
