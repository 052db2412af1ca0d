package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.processors.FinishJob;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.testing.Receiver;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;

class OpenLineageTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    @Test
    void eachObjectIsMadeByAJobUnderTheRun() throws Exception {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
        try (Receiver receiver = new Receiver()) {
            Step finish =
                    step(FinishJob.class, "OpenLineage URL", receiver.url().toString(), "OpenLineage API Key", "key");
            start("Dry Run", "true").through(finish).succeeded();
            Passage run = start().through(incremental("Source", "src"), stage(), finish)
                    .succeeded();
            await(() -> receiver.bodies().size() >= 6);

            List<JsonNode> events = receiver.bodies().stream()
                    .map(body -> Json.read(body, JsonNode.class).orElseThrow())
                    .toList();
            String schema = db.rows("SELECT current_database() || '.' || current_schema() || '.'")
                    .getFirst();
            assertThat(events)
                    .extracting(event -> String.join(
                                    " ",
                                    event.path("eventType").asText(),
                                    event.at("/job/name").asText(),
                                    event.at("/inputs/0/name").asText(),
                                    event.at("/outputs/0/name").asText())
                            .replace(schema, "~")
                            .strip())
                    .containsExactly(
                            "START JOB",
                            "START JOB.IncrementalLoad.~inc ~src ~inc",
                            "COMPLETE JOB.IncrementalLoad.~inc ~src ~inc",
                            "START JOB.PersistentStage.~tgt ~inc ~tgt",
                            "COMPLETE JOB.PersistentStage.~tgt ~inc ~tgt",
                            "COMPLETE JOB");
            JsonNode load = events.get(4);
            assertThat(load.at("/outputs/0/namespace").asText()).matches("postgres://127.0.0.1:\\d+");
            assertThat(load.at("/outputs/0/outputFacets/outputStatistics/rowCount")
                            .asInt())
                    .isEqualTo(2);
            assertThat(load.at("/run/facets/parent/run/runId").asText())
                    .isEqualTo(run.attributes().get("incremental.run.id"));
            assertThat(receiver.requests()).containsOnly("/api/v1/lineage Bearer key");
        }
    }

    @Test
    void aReceiverThatNeverAnswersHoldsUpNoRun() throws Exception {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        Passage loaded = start().through(stage("Source", "src"));
        TestRunner finish;
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            finish = step(FinishJob.class, "OpenLineage URL", "http://127.0.0.1:" + silent.getLocalPort())
                    .runner();
            finish.enqueue(loaded.content(), loaded.attributes());
            finish.run();

            assertThat(Step.outcome(finish, loaded).succeeded().bulletins()).isEmpty();
            silent.accept().close();
        }
        await(() -> Step.outcome(finish, loaded)
                .bulletins()
                .toString()
                .contains("was not sent to the OpenLineage receiver"));
        assertThat(target()).containsExactly("1|a");
    }

    private static void await(BooleanSupplier event) throws InterruptedException {
        for (int look = 0; look < 3000 && !event.getAsBoolean(); look++) {
            Thread.sleep(20);
        }
        assertThat(event.getAsBoolean()).isTrue();
    }
}
