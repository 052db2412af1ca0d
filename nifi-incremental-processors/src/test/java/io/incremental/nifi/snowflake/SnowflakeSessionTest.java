package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.processors.RunSql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs on an account with default settings, where an open session may miss another's commit. */
class SnowflakeSessionTest extends Contract {

    private TranslatedSnowflake snowflake;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        return snowflake;
    }

    @BeforeEach
    void loadOnce() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-10')");
        start().through(merge()).succeeded();
        insert("src", "(2, 'b', '2024-01-11')");
        snowflake.lag.turnOn();
    }

    private Step merge() {
        return stage("Source", "src", "Business Key", "id");
    }

    /** The rows as a new session sees them. */
    private List<String> rows(String table) throws SQLException {
        List<String> ids = new ArrayList<>();
        try (Connection connection = snowflake.connect();
                ResultSet rows = connection.createStatement().executeQuery("SELECT id FROM " + table + " ORDER BY 1")) {
            while (rows.next()) {
                ids.add(rows.getString(1));
            }
        }
        return ids;
    }

    @Test
    void aLoadThatGetsTheLockAfterAnotherSeesItsRows() throws SQLException {
        AtomicBoolean first = new AtomicBoolean(true);
        db.tap(sql -> {
            if (sql.startsWith("BEGIN") && first.getAndSet(false)) {
                start().through(merge()).succeeded();
            }
        });

        start().through(merge()).succeeded();

        assertThat(rows("tgt")).containsExactly("1", "2");
    }

    /** A pool that other processors share lends sessions of unknown age. */
    @Test
    void theLockRevealsAnOldSessionThatNoRunHasMet() throws SQLException {
        Connection old = snowflake.connect();
        start().through(merge()).succeeded();
        db.addToPool(old);

        start().through(merge()).succeeded();

        assertThat(rows("tgt")).containsExactly("1", "2");
    }

    @Test
    void aReplayOnAnOlderSessionRepeatsNothing() throws SQLException {
        tables("DATE", "notes");
        Step note = step(RunSql.class, "SQL", "INSERT INTO notes (id) VALUES (1)");
        Passage run = start().through(merge()).succeeded();
        try (Connection older = db.lend()) {
            run.through(note).succeeded();
        }

        run.through(note).succeeded();

        assertThat(rows("notes")).containsExactly("1");
    }

    @Test
    void aProcessorSeesWhatTheOneBeforeCommitted() throws SQLException {
        Passage run;
        try (Connection older = db.lend()) {
            run = start().through(merge()).succeeded();
        }

        run.through(stage("Table Name", "copy", "Business Key", "id")).succeeded();

        assertThat(rows("copy")).containsExactly("1", "2");
    }

    @Test
    void aRunLogsInOnceAndSeesWhatWasCommittedBeforeIt() throws SQLException {
        try (Connection other = snowflake.connect()) {
            other.createStatement().execute("INSERT INTO src VALUES (3, 'c', '2024-01-12')");
        }
        snowflake.logins.set(0);

        run(incremental("Source", "src"), stage("Business Key", "id"));

        assertThat(snowflake.logins).hasValue(1);
        assertThat(rows("tgt")).containsExactly("1", "2", "3");
    }

    @Test
    void aSessionThatHasCreatedASchemaServesNoOtherProcessor() throws SQLException {
        snowflake.logins.set(0);
        start().through(step(RunSql.class, "SQL", "CREATE SCHEMA other"), merge())
                .succeeded();
        assertThat(snowflake.logins).hasValue(2);
        assertThat(rows("tgt")).containsExactly("1", "2");
    }

    @Test
    void timeInTheWarehousesQueueIsNoWaitForALock() throws SQLException {
        snowflake.queuedSeconds = 45;

        run(merge());

        assertThat(rows("tgt")).containsExactly("1", "2");
    }

    @Test
    void everyStatementHasItsJobAndRunAsQueryTag() {
        snowflake.history.clear();

        Passage run = run(incremental("Source", "src"), stage("Business Key", "id"));

        assertThat(snowflake.history)
                .map(TranslatedSnowflake.Sent::tag)
                .isNotEmpty()
                .allMatch(
                        tag -> tag.startsWith("{\"app\":\"nifi-incremental\",\"job\":\"JOB\",\"run\":\"%s\",\"stage\":"
                                .formatted(run.attributes().get("incremental.run.id"))));
    }

    @Test
    void aRunThatGetsTheCounterAfterAnotherWaitsForIt() {
        run();
        AtomicBoolean first = new AtomicBoolean(true);
        db.tap(sql -> {
            if (first.getAndSet(false)) {
                start().through(sequence()).succeeded();
            }
        });

        assertThat(start().through(sequence()).relationship()).isEqualTo("waiting");
    }
}
