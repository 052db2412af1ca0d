package io.incremental.nifi.sandbox.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Processor;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.rest.Resource;
import io.incremental.nifi.sandbox.server.Distribution;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An empty database with its pool on the canvas, where jobs are drawn and timed from StartJob to FinishJob. */
public final class Workbench {
    private static final String SQL = "SQL";
    private static final int WARM_UP_RUNS = 20;
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private final Engine engine;
    private final ProcessGroup group;
    private final Drawing drawing;
    private final Service pool;
    private final String url;
    private final Map<String, Queue> results = new HashMap<>();
    private final Map<String, Resource> drawn = new HashMap<>();
    private int processors;

    public Workbench(Arena arena, Engine engine, String name) {
        this.engine = engine;
        group = arena.canvas().createGroup(name);
        drawing = new Drawing(group);
        if (engine == Engine.DUCKDB) {
            url = arena.folder().resolve(name + ".duckdb").toString();
            pool = drawing.service(
                    "io.incremental.nifi.services.DuckDbConnectionPool", "Warehouse", Map.of("Database File", url));
        } else {
            url = arena.postgres().newDatabase();
            pool = drawing.service(
                    "org.apache.nifi.dbcp.DBCPConnectionPool",
                    "Warehouse",
                    Map.of(
                            "Database Connection URL",
                            url,
                            "Database Driver Class Name",
                            "org.postgresql.Driver",
                            "database-driver-locations",
                            Distribution.assembled().postgresDriver().toString()));
        }
        pool.enable();
        job(SQL, processor("RunSql", SQL, "SELECT 1", "Single Transaction", "true"));
    }

    public Engine engine() {
        return engine;
    }

    /** PostgreSQL's JDBC URL, or DuckDB's file. */
    public String url() {
        return url;
    }

    /** One of the bundle's SQL processors on this database, with pairs of property and value. */
    public Node processor(String type, String... properties) {
        Node node = drawing.processor(type, type + " " + ++processors, new Point(0, 200 * processors))
                .set("Connection Pool", pool.id());
        for (int index = 0; index < properties.length; index += 2) {
            node.set(properties[index], properties[index + 1]);
        }
        drawn.put(type, node.resource());
        return node;
    }

    /** The pool, or the processor of this type that was drawn last. */
    public Resource component(String type) {
        return drawn.getOrDefault(type, pool.resource());
    }

    /** A pool for another PostgreSQL database. */
    public Service sourcePool(String sourceUrl) {
        Service source = new PostgresWarehouse(group, sourceUrl).addPool("Source");
        source.enable();
        return source;
    }

    /** Connects and starts a job. */
    public void job(String name, Node... steps) {
        Node start = drawing.processor("StartJob", name, new Point(500, 200 * processors))
                .set("Job Name", name);
        drawn.put("StartJob", start.resource());
        connect(name, start, steps);
    }

    /** The same for a job whose run takes a file out of a folder. */
    public void jobOfFiles(String name, Path folder, Node... steps) {
        Node start = drawing.processor(
                        "org.apache.nifi.processors.standard.GetFile", name, new Point(500, 200 * processors))
                .set("Input Directory", folder.toString());
        connect(name, start, steps);
    }

    private void connect(String name, Node start, Node... steps) {
        Node finish = processor("FinishJob");
        drawing.connect(start, steps[0], "success");
        drawing.chain(steps);
        for (Node step : steps) {
            if (step.equals(steps[steps.length - 1])) {
                drawing.connect(step, finish, "success", "failure", "retry");
            } else {
                drawing.connect(step, finish, "failure", "retry");
            }
        }
        drawing.connect(finish, drawing.funnel(name, new Point(900, 200 * processors)), "success", "failure", "retry");
        results.put(name, group.queue(finish.name(), "success"));
        Stream.concat(Arrays.stream(steps), Stream.of(finish))
                .forEach(step -> group.processor(step.name()).start());
    }

    /** Runs a job once, and returns its flow file. It looks seldom, so that looking takes no time from the run. */
    public FlowFile run(String job) {
        Queue result = results.get(job);
        group.processor(job).runOnce();
        Wait.until(() -> "the job " + job, PATIENCE, () -> {
            Thread.sleep(400);
            return result.size() > 0;
        });
        FlowFile flowFile = result.flowFiles().getFirst();
        result.empty();
        if (!"SUCCESS".equals(flowFile.json().path("status").asText())) {
            throw new IllegalStateException(flowFile.attributes().get("incremental.error"));
        }
        return flowFile;
    }

    /** Lets NiFi compile the job's code, as it has in any flow that runs on a schedule. */
    public void warmUp(String job) {
        for (int run = 0; run < WARM_UP_RUNS; run++) {
            run(job);
        }
    }

    /** Runs statements in one transaction inside NiFi, where the embedded database is, and returns that run. */
    public FlowFile sql(String... statements) {
        Processor runSql = group.processor("RunSql 1");
        runSql.stop();
        runSql.setProperties(Map.of(SQL, String.join(";\n", statements)));
        runSql.start();
        return run(SQL);
    }

    /** The time of the statements and their commit, without the run around them. */
    public double timeOf(String... statements) {
        return millis(sql(statements)) - millis(sql("SELECT 1"));
    }

    /** The median time of each query, as the report gives it. They take turns, all in one run. */
    public List<Double> timesOfQueries(int rounds, String... queries) {
        JsonNode stages = sql(Collections.nCopies(rounds, String.join(";\n", queries))
                        .toArray(String[]::new))
                .json()
                .path("stages");
        return Arrays.stream(queries)
                .map(query -> Arena.median(stages.valueStream()
                        .filter(stage -> stage.path("sql").asText().equals(query))
                        .map(stage -> stage.path("millis").asDouble())
                        .toList()))
                .toList();
    }

    /** Fails the benchmark unless the query finds no row. */
    public void requireNone(String query) {
        sql("SELECT CAST('found ' || COUNT(*) AS INTEGER) FROM (" + query + ") AS found HAVING COUNT(*) > 0");
    }

    public static double millis(FlowFile run) {
        JsonNode report = run.json();
        return Duration.between(
                                Instant.parse(report.path("startedAt").asText()),
                                Instant.parse(report.path("endedAt").asText()))
                        .toNanos()
                / 1e6;
    }

    /** The run's slowest stages, summed by name. The rest is the commits, and NiFi's time between processors. */
    public static String profile(FlowFile run) {
        return run
                .json()
                .path("stages")
                .valueStream()
                .collect(Collectors.groupingBy(
                        stage -> stage.path("name").asText(),
                        Collectors.summingLong(stage -> stage.path("millis").asLong())))
                .entrySet()
                .stream()
                .sorted(Comparator.comparing(stage -> -stage.getValue()))
                .limit(7)
                .map(stage -> stage.getKey() + " " + stage.getValue() + " ms")
                .collect(Collectors.joining(", ", "  " + Math.round(millis(run)) + " ms: ", ""));
    }
}
