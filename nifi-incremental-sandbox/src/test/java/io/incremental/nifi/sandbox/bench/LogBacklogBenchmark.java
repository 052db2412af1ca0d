package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.time.Duration;
import java.util.Map;

/**
 * A backlog of changes from the log, beside PutDatabaseRecord, which finds the same events ready in its queue. Each source
 * transaction has five inserts, four updates and a delete, and no row changes twice.
 */
record LogBacklogBenchmark(int changes) implements Benchmark {
    private static final int EVENTS_PER_FLOW_FILE = 10_000;
    private static final String STANDARD = "org.apache.nifi.processors.standard.";
    private static final String COLUMNS = "id, customer, amount, note, updated";
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    @Override
    public String name() {
        return "replicate-log";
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
        OrderSource orders = OrderSource.create(arena, changes);
        Warehouse source = orders.at(orders.url());
        Workbench bench = replicating(arena, orders.url(), "replica");
        bench.run("replicate");
        OrderSource stockTarget = OrderSource.create(arena, changes);
        stockTarget.at(stockTarget.url()).execute("DROP INDEX orders_updated_idx");
        // A first read loads Debezium's classes, and changes no value.
        source.execute("UPDATE orders SET note = note WHERE id <= 1000");
        bench.run("replicate");
        makeBacklog(source);
        Warehouse target = new PostgresWarehouse(null, bench.url());
        target.execute("VACUUM ANALYZE", "CHECKPOINT");

        FlowFile run = bench.run("replicate");

        System.out.println(Workbench.profile(run));
        if (run.json().path("stages").findValuesAsText("name").contains("Record Position")) {
            throw new IllegalStateException(
                    "The table was compared: " + run.json().path("notes"));
        }
        double stock = stock(arena, orders.url(), stockTarget.url());
        String sums = "SELECT COUNT(*), SUM(hashtext(CAST(ROW(%s) AS text))) FROM ".formatted(COLUMNS);
        if (!source.query(sums + "orders").equals(target.query(sums + "raw.orders"))
                || !source.query(sums + "orders")
                        .equals(orders.at(stockTarget.url()).query(sums + "orders"))) {
            throw new IllegalStateException("A copy differs from the source.");
        }
        arena.time("PutDatabaseRecord, without reading the log", stock);
        arena.time("ReplicateDatabase, with reading the log", Workbench.millis(run));
        arena.atLeast("PutDatabaseRecord / ReplicateDatabase", stock / Workbench.millis(run), 5);
    }

    /** A new PostgreSQL database with the job "replicate", which follows the log of the source's schema public. */
    static Workbench replicating(Arena arena, String sourceUrl, String name) {
        Workbench bench = new Workbench(arena, Engine.POSTGRESQL, name);
        Node replicate = bench.processor(
                "ReplicateDatabase", "Source Schema", "public", "Target Schema", "raw", "Method", "Log");
        bench.job(
                "replicate",
                replicate.set(
                        "Source Connection Pool", bench.sourcePool(sourceUrl).id()));
        return bench;
    }

    private void makeBacklog(Warehouse source) {
        source.execute(
                "CREATE SCHEMA feed",
                """
                CREATE UNLOGGED TABLE feed.events AS
                SELECT n, CASE WHEN n %% 10 < 5 THEN 'INSERT' WHEN n %% 10 < 9 THEN 'UPDATE' ELSE 'DELETE' END AS op,
                    CAST(CASE WHEN n %% 10 < 5 THEN %1$d ELSE 0 END + n + 1 AS bigint) AS id, n %% 777 AS customer,
                    CAST(n %% 8888 / 100.0 AS DECIMAL(12,2)) AS amount, md5('new' || n) AS note,
                    TIMESTAMP '2024-01-01' + n * INTERVAL '1 second' AS updated
                FROM generate_series(0, %1$d - 1) AS n""".formatted(changes),
                "SET synchronous_commit = off",
                """
                DO $$ DECLARE e record; BEGIN
                    FOR e IN SELECT * FROM feed.events ORDER BY n LOOP
                        IF e.op = 'INSERT' THEN
                            INSERT INTO orders VALUES (e.id, e.customer, e.amount, e.note, e.updated);
                        ELSIF e.op = 'UPDATE' THEN
                            UPDATE orders SET customer = e.customer, amount = e.amount, note = e.note, updated = e.updated
                            WHERE id = e.id;
                        ELSE
                            DELETE FROM orders WHERE id = e.id;
                            COMMIT;
                        END IF;
                    END LOOP;
                END $$""",
                "VACUUM ANALYZE orders");
    }

    /** One task, because changes must be applied in their order. */
    private double stock(Arena arena, String source, String target) {
        try (ProcessGroup group = arena.canvas().createGroup("stock")) {
            Drawing flow = new Drawing(group);
            Node query = flow.processor(STANDARD + "QueryDatabaseTable", "Query", new Point(0, 0))
                    .set(
                            "Database Connection Pooling Service",
                            new PostgresWarehouse(group, source)
                                    .addPool("Source")
                                    .id())
                    .set("Table Name", "feed.events")
                    .set("Fetch Size", "10000")
                    .set("Set Auto Commit", "false")
                    .set("qdbt-max-rows", String.valueOf(EVENTS_PER_FLOW_FILE))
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
                    .set("put-db-record-statement-type", "Use Record Path")
                    .set("Statement Type Record Path", "/op")
                    .set("Delete Keys", "id")
                    .set("put-db-record-table-name", "orders")
                    .set("put-db-record-max-batch-size", "10000")
                    .terminate("failure", "retry");
            flow.chain(query, put, flow.funnel("end", new Point(0, 400)));
            group.startExceptSources();
            Wait.until(
                    () -> "these to clear: " + group.validationErrors(),
                    Duration.ofSeconds(30),
                    () -> group.validationErrors().isEmpty());
            group.processor("Put").stop();
            int files = changes / EVENTS_PER_FLOW_FILE;
            Queue ready = group.queue("Query", "success");
            group.processor("Query").resource().setRunStatus("RUN_ONCE");
            Wait.until(() -> "the events: " + group.bulletins(), PATIENCE, () -> ready.size() == files);
            new PostgresWarehouse(null, target).execute("CHECKPOINT");
            Queue end = group.queue("Put", "success");
            group.processor("Put").start();
            long start = System.nanoTime();
            Wait.until(() -> "PutDatabaseRecord: " + group.bulletins(), PATIENCE, () -> {
                Thread.sleep(400);
                if (!group.bulletins().isEmpty()) {
                    throw new IllegalStateException("PutDatabaseRecord failed: " + group.bulletins());
                }
                return end.size() == files;
            });
            return (System.nanoTime() - start) / 1e6;
        }
    }
}
