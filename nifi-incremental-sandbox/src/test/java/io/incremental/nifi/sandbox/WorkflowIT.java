package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Link;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.warehouse.DuckDbWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Joins on a real NiFi, where a processor has several queues and each pushes back. */
class WorkflowIT {
    private static final Point ANYWHERE = new Point(0, 0);

    @TempDir
    Path folder;

    private ProcessGroup flow;
    private Drawing drawing;
    private Warehouse warehouse;
    private String pool;
    private Node start;
    private Node finish;

    @BeforeEach
    void drawEnds() {
        Path file = folder.resolve("warehouse.duckdb");
        flow = SharedNiFi.canvas().createGroup("Workflow");
        drawing = new Drawing(flow);
        warehouse = new DuckDbWarehouse(flow, file);
        warehouse.execute("CREATE TABLE trail (step VARCHAR)");
        pool = drawing.service(
                        "io.incremental.nifi.services.DuckDbConnectionPool",
                        "Warehouse",
                        Map.of("Database File", file.toString()))
                .id();
        start = drawing.processor("StartJob", "Start", ANYWHERE).set("Job Name", "JOB");
        finish = sql("FinishJob", "Finish");
        drawing.connect(finish, drawing.funnel("success", ANYWHERE), "success");
        drawing.connect(finish, drawing.funnel("failure", ANYWHERE), "failure");
    }

    @AfterEach
    void removeFlow() {
        flow.close();
    }

    private Node sql(String type, String name) {
        Node node = drawing.processor(type, name, ANYWHERE).set("Connection Pool", pool);
        drawing.connect(node, node, "retry");
        return node;
    }

    private Node insert(String name, String value) {
        return sql("RunSql", name).set("SQL", "INSERT INTO trail SELECT " + value);
    }

    private static void limit(Link link, int threshold) {
        link.resource().update(Map.of("backPressureObjectThreshold", threshold));
    }

    private void drawItems(int count, int threshold) {
        String items = IntStream.range(0, count).mapToObj(String::valueOf).collect(Collectors.joining(","));
        Node sequence = sql("LoadSequence", "Sequence").terminate("failure");
        Node forEach = sql("ForEach", "Each").set("Items", items + ",bad").terminate("failure");
        Node work = insert("Work", "CAST($parameters.item AS INTEGER)");
        drawing.chain(start, sequence, forEach);
        limit(drawing.connect(forEach, work, "success"), threshold);
        limit(drawing.connect(work, finish, "success"), threshold);
        limit(drawing.connect(work, finish, "failure"), threshold);
    }

    private Node drawFork(int threshold) {
        Node join = drawing.processor("AwaitUpstream", "Join", ANYWHERE).set("Upstreams", "a, b, c");
        for (String name : List.of("A", "B", "C")) {
            Node path = insert(name, "'" + name + "'");
            drawing.connect(start, path, "success");
            limit(drawing.connect(path, join, "success", "failure"), threshold);
        }
        Node after = insert("After", "'after'");
        drawing.connect(join, after, "success");
        drawing.connect(join, finish, "failure");
        drawing.connect(after, finish, "success", "failure");
        return join;
    }

    private List<FlowFile> results(String relationship, int count) {
        Wait.until(
                () -> count + " results; bulletins: " + flow.bulletins(),
                Duration.ofSeconds(60),
                () -> flow.queue("Finish", relationship).size() >= count);
        flow.awaitIdle();
        List<FlowFile> results = flow.queue("Finish", relationship).flowFiles();
        assertThat(results).hasSize(count);
        return results;
    }

    @ParameterizedTest
    @CsvSource({"2, false", "1, true"})
    void moreItemsThanAQueueHoldsAllFinish(int threshold, boolean loop) {
        drawItems(30, threshold);
        if (loop) {
            finish.set("Wait In Loop", "true");
            limit(drawing.connect(finish, finish, "wait"), 0);
        }
        flow.startExceptSources();
        flow.processor("Start").runOnce();

        FlowFile report = results("failure", 1).getFirst();

        assertThat(report.attributes().get("incremental.error")).contains("1 of 31 items failed: bad");
        assertThat(report.json().get("items")).hasSize(31);
        assertThat(warehouse.count("trail")).isEqualTo(30);
        assertThat(warehouse.count("LOAD_SEQUENCE WHERE STATUS = 'FAILED'")).isEqualTo(1);
    }

    @Test
    void severalRunsJoinThroughQueuesThatHoldOneFlowFile() {
        drawFork(1);
        flow.startExceptSources();
        flow.processor("C").stop();
        IntStream.range(0, 4).forEach(run -> flow.processor("Start").runOnce());
        flow.processor("C").start();

        assertThat(results("success", 4))
                .allSatisfy(report -> assertThat(report.content()).contains("SELECT 'A'", "SELECT 'B'", "SELECT 'C'"));
        assertThat(warehouse.count("trail WHERE step = 'after'")).isEqualTo(4);
    }

    @Test
    void aForkWithNoJoinFailsIfItsSlowerPathDoes() {
        Node quick = insert("Quick", "'quick'");
        Node slow = sql("SqlTest", "Slow")
                .set("Test", "Query")
                .set("Query", "SELECT 1 FROM range(100000000) t(i) HAVING SUM(hash(i)) = 0");
        Node bad = insert("Bad", "CAST('bad' AS INTEGER)");
        drawing.connect(start, quick, "success");
        drawing.connect(start, slow, "success");
        drawing.connect(slow, bad, "success");
        drawing.connect(slow, finish, "failure");
        drawing.connect(quick, finish, "success", "failure");
        drawing.connect(bad, finish, "success", "failure");
        flow.startExceptSources();
        flow.processor("Start").runOnce();

        assertThat(results("failure", 1).getFirst().content()).contains("SELECT 'quick'", "CAST('bad'");
        assertThat(flow.queue("Finish", "success").size()).isZero();
    }

    @Test
    void aForkWaitsForAStoppedProcessorButNotForAPathThatEndsElsewhere() {
        Node quick = insert("Quick", "'quick'");
        Node test = sql("SqlTest", "Test").set("Test", "Query").set("Query", "SELECT * FROM trail WHERE step = 'bad'");
        Node funnel = drawing.funnel("on the way", ANYWHERE);
        drawing.connect(start, quick, "success");
        drawing.connect(start, funnel, "success");
        drawing.connect(start, drawing.funnel("elsewhere", ANYWHERE), "success");
        drawing.connect(funnel, test);
        drawing.connect(quick, finish, "success", "failure");
        drawing.connect(test.terminate("success"), finish, "failure");
        warehouse.execute("INSERT INTO trail VALUES ('bad')");
        flow.startExceptSources();
        flow.processor("Test").stop();
        flow.processor("Finish").stop();

        flow.processor("Start").runOnce();
        Wait.until("the quick path", () -> flow.queue("Quick", "success").size() == 1);
        flow.processor("Finish").runOnce();
        flow.processor("Test").start();
        flow.processor("Finish").start();
        Wait.until("the failure", () -> flow.queue("Finish", "failure").size() == 1);

        assertThat(flow.queue("Finish", "success").size()).isZero();
        warehouse.execute("DELETE FROM trail");
        flow.processor("Start").runOnce();
        Wait.until("the success", () -> flow.queue("Finish", "success").size() == 1);
    }

    @Test
    void packedItemsSurviveARestartAndALateOneEndsAtTheJoin() {
        Node forEach = sql("ForEach", "Each").set("Items", "1, 2, 3, 4").terminate("failure");
        Node work = insert("Work", "$parameters.item");
        Node late = insert("Late", "'late'");
        Node join = drawing.processor("AwaitUpstream", "Join", ANYWHERE);
        drawing.chain(start, forEach, work);
        drawing.connect(forEach, late, "success");
        drawing.connect(work, join, "success", "failure");
        drawing.connect(late, join, "success", "failure");
        drawing.connect(join, finish, "success", "failure");
        flow.startExceptSources();
        flow.processor("Work").stop();
        flow.processor("Late").stop();
        flow.processor("Start").runOnce();
        Wait.until("the items", () -> queued() == 8);
        flow.processor("Work").runOnce();
        flow.processor("Work").runOnce();
        Wait.until("two items to be packed into one", () -> queued() == 7);

        SharedNiFi.server().restart();
        Wait.until("the pool", () -> flow.validationErrors().isEmpty());
        assertThat(flow.processor("Join").isRunning()).isTrue();
        flow.processor("Work").start();
        Wait.until(
                () -> "the run to end; bulletins: " + flow.bulletins(),
                Wait.PATIENCE,
                () -> flow.queue("Finish", "success").size() == 1);
        flow.processor("Late").start();

        assertThat(results("success", 1).getFirst().json().get("items").findValuesAsText("status"))
                .containsExactly("SUCCESS", "SUCCESS", "SUCCESS", "SUCCESS");
        assertThat(flow.queue("Finish", "failure").size()).isZero();
        assertThat(flow.bulletins()).anyMatch(bulletin -> bulletin.toString().contains("late or repeated"));
    }

    private int queued() {
        return flow.resource()
                .entity()
                .at("/status/aggregateSnapshot/flowFilesQueued")
                .asInt();
    }
}
