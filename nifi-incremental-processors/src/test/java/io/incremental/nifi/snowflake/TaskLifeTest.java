package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.schedule.Cron;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A merge task's settings, the lock around its deployment, and what a report on it costs. */
class TaskLifeTest extends Contract {
    private static final String TASK = "TGT__TASK";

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

    @BeforeEach
    void createSource() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10)");
    }

    private Step merge(String... properties) {
        return step(DeferredMergeTask.class, "Table Name", "tgt", "Source", "src", "Hybrid View Name", "hybrid")
                .with("Business Key", "id", "Version Columns", "ts")
                .with(properties);
    }

    private Passage deploy(Step step) {
        return start("Phase", "Deploy").through(step);
    }

    private List<String> hybrid() {
        return db.rows("SELECT id FROM hybrid ORDER BY id");
    }

    @Test
    void aRedeployKeepsWhatWasSetOnTheTaskUnlessItsOwnSettingChanged() {
        Step step = merge("Redeployment Behavior", "Create Or Replace", "Statement Timeout", "2 hours");
        deploy(step).succeeded();
        assertThat(account.settings(TASK)).containsEntry("USER_TASK_TIMEOUT_MS", "7200000");
        db.execute(
                "ALTER TASK \"DB\".\"WORK\".\"TGT__TASK\" SET USER_TASK_TIMEOUT_MS = 5000, ERROR_INTEGRATION = PAGER,"
                        + " TIMEZONE = 'UTC', COMMENT = 'mine'");
        Map<String, String> byHand = Map.of(
                "USER_TASK_TIMEOUT_MS", "5000", "ERROR_INTEGRATION", "PAGER", "TIMEZONE", "UTC", "COMMENT", "mine");

        step = step.with("Task Schedule", "Triggered", "Scheduling Mode", "Serverless Task");
        deploy(step).succeeded();
        assertThat(account.settings(TASK)).containsAllEntriesOf(byHand).doesNotContainKey("SCHEDULE");

        insert("src", "(2, 'pending', 10)");
        deploy(step.with("Statement Timeout", "3 hours", "Error Integration", "alerts"))
                .succeeded();
        assertThat(account.settings(TASK))
                .containsEntry("USER_TASK_TIMEOUT_MS", "10800000")
                .containsEntry("ERROR_INTEGRATION", "ALERTS");
        deploy(step).succeeded();
        assertThat(account.settings(TASK))
                .doesNotContainKey("ERROR_INTEGRATION")
                .containsEntry("TIMEZONE", "UTC");
        assertThat(hybrid()).containsExactly("1", "2");
    }

    @Test
    void aTaskOfTheLastReleaseKeepsItsPendingChangesAndItsTimeOut() {
        Step step = merge("Redeployment Behavior", "Create Or Replace");
        String comment = deploy(step).succeeded().stages("sql").stream()
                .filter(sql -> sql.startsWith("ALTER STREAM"))
                .toList()
                .getLast();
        db.execute(
                comment.replaceFirst(",\"task\":\\{.*?}", ""),
                "ALTER TASK \"DB\".\"WORK\".\"TGT__TASK\" SET USER_TASK_TIMEOUT_MS = 5000");
        insert("src", "(2, 'pending', 10)");

        assertThat(deploy(step).succeeded().stages("name"))
                .contains("Create Task")
                .doesNotContain("Create Stream");
        assertThat(account.settings(TASK)).containsEntry("USER_TASK_TIMEOUT_MS", "5000");
        account.run(db, TASK);
        assertThat(target()).containsExactly("1|a", "2|pending");
    }

    @Test
    void aReportReadsNoHistoryAndCountsNoRowsUntilARunIsOverdue() {
        deploy(merge()).succeeded();
        insert("src", "(2, 'b', 10)");
        streams.age(Duration.ofMinutes(50));
        assertThat(start().through(merge()).succeeded().stages("name"))
                .contains("Look For Pending Rows")
                .doesNotContain("Read Task History", "Count Pending Rows", "Lock Deployment");
        streams.age(Duration.ofMinutes(15));
        assertThat(start().through(merge()).succeeded().stages("name")).contains("Read Task History");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            60 MINUTES|2026-01-05T10:00:00Z|2026-01-05T10:59:00Z|false
            60 MINUTES|2026-01-05T10:00:00Z|2026-01-05T11:00:00Z|true
            USING CRON 0 2 * * MON-FRI America/New_York|2026-01-02T07:00:30Z|2026-01-05T06:59:00Z|false
            USING CRON 0 2 * * MON-FRI America/New_York|2026-01-02T07:00:30Z|2026-01-05T07:00:00Z|true
            USING CRON */15 * 6 JAN 1 UTC|2026-01-05T10:01:00Z|2026-01-05T10:14:00Z|false
            USING CRON */15 * 6 JAN 1 UTC|2026-01-05T10:01:00Z|2026-01-05T10:15:00Z|true
            USING CRON 0 0 L * * UTC|2026-01-30T01:00:00Z|2026-01-31T01:00:00Z|true
            """)
    void aScheduleSaysWhetherARunWasDue(String schedule, Instant after, Instant until, boolean due) {
        assertThat(Cron.mayFire(schedule, after, until)).isEqualTo(due);
    }

    @Test
    void aDeploymentWaitsForARunningTask() {
        deploy(merge()).succeeded();
        account.setRunning(TASK, true);
        Step changed = merge("Stream Type", "Standard");
        db.takeSent();
        assertThat(deploy(changed).relationship()).isEqualTo("waiting");
        assertThat(start("Phase", "Undeploy").through(merge()).relationship()).isEqualTo("waiting");
        assertThat(db.takeSent()).noneMatch(sql -> sql.matches("(?s)(CREATE OR \\w+|DROP) (STREAM|TASK).*"));
        assertThat(account.started()).isEmpty();

        account.setRunning(TASK, false);
        start().through(changed).succeeded();
        assertThat(account.started()).containsExactly(TASK);
        assertThat(account.locks).isEmpty();
    }

    @Test
    void deploymentsUnderOneRootWaitForEachOther() {
        account.addTask("ROOT", true);
        Step first = merge("Task Schedule", "Predecessor", "Predecessor Tasks", "root", "Root Task", "root");
        Step second = first.with("Table Name", "other", "Hybrid View Name", "other_now");
        List<String> meanwhile = new ArrayList<>();
        db.tap(sql -> {
            if (sql.matches("(?s)CREATE OR ALTER TASK \\S+TGT__TASK.*")) {
                meanwhile.add(deploy(second).relationship());
                meanwhile.add(deploy(first).relationship());
            }
        });
        deploy(first).succeeded();
        assertThat(meanwhile).containsExactly("waiting", "waiting");

        String claim = "'{\"tasks\":[\"ROOT\"],\"process\":\"another node\",\"expiresAt\":%d}'";
        account.locks.put(
                "INCREMENTAL_DEPLOYING_X", claim.formatted(Instant.now().getEpochSecond() + 60));
        assertThat(deploy(second).relationship()).isEqualTo("waiting");
        account.locks.put(
                "INCREMENTAL_DEPLOYING_X", claim.formatted(Instant.now().getEpochSecond() - 60));
        deploy(second).succeeded();
        assertThat(account.started()).containsExactly("OTHER__TASK", "ROOT", TASK);
        assertThat(account.locks).isEmpty();
    }

    @Test
    void undeployMergesARowThatArrivesWhileTheViewStands() {
        deploy(merge()).succeeded();
        db.tap(sql -> {
            if (sql.contains("stage=Drop Current Task")) {
                insert("src", "(2, 'late', 10)");
            }
        });
        start("Phase", "Undeploy").through(merge()).succeeded();
        assertThat(target()).containsExactly("1|a", "2|late");
    }

    @Test
    void pendingRowsNeverBypassAPolicyOfTheTable() {
        deploy(merge()).succeeded();
        insert("src", "(2, 'secret', 10)");
        db.execute("ALTER TABLE tgt MODIFY COLUMN val SET MASKING POLICY hide");
        start().through(merge()).failed("UNSUPPORTED", "MASKING POLICY on \"VAL\"");
        assertThat(hybrid()).containsExactly("1");

        db.execute(
                "ALTER VIEW hybrid MODIFY COLUMN val SET MASKING POLICY hide",
                "ALTER TABLE src ADD COLUMN note INTEGER");
        start().through(merge()).succeeded();
        assertThat(hybrid()).containsExactly("1", "2");
        assertThat(db.rows("SELECT GET_DDL('VIEW', 'hybrid')").getFirst()).contains("MASKING POLICY");
    }

    @Test
    void aScheduleThatOutlastsTimeTravelIsWarnedOf() {
        assertThat(deploy(merge("Schedule Minutes", "2880")).succeeded().bulletins())
                .anyMatch(text -> text.contains("1 days of Time Travel"));
        streams.retentionDays = 7;
        assertThat(deploy(merge("Schedule Minutes", "2881")).succeeded().bulletins())
                .isEmpty();
    }

    @Test
    void aStandardStreamOverGeospatialDataIsRefused() {
        db.execute("ALTER TABLE src ADD COLUMN place GEOGRAPHY");
        deploy(merge("Stream Type", "Standard")).failed("UNSUPPORTED", "\"PLACE\"", "Append Only");
        assertThat(db.objects()).containsExactly("src");
    }

    @Test
    void aRowThatATableWouldOnlyLogStaysInTheStream() {
        deploy(merge()).succeeded();
        account.errorLogging = true;
        insert("src", "(2, NULL, 10)");
        AtomicBoolean refusing = new AtomicBoolean(true);
        snowflake.instead("MERGE INTO \\S+\"TGT\" ", sql -> {
            if (refusing.getAndSet(false)) {
                throw new SQLException("NULL result in a non-nullable column", "22000", Tasks.NULL_NOT_ALLOWED);
            }
            return List.of(sql);
        });

        account.run(db, TASK);
        assertThat(target()).doesNotContain("2|null");
        account.run(db, TASK);

        assertThat(target()).containsExactly("1|a", "2|null");
    }
}
