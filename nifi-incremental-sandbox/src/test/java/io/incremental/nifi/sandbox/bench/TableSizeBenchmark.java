package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A change to 6,000 of 600,000 lines on PostgreSQL, where those are the whole table and where they are a tenth. */
final class TableSizeBenchmark implements Benchmark {
    private static final int ROUNDS = 5;
    private static final String HISTORY = "history";

    private record Times(double merge, double history) {}

    @Override
    public String name() {
        return "table-size";
    }

    @Override
    public void run(Arena arena) throws IOException {
        Workbench smallBench = new Workbench(arena, Engine.POSTGRESQL, "small");
        Workbench largeBench = new Workbench(arena, Engine.POSTGRESQL, "large");
        ChangingLines smallLines = loaded(smallBench, 0.1);
        ChangingLines largeLines = loaded(largeBench, 1);
        Times small = measure(smallBench, smallLines, 100, 1);
        Times large = measure(largeBench, largeLines, 100, 0.1);
        Times spread = measure(largeBench, largeLines, 1000, 1);
        arena.time("merge into the small table", small.merge);
        arena.time("history in the small table", small.history);
        arena.atMost("merge, ten times the table", large.merge / small.merge, 1.5);
        arena.atMost("history, ten times the table", large.history / small.history, 1.5);
        arena.ratio("merge, with the change spread over all of it", spread.merge / small.merge);
        arena.ratio("history, with the change spread over all of it", spread.history / small.history);
    }

    private static ChangingLines loaded(Workbench bench, double scale) throws IOException {
        ChangingLines lines = new ChangingLines(bench, scale);
        lines.load(ChangingLines.JOB, "tgt", false);
        lines.load(HISTORY, "hist", true);
        bench.warmUp(HISTORY);
        return lines;
    }

    private static Times measure(Workbench bench, ChangingLines lines, int oneIn, double share) {
        List<Double> merges = new ArrayList<>();
        List<Double> histories = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            lines.change(oneIn, share);
            FlowFile merge = bench.run(ChangingLines.JOB);
            FlowFile history = bench.run(HISTORY);
            System.out.println(Workbench.profile(merge) + ";" + Workbench.profile(history));
            merges.add(Workbench.millis(merge));
            histories.add(Workbench.millis(history));
        }
        lines.requireLoaded("tgt");
        lines.requireLoaded("hist WHERE IS_CURRENT");
        return new Times(Arena.median(merges), Arena.median(histories));
    }
}
