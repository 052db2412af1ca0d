package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.AwaitUpstream;
import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.processors.StartJob;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fanning a run out over items, and finishing it. */
abstract class ForEachContract extends Contract {
    @BeforeEach
    void createSources() {
        tables("DATE", "src_a", "src_b", "src_c");
        insert("src_a", "(1, 'a', '2024-01-10')");
        insert("src_b", "(2, 'b', '2024-01-05'), (3, 'c', '2024-01-06')");
    }

    private Step forEach(String... properties) {
        return step(ForEach.class, properties);
    }

    private List<Passage> items(String... properties) {
        return new Queue(forEach(properties)).send(start().through(sequence()));
    }

    private Step copy() {
        return stage("Source", "src_${incremental.param.item}", "Table Name", "tgt_${incremental.param.item}");
    }

    private static List<Passage> each(List<Passage> items, Step... steps) {
        return items.stream().map(item -> item.through(steps)).toList();
    }

    private static List<String> parameter(List<Passage> items, String name) {
        return items.stream()
                .map(item -> item.succeeded().attributes().get("incremental.param." + name))
                .toList();
    }

    private static List<String> outcomes(Passage finished) {
        List<String> outcomes = new ArrayList<>();
        finished.report()
                .get("items")
                .forEach(item -> outcomes.add(item.get("name").asText() + " "
                        + item.get("status").asText() + " " + item.at("/rows/inserted")));
        return outcomes;
    }

    private List<String> statuses() {
        return db.rows("SELECT load_sequence, MIN(status) FROM load_sequence GROUP BY load_sequence ORDER BY 1");
    }

    @Test
    void finishJobWaitsForEveryItemAndReportsEach() throws IOException {
        List<Passage> items = each(
                items("Items", "a, b, c"),
                incremental(
                        "Source", "src_${incremental.param.item}",
                        "View Name", "inc_${incremental.param.item}",
                        "Persistent Table", "tgt_${incremental.param.item}"),
                stage("Table Name", "tgt_${incremental.param.item}"));
        Queue finish = new Queue(finish());
        db.takeSent();
        assertThat(finish.send(items.get(2), items.get(0), items.get(0))).isEmpty();
        assertThat(finish.size()).as("places taken in the queue").isEqualTo(1);
        assertThat(db.takeSent()).as("statements while waiting").isEmpty();
        assertThat(statuses()).containsExactly("1|RUNNING");
        finish.restart();
        Passage finished = finish.one(items.get(1)).succeeded();
        assertThat(outcomes(finished)).containsExactly("a SUCCESS 1", "b SUCCESS 2", "c SUCCESS 0");
        assertThat(finished.counts()).isEqualTo("read=3 inserted=3");
        assertThat(finished.stages("name")).containsOnlyOnce("Insert Load Sequence", "Close Run");
        assertThat(finished.attributes())
                .doesNotContainKeys("incremental.param.item", "incremental.item", "incremental.object");
        assertThat(db.rows("SELECT id, load_sequence FROM tgt_b ORDER BY 1")).containsExactly("2|1", "3|1");
        assertThat(statuses()).containsExactly("1|SUCCESS");
        finish.restart();
        assertThat(finish.send(items.get(1))).isEmpty();
        assertThat(finish.size()).isZero();
        assertThat(finish.bulletins()).singleElement().asString().contains("late or repeated");
    }

    @Test
    void oneFailingItemDoesNotStopTheRestAndTheRunCanBeSentAgain() {
        Queue finish = new Queue(finish());
        Passage failed = finish.one(each(items("Items", "a, gone, b"), copy()))
                .failed("ITEM_FAILED", "1 of 3", "src_gone", "MISSING_OBJECT");
        assertThat(outcomes(failed)).containsExactly("a SUCCESS 1", "gone FAILED 0", "b SUCCESS 2");
        assertThat(statuses()).containsExactly("1|FAILED");
        db.execute("CREATE TABLE src_gone AS SELECT * FROM src_a");
        Passage again = finish.one(each(new Queue(forEach("Items", "a, gone, b")).send(failed), copy()))
                .succeeded();
        assertThat(outcomes(again)).containsExactly("a SUCCESS 1", "gone SUCCESS 1", "b SUCCESS 2");
        assertThat(again.report().get("loads")).hasSize(3);
        assertThat(db.rows("SELECT id FROM tgt_b ORDER BY 1")).containsExactly("2", "3");
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void failedItemsCanBeSentAgainOneByOne() {
        List<Passage> items = each(items("Items", "x, a, y"), copy());
        Queue finish = new Queue(finish());
        finish.one(items).failed("ITEM_FAILED", "2 of 3", "x, y");
        assertThat(db.rows("SELECT status, error_code, error_processor FROM load_sequence ORDER BY 1, 3"))
                .containsExactly(
                        "FAILED|MISSING_OBJECT|PersistentStage tgt_x [x]",
                        "FAILED|MISSING_OBJECT|PersistentStage tgt_y [y]",
                        "SUCCESS|null|null");
        db.execute("CREATE TABLE src_x AS SELECT * FROM src_a", "CREATE TABLE src_y AS SELECT * FROM src_b");
        assertThat(finish.send(copy().send(items.get(0)).succeeded())).isEmpty();
        assertThat(statuses()).containsExactly("1|RUNNING");
        finish.one(copy().send(items.get(2)).succeeded()).succeeded();
        assertThat(db.rows("SELECT id FROM tgt_y ORDER BY 1")).containsExactly("2", "3");
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void aReplayedForEachMakesTheSameWork() {
        Passage numbered = start().through(sequence());
        List<Passage> first = each(new Queue(forEach("Items", "a, b")).send(numbered), copy());
        List<Passage> second = each(new Queue(forEach("Items", "a, b")).send(numbered), copy());
        Queue finish = new Queue(finish());
        finish.one(first.get(0), second.get(0), second.get(1)).succeeded();
        assertThat(finish.send(first.get(1))).isEmpty();
        assertThat(db.rows("SELECT id FROM tgt_b ORDER BY 1")).containsExactly("2", "3");
    }

    @Test
    void equalItemsAreOneItem() {
        List<Passage> items = items("Items", "a, b, a");
        assertThat(parameter(items, "item")).containsExactly("a", "b");
        assertThat(items.getFirst().bulletins()).singleElement().asString().contains("1 of 3 items repeats");
        assertThat(forEach("Items", "orders, ORDERS").problems()).contains("differ only in case");
    }

    @Test
    void itemsWithEqualCountsAreBothReported() {
        Passage finished = new Queue(finish())
                .one(each(items("Items", "x, y"), stage("Source", "src_a", "Pre-SQL", "DELETE FROM $this")))
                .succeeded();
        assertThat(finished.counts()).isEqualTo("read=2 inserted=2");
    }

    @Test
    void aRunWithNoItemsFinishes() {
        List<Passage> none = each(items("Items From", "JSON", "Items", "[]"), copy());
        assertThat(outcomes(new Queue(finish()).one(none).succeeded())).isEmpty();
        assertThat(statuses()).containsExactly("1|SUCCESS");
        assertThat(db.objects()).noneMatch(name -> name.startsWith("tgt"));
        assertThat(new Queue(step(StartJob.class, "Job Name", "CHILD")).send(none))
                .isEmpty();
    }

    @Test
    void aTimeOutNamesTheMissingItemsAndTheyStayLate() throws InterruptedException {
        List<Passage> items = items("Items", "a, b, c");
        Queue finish = new Queue(finish().with("Wait Timeout", "1 sec"));
        assertThat(finish.send(items.get(2).through(copy()))).isEmpty();
        Thread.sleep(1100);
        Passage failed = finish.one().failed("TIMED_OUT", "2 of 3 did not arrive: a, b");
        assertThat(outcomes(failed)).containsExactly("a MISSING 0", "b MISSING 0", "c SUCCESS 0");
        assertThat(finish.send(items.get(0).through(copy()).failed("RUN_CLOSED"), items.get(1)))
                .isEmpty();
        assertThat(statuses()).containsExactly("1|FAILED");
    }

    @Test
    void itemsThatShareAViewAreToldToNameTheirOwn() {
        List<Passage> items = each(
                items("Items", "a, b"),
                incremental(
                        "Source",
                        "src_${incremental.param.item}",
                        "Persistent Table",
                        "tgt_${incremental.param.item}"));
        Step load = stage("Table Name", "tgt_${incremental.param.item}");
        items.get(0).through(load).failed("VIEW_REPLACED", "Another item", "own View Name");
        items.get(1).through(load).succeeded();
        assertThat(db.rows("SELECT id FROM tgt_b ORDER BY 1")).containsExactly("2", "3");
    }

    @Test
    void aQuerysRowsAreItems() {
        List<Passage> items = items(
                "Items From", "Query",
                "Query", "SELECT val AS Name, id > 2 AS big, NULL AS nothing FROM src_b ORDER BY id -- all");
        assertThat(parameter(items, "name")).containsExactlyInAnyOrder("b", "c");
        assertThat(parameter(items, "big")).containsExactlyInAnyOrder("false", "true");
        assertThat(parameter(items, "nothing")).containsOnly("");
    }

    @Test
    void aSchemasTablesAreItems() {
        needs(TestWarehouse.Feature.DRIVER_CATALOG);
        db.execute("CREATE VIEW src_v AS SELECT * FROM src_a", "CREATE TABLE srcxa (id INTEGER)");
        start().through(stage("Source", "src_a", "Table Name", "src_d")).succeeded();
        Step tables = forEach(
                "Items From",
                "Tables",
                "Schema",
                db.rows("SELECT CURRENT_SCHEMA()").getFirst().toUpperCase());
        List<Passage> items =
                new Queue(tables.with("Table Pattern", " Src_% ", "Exclude Pattern", "*_c, ???_d")).send(start());
        assertThat(parameter(items, "table")).map(String::toLowerCase).containsExactly("src_a", "src_b");
        new Queue(finish())
                .one(each(items, stage("Source", "${incremental.param.source}")))
                .succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        start().through(tables.with("Schema", "nowhere")).failed("MISSING_OBJECT", "nowhere");
        assertThat(start().through(tables.with("Table Pattern", "zzz"))
                        .succeeded()
                        .bulletins())
                .singleElement()
                .asString()
                .contains("No table");
    }

    @Test
    void theTablesOfChangeCaptureAreNoItems() {
        needs(TestWarehouse.Feature.DRIVER_CATALOG);
        db.execute("CREATE TABLE log (id INTEGER, ts INTEGER)", "INSERT INTO log VALUES (1, 1)");
        String[] ofLog = {"Source", "log", "Business Key", "id", "Version Columns", "ts"};
        start().through(
                        step(DeferredMergeTask.class, "Table Name", "log_merged")
                                .with(ofLog),
                        step(DynamicTable.class, "Table Name", "log_current", "Mode", "Current")
                                .with(ofLog),
                        step(DynamicTable.class, "Table Name", "log_copy", "Source", "log", "Target Lag", "DOWNSTREAM"))
                .succeeded();
        Step tables = forEach("Items From", "Tables", "Table Pattern", "log*")
                .with("Schema", db.rows("SELECT CURRENT_SCHEMA()").getFirst());
        assertThat(parameter(new Queue(tables).send(start()), "table"))
                .map(String::toLowerCase)
                .containsExactly("log", "log_copy", "log_current", "log_merged");
    }

    @Test
    void anItemsFieldsHideTheRunsParametersUntilTheJoin() {
        List<Passage> items = new Queue(
                        forEach("Items", "[{\"region\": \"US\", \"key\": [\"a\", \"b\"], \"rate\": 1.50}]"))
                .send(start("Region", "EU", "day", "1"));
        assertThat(items.getFirst().report().get("parameters").toString())
                .isEqualTo("{\"day\":\"1\",\"key\":\"a,b\",\"rate\":\"1.50\",\"region\":\"US\"}");
        Passage joined = new Queue(step(AwaitUpstream.class)).one(items).succeeded();
        assertThat(joined.report().get("parameters").toString()).isEqualTo("{\"Region\":\"EU\",\"day\":\"1\"}");
        assertThat(new Queue(forEach("Items", "x, y")).send(joined)).hasSize(2);
    }

    @Test
    void nestingIsRefusedAndTheRunStillFinishes() {
        new Queue(finish())
                .one(each(items("Items", "a"), forEach("Items", "x, y")))
                .failed("ITEM_FAILED", "cannot be nested");
    }

    @Test
    void tooManyItemsAreRefused() {
        String list = IntStream.rangeClosed(0, 10_000).mapToObj(String::valueOf).collect(Collectors.joining(","));
        assertThat(forEach("Items", list).problems()).contains("more than 10000");
        db.execute("CREATE TABLE digits AS SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6)) AS d (n)");
        start().through(forEach(
                        "Items From", "Query",
                        "Query", "SELECT a.n FROM digits a, digits b, digits c, digits d, digits e"))
                .failed("LIMIT_EXCEEDED");
    }

    @Test
    void onlyOneItemCarriesTheReportSoFar() {
        assertThat(items("Items", "a, b, c, d"))
                .filteredOn(item -> !item.stages("name").isEmpty())
                .hasSize(1);
    }

    @Test
    void deployAndDryRunFanOutToo() {
        new Queue(finish())
                .one(each(
                        new Queue(forEach("Items", "a, b"))
                                .send(start("Dry Run", "true").through(sequence())),
                        copy()))
                .succeeded();
        assertThat(db.objects()).containsExactly("src_a", "src_b", "src_c");
        new Queue(finish())
                .one(each(
                        new Queue(forEach("Items", "a, b"))
                                .send(start("Phase", "Deploy").through(sequence())),
                        copy()))
                .succeeded();
        assertThat(db.rows("SELECT id FROM tgt_a UNION ALL SELECT id FROM tgt_b"))
                .isEmpty();
    }
}
