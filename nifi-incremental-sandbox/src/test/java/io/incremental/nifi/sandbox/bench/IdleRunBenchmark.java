package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A run with nothing new, with the check for late rows and without it, and on ten times the rows. Strictly Newer is what
 * leaves the check out.
 */
final class IdleRunBenchmark implements Benchmark {
    private static final int WARM_UP = 15;
    private static final int ROUNDS = 21;
    private static final String UNCHECKED = "unchecked";
    /** "No slower", within what two identical runs differ by. */
    private static final double SAME = 1.2;

    private record Job(Workbench bench, String name, List<Double> times) {
        Job(Workbench bench, String name) {
            this(bench, name, new ArrayList<>());
        }

        double median() {
            return Arena.median(times.subList(WARM_UP, times.size()));
        }
    }

    @Override
    public String name() {
        return "idle-run";
    }

    @Override
    public void run(Arena arena) throws IOException {
        for (Engine engine : Engine.values()) {
            Workbench small = new Workbench(arena, engine, engine + "-small");
            Workbench large = new Workbench(arena, engine, engine + "-large");
            new ChangingLines(small, 0.05).load(ChangingLines.JOB, "tgt", false);
            ChangingLines lines = new ChangingLines(large, 0.5);
            lines.load(ChangingLines.JOB, "tgt", false);
            lines.load(UNCHECKED, "other", false, "Strictly Newer", "true");

            List<Job> jobs = List.of(
                    new Job(large, ChangingLines.JOB), new Job(large, UNCHECKED), new Job(small, ChangingLines.JOB));
            for (int round = -WARM_UP; round < ROUNDS; round++) {
                for (Job job : jobs) {
                    FlowFile run = job.bench().run(job.name());
                    job.times().add(Workbench.millis(run));
                    if (round == ROUNDS - 1) {
                        System.out.println(Workbench.profile(run));
                    }
                }
            }
            lines.requireLoaded("tgt");
            arena.time(
                    engine + ": nothing new in three million rows", jobs.get(0).median());
            arena.time(engine + ": the same without the check", jobs.get(1).median());
            arena.atMost(
                    engine + ": with the check / without",
                    jobs.get(0).median() / jobs.get(1).median(),
                    1.3);
            arena.atMost(
                    engine + ": ten times the rows",
                    jobs.get(0).median() / jobs.get(2).median(),
                    SAME);
        }
    }
}
