package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is lost or doubled at the mark. Most cases run once without a key and once with one. */
abstract class WatermarkContract extends Contract {
    private Passage load(String key, String... properties) {
        return run(incremental("Source", "src").with(properties), stage("Business Key", key));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c1TieAtTheWatermark(String key) {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', '2024-01-01 10:00:00')");
        load(key);
        insert("src", "(2, 'b', '2024-01-01 10:00:00')");
        assertThat(load(key).counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(load(key).counts()).isEqualTo("read=2 skipped=2");
        assertThat(db.rows("SELECT id, val, load_sequence FROM tgt ORDER BY id"))
                .containsExactly("1|a|1", "2|b|2");
    }

    @ParameterizedTest
    @CsvSource({
        "'', TIMESTAMP, 2024-01-01 10:00:00, 2024-01-01 10:01:00, 5 min",
        "id, TIMESTAMP, 2024-01-01 10:00:00, 2024-01-01 10:01:00, 5 Minutes",
        "id, DATE, 2024-01-01, 2024-01-02, 1 hour",
        "'', BIGINT, 7, 8, 10",
        "id, BIGINT, 7, 8, 1"
    })
    void c2AndC3LateCommit(String key, String type, String early, String late, String lookback) throws SQLException {
        needs(TestWarehouse.Feature.CONCURRENCY);
        tables(type, "src");
        try (Connection slow = db.warehouse().connect();
                Statement statement = slow.createStatement()) {
            slow.setAutoCommit(false);
            statement.execute("INSERT INTO src VALUES (1, 'a', '" + early + "')");
            insert("src", "(2, 'b', '" + late + "')");
            load(key, "Lookback", lookback);
            assertThat(target()).containsExactly("2|b");
            slow.commit();
        }
        load(key, "Lookback", lookback);
        load(key, "Lookback", lookback);
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @ParameterizedTest
    @CsvSource({"America/Los_Angeles, Asia/Tokyo", "UTC, UTC"})
    void c4SessionTimeZone(String session, String jvm) {
        TimeZone before = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(jvm));
        try {
            db.setUpSessions(db.warehouse().setTimeZone(session));
            tables("TIMESTAMP", "src");
            insert("src", "(1, 'a', '2024-01-01 01:00:00'), (2, 'b', '2024-01-01 06:00:00')");
            load("");
            insert("src", "(3, 'c', '2024-01-01 12:00:00')");
            load("");
            Passage last = load("");
            assertThat(last.counts()).isEqualTo("read=1 skipped=1");
            assertThat(last.report().at("/loads/0/windowStart").asText()).startsWith("2024-01-01 12:00:00");
            assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        } finally {
            TimeZone.setDefault(before);
        }
    }

    @Test
    void zonedWatermarkSurvivesAChangeOfSessionZone() {
        tables("TIMESTAMP WITH TIME ZONE", "src");
        insert("src", "(1, 'a', '2024-11-03 08:00:00+00:00'), (2, 'b', '2024-11-03 08:30:00+00:00')");
        db.setUpSessions(db.warehouse().setTimeZone("America/Los_Angeles"));
        Passage viewed = run(incremental("Source", "src"), stage());
        assertThat(viewed.counts()).isEqualTo("read=2 inserted=2");
        insert("src", "(3, 'c', '2024-11-03 09:10:00+00:00')");
        Passage windowed = start().through(incremental("Source", "src"));
        db.setUpSessions(db.warehouse().setTimeZone("Asia/Tokyo"));
        assertThat(windowed.through(stage()).succeeded().counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c5NullCursor(String key) {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', '2024-01-01 10:00:00')");
        load(key);
        insert("src", "(2, 'b', NULL)");
        start().through(incremental("Source", "src", "Null Watermarks", "Fail")).failed("BAD_DATA", "\"ts\"");
        load(key);
        load(key);
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void c6MissedRuns() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        load("");
        IntStream.rangeClosed(2, 6).forEach(day -> insert("src", "(" + day + ", 'a', '2024-01-0" + day + "')"));
        load("");
        assertThat(db.rows("SELECT id FROM tgt ORDER BY id")).containsExactly("1", "2", "3", "4", "5", "6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c7WatermarkPerBranch(String key) {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(0, 'old', '2024-01-01'), (1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
        for (String suffix : List.of("A", "B")) {
            start("sourcesuffix", suffix)
                    .through(branches(), incremental(), stage("Business Key", key))
                    .succeeded();
        }
        insert("stg_b", "(3, 'c', '2024-01-06')");
        assertThat(run(branches(), incremental(), stage("Business Key", key)).counts())
                .isEqualTo("read=3 inserted=1 skipped=2");
        assertThat(db.rows("SELECT id, source_suffix FROM tgt ORDER BY id"))
                .containsExactly("0|A", "1|A", "2|B", "3|B");
    }

    @Test
    void sourcesHaveTheirOwnWatermarksWithoutAFilterAndBehindAQuery() {
        tables("DATE", "north_1", "south_1");
        insert("north_1", "(0, 'old', '2024-01-01'), (1, 'a', '2024-01-10')");
        insert("south_1", "(2, 'b', '2024-01-05')");
        Step[] steps = {
            step(RunView.class, "View Name", "rv", "Sources", "north_1, south_1"),
            step(RunView.class, "View Name", "shaped", "Query", "SELECT * FROM $source"),
            incremental(),
            stage()
        };
        run(steps);
        insert("south_1", "(3, 'c', '2024-01-06')");
        assertThat(run(steps).counts()).isEqualTo("read=3 inserted=1 skipped=2");
        assertThat(target()).containsExactly("0|old", "1|a", "2|b", "3|c");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "TIMESTAMP; '2024-01-01 10:00:00.000001'; '2024-01-01 10:00:00.000002'; '2024-01-01 10:00:00.000003'",
                "DECIMAL(38,10); 1234567890123456789012345.0000000001; 1234567890123456789012345.0000000002; 1234567890123456789012345.0000000003",
                "BIGINT; 9007199254740993; 9007199254740994; 9007199254740995",
                "BIGINT; -3; -2; -1",
                "DOUBLE PRECISION; 0.1; 0.30000000000000004; 0.4",
                "REAL; 0.1; 0.7; 0.9",
                "VARCHAR(20); 'a'; 'b'') --'; 'c'",
                "TIME; '10:00:00'; '10:00:00.5'; '10:00:01'"
            })
    void watermarksKeepTheirFullPrecision(String type, String first, String second, String third) {
        tables(type, "src");
        insert("src", "(1, 'a', " + first + "), (2, 'b', " + second + ")");
        load("");
        insert("src", "(3, 'tie', " + second + "), (4, 'c', " + third + ")");
        assertThat(load("").counts()).isEqualTo("read=3 inserted=2 skipped=1");
        assertThat(target()).containsExactly("1|a", "2|b", "3|tie", "4|c");
    }

    @Test
    void identicalRowsAreAllKeptOnceEach() {
        tables("DATE", "src");
        insert("src", "(1, NULL, '2024-01-01'), (1, NULL, '2024-01-01')");
        load("");
        insert("src", "(1, NULL, '2024-01-01')");
        assertThat(load("").counts()).isEqualTo("read=3 inserted=1 skipped=2");
        load("");
        assertThat(target()).containsExactly("1|null", "1|null", "1|null");
    }

    @Test
    void aSourceThatIsEmptiedAfterEachLoadLosesNoTie() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        load("");
        refill("src", "(2, 'b', '2024-01-01')");
        load("");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void strictlyNewerLeavesTiesOut() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        load("", "Strictly Newer", "true");
        insert("src", "(2, 'b', '2024-01-01'), (3, 'c', '2024-01-02')");
        assertThat(load("", "Strictly Newer", "true").counts()).isEqualTo("read=1 inserted=1");
        assertThat(target()).containsExactly("1|a", "3|c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM tgt", "DROP TABLE tgt"})
    void anEmptiedTableIsLoadedAgain(String emptying) {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
        load("id");
        db.execute(emptying);
        load("id");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aTableEmptiedAfterItsWatermarkWasReadIsNotContinued() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
        load("id");
        Passage windowed = start().through(incremental("Source", "src"));
        db.execute("DELETE FROM tgt");
        windowed.through(stage("Business Key", "id")).failed("BAD_DATA", "emptied");
        load("id");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aQueryMayJoinTheWindowToTablesThatChange() {
        tables("DATE", "src");
        db.execute(
                "CREATE TABLE names (id INTEGER, label VARCHAR(10))",
                "INSERT INTO names VALUES (1, 'one'), (2, 'two')");
        insert("src", "(1, 'a', '2024-01-01')");
        Step join = step(
                RunView.class,
                "View Name",
                "joined",
                "Query",
                "SELECT i.*, n.label FROM $source i JOIN names n ON n.id = i.id");
        run(incremental("Source", "src"), join, stage());
        db.execute("UPDATE names SET label = 'uno' WHERE id = 1");
        insert("src", "(2, 'b', '2024-01-01')");
        run(incremental("Source", "src"), join, stage());
        assertThat(db.rows("SELECT id, label FROM tgt ORDER BY id")).containsExactly("1|one", "2|two");
    }

    @Test
    void aKeylessRowThatMayBeNewOrChangedStopsTheLoad() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        Step join = step(
                RunView.class,
                "View Name",
                "joined",
                "Query",
                "SELECT id, ts, $parameters.label AS label FROM $source");
        start("label", "one")
                .through(incremental("Source", "src"), join, stage())
                .succeeded();
        start("label", "uno")
                .through(incremental("Source", "src"), join, stage())
                .failed("BAD_DATA", "Business Key");
        assertThat(db.rows("SELECT id, label FROM tgt")).containsExactly("1|one");
    }

    @Test
    void aQueryThatDropsTheWatermarkFails() {
        tables("DATE", "src");
        start().through(
                        incremental("Source", "src"),
                        step(RunView.class, "View Name", "joined", "Query", "SELECT id FROM $source"),
                        stage())
                .failed("UNKNOWN_COLUMN", "\"ts\"");
        assertThat(db.objects()).doesNotContain("tgt");
    }

    @Test
    void aViewFromAnEarlierRunIsNotLoadedTwice() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        load("");
        run(stage("Source", "inc"));
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aSecondLayerCanFollowTheFirstOnesLoadSequence() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01')");
        load("id");
        Step[] second = {
            incremental(
                    "View Name",
                    "inc2",
                    "Source",
                    "tgt",
                    "Persistent Table",
                    "tgt2",
                    "Watermark Column",
                    "LOAD_SEQUENCE"),
            stage("Table Name", "tgt2")
        };
        run(second);
        insert("src", "(2, 'b', '2024-01-02')");
        load("id");
        run(second);
        assertThat(db.rows("SELECT id, load_sequence FROM tgt2 ORDER BY id")).containsExactly("1|1", "2|3");
    }
}
