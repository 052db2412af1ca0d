package io.incremental.nifi.sandbox.secured;

import static io.incremental.nifi.sandbox.secured.SecuredNiFi.ADMIN;
import static io.incremental.nifi.sandbox.secured.SecuredNiFi.GUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.browser.AdvancedPage;
import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.rest.Resource;
import io.incremental.nifi.sandbox.rest.RestClient;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server's answers to a guest, who is given one right after another. It ends with a restart. */
class PageRightsIT {
    private static final Map<String, ?> FIRST_PAGE = Map.of("filters", List.of(), "page", 0);
    private static final Map<String, ?> QUERY = Map.of("sql", "FROM PEOPLE");

    @TempDir
    Path folder;

    private final Map<String, String> users = new HashMap<>();
    private RestClient nifi;
    private RestClient guest;
    private RestClient admin;
    private ProcessGroup flow;
    private Resource pool;
    private Resource start;
    private Resource sequence;
    private Resource table;
    private Resource finish;
    private String run;
    private String object;

    @Test
    void eachAnswerNeedsItsRights() throws Exception {
        try (SecuredNiFi secured = new SecuredNiFi(folder)) {
            nifi = secured.server().canvas().rest();
            nifi.get("/tenants/users")
                    .path("users")
                    .forEach(user -> users.put(
                            user.at("/component/identity").asText(),
                            user.path("id").asText()));
            String root = nifi.get("/flow/process-groups/root")
                    .at("/processGroupFlow/id")
                    .asText();
            for (String resource : List.of("/process-groups/" + root, "/data/process-groups/" + root)) {
                List.of("read", "write").forEach(action -> allow(action, resource, ADMIN));
            }
            drawAndRun(secured.server().canvas().createGroup("Secured"));
            URI pages = AdvancedPage.address(start).resolve("api");
            admin = new RestClient(pages, secured.as(ADMIN));
            guest = new RestClient(pages, secured.as(GUEST));
            object = "&object="
                    + URLEncoder.encode(
                            admin.get("/objects?id=" + table.id())
                                    .at("/names/0")
                                    .asText(),
                            StandardCharsets.UTF_8);

            seesNothingWithoutTheRightToRead();
            seesOnlyTheProcessorsThatItMayRead();
            seesRowsWithTheRightToModifyAndToReadThePool();
            expiresARunWithTheSameRights();

            secured.server().restart();
            Wait.until("the pool to be enabled", () -> admin.answers("/runs?limit=9&job=JOB&id=" + start.id()));
            assertThat(admin.get("/runs?limit=9&job=JOB&id=" + start.id())
                            .path("runs")
                            .findValuesAsText("runId"))
                    .contains(run);
        }
    }

    private void seesNothingWithoutTheRightToRead() {
        allow("read", "/flow", ADMIN, GUEST);
        for (String page : List.of(
                "component", "jobs", "now", "runs", "run", "lineage", "objects", "table", "pending", "next-run")) {
            assertForbidden(
                    () -> guest.get("/%s?id=%s&job=JOB&limit=9&run=%s%s".formatted(page, table.id(), run, object)));
        }
        assertForbidden(() -> guest.get("/component?id=" + pool.id()));

        allow("read", start.path(), ADMIN, GUEST);
        assertThat(guest.get("/jobs?id=" + start.id()))
                .as("without the processors that keep the runs")
                .isEmpty();
    }

    private void seesOnlyTheProcessorsThatItMayRead() {
        Stream.of(sequence, table, finish).forEach(processor -> allow("read", processor.path(), ADMIN, GUEST));
        String report = "/run?job=JOB&run=%s&id=%s".formatted(run, start.id());

        assertThat(admin.get(report).toString()).contains("classified", "Hidden View");
        assertThat(guest.get(report).toString())
                .contains("Not permitted", "PEOPLE")
                .doesNotContain("classified", "Hidden View");
        assertThat(guest.get("/runs?limit=9&job=JOB&id=" + start.id()).toString())
                .contains("Not permitted")
                .doesNotContain("Hidden View");
        assertThat(guest.get("/lineage?job=JOB&id=" + start.id()).toString())
                .contains("people")
                .doesNotContain("Hidden View");
        assertThat(guest.get("/table?id=" + table.id() + object).toString()).contains("WORD");
        assertForbidden(() -> guest.get("/next-run?id=" + table.id() + object));
    }

    private void seesRowsWithTheRightToModifyAndToReadThePool() {
        String rows = "/rows?id=" + table.id() + object;
        assertForbidden(() -> guest.post(rows, FIRST_PAGE));
        allow("write", table.path(), ADMIN, GUEST);
        assertForbidden(() -> guest.post(rows, FIRST_PAGE));
        allow("read", pool.path(), ADMIN, GUEST);
        assertThat(guest.post(rows, FIRST_PAGE).toString()).contains("classified");
        assertThatThrownBy(() -> guest.post("/rows?object=LOAD_SEQUENCE&id=" + table.id(), FIRST_PAGE))
                .hasMessageContaining("does not make");
        assertForbidden(() -> guest.postForm(rows, Map.of()));
        allow("write", table.path(), ADMIN);
        assertForbidden(() -> guest.post(rows, FIRST_PAGE));

        assertForbidden(() -> guest.post("/query?id=" + pool.id(), QUERY));
        allow("write", pool.path(), ADMIN, GUEST);
        assertThat(guest.post("/query?id=" + pool.id(), QUERY).toString()).contains("classified");
    }

    private void expiresARunWithTheSameRights() {
        flow.processor("Finish").stop();
        flow.processor("Start").runOnce();
        String runs = "/runs?limit=9&job=JOB&id=" + sequence.id();
        Wait.until("the run to open", () -> !guest.get(runs).path("unfinished").isEmpty());
        String expire = "/expire?job=JOB&id=%s&run=%s"
                .formatted(
                        sequence.id(), guest.get(runs).at("/unfinished/0/runId").asText());

        assertThat(guest.get(runs).path("mayExpire").asBoolean()).isFalse();
        assertForbidden(() -> guest.post(expire, Map.of()));
        allow("write", sequence.path(), ADMIN, GUEST);
        allow("read", pool.path(), ADMIN);
        assertForbidden(() -> guest.post(expire, Map.of()));
        allow("read", pool.path(), ADMIN, GUEST);
        guest.post(expire, Map.of());

        assertThat(admin.post(
                                "/query?id=" + pool.id(),
                                Map.of(
                                        "sql",
                                        "SELECT DISTINCT ERROR_MESSAGE FROM LOAD_SEQUENCE WHERE STATUS = 'EXPIRED'"))
                        .path("rows")
                        .toString())
                .isEqualTo("[[\"The run was expired by CN=guest.\"]]");
        assertThat(nifi.get("/flow/history?offset=0&count=5&userIdentity=CN%3Dguest")
                        .toString())
                .contains("EXPIRED");
    }

    private void drawAndRun(ProcessGroup group) {
        flow = group;
        Drawing drawing = new Drawing(flow);
        pool = drawing.service(
                        "io.incremental.nifi.services.DuckDbConnectionPool",
                        "Warehouse",
                        Map.of("Database File", folder.resolve("secured.duckdb").toString()))
                .resource();
        Point anywhere = new Point(0, 0);
        Node[] nodes = {
            drawing.processor("StartJob", "Start", anywhere).set("Job Name", "JOB"),
            drawing.processor("LoadSequence", "Sequence", anywhere),
            drawing.processor("RunView", "Hidden View", anywhere)
                    .set("View Name", "V")
                    .set("Query", "SELECT 'classified' AS WORD"),
            drawing.processor("PersistentStage", "Table", anywhere).set("Table Name", "PEOPLE"),
            drawing.processor("FinishJob", "Finish", anywhere)
        };
        Arrays.stream(nodes)
                .skip(1)
                .forEach(node -> node.set("Connection Pool", pool.id()).terminate("failure", "retry"));
        drawing.chain(nodes);
        drawing.connect(nodes[4], drawing.funnel("reports", anywhere), "success");
        start = nodes[0].resource();
        sequence = nodes[1].resource();
        table = nodes[3].resource();
        finish = nodes[4].resource();
        flow.startExceptSources();
        run = flow.run("Start").attributes().get("incremental.run.id");
    }

    /** Gives the component a policy of its own, for just these users. */
    private void allow(String action, String resource, String... names) {
        List<Map<String, String>> allowed = Arrays.stream(names)
                .map(name -> Map.of("id", users.get("CN=" + name)))
                .toList();
        String path = "/policies/" + action + resource;
        JsonNode policy = nifi.answers(path) ? nifi.get(path) : null;
        if (policy != null && policy.at("/component/resource").asText().equals(resource)) {
            new Resource(nifi, "policies", policy.path("id").asText()).update(Map.of("users", allowed));
        } else {
            Resource.create(
                    nifi, "/policies", "policies", Map.of("resource", resource, "action", action, "users", allowed));
        }
    }

    private static void assertForbidden(ThrowingCallable request) {
        assertThatThrownBy(request).hasMessageContaining("with 403");
    }
}
