package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Processor;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.flow.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Draws a job whose stages follow one another, wired as the templates are. */
final class Chain {
    static final String START = "Start";
    static final String FINISH = "Finish";

    private final ProcessGroup group;
    private final Drawing flow;
    private final Service pool;
    private final List<Node> stages = new ArrayList<>();

    Chain(Canvas canvas, String title) {
        group = canvas.createGroup(title);
        flow = new Drawing(group);
        flow.parameters(new Parameter("Database File", "unused.duckdb", "Replaced with the pool."));
        pool = flow.service(
                "io.incremental.nifi.services.DuckDbConnectionPool",
                "Warehouse",
                Map.of("Database File", "#{Database File}"));
        then("LoadSequence", Map.of("Sequence Table", "WORK.LOAD_SEQUENCE"));
    }

    /** The stage is named after its type. */
    Chain then(String type, Map<String, String> properties) {
        stages.add(processor(type, type, properties).retrying());
        return this;
    }

    /** Loads the rows of a source that are new by their column TS. */
    Chain load(String source, String table, Map<String, String> rules) {
        Map<String, String> stage = new HashMap<>(rules);
        stage.put("Table Name", table);
        return then(
                        "IncrementalLoad",
                        Map.of(
                                "Source",
                                source,
                                "View Name",
                                table + "_NEW",
                                "Persistent Table",
                                table,
                                "Watermark Column",
                                "TS"))
                .then("PersistentStage", stage);
    }

    ProcessGroup finish() {
        Node start = flow.processor("StartJob", START, new Point(0, -Node.HEIGHT * 2))
                .set("Job Name", "JOB")
                .onPrimaryNode();
        Node finish = processor("FinishJob", FINISH, Map.of());
        flow.chain(Stream.of(List.of(start), stages, List.of(finish))
                .flatMap(List::stream)
                .toArray(Node[]::new));
        stages.forEach(stage -> flow.connect(stage, finish, "failure", "retry"));
        flow.connect(finish, finish, "retry");
        flow.connect(finish, flow.funnel("reports", new Point(Node.WIDTH * 2, 0)), "success", "failure")
                .keepFor("1 day");
        return group;
    }

    private Node processor(String type, String name, Map<String, String> properties) {
        Node node = flow.processor(type, name, new Point(0, stages.size() * Node.HEIGHT * 2));
        Map<String, String> all = new HashMap<>(properties);
        all.put("Connection Pool", pool.id());
        new Processor(node.resource(), name).setProperties(all);
        return node;
    }
}
