package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.CompareTables;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** CompareTables. */
public abstract class CompareContract extends Contract {
    @Test
    void reportsAndRepairsTwoTablesOfTheWarehouse() {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR(40), amount DECIMAL(10,2))",
                "CREATE TABLE tgt (id BIGINT, val VARCHAR(80), amount DECIMAL(12,2), note VARCHAR(9))");
        insert("src", "(1, 'a', 1.5), (2, 'b', 2), (3, 'c', 3), (NULL, 'n', 0)");
        insert("tgt", "(1, 'a', 1.5, 'mine'), (2, 'B', 2, 'mine'), (4, 'd', 4, NULL), (NULL, 'n', 0, NULL)");
        Step compare = compare("Business Key", "id");

        Passage found = start().through(compare);
        assertThat(found.relationship()).as(found.error()).isEqualTo("different");
        assertThat(mismatch(found)).isEqualTo("1 1 1");
        assertThat(found.notes().stream().map(note -> note.replace("ID", "id").replace("VAL", "val")))
                .contains(
                        "Missing: id = '3'.",
                        "Extra: id = '4'.",
                        "Changed: id = '2': val is 'b' in the source and 'B' in the table.");
        assertThat(mismatch(start().through(compare()))).isEqualTo("2 2 0");
        assertThat(target()).containsExactly("1|a", "2|B", "4|d", "null|n");

        Passage repaired = run(compare.with("Repair", "true"));
        assertThat(repaired.counts()).isEqualTo("read=4 inserted=1 updated=1 deleted=1 skipped=1");
        assertThat(db.rows("SELECT id, val, note FROM tgt ORDER BY id NULLS LAST"))
                .containsExactly("1|a|mine", "2|b|mine", "3|c|null", "null|n|null");
        assertThat(mismatch(start().through(compare).succeeded())).isEqualTo("0 0 0");
    }

    @Test
    void readsOnlyTheRangesThatDiffer() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute(
                    "CREATE TABLE src AS SELECT i * i AS id, 'k' || i AS code, i % 2 AS half, 'v' AS val FROM range(8000) AS r (i)");
            Step compare = compare("Business Key", "id")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            db.execute(
                    "CREATE TABLE tgt (id BIGINT, code VARCHAR(9), half BIGINT, val VARCHAR(9))",
                    "CREATE TABLE digits (d INTEGER)");
            insert(
                    "digits",
                    IntStream.range(0, 20).mapToObj(digit -> "(" + digit + ")").collect(Collectors.joining(", ")));
            db.execute(
                    "INSERT INTO tgt SELECT i * i, 'k' || CAST(i AS VARCHAR), i % 2, 'v'"
                            + " FROM (SELECT a.d * 400 + b.d * 20 + c.d AS i FROM digits AS a, digits AS b, digits AS c) AS numbers");
            source.execute(
                    "UPDATE src SET val = 'w' WHERE id IN (4, 49000000)",
                    "DELETE FROM src WHERE id = 100",
                    "INSERT INTO src VALUES (9000000000000000000, 'far', 0, 'v')");

            for (String key : List.of("id", "code", "half, code", "")) {
                Passage found = start().through(compare.with("Business Key", key));
                assertThat(mismatch(found)).as(key).isEqualTo(key.isEmpty() ? "3 3 0" : "1 1 2");
                assertThat(rowsRead(found)).as(key).isLessThan(400);
            }
        }
    }

    @Test
    void failsWhereNoRightAnswerIsKnown() {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR(40), ts DATE)",
                "CREATE TABLE tgt (id INTEGER, val VARCHAR(40))",
                "CREATE TABLE odd (id INTEGER, ts INTEGER)");
        assertThat(start().through(compare()).relationship())
                .as("a column is lacking")
                .isEqualTo("different");
        start().through(compare("Table Name", "odd")).failed("COLUMN_MISMATCH", "cannot be compared");
        start().through(compare("Table Name", "absent")).failed("MISSING_OBJECT", "Table Name");
        start().through(compare("Business Key", "di")).failed("UNKNOWN_COLUMN", "di");

        insert("src", "(1, 'a', NULL), (1, 'b', NULL)");
        start().through(compare("Business Key", "id", "Repair", "true")).failed("BAD_DATA", "more than one row");
        assertThat(target()).isEmpty();
    }

    /** The missing, extra and changed rows. */
    static String mismatch(Passage passage) {
        assertThat(passage.error()).isNull();
        return Stream.of("missing", "extra", "changed")
                .map(kind -> passage.attributes().get("incremental.compare." + kind))
                .collect(Collectors.joining(" "));
    }

    static long rowsRead(Passage passage) {
        return Long.parseLong(String.join(" ", passage.notes()).replaceFirst("(?s).* (\\d+) were read.*", "$1"));
    }

    private Step compare(String... properties) {
        return step(CompareTables.class, "Source", "src", "Table Name", "tgt").with(properties);
    }

    @Test
    void numbersOfTwoTypesAreNotRoundedToEachOther() {
        db.execute(
                "CREATE TABLE src (id INTEGER, whole DECIMAL(38,0), big BIGINT, amount DECIMAL(12,2))",
                "CREATE TABLE tgt (id INTEGER, whole DECIMAL(12,2), big DOUBLE PRECISION, amount REAL)");
        String equal = "(1, 10, 9007199254740992, 0.1), (2, NULL, -5, NULL), ";
        insert("src", equal + "(3, 1, 0, 0), (4, 0, 9007199254740993, 0), (5, 0, 0, 1234567.89)");
        insert("tgt", equal + "(3, 1.25, 0, 0), (4, 0, 9007199254740992, 0), (5, 0, 0, 1234567.875)");

        Passage found = start().through(compare("Business Key", "id"));

        assertThat(mismatch(found)).isEqualTo("0 0 3");
        assertThat(found.notes()).anyMatch(note -> note.contains("'9007199254740993' in the source"));
    }
}
