package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;

/** A run that finds nothing in the log, over 200 tables beside 20. The two take turns. */
final class IdleLogBenchmark implements Benchmark {
    private static final int WARM_UPS = 10;
    private static final int ROUNDS = 21;

    @Override
    public String name() {
        return "replicate-log-idle";
    }

    @Override
    public String heap() {
        return "512m";
    }

    @Override
    public boolean readsLog() {
        return true;
    }

    @Override
    public void run(Arena arena) {
        Workbench few = loaded(arena, 20);
        Workbench many = loaded(arena, 200);
        // Each slot reads the whole server's log again from its last checkpoint.
        new PostgresWarehouse(null, few.url()).execute("CHECKPOINT");
        List<Double> ofFew = new ArrayList<>();
        List<Double> ofMany = new ArrayList<>();
        for (int round = -WARM_UPS; round < ROUNDS; round++) {
            List<FlowFile> runs = List.of(few.run("replicate"), many.run("replicate"));
            if (round >= 0) {
                ofFew.add(Workbench.millis(runs.getFirst()));
                ofMany.add(Workbench.millis(runs.getLast()));
            }
            if (round == ROUNDS - 1) {
                runs.forEach(run -> System.out.println(Workbench.profile(run)));
            }
        }
        arena.time("An idle run over 20 tables", Arena.median(ofFew));
        arena.time("An idle run over 200 tables", Arena.median(ofMany));
        arena.atMost("200 tables / 20 tables", Arena.median(ofMany) / Arena.median(ofFew), 2);
    }

    private static Workbench loaded(Arena arena, int tables) {
        String url = arena.postgres().newDatabase();
        Warehouse source = new PostgresWarehouse(null, url);
        for (int table = 0; table < tables; table++) {
            source.execute(
                    "CREATE TABLE t%d (%s, PRIMARY KEY (id))".formatted(table, OrderSource.COLUMNS),
                    "INSERT INTO t%d (id) SELECT generate_series(1, 1000)".formatted(table));
        }
        Workbench bench = LogBacklogBenchmark.replicating(arena, url, "replica-" + tables);
        bench.run("replicate");
        return bench;
    }
}
