package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.TpchDatabase;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.PostgresInstallation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The first copy of TPC-H between two PostgreSQL databases, beside psql's COPY pipe and the same indexes. */
record FirstCopyBenchmark(double scale) implements Benchmark {
    private static final int ROUNDS = 3;

    @Override
    public String name() {
        return "replicate-first-copy";
    }

    @Override
    public String heap() {
        return "512m";
    }

    @Override
    public void run(Arena arena) throws IOException, InterruptedException {
        String url = arena.postgres().newDatabase();
        Warehouse source = new PostgresWarehouse(null, url);
        new TpchDatabase(source, scale).create();
        source.execute("VACUUM ANALYZE", "CHECKPOINT");
        Workbench bench = replicating(arena, url);
        Warehouse target = new PostgresWarehouse(null, bench.url());

        List<Double> ours = new ArrayList<>();
        List<Double> pipes = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            FlowFile run = bench.run("replicate");
            System.out.println(Workbench.profile(run));
            ours.add(Workbench.millis(run));
            TpchDatabase.tables().forEach(table -> requireEqual(source, target, table));
            List<String> indexes = target
                    .query("SELECT indexdef FROM pg_indexes WHERE schemaname = 'raw' AND tablename !~ '__'")
                    .values()
                    .stream()
                    .map(List::getFirst)
                    .toList();
            target.execute("DROP SCHEMA raw CASCADE", "CREATE SCHEMA raw", "CHECKPOINT");

            long start = System.nanoTime();
            for (String table : TpchDatabase.tables()) {
                target.execute("CREATE TABLE raw.%s (%s)".formatted(table, TpchDatabase.definition(table)));
                pipe(url, bench.url(), table);
            }
            target.execute(indexes.toArray(String[]::new));
            pipes.add((System.nanoTime() - start) / 1e6);
            System.out.printf("  %.0f ms: COPY pipe and %d indexes%n", pipes.getLast(), indexes.size());
            target.execute("DROP SCHEMA raw CASCADE", "CHECKPOINT");
        }
        arena.time("COPY pipe and indexes", Arena.median(pipes));
        arena.time("ReplicateDatabase", Arena.median(ours));
        arena.atMost("ReplicateDatabase / COPY pipe and indexes", Arena.median(ours) / Arena.median(pipes), 1.5);
    }

    /** A new PostgreSQL database with the job "replicate", which copies the source's schema public to raw. */
    static Workbench replicating(Arena arena, String sourceUrl) {
        Workbench bench = new Workbench(arena, Engine.POSTGRESQL, "replica");
        Node replicate = bench.processor("ReplicateDatabase", "Source Schema", "public", "Target Schema", "raw");
        bench.job(
                "replicate",
                replicate.set(
                        "Source Connection Pool", bench.sourcePool(sourceUrl).id()));
        return bench;
    }

    /** It hashes the rows in another way than the bundle does. */
    static void requireEqual(Warehouse source, Warehouse target, String table) {
        String sums =
                "SELECT COUNT(*), SUM(hashtext(CAST(ROW(%s) AS text))) FROM ".formatted(TpchDatabase.columns(table));
        if (!source.query(sums + table).equals(target.query(sums + "raw." + table))) {
            throw new IllegalStateException("The copy of " + table + " differs from its source.");
        }
    }

    /** Copies a table into its namesake in the schema raw. */
    static void pipe(String from, String to, String table) throws IOException, InterruptedException {
        List<Process> ends = ProcessBuilder.startPipeline(List.of(
                psql(from, "COPY %s TO STDOUT".formatted(table)), psql(to, "COPY raw.%s FROM STDIN".formatted(table))));
        for (Process end : ends) {
            if (end.waitFor() != 0) {
                throw new IllegalStateException("psql could not copy " + table + ".");
            }
        }
    }

    private static ProcessBuilder psql(String url, String sql) throws IOException {
        // A folder on PATH may have links to the server's programs alone.
        String program = PostgresInstallation.find()
                .orElseThrow()
                .programs()
                .resolve("postgres")
                .toRealPath()
                .resolveSibling("psql")
                .toString();
        return new ProcessBuilder(
                        program,
                        "--no-psqlrc",
                        "--quiet",
                        "--dbname=" + url.replaceFirst("^jdbc:", ""),
                        "--command=" + sql)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
    }
}
