package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** An extract into PostgreSQL, beside NiFi's own pair, which gets a ready table with no index to maintain. */
record ExtractBenchmark(int rows, int rounds) implements Benchmark {
    private static final int ROWS_PER_FLOW_FILE = 50_000;
    private static final String STANDARD = "org.apache.nifi.processors.standard.";

    @Override
    public String name() {
        return "extract-postgresql";
    }

    @Override
    public void run(Arena arena) throws IOException, InterruptedException {
        OrderSource orders = OrderSource.create(arena, rows);
        double stock = Arena.median(IntStream.range(0, rounds)
                .mapToObj(round -> stock(arena, orders))
                .toList());
        double plain = orders.extract(Engine.POSTGRESQL, "", rounds);
        double keyed = orders.extract(Engine.POSTGRESQL, "id", rounds);
        arena.time("QueryDatabaseTable and PutDatabaseRecord", stock);
        arena.time("ExtractTable", plain);
        arena.time("ExtractTable with a key", keyed);
        arena.atLeast("stock pair / ExtractTable", stock / plain, 5);
        arena.atLeast("stock pair / ExtractTable with a key", stock / keyed, 12);
        arena.ratio("stock pair / a COPY pipe and the same indexes", stock / piped(arena, orders));
    }

    /** The least that any program needs for a table with those indexes. */
    private double piped(Arena arena, OrderSource orders) throws IOException, InterruptedException {
        String url = arena.postgres().newDatabase();
        Warehouse target = orders.at(url);
        List<Double> times = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            target.execute("CREATE SCHEMA raw", "CREATE TABLE raw.orders (" + OrderSource.COLUMNS + ")");
            long start = System.nanoTime();
            FirstCopyBenchmark.pipe(orders.url(), url, "orders");
            target.execute("CREATE INDEX ON raw.orders (id)", "CREATE INDEX ON raw.orders (updated)");
            times.add((System.nanoTime() - start) / 1e6);
            target.execute("DROP SCHEMA raw CASCADE", "CHECKPOINT");
        }
        return Arena.median(times);
    }

    private static double stock(Arena arena, OrderSource orders) {
        String target = arena.postgres().newDatabase();
        orders.at(target).execute("CREATE TABLE orders (" + OrderSource.COLUMNS + ")");
        double millis;
        try (ProcessGroup group = arena.canvas().createGroup("stock")) {
            Drawing flow = new Drawing(group);
            Node query = flow.processor(STANDARD + "QueryDatabaseTable", "Query", new Point(0, 0))
                    .set(
                            "Database Connection Pooling Service",
                            new PostgresWarehouse(group, orders.url())
                                    .addPool("Source")
                                    .id())
                    .set("Table Name", "orders")
                    .set("Maximum-value Columns", "updated")
                    .set("Fetch Size", "10000")
                    .set("Set Auto Commit", "false")
                    .set("qdbt-max-rows", String.valueOf(ROWS_PER_FLOW_FILE))
                    .set("qdbt-output-batch-size", "1")
                    .set("dbf-user-logical-types", "true");
            Node put = flow.processor(STANDARD + "PutDatabaseRecord", "Put", new Point(0, 200))
                    .set(
                            "put-db-record-record-reader",
                            flow.service("org.apache.nifi.avro.AvroReader", "Avro", Map.of())
                                    .id())
                    .set(
                            "put-db-record-dcbp-service",
                            new PostgresWarehouse(group, target + "&reWriteBatchedInserts=true")
                                    .addPool("Target")
                                    .id())
                    .set("put-db-record-statement-type", "INSERT")
                    .set("put-db-record-table-name", "orders")
                    .set("put-db-record-max-batch-size", "10000")
                    .terminate("failure", "retry");
            group.processor("Put").configure(Map.of("concurrentlySchedulableTaskCount", 2));
            flow.chain(query, put, flow.funnel("end", new Point(0, 400)));
            group.startExceptSources();
            Wait.until(
                    () -> "these to clear: " + group.validationErrors(),
                    Duration.ofSeconds(30),
                    () -> group.validationErrors().isEmpty());
            Queue end = group.queue("Put", "success");
            group.processor("Query").resource().setRunStatus("RUN_ONCE");
            long start = System.nanoTime();
            Wait.until(
                    () -> "the stock pair: " + group.bulletins(),
                    Wait.PATIENCE,
                    () -> end.size() == orders.rows() / ROWS_PER_FLOW_FILE);
            millis = (System.nanoTime() - start) / 1e6;
        }
        if (!orders.checksum(target).equals(orders.checksum(orders.url()))) {
            throw new IllegalStateException("The stock pair's copy differs from the source.");
        }
        orders.at(target).execute("DROP TABLE orders", "CHECKPOINT");
        System.out.printf("  %.0f ms: stock pair%n", millis);
        return millis;
    }
}
