package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.bookkeeping.PackedReport;
import io.incremental.nifi.bookkeeping.RunHistory;
import io.incremental.nifi.contract.ChangeEventsContract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.LoadRecords;
import io.incremental.nifi.run.RunSummary;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.ObjectName;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run sends to Snowflake, and whether that starts a warehouse. */
class CostGoldenTest extends Golden {

    @BeforeEach
    void createSources() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
    }

    private Passage next(Flow flow, String... parameters) {
        db.takeSent();
        return flow.run(start(parameters));
    }

    /** A pipeline that has loaded, and then found nothing new. */
    private Flow idle(String key, String... parameters) {
        Flow flow = new Flow(sequence(), branches(), incremental(), stage("Business Key", key), finish());
        next(flow, parameters);
        next(flow, parameters);
        return flow;
    }

    @ParameterizedTest
    @CsvSource({"id, A", "'', ALL"})
    void aJobThatKeepsFindingNothingNewSendsEightStatementsARun(String key, String suffix) {
        Passage run = next(idle(key, "sourcesuffix", suffix), "sourcesuffix", suffix);

        List<String> sent = db.takeSent();
        assertThat(run.counts()).matches("read=(\\d) skipped=\\1");
        assertThat(run.stages("name")).hasSizeLessThanOrEqualTo(8);
        assertThat(run.stages("queryId")).hasSameSizeAs(sent).doesNotContain("null");
        assertThat(sent)
                .noneMatch(sql -> sql.contains("INFORMATION_SCHEMA"))
                .allMatch(sql -> sql.contains("job=JOB, run=" + run.attributes().get("incremental.run.id")));
    }

    @Test
    void whatIsReadAheadShowsEveryChange() {
        Flow flow = idle("id");
        next(flow);
        compare("pipeline/run-that-reads-ahead", db.takeSent());

        db.execute("UPDATE stg_a SET val = 'tie'");
        next(flow);
        assertThat(joins()).hasSize(2);
        assertThat(target()).containsExactly("1|tie", "2|b");
        assertThat(next(flow).stages("name")).hasSizeLessThanOrEqualTo(8);

        insert("stg_b", "(3, 'late', '2024-01-01')");
        next(flow);
        assertThat(target()).containsExactly("1|tie", "2|b", "3|late");

        db.execute("DROP TABLE tgt");
        Stream.of("stg_a", "stg_b").forEach(table -> db.execute("ALTER TABLE " + table + " ADD COLUMN more INTEGER"));
        assertThat(next(flow).stages("status")).doesNotContain("FAILED");
        assertThat(db.rows("SELECT id, more FROM tgt ORDER BY id")).containsExactly("1|null", "2|null", "3|null");
    }

    @Test
    void aViewFollowsTheOrderOfItsSourcesColumns() {
        Flow flow = idle("id");
        db.execute("CREATE TABLE turned AS SELECT val, ts, id FROM stg_a", "DROP TABLE stg_a");
        db.execute("CREATE TABLE stg_a AS SELECT * FROM turned");

        for (boolean reorders : List.of(false, true)) {
            snowflake.reordersListings = reorders;
            next(flow);
            assertThat(db.rows("SELECT * FROM inc ORDER BY id"))
                    .containsExactly("a|2024-01-10|1|A", "b|2024-01-05|2|B");
        }
    }

    @Test
    void aLoadJoinsItsTableAtMostTwiceAndOnlyAroundItsKeys() {
        Flow flow = idle("id");

        insert("stg_a", "(7, 'new', '2024-01-11')");
        next(flow);
        assertThat(joins()).singleElement().asString().contains("BETWEEN CAST('1' AS", "AND CAST('7' AS");

        insert("stg_a", "(7, 'newer', '2024-01-12'), (NULL, 'no key', '2024-01-12')");
        next(flow);
        assertThat(joins()).hasSize(2).last().asString().contains("BETWEEN CAST('7' AS", "AND CAST('7' AS");

        insert("stg_a", "(NULL, 'still none', '2024-01-13')");
        next(flow);
        assertThat(target()).containsExactly("1|a", "2|b", "7|newer", "null|still none");
    }

    @ParameterizedTest
    @CsvSource({"id, ALL", "'', A"})
    void theRunAfterALoadSendsEightStatementsToo(String key, String suffix) {
        Flow flow = idle(key, "sourcesuffix", suffix);
        for (String rows : List.of("(7, 'new', '2024-01-11')", "(8, 'late', '2024-01-01'), (9, 'new', '2024-01-12')")) {
            insert("stg_a", rows);
            next(flow, "sourcesuffix", suffix);
        }
        Passage run = next(flow, "sourcesuffix", suffix);
        assertThat(run.counts()).matches("read=(\\d) skipped=\\1");
        assertThat(run.stages("name")).hasSameSizeAs(db.takeSent()).hasSizeLessThanOrEqualTo(8);
        assertThat(target()).contains("7|new", "8|late", "9|new");
    }

    @Test
    void aRunWithANewDateSendsEightStatementsAndOneWithOtherBranchesWastesNone() {
        Flow flow = idle("id", "sourcesuffix", "A", "day", "2024-01-09");
        assertThat(next(flow, "sourcesuffix", "A", "day", "2024-01-10").stages("name"))
                .hasSizeLessThanOrEqualTo(8);

        insert("stg_a", "(7, 'new', '2024-01-11')");
        next(flow, "sourcesuffix", "A", "day", "2024-01-11");
        assertThat(next(flow, "sourcesuffix", "A", "day", "2024-01-12").stages("name"))
                .hasSameSizeAs(db.takeSent())
                .hasSizeLessThanOrEqualTo(8);

        assertThat(next(flow, "sourcesuffix", "B", "day", "2024-01-13").stages("name"))
                .doesNotContain("Read Ahead");
        assertThat(target()).containsExactly("1|a", "2|b", "7|new");
    }

    @Test
    void aRestartAddsNoStatementAndNoJoin() throws IOException {
        Flow flow = idle("id", "day", "2024-01-09").restarted();
        assertThat(next(flow, "day", "2024-01-10").stages("name"))
                .hasSameSizeAs(db.takeSent())
                .hasSizeLessThanOrEqualTo(8);

        flow = flow.restarted();
        db.execute("UPDATE stg_a SET val = 'tie'");
        next(flow, "day", "2024-01-10");
        assertThat(joins()).hasSize(2);

        insert("stg_a", "(7, 'new', '2024-01-11')");
        next(flow, "day", "2024-01-10");
        assertThat(next(flow.restarted(), "day", "2024-01-10").stages("name")).hasSizeLessThanOrEqualTo(8);
        assertThat(target()).containsExactly("1|tie", "2|b", "7|new");
    }

    @Test
    void theReportsOfManyRunsFitIntoNiFisState() throws IOException {
        Flow flow = new Flow(finish());
        Step table =
                step(DynamicTable.class, "Table Name", "tgt", "Target Lag", "1 day", "Query", "SELECT id FROM stg_a");
        start("Phase", "Deploy").through(table).succeeded();
        Random random = new Random(1);
        for (int run = 0; run < 20; run++) {
            flow.run(start("noise", new BigInteger(20_000, random).toString(36)).through(table));
        }
        Flow restarted = flow.restarted();
        restarted.run(start().through(table));

        assertThat(flow.held().stream()
                        .mapToInt(report -> PackedReport.of(report).length())
                        .sum())
                .isGreaterThan(65_535);
        assertThat(restarted.held()).hasSize(21);
    }

    @Test
    void aSourcesPrimaryKeyIsReadAheadToo() {
        snowflake.primaryKeys.put("STG_A", List.of("ID"));
        Flow flow = new Flow(incremental("Source", "stg_a"), stage());
        next(flow);
        db.execute("UPDATE stg_a SET val = 'new', ts = '2024-01-11'");
        next(flow);
        next(flow);
        assertThat(next(flow).stages("name")).containsExactly("Read Ahead", "Create View", "Read Ahead");
        assertThat(db.takeSent().getLast()).contains("SHOW PRIMARY KEYS IN TABLE");
        assertThat(target()).containsExactly("1|new");
    }

    @Test
    void runsSucceedWithoutScriptsAndThePipeOperator() {
        snowflake.refusesShortcuts = true;
        Flow flow = idle("id");
        db.execute("ALTER VIEW rv MODIFY COLUMN val SET MASKING POLICY hide");
        insert("stg_a", "(7, 'new', '2024-01-11')");

        assertThat(next(flow).stages("status")).doesNotContain("FAILED");

        assertThat(target()).containsExactly("1|a", "2|b", "7|new");
        assertThat(db.rows("SELECT GET_DDL('VIEW', 'rv')").getFirst()).contains("MASKING POLICY");
        assertThat(db.rows("SELECT DISTINCT load_sequence FROM load_sequence WHERE status <> 'RUNNING' ORDER BY 1"))
                .containsExactly("1", "2", "3");
        assertThat(db.rows("SELECT COUNT(*) FROM load_sequence__history")).containsExactly("3");
    }

    @Test
    void aWatermarkNeverBecomesSqlInWhatIsReadAhead() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR, ts VARCHAR, op VARCHAR)");
        // As a literal, this value is also what stands between two others in a list.
        insert("src", "(1, 'a', ', ', 'I')");
        Flow flow = new Flow(incremental("Source", "src"), stage("Business Key", "id", "Operation Column", "op"));
        next(flow);
        next(flow);
        insert("src", "(2, 'b', 'x || y', 'I')");
        next(flow);
        next(flow);
        assertThat(db.takeSent()).noneMatch(sql -> sql.contains("'D'x || y"));
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aLoadWithoutAWindowAsksFirstOnlyIfItsSourceWasNotWritten() {
        Flow flow = new Flow(stage("Source", "stg_a", "Business Key", "id"));
        next(flow);
        for (String value : List.of("b", "c")) {
            db.execute("UPDATE stg_a SET val = '" + value + "'");
            next(flow);
            assertThat(joins()).hasSize(2);
            assertThat(target()).containsExactly("1|" + value);
            assertThat(next(flow).stages("name")).doesNotContain("Take Lock").hasSizeLessThanOrEqualTo(8);
        }
        db.execute("UPDATE tgt SET val = 'spoilt'");
        next(flow);
        assertThat(target()).containsExactly("1|c");
    }

    @Test
    void retainingValuesTakesNoFurtherJoin() {
        Flow flow = new Flow(stage("Source", "stg_a", "Business Key", "id", "Version Columns", "ts")
                .with("Operation Column", "op", "Soft Delete", "true", "Retain Last Non-Deleted Values", "true"));
        db.execute("ALTER TABLE stg_a ADD COLUMN op VARCHAR", "UPDATE stg_a SET op = 'I'");
        next(flow);
        db.execute("UPDATE stg_a SET op = 'D', val = NULL, ts = '2024-01-11'");
        next(flow);
        assertThat(joins()).hasSize(2);
        assertThat(db.rows("SELECT val, is_deleted FROM tgt")).containsExactly("a|true");
    }

    @ParameterizedTest
    @CsvSource({"false, 5|newer", "true, 5|newer 5|old"})
    void recordsMeetOnlyThePartOfTheTableAroundTheirKeys(String history, String rows) {
        Step load = step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id", "Version Columns", "v")
                .with("Keep History", history);
        records("{'id': 1, 'v': 1, 'val': 'a'}", "{'id': 5, 'v': 1, 'val': 'old'}")
                .through(load)
                .succeeded();
        db.takeSent();

        records("{'id': 5, 'v': 2, 'val': 'newer'}").through(load).succeeded();

        assertThat(joins()).hasSize(2).allMatch(sql -> sql.contains("BETWEEN CAST('5' AS"));
        assertThat(db.rows("SELECT id, val FROM tgt WHERE id = 5 ORDER BY val")).containsExactly(rows.split(" "));
    }

    @Test
    void partialRecordsReadTheTableTwice() {
        Step load = step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id", "Version Columns", "v");
        records("{'id': 1, 'v': 1, 'val': 'a'}", "{'id': 5, 'v': 1, 'val': 'kept'}")
                .through(load)
                .succeeded();
        db.takeSent();

        records("{'id': 5, 'v': 2}", "{'id': 6, 'v': 1, 'val': 'new'}")
                .through(load)
                .succeeded();

        assertThat(reads()).hasSize(2).allMatch(sql -> sql.contains("BETWEEN CAST('5' AS"));
        assertThat(db.rows("SELECT id, v, val FROM tgt ORDER BY id")).containsExactly("1|1|a", "5|2|kept", "6|1|new");
    }

    private static Passage records(String... records) {
        return ChangeEventsContract.json(records).with("filename", Digest.of(records) + ".json");
    }

    @Test
    void aSourceWithoutATokenIsLoadedAllTheSame() {
        snowflake.fail("SELECT CAST\\(SYSTEM", 2140, "Unsupported feature");
        Flow flow = new Flow(stage("Source", "stg_a", "Business Key", "id"));
        for (String value : List.of("b", "c", "d")) {
            db.execute("UPDATE stg_a SET val = '" + value + "'");
            assertThat(next(flow).stages("status")).doesNotContain("FAILED");
        }
        assertThat(joins()).hasSize(2);
        assertThat(target()).containsExactly("1|d");
    }

    @Test
    void aRowThatArrivesAfterTheBoundsWereReadStillFindsItsKey() {
        insert("stg_a", "(9, 'old', '2024-01-01')");
        pipeline().succeeded();
        insert("stg_a", "(3, 'c', '2024-01-11')");
        AtomicBoolean first = new AtomicBoolean(true);
        // In the load's own session, because the stand-in's transactions do not see later commits.
        snowflake.instead(
                "INSERT INTO \\S+__CHANGES",
                sql -> first.getAndSet(false)
                        ? List.of("INSERT INTO stg_a VALUES (9, 'new', '2024-01-12')", sql)
                        : List.of(sql));

        pipeline().succeeded();

        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "9|new");
    }

    /** The last run's statements, once for each time that they join tgt. */
    private List<String> joins() {
        return sentFor("(INCR_ROW FROM|^MERGE INTO) \"DB\".\"WORK\".\"TGT\"");
    }

    /** The same for each read of it, other than to see whether it has rows. */
    private List<String> reads() {
        return sentFor("(?<!SELECT 1 |FOUND )(FROM|JOIN|^MERGE INTO) \"DB\".\"WORK\".\"TGT\"");
    }

    /** A statement that only takes a shape reads nothing. */
    private List<String> sentFor(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return db.takeSent().stream()
                .filter(sql -> !sql.contains("\nLIMIT 0\n"))
                .flatMap(sql -> pattern.matcher(sql).results().map(found -> sql))
                .toList();
    }

    @Test
    void aReportOnATaskStartsNoWarehouse() {
        new Streams(snowflake);
        new Tasks(snowflake);
        requireNoWarehouse(step(DeferredMergeTask.class, "Table Name", "tgt", "Source", "stg_a")
                .with("Business Key", "id", "Version Columns", "ts"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Current", "Query"})
    void aReportOnADynamicTableStartsNoWarehouse(String mode) {
        db.execute("CREATE VIEW src AS SELECT * FROM stg_a");
        Step table = step(DynamicTable.class, "Table Name", "tgt", "Target Lag", "5 minutes", "Mode", mode);
        requireNoWarehouse(
                mode.equals("Query")
                        ? table.with("Query", "SELECT id FROM src")
                        : table.with("Source", "src", "Business Key", "id", "Version Columns", "ts"));
    }

    @Test
    void aFailedRefreshShowsWithinTheLagIfTheWarehouseRunsAnyway() {
        Step table =
                step(DynamicTable.class, "Table Name", "tgt", "Target Lag", "1 day", "Query", "SELECT id FROM stg_a");
        start().through(table).succeeded();
        snowflake.dynamicTables.failRefreshes("TGT", "Division by zero", Duration.ofMinutes(1));
        String fields = "is_current|state|running|auto_suspend";
        snowflake.answer("SHOW WAREHOUSES", fields, "Y|STARTED|0|600", "N|STARTED|2|600");
        golden("dynamic-table/report", start(), table);
        start().through(sequence(), table).failed("STATEMENT_FAILED", "Division by zero");
        snowflake.answer("SHOW WAREHOUSES", fields, "Y|STARTED|1|600");
        start().through(table).failed("STATEMENT_FAILED", "Division by zero");
    }

    private void requireNoWarehouse(Step reporter) {
        start("Phase", "Deploy").through(reporter).succeeded();
        Flow flow = new Flow(reporter, finish());

        Passage run = next(flow);

        assertThat(db.takeSent())
                .isNotEmpty()
                .allMatch(sql ->
                        sql.matches("(?s)(SHOW|EXPLAIN) .*") || (sql.startsWith("SELECT ") && !sql.contains("FROM")));
        List<RunSummary> history = onPage(context -> new RunHistory(
                        context, context.resolve(ObjectName.parse(RunHistory.DEFAULT_NAME)), flow.held())
                .summaries("JOB", Optional.empty(), 5));
        assertThat(history)
                .map(RunSummary::runId)
                .containsExactly(run.attributes().get("incremental.run.id"));
    }
}
