package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.DeferredMergeContract;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.RunView;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The deferred merge's contract in Snowflake's SQL, and the life of its task. */
class TranslatedDeferredMergeTest extends DeferredMergeContract {
    private TranslatedSnowflake snowflake;
    private Streams streams;
    private Tasks account;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        streams = new Streams(snowflake);
        account = new Tasks(snowflake);
        return snowflake;
    }

    private Step scheduled(String... properties) {
        return deferred("Development Mode", "false", "Operation Column", "op").with(properties);
    }

    private Step child() {
        return scheduled("Task Schedule", "Predecessor", "Predecessor Tasks", "middle", "Root Task", "root");
    }

    @Test
    void theTaskMergesWhatTheViewShowed() {
        createLog("(1, 'a', 10, 'I'), (2, 'b', 10, 'I')");
        run(scheduled());
        insert("src", "(1, 'new', 20, 'U'), (2, NULL, 20, 'D')");
        assertThat(start().through(scheduled()).succeeded().notes())
                .anyMatch(note -> note.endsWith("is started, with rows pending."));
        List<String> promised = db.rows("SELECT * FROM hybrid");
        account.run(db, "TGT__TASK");
        assertThat(db.rows("SELECT * FROM tgt")).isEqualTo(promised);
        insert("src", "(2, 'late', 15, 'U')");
        account.run(db, "TGT__TASK");
        assertThat(target()).containsExactly("1|new");
    }

    @ParameterizedTest
    @CsvSource({"Append Only, true, false", "Append Only, true, true", "Standard, false, false", "Standard, true, true"
    })
    void theTaskFollowsEachOptionAndLogsItsCounts(String type, String soft, String retain) {
        createLog("(1, 'a', 10, 'I'), (2, 'b', 10, 'I')");
        deploy(scheduled("Stream Type", type, "Soft Delete", soft, "Retain Last Non-Deleted Values", retain))
                .succeeded();
        insert("src", "(1, 'new', 20, 'U'), (2, NULL, 20, 'D'), (3, 'c', 20, 'I')");
        List<String> promised = db.rows("SELECT * FROM hybrid");
        account.run(db, "TGT__TASK");
        account.run(db, "TGT__TASK");
        assertThat(db.rows("SELECT * FROM tgt")).containsExactlyInAnyOrderElementsOf(promised);
        assertThat(db.rows("SELECT rows_inserted, rows_updated, rows_deleted FROM tgt__loads WHERE run_id = 'TASK'"))
                .containsExactly("1|1|1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aValueThatComesAndGoesDuringAMergeIsNotKept(boolean development) {
        createLog("(1, 'a', 10, 'I'), (2, 'b', 10, 'I'), (2, 'older', 5, 'I'), (3, 'c', 10, 'I')");
        Step step = scheduled("Stream Type", "Standard", "Development Mode", "" + development);
        Runnable merge = development ? () -> run(step) : () -> account.run(db, "TGT__TASK");
        deploy(step).succeeded();
        db.execute("UPDATE src SET val = 'new' WHERE id = 1", "DELETE FROM src WHERE val = 'b'");
        streams.duringTheNextMerge("UPDATE src SET val = val || '?'");

        merge.run();
        assertThat(target()).containsExactly("1|new", "2|older", "3|c");
        assertThat(hybrid()).containsExactly("1|new?", "2|older?", "3|c?");
        db.execute("UPDATE src SET val = RTRIM(val, '?')");
        merge.run();

        assertThat(target()).isEqualTo(hybrid()).containsExactly("1|new", "2|older", "3|c");
    }

    @Test
    void aValueThatComesAndGoesDuringTheFirstLoadIsNotKept() {
        createLog("(1, 'a', 10, 'I'), (2, 'b', 10, 'I')");
        db.tap(sql -> {
            if (sql.contains("stage=Create Target Table")) {
                db.execute("UPDATE src SET val = 'passing' WHERE id = 1", "DELETE FROM src WHERE id = 2");
            }
        });
        deploy(deferred("Stream Type", "Standard")).succeeded();
        assertThat(hybrid()).containsExactly("1|passing");

        db.execute("UPDATE src SET val = 'a'", "INSERT INTO src VALUES (2, 'b', 10, 'I')");

        mergesTo(deferred("Stream Type", "Standard"), "1|a", "2|b");
    }

    @Test
    void theTaskNeverOverwritesTheTwinOfARow() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        db.execute("INSERT INTO tgt (id, val, ts) VALUES (1, 'newest', 30)");
        insert("src", "(1, 'b', 20, 'U')");
        account.run(db, "TGT__TASK");
        assertThat(target()).containsExactly("1|a", "1|newest");
        streams.age(Duration.ofMinutes(65));
        start().through(scheduled()).failed("STATEMENT_FAILED", "more than one row for a key");
    }

    @Test
    void tasksThatALostConnectionLeftSuspendedAreResumedByTheNextAttempt() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", true);
        account.addTask("MIDDLE", true, "ROOT");
        deploy(child()).succeeded();
        Step changed = child().with("Update Value", "U, X");
        AtomicBoolean lost = new AtomicBoolean();
        db.tap(sql -> {
            if (lost.get() || sql.startsWith("CREATE OR ALTER TASK")) {
                lost.set(true);
                throw new SQLException("Connection reset", "08006");
            }
        });
        assertThat(start().through(changed).relationship()).isEqualTo("retry");
        assertThat(account.started()).containsExactly("MIDDLE");
        db.tap(sql -> {});
        start().through(changed).succeeded();
        assertThat(account.started()).containsExactly("MIDDLE", "ROOT", "TGT__TASK");

        db.execute("ALTER TASK \"DB\".\"WORK\".\"ROOT\" SUSPEND");
        deploy(child()).succeeded();
        assertThat(account.started()).containsExactly("MIDDLE", "TGT__TASK");
    }

    @Test
    void aRootIsResumedAlthoughItsChildIsGone() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", true);
        account.addTask("MIDDLE", true, "ROOT");
        deploy(child()).succeeded();
        db.tap(sql -> {
            if (sql.contains("stage=Resume Root Task")) {
                throw new SQLException("Connection reset", "08006");
            }
        });
        assertThat(deploy(deferred()).relationship()).isEqualTo("retry");
        db.tap(sql -> {});
        deploy(deferred()).succeeded();
        assertThat(account.started()).containsExactly("MIDDLE", "ROOT");
    }

    @Test
    void aTaskThatLostItsPredecessorGetsItBack() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", false);
        account.addTask("MIDDLE", true, "ROOT");
        Step step = child().with("Redeployment Behavior", "Create Or Replace");
        deploy(step).succeeded();
        insert("src", "(2, 'b', 10, 'I')");
        db.execute("DROP TASK \"DB\".\"WORK\".\"MIDDLE\"");
        start().through(step).failed("MISSING_OBJECT", "middle");
        account.addTask("MIDDLE", true, "ROOT");

        deploy(step).succeeded();

        assertThat(account.predecessors("TGT__TASK")).containsExactly("MIDDLE");
        assertThat(account.started()).contains("TGT__TASK");
        assertThat(hybrid()).containsExactly("1|a", "2|b");
    }

    @Test
    void aFailedChangeOfStreamTypeNeverResumesTheOldTask() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", true);
        account.addTask("MIDDLE", true, "ROOT");
        deploy(child()).succeeded();
        Step standard = child().with("Stream Type", "Standard");
        deploy(standard.with("Business Key", "val")).failed("INVALID_SETTING", "not merged by that key");
        assertThat(account.started()).contains("TGT__TASK");
        db.tap(sql -> {
            if (sql.startsWith("CREATE OR ALTER TASK")) {
                throw new SQLException("Insufficient privileges");
            }
        });

        deploy(standard).failed("STATEMENT_FAILED", "Create Task");
        deploy(standard).failed("STATEMENT_FAILED", "Create Task");

        assertThat(account.started()).containsExactly("MIDDLE", "ROOT");
        db.tap(sql -> {});
        deploy(standard).succeeded();
        assertThat(account.started()).containsExactly("MIDDLE", "ROOT", "TGT__TASK");
    }

    @Test
    void aRunWarnsBeforeAStreamWithPendingRowsGoesStale() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        insert("src", "(2, 'b', 10, 'I')");
        assertThat(start().through(scheduled()).succeeded().bulletins()).isEmpty();

        streams.age(Duration.ofDays(13));

        assertThat(start().through(scheduled()).succeeded().bulletins())
                .anyMatch(bulletin -> bulletin.contains("goes stale at 2"));
    }

    @Test
    void theTaskTakesItsTurnAfterItsLogWasEmptied() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        db.execute("DELETE FROM tgt__loads");
        insert("src", "(2, 'b', 10, 'I')");

        account.run(db, "TGT__TASK");

        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(db.rows("SELECT COUNT(load_ts) FROM tgt__loads WHERE run_id IS NULL"))
                .containsExactly("1");
    }

    @Test
    void aRunViewIsRefusedAsASource() {
        createLog("(1, 'a', 10, 'I')");
        start().through(step(RunView.class, "View Name", "per_run", "Sources", "src"), scheduled("Source", "per_run"))
                .failed("UNSUPPORTED", "define anew");
    }

    @Test
    void aDynamicTableIsRefusedAsASource() {
        createLog("(1, 'a', 10, 'I')");
        start().through(step(DynamicTable.class, "Source", "src", "Table Name", "declared"))
                .succeeded();
        deploy(scheduled("Source", "declared")).failed("UNSUPPORTED", "dynamic table");
    }

    @Test
    void aFailingTaskChangesNothingAndFailsTheRun() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        insert("src", "(1, 'x', 20, 'X'), (2, 'b', 20, 'I')");
        account.run(db, "TGT__TASK");
        assertThat(target()).containsExactly("1|a");
        streams.age(Duration.ofMinutes(65));
        start().through(scheduled()).failed("STATEMENT_FAILED", "2 rows pending", "operation column \"OP\": X");
    }

    @Test
    void aGraphThatSnowflakeGaveUpOnFailsTheRunWithoutAnyHistory() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", true);
        account.addTask("MIDDLE", true, "ROOT");
        deploy(child()).succeeded();
        account.giveUp("ROOT");
        insert("src", "(2, 'b', 10, 'I')");

        start().through(child()).failed("STATEMENT_FAILED", "\"ROOT\" after repeated failures");

        db.execute("ALTER TASK \"DB\".\"WORK\".\"ROOT\" RESUME");
        start().through(child()).succeeded();
    }

    @Test
    void c28AStaleStreamIsReportedAndRecovered() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        insert("src", "(1, 'b', 20, 'U')");
        streams.goStale("TGT__STREAM");
        start().through(scheduled()).failed("STREAM_BROKEN", "stale");
        Step recovering = scheduled("On Broken Stream", "Re-Read Source");
        snowflake.fail("MERGE", 100000, "Warehouse suspended");
        deploy(recovering).failed("STATEMENT_FAILED");
        snowflake.instead("MERGE", List::of);
        // The stream is new and sound by now, and the source must still be read.
        deploy(scheduled()).succeeded();
        assertThat(target()).containsExactly("1|b");
        assertThat(account.started()).containsExactly("TGT__TASK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void aStreamThatOutlivesTimeTravelIsRecoveredFromTheSource(String byRuns) {
        createLog("(1, 'a', 10, 'I'), (2, 'b', 10, 'I')");
        Step standard = scheduled("Stream Type", "Standard", "Development Mode", byRuns);
        deploy(standard).succeeded();
        db.execute("UPDATE src SET val = 'new' WHERE id = 1", "DELETE FROM src WHERE id = 2");
        streams.changesEndWithTimeTravel = true;
        streams.age(Duration.ofDays(2));
        account.started().forEach(task -> account.run(db, task));
        start().through(standard).failed("STREAM_BROKEN", "Time Travel");
        start().through(standard.with("On Broken Stream", "Re-Read Source")).succeeded();
        assertThat(target()).containsExactly("1|new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRootIsLeftAsItWasFound(boolean started) {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", started);
        account.addTask("MIDDLE", true, "ROOT");
        List<String> before = account.started();
        db.tap(sql -> {
            if (sql.startsWith("CREATE OR ALTER TASK")) {
                throw new SQLException("Insufficient privileges");
            }
        });
        deploy(child()).failed("STATEMENT_FAILED", "Create Task");
        assertThat(account.started()).isEqualTo(before);
        db.tap(sql -> {});
        deploy(child()).succeeded();
        assertThat(account.started()).containsAll(before).contains("TGT__TASK").hasSize(before.size() + 1);
        assertThat(start().through(child()).succeeded().bulletins()).hasSize(started ? 0 : 1);
        db.takeSent();
        deploy(child()).succeeded();
        assertThat(db.takeSent()).allMatch(sql -> sql.matches("(?s)(SELECT|SHOW)\\b.*"));
        deploy(scheduled()).succeeded();
        deploy(child()).succeeded();
        start("Phase", "Undeploy").through(child()).succeeded();
        assertThat(account.started()).isEqualTo(before);
    }

    @Test
    void undeployRefusesToDropChangesThatItCannotMerge() {
        createLog("(1, 'a', 10, 'I')");
        deploy(deferred()).succeeded();
        insert("src", "(2, 'pending', 10, 'I')");
        start("Phase", "Undeploy").through(deferred("Stream Type", "Standard")).failed("STREAM_BROKEN", "1 pending");
        start("Phase", "Undeploy").through(deferred()).succeeded();
        assertThat(target()).containsExactly("1|a", "2|pending");
    }

    @Test
    void aWrongGraphIsRefusedBeforeAnythingIsMade() {
        createLog("(1, 'a', 10, 'I')");
        account.addTask("ROOT", true);
        deploy(child()).failed("MISSING_OBJECT", "middle");
        assertThat(start("Dry Run", "true").through(child()).succeeded().notes())
                .anyMatch(note -> note.contains("[MIDDLE]"));
        account.addTask("MIDDLE", true);
        deploy(child()).failed("INVALID_SETTING", "run under MIDDLE");
        assertThat(db.objects()).containsExactly("src");
    }

    @Test
    void onlyDeployResumesASuspendedTaskAndDevelopmentModeDropsIt() {
        createLog("(1, 'a', 10, 'I')");
        deploy(scheduled()).succeeded();
        db.execute("ALTER TASK \"DB\".\"WORK\".\"TGT__TASK\" SUSPEND");
        assertThat(start().through(scheduled()).succeeded().bulletins())
                .anyMatch(text -> text.contains("is suspended"));
        assertThat(account.started()).isEmpty();
        deploy(scheduled()).succeeded();
        assertThat(account.started()).containsExactly("TGT__TASK");
        assertThat(deploy(deferred()).succeeded().stages("name")).contains("Drop Current Task");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Schedule Minutes|0|Task Schedule|Minutes|from 1 to 11520
            Schedule Minutes|11521|Task Schedule|Minutes|from 1 to 11520
            Schedule Minutes|90 sec|Task Schedule|Minutes|whole number
            Schedule Cron|0 2 * * *|Task Schedule|Cron|time zone
            Schedule Cron|0 0 2 * * ? UTC|Task Schedule|Cron|five cron fields
            Schedule Cron|0 2 * * 7 UTC|Task Schedule|Cron|day of the week
            Schedule Cron|0 2 * * * Mars|Task Schedule|Cron|name of a time zone
            Predecessor Tasks|A|Task Schedule|Predecessor|Root Task
            Root Task|A|Task Schedule|Predecessor|Predecessor Tasks
            Cluster Key|id|Cluster Key Expressions|id|one cluster key
            Version Columns|' '|Stream Type|Append Only|no order
            """)
    void wrongCombinationsAreInvalid(String first, String value, String second, String other, String message) {
        assertThat(scheduled(first, value, second, other).problems()).contains(message);
    }
}
