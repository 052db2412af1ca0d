package io.incremental.nifi.sandbox.browser;

import static io.incremental.nifi.sandbox.browser.CanvasPage.processor;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.SharedNiFi;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.templates.CustomerHistory;
import io.incremental.nifi.sandbox.warehouse.DuckDbWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/tutorial.md in a browser, with the SQL that it prints. The REST API only looks on, and cleans up. */
class TutorialIT {
    @TempDir
    Path folder;

    private Browser browser;
    private CanvasPage page;

    @Test
    void takesANewUserFromAnEmptyCanvasToAHistoryTable() throws IOException {
        final Path database = folder.resolve("tutorial.duckdb");
        try (Browser opened = new Browser();
                ProcessGroup empty = SharedNiFi.canvas().createGroup("Tutorial")) {
            browser = opened;
            page = new CanvasPage(browser);
            page.open(SharedNiFi.server().url(empty));
            page.upload(new CustomerHistory().file(), 700, 400);
            try (ProcessGroup flow = Tutorial.uploadedInto(empty)) {
                start(database);
                readTheFailure();
                addTheChangeLog(Tutorial.changeLog());
                page.choose(processor("StartJob"), "Run Once");

                final Queue reports = flow.queue("Finish", "success");
                Wait.until(() -> "a report; bulletins: " + flow.bulletins(), Wait.PATIENCE, () -> reports.size() > 0);
                assertThat(reports.flowFiles().getFirst().attributes())
                        .containsEntry("incremental.rows.read", "5")
                        .containsEntry("incremental.rows.inserted", "4");
                final List<String> history = new DuckDbWarehouse(flow, database)
                        .query("SELECT C_CUSTKEY, TIER, START_TIME, END_TIME, IS_CURRENT FROM CUSTOMER_HISTORY"
                                + " ORDER BY 1, 3")
                        .lines();
                assertThat(history).isEqualTo(Tutorial.history());
                seeWhatHappened();
            }
        }
    }

    private void start(final Path database) {
        page.enter("customer-history");
        page.setParameters(Map.of("Database File", database.toString(), "SAMPLE", "main", "WORK", "main"));
        page.chooseOnCanvas("Enable All Controller Services");
        page.awaitValid();
        page.chooseOnCanvas("Start");
    }

    private void readTheFailure() {
        assertThat(page.bulletin("INC_CUSTOMER")).contains("MISSING_OBJECT").containsIgnoringCase("CUSTOMER_CHANGES");
        browser.photograph("tutorial-bulletin", CanvasPage.TOOLTIP);
    }

    private void addTheChangeLog(final String query) {
        page.addProcessor("RunView", 150, 900);
        page.configure("RunView");
        page.select("Connection Pool", "Warehouse");
        page.type("View Name", "#{SAMPLE}.CUSTOMER_CHANGES");
        page.type("Query", "SELECT * FROM NO_SUCH_TABLE");
        assertThat(page.verify("NO_SUCH_TABLE")).contains("does not exist");
        page.type("Query", query);
        assertThat(page.verify("Nothing was written")).contains("CREATE OR REPLACE VIEW", "bronze");
        browser.photograph("tutorial-verify", CanvasPage.DIALOG);
        page.terminate("failure", "retry");
        page.confirm("Apply");

        page.addProcessor("StartJob", 900, 900);
        page.configure("StartJob");
        page.type("Job Name", "CUSTOMER_JOB");
        page.confirm("Apply");

        page.connect("StartJob", "RunView", "success");
        page.connect("RunView", "LOAD_SEQUENCE", "success");
        page.awaitValid();
        page.choose(processor("RunView"), "Start");
    }

    private void seeWhatHappened() {
        AdvancedPage advanced = new AdvancedPage(browser);
        page.choose(processor("Finish"), "Advanced");
        advanced.enter();
        browser.click("//tr[@class='whole']//button");
        assertThat(advanced.rows("Loads")).singleElement().asString().contains("|5|4|");

        browser.leaveFrame();
        page.backToCanvas();
        page.choose(processor("CUSTOMER_HISTORY"), "Advanced");
        browser.resize(AdvancedPage.WIDTH, 590);
        advanced.enter();
        advanced.tab("Rows");
        assertThat(advanced.rows("Result")).hasSize(4).anyMatch(row -> row.startsWith("1|silver|"));
        browser.photograph("tutorial-rows");
    }
}
