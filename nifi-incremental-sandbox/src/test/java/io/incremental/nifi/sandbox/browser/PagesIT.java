package io.incremental.nifi.sandbox.browser;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.Engine;
import io.incremental.nifi.sandbox.SharedNiFi;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.canvas.Processor;
import io.incremental.nifi.sandbox.canvas.Queue;
import io.incremental.nifi.sandbox.templates.RunViewPipeline;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Each view in a browser, over one job that has run a few times. The test that runs it again comes last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PagesIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final int RUNS = Browser.FOR_DOCS ? 24 : 3;
    private static final String RESULTS =
            "return [...document.querySelectorAll('.whole button')].map(run => run.dataset.status)";

    private ProcessGroup flow;
    private Browser browser;
    private AdvancedPage page;
    private Path folder;

    @BeforeAll
    void runTheJob(@TempDir Path temporary) {
        folder = temporary;
        browser = new Browser();
        page = new AdvancedPage(browser);
        flow = SharedNiFi.canvas().importFlow(new RunViewPipeline().file());
        flow.setParameters(Map.of("SAMPLE", "RAW", "WORK", "MART"));
        Warehouse warehouse = Engine.DUCKDB.attach(flow, folder);
        warehouse.execute("CREATE SCHEMA RAW", "CREATE SCHEMA MART", LineItems.createTable("RAW.EVERY_LINE"));
        new LineItems(0.005).load(warehouse, "RAW.EVERY_LINE", LineItems.knownDuring(LocalDate.of(1999, 1, 1)));
        warehouse.execute(
                "UPDATE RAW.EVERY_LINE SET L_COMMENT = '%s' WHERE L_SHIPDATE = (SELECT MIN(L_SHIPDATE) FROM RAW.EVERY_LINE)"
                        .formatted(MARKUP));
        flow.services().forEach(service -> service.enable());
        page.open(flow.processor(RunViewPipeline.ALL_BRANCHES).resource());
        assertThat(page.read("No run has been recorded yet")).contains("StartJob");
        // Each run sees more of the lines, and one finds no source.
        warehouse.execute(
                "CREATE TABLE MART.UNTIL AS SELECT DATE '1992-05-01' AS DAY",
                "CREATE VIEW RAW.LINEITEM AS SELECT l.* FROM RAW.EVERY_LINE l, MART.UNTIL WHERE L_SHIPDATE < DAY");
        flow.startExceptSources();
        flow.run(Template.DEPLOY);
        for (int run = 0; run < RUNS; run++) {
            if (run == RUNS * 2 / 3) {
                warehouse.execute("ALTER VIEW RAW.LINEITEM RENAME TO MOVED");
                flow.run(RunViewPipeline.ALL_BRANCHES);
                warehouse.execute("ALTER VIEW RAW.MOVED RENAME TO LINEITEM");
            }
            flow.run(RunViewPipeline.ALL_BRANCHES);
            if (Browser.FOR_DOCS || run == RUNS - 1) {
                warehouse.execute("UPDATE MART.UNTIL SET DAY = DAY + %d".formatted(20 + run * 37 % 60));
            }
        }
    }

    @AfterAll
    void close() {
        browser.close();
        flow.close();
    }

    @Test
    void theGridOpensFromTheCanvasAndARunFromTheGrid() {
        CanvasPage canvas = new CanvasPage(browser);
        canvas.open(SharedNiFi.server().url(flow));
        canvas.choose(CanvasPage.processor(RunViewPipeline.ALL_BRANCHES), "Advanced");
        browser.resize(AdvancedPage.WIDTH, 830);
        page.enter();

        assertThat(page.read("Rows changed")).contains("LOAD_SEQUENCE", "PSTG_LINEITEM", "Duration");
        List<String> results = page.strings(RESULTS);
        assertThat(results).hasSize(RUNS + 1).containsOnlyOnce("FAILED");
        browser.photograph("page-runs");

        browser.use("//tr[@class='whole']//button[@tabindex='0']", newest -> newest.sendKeys(Keys.HOME));
        for (int step = 0; step < results.indexOf("FAILED"); step++) {
            browser.mouseAndKeys().sendKeys(Keys.ARROW_RIGHT).perform();
        }
        browser.mouseAndKeys().sendKeys(Keys.ENTER).perform();
        assertThat(page.read("Timeline")).contains("MISSING_OBJECT", "Correct the name", "sourcesuffix");
        browser.click("//summary[contains(., 'LOAD_SEQUENCE')]");
        browser.click("//summary[contains(., 'Insert Load Sequence')]");
        assertThat(page.read("INSERT INTO")).contains("RV_REFRESH_JOB");
        assertThat(page.strings("return performance.getEntriesByType('resource').map(entry => entry.name)"))
                .isNotEmpty()
                .allMatch(address -> address.startsWith(
                        "http://127.0.0.1:" + SharedNiFi.server().port() + "/"));

        browser.script("parent.document.body.classList.add('darkMode')");
        browser.await("/html[@data-theme='dark']");
        browser.resize(AdvancedPage.WIDTH, 1200);
        browser.photograph("page-run-dark");
    }

    @Test
    void aTableShowsItsStateItsRowsAndItsNextSql() {
        page.open(flow.processor("PSTG_LINEITEM").resource());

        assertThat(page.read("after the watermark")).contains("L_SHIPDATE", "years ago");
        assertThat(page.rows("Watermarks")).hasSize(2).allMatch(row -> row.matches("[AB]\\|L_SHIPDATE\\|199\\d-.*"));
        assertThat(page.rows("Recent loads")).isNotEmpty();
        browser.photograph("page-table");

        page.tab("Rows");
        page.read("Rows 1 to 50");
        List<String> first = page.rows("Result");
        page.press("Next");
        page.read("Rows 51 to 100");
        assertThat(page.rows("Result")).hasSize(50).doesNotContainAnyElementsOf(first);
        page.filter("L_COMMENT", "contains", "<IMG");
        page.read(MARKUP);
        assertThat(page.rows("Result")).hasSizeLessThan(50).allMatch(row -> row.contains(MARKUP));
        assertThat(browser.shows("//img")).isFalse();
        page.filter("L_ORDERKEY", "equals", "1 OR 1=1");
        assertThat(page.read("holds numbers")).contains("Try again");

        page.tab("Next run");
        assertThat(page.read("A dry run of this processor")).contains("INSERT INTO", "PSTG_LINEITEM");
    }

    @Test
    void lineageLeadsFromTheSourceToTheTable() {
        page.open(flow.processor("RV_LINEITEM").resource());
        page.tab("Lineage");
        page.read("Refreshed");

        assertThat(
                        page.strings(
                                "return [...document.querySelectorAll('.node .strong')].map(name => name.textContent.toUpperCase())"))
                .hasSize(6)
                .startsWith("LINEITEM")
                .contains("STG_LINEA", "STG_LINEB", "RV_LINEITEM")
                .endsWith("PSTG_LINEITEM");
        assertThat(page.strings("return [...document.querySelectorAll('.edge')].map(edge => edge.tagName)"))
                .hasSize(6);
        browser.resize(1500, 400);
        browser.photograph("page-lineage");
    }

    @Test
    void theConsoleReadsTablesAndNothingElse() throws Exception {
        Path file = Files.writeString(folder.resolve("private.csv"), "word\nhidden");
        page.open(flow.service("Warehouse").resource());
        assertThat(page.read("Rows: ")).containsIgnoringCase("PSTG_LINEITEM");

        page.query(
                "SELECT SOURCE_SUFFIX, COUNT(*) > 0 AS LOADED, NULL AS NOTHING\nFROM MART.PSTG_LINEITEM\nGROUP BY 1\nORDER BY 1");
        page.read("Rows: 2");
        assertThat(page.rows("Result")).containsExactly("A|true|NULL", "B|true|NULL");
        browser.resize(AdvancedPage.WIDTH, 470);
        browser.photograph("page-query");

        page.query("FROM RAW.EVERY_LINE");
        page.read("The first 1,000 rows");
        page.query("FROM read_csv('%s')".formatted(file));
        assertThat(page.read("only reads tables")).doesNotContain("hidden");
    }

    @Test
    void viewContentShowsAQueuedReportAsItsPage() {
        Queue failed = flow.queue("Finish", "failure");
        browser.open(
                SharedNiFi.server()
                        .url(flow)
                        .resolve("#/queue/" + failed.resource().id()),
                AdvancedPage.WIDTH,
                AdvancedPage.HEIGHT);
        browser.click("//flowfile-table//td//button");
        browser.click("//button[contains(., 'View content')]");
        browser.followNewWindow();
        browser.resize(AdvancedPage.WIDTH, AdvancedPage.HEIGHT);
        page.enter();

        assertThat(page.read("Timeline")).contains("RV_REFRESH_JOB", "MISSING_OBJECT");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aStuckRunIsExpiredAndTheWaitingOneGoesOn() {
        Processor stage = flow.processor("PSTG_LINEITEM");
        Processor start = flow.processor(RunViewPipeline.ALL_BRANCHES);
        stage.stop();
        start.runOnce();
        start.runOnce();
        page.open(flow.processor("LOAD_SEQUENCE").resource());
        int stuck = RUNS + 2;

        page.read("Waits at LOAD_SEQUENCE for run " + stuck);
        page.read("before a stopped processor");
        page.press("Expire");
        browser.photograph("page-stuck-run", "//section[@aria-label='Not finished']");
        page.press("Expire run " + stuck);
        page.read("It never reached FinishJob");
        stage.start();
        flow.awaitIdle();

        assertThat(flow.queue("Finish", "failure").flowFiles().getLast().attributes())
                .containsEntry("incremental.sequence", String.valueOf(stuck));
        Wait.until("the grid to follow", () -> page.strings(RESULTS).size() == RUNS + 3);
        assertThat(page.strings(RESULTS)).endsWith("FAILED", "SUCCESS");
    }
}
