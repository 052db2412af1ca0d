package io.incremental.nifi.contract;

import static io.incremental.nifi.contract.CompareContract.mismatch;
import static io.incremental.nifi.contract.CompareContract.rowsRead;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.CompareTables;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every kind of source gets the warehouse's checksums for equal values, and others for the least change. */
public abstract class ChecksumContract extends Contract {
    /** A column's type, two values that differ as little as they can, and more values. */
    private record Case(String type, String... values) {}

    private static final List<Case> COMMON = List.of(
            new Case("BIGINT", "1", "4294967296", "-9223372036854775807", "0"),
            new Case("DECIMAL(12,4)", "1.5", "-1.5", "100", "0", "-0.0001"),
            new Case("DECIMAL(38,2)", "0", "-0.01", "1200"),
            new Case("DECIMAL(2,2)", "0.5", "0.05", "-0.5", "0"),
            new Case("DOUBLE PRECISION", "0.1e0", "0.10000000000000002e0", "1e20", "-1.5e-7", "1024", "0"),
            new Case("BOOLEAN", "TRUE", "FALSE"),
            new Case("VARCHAR(20)", "'a'", "'A'", "''", "'N'", "'1:a,N'", "'Müller € 😀'"),
            new Case("VARCHAR(20)", "'a'", "'a '"),
            new Case("VARCHAR(20)", "''", "NULL"),
            new Case("CHAR(5)", "'ab'", "'abc'"),
            new Case("DATE", "'2024-01-10'", "'2024-01-01'", "'0987-10-20'"),
            new Case("%s", "'2024-01-10 10:00:00'", "'2024-01-10 10:00:00.000001'", "'2020-10-10 00:00:10.5'"));

    @ParameterizedTest
    @EnumSource
    void equalValuesAreNotReadAndChangedOnesAreFound(Origin origin) throws SQLException {
        check(origin, origin.open());
    }

    /** The server prints both of these as 1.5. */
    @Test
    void aFloatIsComparedByAllItsDigits() throws SQLException {
        try (Database source = Origin.MARIADB.open()) {
            source.execute(
                    "CREATE TABLE src (id INTEGER PRIMARY KEY, ratio FLOAT)",
                    "INSERT INTO src VALUES (1, 1.5), (1000, 0.1)");
            start().through(compare(source).with("Repair", "true")).succeeded();
            source.execute("UPDATE src SET ratio = 1.5000001 WHERE id = 1");
            assertThat(mismatch(start().through(compare(source)))).isEqualTo("0 0 1");
        }
    }

    private void check(Origin origin, Database source) throws SQLException {
        List<Case> cases = Stream.concat(COMMON.stream(), own(origin).stream()).toList();
        try (source) {
            source.execute("CREATE TABLE src (id INTEGER PRIMARY KEY, %s)"
                    .formatted(each(
                            cases,
                            index -> "c" + index + " " + cases.get(index).type().formatted(origin.wallClock))));
            // Each case gets a row for its change, in a range of its own. Later rows have the other values.
            for (int row = 0; row < cases.size() + 6; row++) {
                int nth = Math.max(0, row - cases.size() + 1);
                source.execute("INSERT INTO src VALUES (%d, %s)"
                        .formatted(
                                row * 1000,
                                each(
                                        cases,
                                        index -> nth < cases.get(index).values().length
                                                ? cases.get(index).values()[nth]
                                                : "NULL")));
            }
            Step compare = compare(source);
            db.setUpSessions(db.warehouse().setTimeZone("Asia/Kolkata"));
            start().through(compare.with("Repair", "true", "Sample Size", "0")).succeeded();

            Passage equal = start().through(compare).succeeded();
            assertThat(rowsRead(equal)).as("%s", equal.notes()).isEqualTo(origin == Origin.H2 ? cases.size() + 6 : 0);

            for (int index = 0; index < cases.size(); index++) {
                source.execute("UPDATE src SET c%d = %s WHERE id = %d"
                        .formatted(index, cases.get(index).values()[1], index * 1000));
            }
            assertThat(mismatch(start().through(compare.with("Repair", "true"))))
                    .isEqualTo("0 0 " + cases.size());
        }
    }

    /** The source sorts these keys in another order than the warehouse, and takes two spellings for one. */
    @Test
    void aCollationPlaysNoPart() throws SQLException {
        try (Database source = Origin.MARIADB.open()) {
            source.execute(
                    "CREATE TABLE src (id VARCHAR(9) CHARACTER SET latin1 COLLATE latin1_swedish_ci PRIMARY KEY,"
                            + " val VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci)",
                    "INSERT INTO src VALUES ('a', 'ss'), ('B', 'b'), ('ä', 'c'), ('Z', 'd'), ('_', 'e')");
            Step repair = compare(source).with("Repair", "true");
            start().through(repair).succeeded();
            assertThat(rowsRead(start().through(repair))).isZero();

            source.execute("UPDATE src SET val = 'ß' WHERE id = 'a'", "UPDATE src SET id = 'b' WHERE id = 'B'");

            assertThat(mismatch(start().through(repair))).isEqualTo("1 1 1");
            assertThat(target()).containsExactlyInAnyOrder("a|ß", "b|b", "ä|c", "Z|d", "_|e");
        }
    }

    /** Whether or not the two sides can hash these alike, a change is found and an equal row is no difference. */
    @Test
    void unusualValuesAreNeverIgnored() throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            source.execute(
                    "CREATE TYPE mood AS ENUM ('sad', 'glad')",
                    "CREATE TABLE src (id INTEGER PRIMARY KEY, doc JSONB, tags TEXT[], span INTERVAL, mood mood, price MONEY, amount NUMERIC, day DATE)",
                    "INSERT INTO src SELECT i * 1000, '{\"b\": 1, \"a\": [2]}', '{a,b}', '1 day', 'sad', 1.5, 1.50, '0044-03-15 BC' FROM generate_series(1, 8) AS i");
            Step repair = compare(source).with("Repair", "true");
            start().through(repair).succeeded();
            assertThat(mismatch(start().through(compare(source)))).isEqualTo("0 0 0");

            List<String> changes = List.of(
                    "doc = '{\"b\": 1, \"a\": [3]}'",
                    "tags = '{\"a,b\"}'",
                    "span = '24 hours'",
                    "mood = 'glad'",
                    "price = -1.5",
                    "amount = 15",
                    "day = '0044-03-15'");
            changes.forEach(change -> source.execute(
                    "UPDATE src SET %s WHERE id = %d".formatted(change, (changes.indexOf(change) + 1) * 1000)));

            assertThat(mismatch(start().through(repair))).isEqualTo("0 0 7");
        }
    }

    private static List<Case> own(Origin origin) {
        Case time = new Case("TIME", "'10:00:00'", "'10:00:01'");
        Case real = new Case("REAL", "1.1", "1.1000001", "100");
        Case uuid =
                new Case("UUID", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'");
        Case zoned =
                new Case("TIMESTAMP WITH TIME ZONE", "'2024-01-10 10:00:00+02:00'", "'2024-01-10 10:00:00.1+02:00'");
        return switch (origin) {
            case POSTGRESQL ->
                List.of(
                        time,
                        real,
                        uuid,
                        zoned,
                        new Case("BYTEA", "'\\x00ff'", "'\\x00fe'"),
                        new Case("NUMERIC", "1.50", "15", "10"));
            case DUCKDB ->
                List.of(
                        time,
                        real,
                        uuid,
                        zoned,
                        new Case("BLOB", "'\\x00\\xFF'", "'\\x00\\xFE'"),
                        new Case("UBIGINT", "18446744073709551615", "1"));
            case MARIADB, MYSQL ->
                List.of(
                        new Case("TIME(6)", "'10:00:00'", "'10:00:00.000001'"),
                        new Case("TIMESTAMP NULL", "'2024-01-10 10:00:00'", "'2024-01-10 10:00:01'"),
                        new Case("VARBINARY(4)", "X'00ff'", "X'00fe'"),
                        new Case("INT(5) UNSIGNED ZEROFILL", "7", "70"),
                        new Case("BIT(8)", "5", "6"),
                        new Case("YEAR", "2020", "2021"),
                        new Case("ENUM('a', 'b')", "'a'", "'b'"));
            case H2 -> List.of(time, zoned);
        };
    }

    private static String each(List<Case> cases, IntFunction<String> text) {
        return IntStream.range(0, cases.size()).mapToObj(text).collect(Collectors.joining(", "));
    }

    private Step compare(Database source) {
        return step(CompareTables.class, "Source", "src", "Table Name", "tgt")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
    }

    @Test
    void smallNumbersDoNotHashLikeNulls() {
        db.execute(
                "CREATE TABLE src (id INTEGER, a BIGINT, b INTEGER, w FLOAT8, x FLOAT8, y FLOAT8, z FLOAT8)",
                "INSERT INTO src (id) VALUES (0), (1000)",
                "CREATE TABLE tgt AS SELECT * FROM src",
                "UPDATE src SET a = 3, b = 2 WHERE id = 0",
                "UPDATE src SET w = 0, x = 0, y = 0, z = 0 WHERE id = 1000");

        Step compare = step(CompareTables.class, "Source", "src", "Table Name", "tgt", "Business Key", "id");
        assertThat(mismatch(start().through(compare))).isEqualTo("0 0 2");
    }
}
