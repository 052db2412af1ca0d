package io.incremental.nifi.sandbox.browser;

import static io.incremental.nifi.sandbox.browser.CanvasPage.processor;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.server.Distribution;
import io.incremental.nifi.sandbox.server.Installation;
import io.incremental.nifi.sandbox.server.NiFiServer;
import io.incremental.nifi.sandbox.server.ServerOptions;
import io.incremental.nifi.sandbox.templates.CustomerHistory;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/install.md in a browser, on a running NiFi that has nothing of ours, with PostgreSQL as warehouse. */
class InstallIT {
    private static final String POOL = "DBCPConnectionPool";

    @TempDir
    Path folder;

    private Browser browser;
    private CanvasPage page;

    @Test
    void takesABareNiFiToATemplateThatLoadsPostgresql() throws IOException {
        final String url = PostgresServer.shared().newDatabase();
        final Installation bare = Installation.create(ServerOptions.in(folder).withQuickStart());
        final Path nar = folder.resolve("extensions").resolve(Project.nar().getFileName());
        Files.delete(nar);
        try (NiFiServer nifi = NiFiServer.start(bare);
                Browser opened = new Browser()) {
            browser = opened;
            page = new CanvasPage(browser);
            final ProcessGroup empty = nifi.canvas().createGroup("Install");
            page.open(nifi.url(empty));
            install(nifi, nar);
            page.upload(new CustomerHistory().file(), 700, 400);
            final ProcessGroup flow = Tutorial.uploadedInto(empty);
            final Warehouse warehouse = new PostgresWarehouse(flow, url);
            warehouse.execute("CREATE TABLE CUSTOMER_CHANGES AS " + Tutorial.changeLog());

            page.enter("customer-history");
            page.setParameters(Map.of("SAMPLE", "public", "WORK", "public"));
            replaceThePool(url);
            run(flow);

            assertThat(warehouse
                            .query("SELECT C_CUSTKEY, TIER, START_TIME, END_TIME, IS_CURRENT::TEXT"
                                    + " FROM CUSTOMER_HISTORY ORDER BY 1, 3")
                            .lines())
                    .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
                    .isEqualTo(Tutorial.history());
            assertThat(flow.bulletins()).isEmpty();
            seeTheRun();
        }
    }

    private void install(final NiFiServer nifi, final Path nar) throws IOException {
        assertThat(nifi.canvas().processorTypes()).isNotEmpty().noneMatch(type -> type.startsWith("io.incremental"));
        Files.copy(Project.nar(), nar);
        Wait.until(
                "NiFi to load the NAR",
                () -> nifi.canvas().processorTypes().contains("io.incremental.nifi.processors.StartJob"));
        browser.reload();
    }

    private void replaceThePool(final String url) {
        page.addService(POOL);
        page.type("Database Connection URL", url);
        page.type("Database Driver Class Name", "org.postgresql.Driver");
        page.type(
                "Database Driver Location(s)",
                Distribution.assembled().postgresDriver().toString());
        page.confirm("Apply");
        page.deleteService("Warehouse");
        page.backToCanvas();
        for (final String name : List.of("LOAD_SEQUENCE", "INC_CUSTOMER", "CUSTOMER_HISTORY", "Finish")) {
            page.configure(name);
            page.select("Connection Pool", POOL);
            page.confirm("Apply");
        }
    }

    private void run(final ProcessGroup flow) {
        page.chooseOnCanvas("Enable All Controller Services");
        page.awaitValid();
        page.chooseOnCanvas("Start");
        final Queue reports = flow.queue("Finish", "success");
        Wait.until(() -> "Deploy's report; bulletins: " + flow.bulletins(), Wait.PATIENCE, () -> reports.size() > 0);
        page.chooseOnCanvas("Refresh");
        page.choose(processor(CustomerHistory.HOURLY), "Stop");
        page.choose(processor(CustomerHistory.HOURLY), "Run Once");
        Wait.until(() -> "the run's report; bulletins: " + flow.bulletins(), Wait.PATIENCE, () -> reports.size() > 1);
    }

    /** The pages must work without a restart too. */
    private void seeTheRun() {
        final AdvancedPage advanced = new AdvancedPage(browser);
        page.choose(processor("CUSTOMER_HISTORY"), "Advanced");
        advanced.enter();
        advanced.tab("Rows");
        assertThat(advanced.rows("Result")).hasSize(4);
    }
}
