package io.incremental.nifi.sandbox.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.Sockets;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.browser.AdvancedPage;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Processor;
import io.incremental.nifi.sandbox.rest.RestClient;
import io.incremental.nifi.sandbox.server.Cluster;
import io.incremental.nifi.sandbox.server.NiFiServer;
import io.incremental.nifi.sandbox.templates.CustomerHistory;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.PostgresServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A real two-node cluster against PostgreSQL. */
class ClusterIT {
    /** Each node runs in a folder of its own, which tells their sessions apart. */
    private static final String NODE_NAME = "&ApplicationName=${user.dir:substringAfterLast('/')}";

    private static final int THREADS = 20;

    private static PostgresServer postgres;
    private static Cluster cluster;

    private final List<Job> jobs = new ArrayList<>();

    @BeforeAll
    static void start() throws IOException {
        postgres = PostgresServer.shared();
        cluster = Cluster.start(Project.emptyFolder("cluster"));
    }

    @AfterEach
    void stopWriters() {
        jobs.forEach(Job::close);
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void listensOnLoopbackOnly() throws IOException {
        assertThat(Sockets.awaitListening(cluster.spare().pid(), 4))
                .as("web, management, cluster protocol and load balancing")
                .hasSize(4)
                .allMatch(Sockets::isLoopback);
        assertThat(Sockets.awaitListening(cluster.keeper().pid(), 5))
                .as("those, and ZooKeeper")
                .hasSize(5)
                .allMatch(Sockets::isLoopback);
    }

    @Test
    void theEmbeddedPoolIsInvalid() {
        try (ProcessGroup flow = new Chain(cluster.canvas(), "Embedded").finish()) {
            assertThat(flow.validationErrors())
                    .anyMatch(error -> error.startsWith("Warehouse")
                            && error.contains("each node would load its own, different copy")
                            && error.contains("Use PostgreSQL or Snowflake"));
        }
    }

    @Test
    void everyNodeShowsTheSameRunsAndRows() {
        try (ProcessGroup flow = cluster.canvas().importFlow(new CustomerHistory().file())) {
            flow.setParameters(Map.of("SAMPLE", "public", "WORK", "public"));
            Warehouse warehouse = new PostgresWarehouse(flow, postgres.newDatabase());
            warehouse.attach();
            warehouse.execute(
                    "CREATE TABLE CUSTOMER_CHANGES AS SELECT 7 AS C_CUSTKEY, 'I' AS OPERATION, CURRENT_DATE AS CHANGED_AT, CURRENT_DATE AS RECEIVED_AT");
            flow.startExceptSources();
            Processor start = flow.processor(Template.DEPLOY);
            start.setProperties(Map.of("Phase", "Run"));
            start.start();
            Wait.until("the run to end", () -> flow.queue("Finish", "success").size() == 1);
            String table = flow.processor("CUSTOMER_HISTORY").resource().id();

            for (NiFiServer node : List.of(cluster.keeper(), cluster.spare())) {
                String path = AdvancedPage.address(start.resource()).getPath();
                RestClient pages = new RestClient(node.url(flow).resolve(path + "api"), null);
                assertThat(pages.get("/runs?job=CUSTOMER_JOB&limit=9&id="
                                        + start.resource().id())
                                .path("runs"))
                        .extracting(run -> run.path("status").asText() + " " + run.at("/rows/inserted"))
                        .containsExactly("SUCCESS 1");
                String object = URLEncoder.encode(
                        pages.get("/objects?id=" + table).at("/names/0").asText(), StandardCharsets.UTF_8);
                assertThat(pages.post("/rows?id=%s&object=%s".formatted(table, object), Map.of("filters", List.of()))
                                .at("/rows/0/0")
                                .asText())
                        .isEqualTo("7");
            }
        }
    }

    @Test
    void noTemplateLosesOrDoublesARowWhenThePrimaryIsKilled(@TempDir Path folder) throws Exception {
        cluster.makeSparePrimary();
        cluster.canvas().allowThreads(THREADS);
        CsvInbox files = new CsvInbox(cluster.canvas(), folder, postgres.newDatabase());
        Workload.templates().forEach(workload -> jobs.add(job(workload)));
        Job pipeline = jobs.getFirst();
        Job tables = job(new TablesWorkload());
        spread(tables.flow());
        jobs.add(tables);
        List<Job> patient = jobs.subList(1, jobs.size());
        Job.startAll(jobs);
        Processor sequence = pipeline.flow().processor("LOAD_SEQUENCE");
        sequence.stop();
        sequence.setProperties(Map.of("Run Timeout", "25 sec"));
        sequence.start();
        files.start();

        try (Gate file = files.gate()) {
            files.deliver(1);
            file.awaitSession();
            killThePrimaryInsideLoads(tables);
        }

        long succeeded = pipeline.runs("SUCCESS");
        files.deliver(2);
        Wait.until("the new primary to take the job over", () -> pipeline.runs("SUCCESS") > succeeded);
        Wait.until(
                "the new primary to take the files over", () -> !files.loaded().isEmpty());
        assertThat(files.loaded()).containsExactly("2");
        assertThat(pipeline.runs("EXPIRED")).as("the dead node's run").isOne();
        assertThat(patient)
                .as("the runs that wait for the dead node")
                .allSatisfy(job -> assertThat(job.runs("RUNNING")).isOne());

        cluster.spare().restart();
        cluster.awaitConnected();
        for (Job job : jobs) {
            job.stop();
        }
        files.awaitIdle();
        assertThat(files.loaded()).containsExactly("1", "2");
        assertThat(jobs).allSatisfy(job -> assertThat(job.problems()).isEmpty());
        assertThat(patient)
                .allSatisfy(job ->
                        assertThat(job.runs("FAILED") + job.runs("EXPIRED")).isZero());
        assertThat(new ServerLog(cluster.keeper().log()).unexpectedErrors()).isEmpty();
        assertThat(new ServerLog(cluster.spare().log()).unexpectedErrors())
                .as("the expired run, which may no longer write")
                .isNotEmpty()
                .allMatch(line -> line.contains("[RUN_CLOSED]"));
    }

    /** The pipeline is held last, so that its run does not expire before the kill. */
    private void killThePrimaryInsideLoads(Job tables) throws SQLException {
        List<Gate> gates = new ArrayList<>();
        try (Gate opening = tables.gate(Gate.OPENING)) {
            opening.awaitSession();
            for (Workload.Target target : tables.workload().targets()) {
                gates.add(tables.gate(target.table()));
            }
        }
        Wait.until(
                "both nodes to be loading a table",
                () -> tables.warehouse()
                        .query("SELECT application_name FROM pg_stat_activity"
                                + " WHERE datname = current_database() AND wait_event = 'advisory'")
                        .values()
                        .containsAll(List.of(List.of("keeper"), List.of("spare"))));
        for (Job job : jobs.reversed()) {
            if (!job.equals(tables)) {
                gates.add(job.gate(job.workload().targets().getFirst().table()));
                gates.getLast().awaitSession();
            }
        }
        assertThat(cluster.isPrimary(cluster.spare())).isTrue();
        cluster.spare().kill();
        for (Gate gate : gates) {
            gate.close();
        }
    }

    /** Items go to the nodes in turn, and all of a run's meet again on one node. */
    private static void spread(ProcessGroup flow) {
        flow.queue("ForEach", "success").resource().update(Map.of("loadBalanceStrategy", "ROUND_ROBIN"));
        Stream.of(
                        flow.queue("IncrementalLoad", "failure"),
                        flow.queue("PersistentStage", "failure"),
                        flow.queue("PersistentStage", "success"))
                .forEach(queue -> queue.resource()
                        .update(Map.of(
                                "loadBalanceStrategy", "PARTITION_BY_ATTRIBUTE",
                                "loadBalancePartitionAttribute", "incremental.run.id")));
    }

    private static Job job(Workload workload) {
        String url = postgres.newDatabase();
        return new Job(workload, workload.place(cluster.canvas()), url, url + NODE_NAME, 1);
    }
}
