package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source whose columns change. */
abstract class DriftContract extends Contract {
    private Passage load(String... properties) {
        return start().through(
                        step(RunView.class, "View Name", "rv", "Sources", "src"),
                        incremental("Watermark Column", "id"),
                        stage(properties));
    }

    private void replaceSource(String columns, String rows) {
        start("Phase", "Undeploy")
                .through(step(RunView.class, "View Name", "rv"), incremental())
                .succeeded();
        db.execute("DROP TABLE IF EXISTS src", "CREATE TABLE src (" + columns + ")");
        insert("src", rows);
    }

    @ParameterizedTest
    @CsvSource({"'', false", "id, false", "id, true"})
    void c27NewMixedCaseAndReservedColumns(String key, boolean history) {
        db.execute("CREATE TABLE src (id INTEGER, ts INTEGER)", "INSERT INTO src VALUES (1, 1), (2, 1)");
        String[] properties = {
            "Business Key", key, "Keep History", String.valueOf(history), "Version Columns", history ? "ts" : ""
        };
        load(properties).succeeded();
        db.execute(
                "ALTER TABLE src ADD COLUMN \"unitPrice\" DECIMAL(5,2)",
                "ALTER TABLE src ADD COLUMN \"order\" INTEGER");
        insert("src", "(3, 1, 1.25, 7)");
        assertThat(load(properties).succeeded().notes())
                .anyMatch(note -> note.startsWith("Added the column \"unitPrice\""));
        assertThat(db.rows("SELECT id, \"unitPrice\", \"order\" FROM tgt ORDER BY id"))
                .containsExactly("1|null|null", "2|null|null", "3|1.25|7");
    }

    @Test
    void aNewColumnWithValuesForOldRowsDoublesNoKeylessRow() {
        replaceSource("id INTEGER", "(1), (1)");
        load().succeeded();
        replaceSource("id INTEGER, val VARCHAR(5)", "(1, 'a'), (1, 'a')");
        load().succeeded();
        insert("src", "(1, 'b')");
        load().succeeded();
        load().succeeded();
        assertThat(db.rows("SELECT id FROM tgt")).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "VARCHAR(2); 'ab'; VARCHAR(9); 'abcdefghi'; abcdefghi; false",
                "SMALLINT; 1; BIGINT; 9007199254740993; 9007199254740993; false",
                "DECIMAL(4,2); 1.25; DECIMAL(9,2); 1234567.25; 1234567.25; false",
                "DECIMAL(9,1); 12345678.5; DECIMAL(4,3); 1.125; 1.125; true",
                "INTEGER; 2000000000; DECIMAL(4,3); 1.125; 1.125; true",
                "DATE; '2024-01-01'; TIMESTAMP; '2024-01-01 10:30:15'; 2024-01-01 10:30:15; true"
            })
    void typesWidenAndNeverNarrow(
            String narrow, String first, String wide, String second, String expected, boolean free) {
        replaceSource("id INTEGER, val " + narrow, "(1, " + first + ")");
        load("Business Key", "id").succeeded();
        replaceSource("id INTEGER, val " + wide, "(2, " + second + ")");
        if (free && !db.warehouse().has(TestWarehouse.Feature.FREE_WIDENING)) {
            load("Business Key", "id").failed("COLUMN_MISMATCH", "cannot be widened");
            return;
        }
        load("Business Key", "id").succeeded();
        replaceSource("id INTEGER, val " + narrow, "(3, " + first + ")");
        assertThat(load("Business Key", "id").succeeded().notes()).noneMatch(note -> note.startsWith("Widened"));
        assertThat(db.rows("SELECT CAST(val AS VARCHAR) FROM tgt WHERE id = 2").getFirst())
                .startsWith(expected);
        assertThat(db.rows("SELECT id FROM tgt WHERE val = " + first + " ORDER BY id"))
                .containsExactly("1", "3");
    }

    @ParameterizedTest
    @CsvSource({"Add And Widen", "Fail", "Ignore"})
    void aKeyIsNeverRoundedIntoAFloat(String drift) {
        db.execute("CREATE TABLE tgt (id DOUBLE PRECISION, val INTEGER)");
        replaceSource("id BIGINT, val INTEGER", "(9007199254740992, 1), (9007199254740993, 2)");
        load("Business Key", "id", "Schema Drift", drift).failed("COLUMN_MISMATCH", "\"id\"");
        assertThat(target()).isEmpty();
    }

    @Test
    void aFloatTakesOnlyDecimalsThatItCanTellApart() {
        db.execute("CREATE TABLE tgt (id INTEGER, val DOUBLE PRECISION)");
        replaceSource("id INTEGER, val DECIMAL(20,2)", "(1, 123456789012345678.91)");
        load().failed("COLUMN_MISMATCH", "cannot be widened");
        replaceSource("id INTEGER, val DECIMAL(15,2)", "(1, 1234567.89)");
        load().succeeded();
        assertThat(target()).containsExactly("1|1234567.89");
    }

    @Test
    void paddedTextDoesNotMergeKeys() {
        db.execute("CREATE TABLE tgt (id INTEGER, val CHAR(5))");
        replaceSource("id INTEGER, val VARCHAR(3)", "(1, 'a'), (2, 'a ')");
        load("Business Key", "val").succeeded();
        assertThat(target()).containsExactly("1|a", "2|a ");
    }

    @Test
    void aClockTimeThatDaylightSavingSkipsIsABoundAsTyped() {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', '2024-03-10 02:15:00'), (2, 'b', '2024-03-10 02:45:00')");
        start("from", "2024-03-10 02:30")
                .through(
                        incremental(
                                "Source", "src", "Strategy", "Parameter", "Watermark Time Zone", "America/New_York"),
                        stage())
                .succeeded();
        assertThat(target()).containsExactly("2|b");
    }

    @Test
    void aColumnThatVanishesIsKept() {
        replaceSource("id INTEGER, val VARCHAR(5)", "(1, 'a')");
        load("Business Key", "id").succeeded();
        replaceSource("id INTEGER", "(1), (2)");
        load("Business Key", "id", "Schema Drift", "Fail").failed("COLUMN_MISMATCH", "no longer has");
        assertThat(load("Business Key", "id").succeeded().notes()).anyMatch(note -> note.contains("keeps it"));
        assertThat(target()).containsExactly("1|a", "2|null");
    }

    @Test
    void driftCanFailOrBeIgnored() {
        replaceSource("id INTEGER, val INTEGER", "(1, 1)");
        load().succeeded();
        replaceSource("id INTEGER, val INTEGER, extra INTEGER", "(2, 2, 2)");
        load("Schema Drift", "Fail").failed("COLUMN_MISMATCH", "new column \"extra\"");
        replaceSource("id INTEGER, val VARCHAR(5), extra INTEGER", "(2, '2', 2)");
        load().failed("COLUMN_MISMATCH", "cannot be widened");
        assertThat(load("Schema Drift", "Ignore").succeeded().notes()).hasSize(2);
        assertThat(db.rows("SELECT * FROM tgt ORDER BY id")).containsExactly("1|1|null", "2|2|null");
    }
}
