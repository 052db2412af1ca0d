package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.RunView;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbering, overlap, failure and replay. */
abstract class RunContract extends Contract {
    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
    }

    private List<String> audit() {
        return db.rows("SELECT load_sequence, source_suffix, status, rows_inserted FROM load_sequence ORDER BY 1, 2");
    }

    @Test
    void theSequenceTableHasARowPerBranchLoaded() {
        pipeline("sourcesuffix", "('A')").succeeded();
        insert("stg_a", "(3, 'c', '2024-01-11')");
        Passage all = pipeline().succeeded();
        assertThat(
                        db.rows(
                                "SELECT load_sequence, source_suffix, job_name, status, window_start, window_end, rows_read, rows_inserted,"
                                        + " rows_updated, rows_deleted, rows_skipped FROM load_sequence WHERE load_ts <= end_ts ORDER BY 1, 2"))
                .containsExactly(
                        "1|A|JOB|SUCCESS|null|2024-01-10|1|1|0|0|0",
                        "2|A|JOB|SUCCESS|2024-01-10|2024-01-11|2|1|0|0|1",
                        "2|B|JOB|SUCCESS|null|2024-01-05|1|1|0|0|0");
        assertThat(all.attributes())
                .containsEntry("incremental.sequence", "2")
                .containsEntry("incremental.status", "SUCCESS");
        assertThat(all.report().get("formatVersion").asInt()).isEqualTo(1);
        assertThat(all.stages("name")).contains("Insert Load Sequence", "Create View", "Classify Rows", "Close Run");
        assertThat(all.stages("status")).containsOnly("SUCCESS");
    }

    @Test
    void aJobsNextRunWaitsAndSaysForWhat() {
        Passage first = start("sourcesuffix", "A").through(sequence()).succeeded();
        Passage second = start("sourcesuffix", "B");
        Passage waiting = second.through(sequence());
        assertThat(waiting.relationship()).isEqualTo("waiting");
        assertThat(waiting.bulletins())
                .singleElement()
                .asString()
                .contains("run 1", first.attributes().get("incremental.run.id"));
        assertThat(start("Phase", "Deploy").through(sequence()).relationship()).isEqualTo("waiting");
        first.through(finish()).succeeded();
        assertThat(second.through(sequence()).attributes()).containsEntry("incremental.sequence", "2");
    }

    @Test
    void aWaitingRunKeepsItsPlaceAndHoldsUpNoOtherJob() {
        start().through(sequence()).succeeded();
        TestRunner runner = sequence().runner();
        Stream.of(start(), start(), start("Job Name", "OTHER"))
                .forEach(run -> runner.enqueue(run.content(), run.attributes()));
        runner.run();
        runner.assertAllFlowFilesTransferred("success", 1);
        runner.getFlowFilesForRelationship("success").getFirst().assertAttributeEquals("incremental.job", "OTHER");
        assertThat(runner.getQueueSize().getObjectCount()).isEqualTo(2);
    }

    @Test
    void c11OverlappingRunsOfOneJob() throws Exception {
        needs(TestWarehouse.Feature.CONCURRENCY);
        together(Stream.of("A", "B")
                .<Callable<Passage>>map(suffix -> () -> patiently(
                        start("sourcesuffix", suffix), sequence(), branches(), incremental(), stage(), finish()))
                .toList());
        assertThat(
                        db.rows(
                                "SELECT t.id, s.source_suffix, s.rows_inserted FROM tgt t JOIN load_sequence s ON s.load_sequence = t.load_sequence ORDER BY 1"))
                .containsExactly("1|A|1", "2|B|1");
        assertThat(db.rows("SELECT load_sequence FROM load_sequence ORDER BY 1"))
                .containsExactly("1", "2");
    }

    @Test
    void c11TwoJobsThatShareViewsQueue() {
        Passage first =
                start("sourcesuffix", "A").through(sequence(), branches()).succeeded();
        Passage second = start("Job Name", "OTHER", "sourcesuffix", "B")
                .through(sequence())
                .succeeded();
        assertThat(second.through(branches()).relationship()).isEqualTo("waiting");
        first.through(incremental(), stage(), finish()).succeeded();
        second.through(branches(), incremental(), stage(), finish()).succeeded();
        assertThat(audit()).containsExactly("1|A|SUCCESS|1", "2|B|SUCCESS|1");
    }

    @Test
    void withoutASequenceARunNeverLoadsAnotherRunsSelection() {
        Passage first =
                start("sourcesuffix", "A").through(branches(), incremental()).succeeded();
        Passage second =
                start("sourcesuffix", "B").through(branches(), incremental()).succeeded();
        first.through(stage()).failed("VIEW_REPLACED", "LoadSequence");
        second.through(stage()).succeeded();
        assertThat(target()).containsExactly("2|b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c12WritersOfOneTableQueue(String key) throws Exception {
        needs(TestWarehouse.Feature.CONCURRENCY);
        for (int round = 2; round < 5; round++) {
            insert("stg_a", "(" + round + ", 'x', '2024-01-10')");
            together(Collections.nCopies(
                    4, () -> patiently(start(), incremental("Source", "stg_a"), stage("Business Key", key))));
        }
        assertThat(target()).containsExactly("1|a", "2|x", "3|x", "4|x");
    }

    @Test
    void numbersHaveNoGapsOrRepeatsAcrossJobs() throws Exception {
        needs(TestWarehouse.Feature.CONCURRENCY);
        together(IntStream.range(0, 9)
                .<Callable<Passage>>mapToObj(run ->
                        () -> patiently(start("Job Name", "JOB" + run % 3), sequence(), finish()))
                .toList());
        assertThat(db.rows("SELECT load_sequence FROM load_sequence WHERE status = 'SUCCESS' ORDER BY 1"))
                .containsExactly("1", "2", "3", "4", "5", "6", "7", "8", "9");
    }

    @Test
    void c13ALoadThatFailsHalfwayChangesNothing() {
        needs(TestWarehouse.Feature.CHECK_CONSTRAINTS);
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR(40) CHECK (val <> 'bad'), ts DATE)");
        pipeline().succeeded();
        refill("stg_a", "(1, 'changed', '2024-01-11'), (3, 'bad', '2024-01-12')");
        Passage failed = pipeline().failed("STATEMENT_FAILED", "PersistentStage tgt", " Rows'");
        assertThat(failed.stages("status")).contains("ROLLED_BACK", "FAILED");
        Passage closed = finish().send(failed);
        assertThat(closed.relationship()).isEqualTo("failure");
        assertThat(closed.report().get("status").asText()).isEqualTo("FAILED");
        assertThat(target()).containsExactly("1|a", "2|b");
        db.execute("UPDATE stg_a SET val = 'good' WHERE id = 3");
        assertThat(pipeline().succeeded().report().at("/loads/0/windowStart").asText())
                .isEqualTo("2024-01-10");
        assertThat(target()).containsExactly("1|changed", "2|b", "3|good");
        assertThat(audit()).contains("2|ALL|FAILED|null");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void c14AKilledLoadIsNotDoubled(boolean afterCommit) {
        insert("stg_a", "(2, 'b', '2024-01-10')");
        Passage numbered = start().through(sequence()).succeeded();
        db.tap(new Database.Tap() {
            private boolean inserted;

            @Override
            public void before(String sql) throws SQLException {
                inserted |= sql.contains("stage=Insert Rows");
                drop(sql, !afterCommit);
            }

            @Override
            public void after(String sql) throws SQLException {
                drop(sql, afterCommit);
            }

            private void drop(String sql, boolean now) throws SQLException {
                if (now && inserted && sql.startsWith("COMMIT")) {
                    throw new SQLException("Connection reset", "08006");
                }
            }
        });
        Passage lost = numbered.through(stage("Source", "stg_a"));
        assertThat(lost.relationship()).isEqualTo("retry");
        db.tap(sql -> {});
        Passage retried = stage("Source", "stg_a").send(lost).through(finish()).succeeded();
        assertThat(retried.counts()).isEqualTo("read=2 inserted=2");
        assertThat(retried.error()).isNull();
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(audit()).containsExactly("1|ALL|SUCCESS|2");
    }

    @Test
    void everyStageCanBeDeliveredTwice() {
        db.execute("CREATE TABLE trail (n INTEGER)");
        Step override = step(
                RunView.class,
                "View Name",
                "own",
                "Override Create SQL",
                "CREATE OR REPLACE VIEW $this AS SELECT * FROM stg_a;\nINSERT INTO trail VALUES ($run.sequence)");
        Passage passage = start();
        for (Step step :
                List.of(sequence(), override, branches(), incremental(), stage("Business Key", "id"), finish())) {
            step.send(passage).succeeded();
            passage = step.send(passage).succeeded();
        }
        assertThat(passage.counts()).isEqualTo("read=2 inserted=2");
        pipeline().succeeded();
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(db.rows("SELECT n FROM trail")).containsExactly("1");
        assertThat(audit()).containsExactly("1|A|SUCCESS|1", "1|B|SUCCESS|1", "2|A|SUCCESS|0", "2|B|SUCCESS|0");
    }

    @Test
    void anAbandonedRunExpiresAndCanNoLongerWrite() {
        Passage abandoned = start("sourcesuffix", "A")
                .through(sequence(), branches(), incremental())
                .succeeded();
        db.execute("UPDATE load_sequence SET active_ts = '2020-01-01 00:00:00+00:00'");
        Passage next = start("sourcesuffix", "A").through(sequence()).succeeded();
        assertThat(next.bulletins()).singleElement().asString().contains("expired");
        abandoned.through(stage()).failed("RUN_CLOSED");
        abandoned.through(branches()).failed("RUN_CLOSED");
        abandoned.through(finish()).failed("RUN_CLOSED");
        next.through(branches(), incremental(), stage(), finish()).succeeded();
        assertThat(audit()).containsExactly("1|A|EXPIRED|null", "2|A|SUCCESS|1");
    }

    private static String ago(Duration time) {
        return "CAST('%s' AS TIMESTAMP WITH TIME ZONE)"
                .formatted(Instant.now()
                        .minus(time)
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString()
                        .replace('T', ' ')
                        .replace("Z", "+00:00"));
    }

    private void beSilent(int minutes) {
        db.execute("UPDATE load_sequence SET active_ts = " + ago(Duration.ofMinutes(minutes)));
    }

    @Test
    void aRunThatIsGoneFreesItsJobWithinMinutesAndOneInAQueueKeepsIt() {
        start().through(sequence("Run Timeout", "2 hours")).succeeded();
        beSilent(4);
        assertThat(start().through(sequence()).relationship()).isEqualTo("waiting");
        beSilent(6);
        Passage queued = start().through(sequence()).succeeded();

        TestRunner busy = branches().runner();
        busy.run(1, false);
        busy.enqueue(queued.content(), queued.attributes());
        beSilent(600);
        assertThat(start().through(sequence()).relationship()).isEqualTo("waiting");
        busy.run();

        assertThat(audit()).containsExactly("1|ALL|EXPIRED|null", "2|ALL|RUNNING|null");
    }

    @Test
    void aJobWhoseRunsAreSlowGetsMoreTime() {
        run();
        db.execute("UPDATE load_sequence SET load_ts = " + ago(Duration.ofMinutes(20)));
        start().through(sequence()).succeeded();

        beSilent(35);
        assertThat(start().through(sequence()).relationship()).isEqualTo("waiting");
        beSilent(45);
        start().through(sequence()).succeeded();
    }

    @Test
    void bookkeepingPrunesItselfAndRefusesWhatItHasForgotten() {
        Duration age = Duration.ofDays(100);
        Step load = stage("Source", "stg_a");
        Step sql = step(RunSql.class, "SQL", "INSERT INTO stg_b SELECT * FROM stg_a");
        Passage old = start().with(
                        "incremental.started.at",
                        String.valueOf(Instant.now().minus(age).toEpochMilli()));
        old.through(sequence(), load, sql, finish()).succeeded();
        db.execute(
                "UPDATE load_sequence SET end_ts = " + ago(age),
                "UPDATE tgt__loads SET load_ts = %1$s, complete_ts = %1$s WHERE run_id IS NOT NULL".formatted(ago(age)),
                "UPDATE run_sql__log SET end_ts = " + ago(age));
        refill("stg_a", "(3, 'c', '2024-01-11')");

        run(load, sql);

        for (String table : List.of("load_sequence", "tgt__loads", "run_sql__log")) {
            assertThat(db.rows("SELECT run_id FROM " + table + " WHERE run_id <> ''"))
                    .hasSize(1)
                    .doesNotContain(old.attributes().get("incremental.run.id"));
        }
        old.through(load).failed("RUN_CLOSED", "100 days old");
        old.through(sql).failed("RUN_CLOSED", "100 days old");
        assertThat(target()).containsExactly("1|a", "3|c");
    }

    @Test
    void bookkeepingCanBePruned() {
        pipeline().succeeded();
        db.execute("DELETE FROM load_sequence", "DELETE FROM tgt__loads");
        insert("stg_a", "(3, 'c', '2024-01-11')");
        pipeline("sourcesuffix", "A").succeeded();
        db.execute("DELETE FROM load_sequence__counter");
        pipeline("sourcesuffix", "A").succeeded();
        assertThat(audit()).containsExactly("2|A|SUCCESS|1", "3|A|SUCCESS|0");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void bookkeepingOfALaterFormatIsLeftAlone() {
        pipeline().succeeded();
        db.execute("UPDATE tgt__loads SET format_version = 2");
        insert("stg_a", "(3, 'c', '2024-01-11')");
        pipeline().failed("UNSUPPORTED", "later version");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aControlTableWithTheThreeClassicColumnsIsContinued() {
        db.execute(
                "CREATE TABLE load_sequence (load_sequence NUMERIC(38,0), source_suffix VARCHAR, load_ts TIMESTAMP)",
                "INSERT INTO load_sequence VALUES (41, 'A', '2024-01-01 00:00:00')");
        pipeline("sourcesuffix", "B").succeeded();
        assertThat(audit()).containsExactly("41|A|null|null", "42|B|SUCCESS|1");
    }

    @Test
    void anyFlowFileCanStartARun() {
        Passage.of(Map.of("table", "stg_b"), "not a report")
                .through(sequence(), stage("Source", "${table}"), finish())
                .succeeded();
        assertThat(target()).containsExactly("2|b");
    }
}
