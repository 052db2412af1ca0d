package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Whole runs on six million lines at scale 1, beside a hand-written MERGE, a full refresh, and the guide's SQL. */
record MergeBenchmark(Engine engine, double scale, int rounds) implements Benchmark {
    private static final List<String> COLUMNS = List.of((LineItems.COLUMNS + ", CHANGED_AT").split(",\\s*"));

    /** Where in the table the changed lines are. */
    private enum Spread {
        /** One line in ten of the newest orders. */
        RECENT,
        /** Nearly every changed line is on a page of its own, which is the worst case. */
        EVERYWHERE;

        String change(ChangingLines lines, int oneIn) {
            return this == RECENT ? lines.change(10, 10.0 / oneIn) : lines.change(oneIn, 1);
        }
    }

    private record Times(double large, double byHand, double small) {}

    @Override
    public String name() {
        return "merge-" + engine.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void run(Arena arena) throws IOException {
        Workbench bench = new Workbench(arena, engine, name());
        ChangingLines lines = new ChangingLines(bench, scale);
        lines.settle();
        double first = lines.load(ChangingLines.JOB, "tgt", false);
        double copied = engine == Engine.POSTGRESQL
                ? bench.timeOf(
                        "CREATE TABLE copied AS SELECT * FROM src",
                        "CREATE INDEX ON copied (" + ChangingLines.KEY + ")",
                        "CREATE INDEX ON copied (CHANGED_AT)")
                : bench.timeOf("CREATE TABLE copied AS SELECT * FROM src");
        bench.sql("DROP TABLE copied");
        lines.settle();
        arena.time("first load", first);
        arena.atMost("first load / CREATE TABLE AS and the same indexes", first / copied, 1.3);
        bench.warmUp(ChangingLines.JOB);
        Map<Spread, Times> times = new EnumMap<>(Spread.class);
        for (Spread spread : Spread.values()) {
            times.put(spread, measure(bench, lines, spread));
        }
        lines.requireLoaded("tgt");
        String copy = "CREATE TABLE refreshed AS SELECT * FROM src";
        double refresh = engine == Engine.POSTGRESQL
                ? bench.timeOf(copy, "CREATE INDEX ON refreshed (" + ChangingLines.KEY + ")")
                : bench.timeOf(copy);
        arena.time("full refresh", refresh);
        if (engine == Engine.POSTGRESQL) {
            bench.sql("ANALYZE refreshed");
            lines.settle();
        }

        times.forEach((spread, time) -> {
            arena.time(spread + ": run that merges 1%", time.large);
            arena.time(spread + ": hand-written MERGE of 1%", time.byHand);
            arena.time(spread + ": run that merges 0.1%", time.small);
            arena.atMost(
                    spread + ": 1% run / hand-written MERGE",
                    time.large / time.byHand,
                    engine == Engine.POSTGRESQL ? 1.2 : 1.5);
            arena.atLeast(
                    spread + ": full refresh / 0.1% run",
                    refresh / time.small,
                    engine == Engine.POSTGRESQL ? 50 : spread == Spread.RECENT ? 10 : 6);
            if (engine == Engine.POSTGRESQL) {
                double guide = guide(bench, lines, spread);
                arena.time(spread + ": the guide's SQL for 0.1%", guide);
                arena.atLeast(spread + ": the guide's SQL / 0.1% run", guide / time.small, 5);
            }
        });
        lines.requireLoaded("refreshed");
    }

    private Times measure(Workbench bench, ChangingLines lines, Spread spread) {
        List<Double> large = new ArrayList<>();
        List<Double> byHand = new ArrayList<>();
        List<Double> small = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            spread.change(lines, 100);
            large.add(ours(bench));
            byHand.add(bench.timeOf(merge("tgt", ">= " + spread.change(lines, 100))));
            // The job has not seen those rows yet. Reading them is no part of the run that follows.
            bench.run(ChangingLines.JOB);
            spread.change(lines, 1000);
            small.add(ours(bench));
        }
        return new Times(Arena.median(large), Arena.median(byHand), Arena.median(small));
    }

    /** The guide's mark is a subquery, and it indexes nothing. Its table here at least has an index on the key. */
    private double guide(Workbench bench, ChangingLines lines, Spread spread) {
        List<Double> times = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            spread.change(lines, 1000);
            times.add(bench.timeOf(
                    merge("refreshed", "> (SELECT COALESCE(MAX(CHANGED_AT), '1900-01-01') FROM refreshed)")));
        }
        return Arena.median(times);
    }

    private static double ours(Workbench bench) {
        FlowFile run = bench.run(ChangingLines.JOB);
        System.out.println("  " + run.attributes().get("incremental.rows.updated") + " rows," + Workbench.profile(run));
        return Workbench.millis(run);
    }

    private static String merge(String table, String afterMark) {
        Function<Function<String, String>, String> each =
                format -> COLUMNS.stream().map(format).collect(Collectors.joining(", "));
        return """
                MERGE INTO %s AS t
                USING (
                    SELECT * FROM (
                        SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY CHANGED_AT DESC) AS newest
                        FROM src WHERE CHANGED_AT %s
                    ) AS ranked WHERE newest = 1
                ) AS s
                ON t.L_ORDERKEY = s.L_ORDERKEY AND t.L_LINENUMBER = s.L_LINENUMBER
                WHEN MATCHED THEN UPDATE SET %s
                WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)""".formatted(
                        table,
                        ChangingLines.KEY,
                        afterMark,
                        COLUMNS.stream()
                                .filter(column -> !ChangingLines.KEY.contains(column))
                                .map(column -> column + " = s." + column)
                                .collect(Collectors.joining(", ")),
                        each.apply(column -> column),
                        each.apply(column -> "s." + column));
    }
}
