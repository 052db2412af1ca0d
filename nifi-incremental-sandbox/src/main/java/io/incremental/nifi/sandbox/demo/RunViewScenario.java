package io.incremental.nifi.sandbox.demo;

import io.incremental.nifi.sandbox.templates.RunViewPipeline;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.trino.tpch.LineItem;
import java.time.LocalDate;
import java.util.function.Predicate;

/** Deploys, loads branch A, catches branch B up, loads the rows that arrived since, and then those of a slow writer. */
final class RunViewScenario implements Scenario {
    private static final String SOURCE = "SAMPLE.LINEITEM";
    private static final LineItems LINES = new LineItems(0.02);
    private static final Predicate<LineItem> EARLY = LineItems.knownDuring(LocalDate.of(1998, 6, 1));

    private static final Predicate<LineItem> SLOW = EARLY.and(line -> line.orderKey() % 5000 == 1);

    @Override
    public Template template() {
        return new RunViewPipeline();
    }

    @Override
    public void play(final Performance demo) {
        final Warehouse warehouse = demo.warehouse();
        warehouse.execute("CREATE SCHEMA SAMPLE", "CREATE SCHEMA WORK", LineItems.createTable(SOURCE));
        demo.say("Generated " + LINES.load(warehouse, SOURCE, EARLY.and(SLOW.negate())) + " TPC-H rows in " + SOURCE
                + ".");

        demo.flow().startExceptSources();
        demo.run(RunViewPipeline.DEPLOY);
        demo.run(RunViewPipeline.BRANCH_A);
        demo.run(RunViewPipeline.BRANCHES_A_AND_B);
        demo.say("Added " + LINES.load(warehouse, SOURCE, EARLY.negate()) + " later rows.");
        demo.run(RunViewPipeline.ALL_BRANCHES);
        demo.say("A slow writer commits " + LINES.load(warehouse, SOURCE, SLOW)
                + " rows that lie behind the watermark. No Lookback is set.");
        demo.run(RunViewPipeline.ALL_BRANCHES);

        demo.show("WORK.LOAD_SEQUENCE", """
                SELECT LOAD_SEQUENCE, SOURCE_SUFFIX, strftime(LOAD_TS, '%H:%M:%S') AS LOAD_TS, STATUS,
                    WINDOW_START, WINDOW_END, ROWS_READ, ROWS_INSERTED, ROWS_SKIPPED
                FROM WORK.LOAD_SEQUENCE
                ORDER BY LOAD_SEQUENCE, SOURCE_SUFFIX""");
        demo.requireEqual("WORK.PSTG_LINEITEM", SOURCE, LineItems.COLUMNS);
    }
}
