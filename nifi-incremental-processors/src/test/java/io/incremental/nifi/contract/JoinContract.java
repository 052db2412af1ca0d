package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.AwaitUpstream;
import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.run.RunAttributes;
import java.io.IOException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that fork on the canvas, and failed runs that are sent again. */
abstract class JoinContract extends Contract {
    @BeforeEach
    void createSources() {
        tables("DATE", "src_a", "src_b");
        insert("src_a", "(1, 'a', '2024-01-10')");
        insert("src_b", "(2, 'b', '2024-01-05')");
    }

    private Queue await(String... properties) {
        return new Queue(
                step(AwaitUpstream.class, "Upstreams", " TGT_A ; tgt_b").with(properties));
    }

    private Step load(String name) {
        return stage("Source", "src_" + name, "Table Name", "tgt_" + name);
    }

    private Passage numbered() {
        return start().through(sequence()).succeeded();
    }

    private List<String> statuses() {
        return db.rows("SELECT load_sequence, MIN(status) FROM load_sequence GROUP BY load_sequence ORDER BY 1");
    }

    @Test
    void aJoinMergesReportsAndLineage() throws IOException {
        Passage fork = numbered();
        Passage a =
                fork.through(incremental("Source", "src_a", "Persistent Table", "tgt_a"), stage("Table Name", "tgt_a"));
        Passage b = fork.through(load("b"));
        Queue await = await();
        assertThat(await.send(a, a)).isEmpty();
        await.restart();
        Passage joined = await.one(b).succeeded();
        assertThat(joined.stages("name")).containsOnlyOnce("Insert Load Sequence");
        assertThat(joined.report().get("loads")).hasSize(2);
        assertThat(joined.attributes()).doesNotContainKey("incremental.object");
        assertThat(RunAttributes.lineage(joined.attributes()).windows()).hasSize(1);
        assertThat(RunAttributes.lineage(joined.attributes()).views()).hasSize(1);
        joined.through(stage()).failed("INVALID_SETTING", "Source is not set");
        joined.through(stage("Source", "tgt_b"), finish()).succeeded();
        assertThat(target()).containsExactly("2|b");
        assertThat(await.send(a, b)).isEmpty();
        assertThat(await.size()).isZero();
    }

    @Test
    void aSourceOnWhichThePathsAgreeStaysTheDefault() {
        Passage fork = start().through(load("a"));
        Passage joined = await("Upstreams", "left, right")
                .one(
                        fork.with("incremental.upstream", "Left")
                                .with("incremental.param.x", "1")
                                .with("incremental.param.y", "1"),
                        fork.with("incremental.step.name", "right").with("incremental.param.x", "2"));
        assertThat(joined.report().get("loads")).hasSize(1);
        assertThat(joined.report().get("parameters").toString()).isEqualTo("{\"y\":\"1\"}");
        assertThat(joined.bulletins()).singleElement().asString().contains("disagree on the parameter 'x'");
        joined.through(stage()).succeeded();
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void runsAreJoinedByTheirIds() {
        Passage first = start();
        Passage second = start();
        Queue await = await();
        assertThat(await.send(first.through(load("a")), second.through(load("b"))))
                .isEmpty();
        assertThat(await.one(second.through(load("a"))).attributes().get("incremental.run.id"))
                .isEqualTo(second.attributes().get("incremental.run.id"));
        assertThat(await.size()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"All Succeeded, failure", "All Done, success", "Any Succeeded, success"})
    void aPathThatFailsBeforeItsNameStillCounts(String rule, String relationship) {
        Passage fork = numbered();
        Queue await = await("Rule", rule);
        assertThat(await.send(fork.through(incremental("Source", "gone")))).isEmpty();
        Passage joined = await.one(fork.through(load("b")));
        assertThat(joined.relationship()).isEqualTo(relationship);
        assertThat(joined.bulletins()).singleElement().asString().contains("MISSING_OBJECT");
        assertThat(finish().send(joined).relationship()).isEqualTo(relationship);
    }

    @Test
    void anySucceededGoesOnOnce() {
        Passage fork = start();
        Queue await = await("Rule", "Any Succeeded");
        assertThat(await.one(fork.through(load("a"))).succeeded().notes()).anyMatch(note -> note.contains("tgt_b"));
        assertThat(await.send(fork.through(load("b")))).isEmpty();
    }

    @Test
    void aTimeOutNamesWhoIsMissing() throws InterruptedException {
        Passage fork = start();
        Queue await = await("Wait Timeout", "1 sec");
        assertThat(await.send(fork.through(load("a")))).isEmpty();
        Thread.sleep(1100);
        await.one().failed("TIMED_OUT", "did not arrive: tgt_b");
        assertThat(await.send(fork.through(load("b")))).isEmpty();
        assertThat(await.size()).isZero();
    }

    @Test
    void aPathThatIsNotListedFailsAtOnce() {
        await().one(start().through(stage("Source", "src_a"))).failed("INVALID_SETTING", "tgt", "Upstreams");
        new Queue(step(AwaitUpstream.class)).one(start()).failed("INVALID_SETTING", "no item of a ForEach");
        assertThat(step(AwaitUpstream.class, "Upstreams", "a, A").problems()).contains("once");
    }

    @Test
    void pathsWithinAnItemAreJoinedPerItem() {
        List<Passage> items = new Queue(step(ForEach.class, "Items", "x, y")).send(numbered());
        Queue await = await();
        assertThat(await.send(items.get(0).through(load("a")), items.get(1).through(load("b"))))
                .isEmpty();
        Passage finished = new Queue(finish())
                .one(await.send(items.get(1).through(load("a")), items.get(0).through(load("b"))));
        assertThat(finished.succeeded().counts()).isEqualTo("read=4 inserted=2 skipped=2");
    }

    @Test
    void withoutAJoinARunWaitsForItsOtherPath() {
        Passage fork = numbered();
        TestRunner other = load("c").runner();
        other.run(1, false);
        other.enqueue(fork.content(), fork.attributes());
        Queue finish = new Queue(finish());

        assertThat(finish.send(fork.through(load("a")))).isEmpty();
        assertThat(statuses()).containsExactly("1|RUNNING");
        other.run();
        Passage closed = finish.one(Step.outcome(other, fork)).failed("MISSING_OBJECT");

        assertThat(closed.report().get("loads")).hasSize(1);
        assertThat(statuses()).containsExactly("1|FAILED");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPathOfAnItemDoesNotHideTheFailureOfAnother(boolean late) {
        Passage item = new Queue(step(ForEach.class, "Items", "x")).one(numbered());
        Passage good = item.through(load("a"));
        Passage bad = item.through(load("c"));
        Queue finish = new Queue(finish());
        if (late) {
            finish.one(good).succeeded();
        }

        Passage closed = late ? finish.one(bad) : finish.one(good, bad);

        assertThat(closed.relationship()).isEqualTo("failure");
        assertThat(statuses()).containsExactly("1|FAILED");
    }

    @Test
    void aPathThatWasOutOfSightStillFailsItsRun() {
        Passage fork = numbered();
        fork.through(load("a"), finish()).succeeded();

        finish().send(fork.with("flowfile.replay", "true").through(load("b")).failed("RUN_CLOSED"));
        assertThat(statuses()).containsExactly("1|SUCCESS");
        Passage late = finish().send(fork.through(load("b")).failed("RUN_CLOSED", "AwaitUpstream"));

        assertThat(late.bulletins()).anyMatch(bulletin -> bulletin.contains("now FAILED"));

        assertThat(statuses()).containsExactly("1|FAILED");
    }

    @Test
    void aPathThatIsSentAgainCancelsOnlyItsOwnFailure() {
        Passage fork = numbered();
        Step first = step(RunSql.class, "SQL", "SELECT * FROM src_c");
        Step second = step(RunSql.class, "SQL", "SELECT id FROM src_c");
        Passage one = fork.through(first);
        Passage two = fork.through(second);
        new Queue(finish()).one(one, two).failed("MISSING_OBJECT");
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");

        first.send(one).through(finish()).failed("RUN_CLOSED", "also failed at RunSql");
        assertThat(statuses()).containsExactly("1|FAILED");

        second.send(two).through(finish()).succeeded();
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void everyFailedPathLeavesItsCause() {
        Passage fork = numbered();
        finish().send(await("Upstreams", "tgt_c, tgt_d").one(fork.through(load("c")), fork.through(load("d"))));
        Passage late = fork.through(stage("Source", "src_e", "Table Name", "tgt_e"));
        finish().send(late);
        finish().send(late);
        assertThat(db.rows("SELECT status, error_processor, error_code FROM load_sequence ORDER BY 2"))
                .containsExactly(
                        "FAILED|PersistentStage tgt_c|MISSING_OBJECT",
                        "FAILED|PersistentStage tgt_d|MISSING_OBJECT",
                        "FAILED|PersistentStage tgt_e|MISSING_OBJECT");
    }

    @Test
    void aFailedRunIsReopenedUnderItsNumber() {
        Passage closed = finish().send(numbered().through(load("a"), load("c")).failed("MISSING_OBJECT"));
        assertThat(statuses()).containsExactly("1|FAILED");
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        Passage finished = load("c").send(closed).through(finish()).succeeded();
        assertThat(finished.report().get("error").isNull()).isTrue();
        assertThat(db.rows("SELECT id, load_sequence FROM tgt_c")).containsExactly("2|1");
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void aReplayFromProvenanceReopensButAStragglerDoesNot() {
        Passage fork = numbered();
        finish().send(fork.through(load("c")));
        fork.through(load("a")).failed("RUN_CLOSED");
        fork.with("flowfile.replay", "true").through(finish()).failed("RUN_CLOSED");
        assertThat(statuses()).containsExactly("1|FAILED");
        Passage replayed =
                fork.with("flowfile.replay", "true").through(load("a")).succeeded();
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        assertThat(replayed.through(load("c"), finish()).succeeded().stages("name"))
                .containsOnlyOnce("Reopen Run");
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void aFailedRunStaysClosedOnceALaterOneHasStarted() {
        Passage closed = finish().send(numbered().through(load("c")));
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        Passage later = numbered();
        load("c").send(closed).failed("RUN_CLOSED", "run 2 has started", "Start a new run");
        later.through(finish()).succeeded();
        load("c").send(closed).failed("RUN_CLOSED", "run 2 has started");
        assertThat(statuses()).containsExactly("1|FAILED", "2|SUCCESS");
    }

    @Test
    void aFailedPathThatIsSentAgainCompletesItsJoin() {
        Passage fork = numbered();
        Queue await = await("Upstreams", "tgt_a, tgt_c");
        Passage closed = finish().send(await.one(fork.through(load("a")), fork.through(load("c")))
                .failed("MISSING_OBJECT"));
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        Passage joined = await.one(load("c").send(closed).succeeded()).succeeded();
        assertThat(joined.attributes()).doesNotContainKey("incremental.object");
        joined.through(finish()).succeeded();
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"All Succeeded", "All Done"})
    void aPathThatFailedEarlyAndIsSentAgainCountsOnce(String rule) throws IOException {
        Passage fork = numbered();
        Queue await = await("Rule", rule);
        Step window = incremental("Source", "src_c", "Persistent Table", "tgt_a");
        assertThat(await.send(fork.through(window).failed("MISSING_OBJECT"))).isEmpty();
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_a");
        assertThat(await.send(fork.with("flowfile.replay", "true").through(window, stage("Table Name", "tgt_a"))))
                .isEmpty();
        await.restart();
        assertThat(await.one(fork.through(load("b"))).succeeded().report().get("loads"))
                .hasSize(2);
    }

    @Test
    void aPathThatReopensItsRunBehindTheJoinClosesItAgain() {
        Passage fork = numbered();
        Passage replayed = fork.with("flowfile.replay", "true");
        Queue await = await();
        Passage joined = await.one(fork.through(load("a")), fork.through(load("b")));
        assertThat(await.send(replayed.through(load("a")))).isEmpty();
        Passage closed = finish().send(joined.through(load("c")).failed("MISSING_OBJECT"));

        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        finish().send(await.one(replayed.through(load("a"))).failed("RUN_CLOSED", "after the join"));
        assertThat(statuses()).containsExactly("1|FAILED");
        load("c").send(closed).through(finish()).succeeded();
        assertThat(statuses()).containsExactly("1|SUCCESS");
    }

    @Test
    void aPathThatWaitsAfterReopeningItsRunStillClosesIt() {
        Passage fork = numbered();
        Queue await = await();
        Passage joined = await.one(fork.through(load("a")), fork.through(load("b")));
        finish().send(joined.through(load("c")).failed("MISSING_OBJECT"));
        AtomicBoolean waited = new AtomicBoolean();
        db.tap(sql -> {
            if (sql.matches("(?is)UPDATE \\S*tgt_a__loads.*") && !waited.getAndSet(true)) {
                throw new SQLTimeoutException("Another writer has the table");
            }
        });

        // With nothing to write, a load on Snowflake would take no lock.
        Passage replayed = new Queue(load("a").with("Source", "src_b")).one(fork.with("flowfile.replay", "true"));

        assertThat(waited).isTrue();
        finish().send(await.one(replayed).failed("RUN_CLOSED", "after the join"));
        assertThat(statuses()).containsExactly("1|FAILED");
    }

    @Test
    void aJoinDoesNotMakeAFailedPathRepeatWhatItHasDone() {
        Passage fork = start();
        Step add = step(RunSql.class, "SQL", "INSERT INTO src_a SELECT * FROM src_b");
        Step addAndRead = step(RunSql.class, "SQL", "INSERT INTO src_a SELECT * FROM src_b; SELECT * FROM src_c");
        Passage failed = await().one(fork.through(add, load("a")), fork.through(addAndRead))
                .failed("MISSING_OBJECT");
        List<String> rows = db.rows("SELECT id FROM src_a ORDER BY 1");
        db.execute("CREATE TABLE src_c AS SELECT * FROM src_b");
        addAndRead.send(failed).succeeded();
        assertThat(db.rows("SELECT id FROM src_a ORDER BY 1")).isEqualTo(rows);
    }

    @Test
    void spoiledContentOfWhatWaitsDoesNotBlockTheJoin() {
        Passage fork = start();
        Passage a = fork.through(load("a"));
        Queue await = await();
        assertThat(await.send(a, a)).isEmpty();
        Map<String, String> packed =
                await.runner().getProcessSessionFactory().createSession().get().getAttributes();
        assertThat(packed).containsKey("incremental.join.waiting");
        assertThat(await().one(Passage.of(packed, "\0\0\0"), fork.through(load("b")))
                        .succeeded()
                        .notes())
                .anyMatch(note -> note.contains("stages are missing"));
    }
}
