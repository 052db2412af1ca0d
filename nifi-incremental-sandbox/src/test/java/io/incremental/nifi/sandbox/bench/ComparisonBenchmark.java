package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.TpchDatabase;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;

/** Ten changed rows among TPC-H's six million lines, found and repaired, beside copying all of them. */
record ComparisonBenchmark(double scale) implements Benchmark {
    private static final int ROUNDS = 3;
    private static final int CHANGES = 10;

    @Override
    public String name() {
        return "replicate-compare";
    }

    @Override
    public String heap() {
        return "512m";
    }

    @Override
    public void run(Arena arena) {
        String url = arena.postgres().newDatabase();
        Warehouse source = new PostgresWarehouse(null, url);
        new TpchDatabase(source, scale).createLines();
        source.execute("VACUUM ANALYZE", "CHECKPOINT");
        long lines = source.count("lineitem");
        Workbench bench = FirstCopyBenchmark.replicating(arena, url);
        Warehouse target = new PostgresWarehouse(null, bench.url());

        List<Double> copies = new ArrayList<>();
        List<Double> repairs = new ArrayList<>();
        long moved = 0;
        for (int round = 0; round < ROUNDS; round++) {
            target.execute("DROP SCHEMA IF EXISTS raw CASCADE", "CHECKPOINT");
            FlowFile copy = bench.run("replicate");
            System.out.println(Workbench.profile(copy));
            copies.add(Workbench.millis(copy));
            // Autovacuum would do this in the middle of the next run.
            target.execute("VACUUM ANALYZE", "CHECKPOINT");

            source.execute(
                    "UPDATE lineitem SET l_quantity = l_quantity + 1 WHERE ctid IN (SELECT ctid FROM lineitem ORDER BY random() LIMIT %d)"
                            .formatted(CHANGES));
            FlowFile repair = bench.run("replicate");
            System.out.println(Workbench.profile(repair));
            repairs.add(Workbench.millis(repair));
            moved = Math.max(moved, rowsMoved(repair));
            if (!String.valueOf(CHANGES).equals(repair.attributes().get("incremental.rows.updated"))) {
                throw new IllegalStateException("The run did not update ten rows: " + repair.attributes());
            }
            FirstCopyBenchmark.requireEqual(source, target, "lineitem");
        }
        arena.time("Copying every line", Arena.median(copies));
        arena.time("Finding and repairing ten", Arena.median(repairs));
        arena.atLeast("copying / finding ten", Arena.median(copies) / Arena.median(repairs), 3);
        arena.atLeast("lines / rows moved, with the checksums of both sides", (double) lines / moved, 100);
    }

    private static long rowsMoved(FlowFile run) {
        return run.json()
                .path("stages")
                .valueStream()
                .filter(stage -> stage.path("name").asText().matches("Read Source Rows|Sum Up .* Ranges"))
                .mapToLong(stage -> stage.path("rows").asLong())
                .sum();
    }
}
