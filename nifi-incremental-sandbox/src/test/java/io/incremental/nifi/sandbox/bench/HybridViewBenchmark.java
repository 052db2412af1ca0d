package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reading the current rows of a six-million-row change log with 1% pending, and what the triggers cost its writer. */
record HybridViewBenchmark(Engine engine) implements Benchmark {
    private static final int ROUNDS = 3;
    private static final int READS = 7;
    private static final int ROWS = 6_000_000;
    /** Every 99th row is 1%, and no key comes twice. */
    private static final int STEP = 99;

    private static final String SUMS = "SELECT COUNT(*), SUM(id), SUM(amount), MAX(note), MAX(changed_at) FROM ";
    private static final String RANKED =
            "(SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY changed_at DESC) AS place"
                    + " FROM src) AS ranked WHERE place = 1";

    @Override
    public String name() {
        return "hybrid-view-" + engine.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void run(Arena arena) throws IOException {
        measureLines(arena);
        measure(arena, 4);
        measure(arena, 1);
    }

    private void measureLines(Arena arena) throws IOException {
        Workbench bench = new Workbench(arena, engine, "hybrid-lines");
        ChangingLines lines = new ChangingLines(bench, 1);
        deploy(bench, "Business Key", ChangingLines.KEY);
        lines.addVersions(100);
        compare(
                arena,
                bench,
                "TPC-H lines: ",
                "SELECT COUNT(*), SUM(L_ORDERKEY), SUM(L_EXTENDEDPRICE), MAX(L_COMMENT), MAX(changed_at) FROM ",
                ChangingLines.KEY,
                "");
    }

    private void measure(Arena arena, int versions) {
        String shape = versions + " per key: ";
        Workbench bench = new Workbench(arena, engine, "hybrid-" + versions);
        String columns = " (id BIGINT, amount DECIMAL(12, 2), note VARCHAR(40), changed_at TIMESTAMP, op VARCHAR(1))";
        int keys = ROWS / versions;
        bench.sql("CREATE TABLE src" + columns, "CREATE TABLE plain" + columns, insert("src", keys, 1, 1, "'I'"));
        deploy(bench, "Business Key", "id", "Operation Column", "op");

        String operation = "CASE WHEN n % 7 = 0 THEN 'D' ELSE 'U' END";
        bench.sql(insert("src", keys, 2, STEP, operation));
        compare(arena, bench, shape, SUMS, "id", " AND op <> 'D'");

        List<Double> costs = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            costs.add(bench.timeOf(insert("src", keys, 3, 20, "'U'"))
                    / bench.timeOf(insert("plain", keys, 3, 20, "'U'")));
        }
        arena.atMost(shape + "insert of 300,000 rows, with triggers / without", Arena.median(costs), 1.4);
    }

    private static void deploy(Workbench bench, String... rules) {
        Node merge = bench.processor("DeferredMergeTask", rules)
                .set("Table Name", "tgt")
                .set("Source", "src")
                .set("Hybrid View Name", "hybrid")
                .set("Use Triggers On DuckDB", "true")
                .set("Version Columns", "changed_at");
        bench.job("merge", merge);
        bench.run("merge");
        settle(bench);
    }

    private static void compare(Arena arena, Workbench bench, String shape, String sums, String key, String live) {
        settle(bench);
        String ranked = RANKED.formatted(key) + live;
        String untouched = "tgt AS t WHERE NOT EXISTS (SELECT 1 FROM tgt__stream AS s WHERE %s)"
                .formatted(Stream.of(key.split(", "))
                        .map("s.%1$s = t.%1$s"::formatted)
                        .collect(Collectors.joining(" AND ")));
        List<Double> reads =
                bench.timesOfQueries(READS, sums + "tgt", sums + "hybrid", sums + ranked, sums + untouched);
        bench.requireNone(sums + ranked + " EXCEPT " + sums + "hybrid");
        arena.time(shape + "scan the table", reads.get(0));
        arena.time(shape + "read the hybrid view", reads.get(1));
        arena.time(shape + "rank the whole source", reads.get(2));
        arena.atLeast(shape + "the view, against ranking", reads.get(2) / reads.get(1), 5);
        arena.atMost(shape + "the view / a plain scan", reads.get(1) / reads.get(0), 1.5);
        arena.ratio(shape + "the table less its pending keys / a plain scan", reads.get(3) / reads.get(0));
    }

    private static String insert(String table, int keys, int day, int step, String operation) {
        return """
        INSERT INTO %1$s
        SELECT n %% %5$d, n %% 9973 + %2$d, 'note ' || n,
            TIMESTAMP '2024-01-0%2$d' + n * INTERVAL '1 millisecond', %3$s
        FROM generate_series(%2$d, %6$d, %4$d) AS numbers (n)""".formatted(table, day, operation, step, keys, ROWS);
    }

    private static void settle(Workbench bench) {
        if (bench.engine() == Engine.POSTGRESQL) {
            ((Warehouse.Visit<Boolean>)
                            connection -> connection.createStatement().execute("VACUUM ANALYZE"))
                    .at(bench.url());
        }
    }
}
