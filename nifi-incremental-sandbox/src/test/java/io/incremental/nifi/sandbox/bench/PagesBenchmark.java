package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.browser.AdvancedPage;
import io.incremental.nifi.sandbox.browser.Browser;
import io.incremental.nifi.sandbox.rest.Resource;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** How long each view takes to show its content in a browser, for a small job and for a large, old one. */
final class PagesBenchmark implements Benchmark {
    private static final int RUNS = 10_000;
    private static final int ROUNDS = 5;

    private record View(String name, String component, String tab, String words) {}

    private static final List<View> VIEWS = List.of(
            new View("Runs", "StartJob", "Runs", "Rows changed"),
            new View("Lineage", "StartJob", "Lineage", "Refreshed"),
            new View("Table", "PersistentStage", "Overview", "after the watermark"),
            new View("Rows", "PersistentStage", "Rows", "Rows 1 to 50"),
            new View("Next run", "PersistentStage", "Next run", "A dry run"),
            new View("Query", "DuckDbConnectionPool", "Query", "Rows: "));

    @Override
    public String name() {
        return "pages";
    }

    @Override
    public void run(Arena arena) throws IOException {
        try (Browser browser = new Browser()) {
            AdvancedPage page = new AdvancedPage(browser);
            for (Engine engine : Engine.values()) {
                Workbench small = loaded(arena, engine, "small", 0.001);
                Workbench large = loaded(arena, engine, "large", 1);
                large.sql(
                        "INSERT INTO LOAD_SEQUENCE__HISTORY SELECT RUN_ID || n, JOB_NAME, STATUS,"
                                + " START_TS - n * INTERVAL '1 minute', END_TS, SCHEMA_CHANGES,"
                                + " REPLACE(SUMMARY, RUN_ID, RUN_ID || n), REPORT, FORMAT_VERSION"
                                + " FROM (SELECT * FROM LOAD_SEQUENCE__HISTORY ORDER BY START_TS DESC LIMIT 1) AS last"
                                + " CROSS JOIN generate_series(1, " + RUNS + ") AS earlier (n)",
                        "ANALYZE");
                for (View view : VIEWS) {
                    if (engine == Engine.DUCKDB || !view.name().equals("Query")) {
                        double few = millis(page, small.component(view.component()), view);
                        double many = millis(page, large.component(view.component()), view);
                        arena.time("%s: %s, 10,000 runs and six million rows".formatted(engine, view.name()), many);
                        arena.ratio("%s: %s, to a new job with 6,000 rows".formatted(engine, view.name()), many / few);
                    }
                }
            }
        }
    }

    private static double millis(AdvancedPage page, Resource component, View view) {
        return Arena.median(IntStream.range(0, ROUNDS)
                .mapToObj(round -> {
                    long start = System.nanoTime();
                    page.open(component);
                    page.tab(view.tab());
                    page.read(view.words());
                    return (System.nanoTime() - start) / 1e6;
                })
                .toList());
    }

    private static Workbench loaded(Arena arena, Engine engine, String name, double scale) throws IOException {
        Workbench bench = new Workbench(arena, engine, engine + "-" + name);
        new ChangingLines(bench, scale).load(ChangingLines.JOB, "tgt", false);
        return bench;
    }
}
