package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.ChangeEventsContract;
import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.processors.LoadRecords;
import io.incremental.nifi.processors.RunSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a run meets Snowflake's locks and errors. */
class SnowflakeRunTest extends Contract {
    private TranslatedSnowflake snowflake;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        return snowflake;
    }

    @BeforeEach
    void loadOnce() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
        pipeline().succeeded();
        db.takeSent();
    }

    @ParameterizedTest
    @ValueSource(ints = {604, 625, 630, 200005, 200015, 200016, 200052, 200066, 390111, 390112, 390114})
    void aPassingFaultGoesToRetryAndTheRetryLoadsOnce(int code) {
        insert("stg_a", "(3, 'c', '2024-01-11')");
        snowflake.fail("INSERT INTO \\S+__LOADS", code, "A passing fault");
        Passage lost = pipeline();
        assertThat(lost.relationship()).isEqualTo("retry");
        assertThat(target()).containsExactly("1|a", "2|b");
        snowflake.forgetAnswers();
        stage("Business Key", "id").send(lost).through(finish()).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @ParameterizedTest
    @CsvSource({"100090, STATEMENT_FAILED", "1003, STATEMENT_FAILED", "2003, MISSING_OBJECT", "2043, MISSING_OBJECT"})
    void aLastingFaultGoesToFailure(int code, String error) {
        insert("stg_a", "(1, 'c', '2024-01-11')");
        snowflake.fail("MERGE INTO \\S+TGT", code, "A lasting fault");
        pipeline().failed(error, "Merge Rows", "A lasting fault");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void partialRecordsLoadThoughAnotherLoadAddsAColumnBeforeTheLock() {
        Step load = step(LoadRecords.class, "Table Name", "kept", "Business Key", "id", "Version Columns", "v");
        ChangeEventsContract.json("{'id': 1, 'v': 1, 'val': 'a'}").through(load).succeeded();
        snowflake.instead(
                "CREATE OR REPLACE TEMPORARY TABLE \\S+HELD_ROWS",
                sql -> List.of(sql, "ALTER TABLE kept ADD COLUMN note VARCHAR"));

        ChangeEventsContract.json("{'id': 1, 'v': 2}")
                .with("filename", "b.json")
                .through(load)
                .succeeded();

        assertThat(db.rows("SELECT id, v, val, note FROM kept")).containsExactly("1|2|a|null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"END;", "END -- done\n;", "/* so */ END /* done */"})
    void aBlockOfYoursKeepsItsSemicolon(String end) {
        snowflake.accept("BEGIN SELECT");
        db.takeSent();
        start().through(step(RunSql.class, "SQL", "BEGIN SELECT 1; " + end)).succeeded();
        assertThat(db.takeSent())
                .filteredOn(sql -> sql.startsWith("BEGIN SELECT"))
                .singleElement()
                .asString()
                .endsWith("*/;");
    }

    @Test
    void aKeyThatTheTableHoldsTwiceIsNotOverwrittenWithAnOlderVersion() {
        db.execute("INSERT INTO tgt (id, val, ts) VALUES (1, 'newest', '2024-01-20')");
        refill("stg_a", "(1, 'between', '2024-01-15')");
        start().through(stage("Source", "stg_a", "Business Key", "id", "Version Columns", "ts"))
                .failed("BAD_DATA", "more than one row");
        assertThat(target()).containsExactly("1|a", "1|newest", "2|b");
    }

    /** The bundle's own locks mean another run, so the flow file keeps its place in the queue. */
    @ParameterizedTest
    @CsvSource({
        "tgt__loads, load_key, waiting",
        "load_sequence, load_key, waiting",
        "tgt, val, retry",
    })
    void theWaitForALockIsBounded(String table, String column, String relationship) throws SQLException {
        insert("stg_a", "(1, 'c', '2024-01-11')");
        Passage windowed =
                start().through(sequence(), branches(), incremental()).succeeded();
        snowflake.hurry();
        try (Connection other = snowflake.connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN");
            statement.execute("UPDATE %s SET %2$s = %2$s".formatted(table, column));
            Passage held = windowed.through(stage("Business Key", "id", "Statement Timeout", "1 min"));
            assertThat(held.relationship()).isEqualTo(relationship);
            assertThat(target()).containsExactly("1|a", "2|b");
        }
        windowed.through(stage("Business Key", "id"), finish()).succeeded();
        assertThat(target()).containsExactly("1|c", "2|b");
    }
}
