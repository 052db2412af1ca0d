package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each value is compared, in the warehouse, with a literal that never passed through the bundle. */
class ExactValuesTest extends SourceContract {
    private static final String TEXT = "a\"b'c,\t\n\r\n\\N\\.\n\\.\n\\ \uD83D\uDE00";

    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    /** The source's type and literal, and the literal that the warehouses must find equal. */
    private record Value(String type, String literal, String expected, String inDuckDb) {
        Value(String type, String literal, String expected) {
            this(type, literal, expected, expected);
        }

        Value(String type, String literal) {
            this(type, literal, literal);
        }
    }

    static Stream<Arguments> pairs() {
        return Arrays.stream(Origin.values())
                .flatMap(origin ->
                        Stream.of(Syntaxes.POSTGRESQL, Syntaxes.DUCKDB).map(syntax -> Arguments.of(origin, syntax)));
    }

    private static List<Value> values(Origin origin) {
        String text = Syntaxes.DUCKDB.literal("\uFEFF" + TEXT);
        List<Value> values = new ArrayList<>(List.of(
                new Value("VARCHAR(60)", origin.speaksMySql() ? text.replace("\\", "\\\\") : text, text),
                new Value("VARCHAR(5)", "''"),
                new Value("VARCHAR(5)", "' '"),
                new Value("VARCHAR(5)", "'NULL'"),
                new Value("DECIMAL(38,10)", "-1234567890123456789012345678.0123456789"),
                new Value("BIGINT", "-9223372036854775807"),
                new Value("SMALLINT", "-32768"),
                new Value("DOUBLE PRECISION", "1.7976931348623157e308", "'1.7976931348623157e308'"),
                new Value(origin.speaksMySql() ? "FLOAT" : "REAL", "16777.215", "CAST('16777.215' AS REAL)"),
                new Value("BOOLEAN", "TRUE"),
                new Value("BOOLEAN", "FALSE"),
                new Value("DATE", "'0001-01-01'"),
                new Value("DATE", "'1582-10-10'"),
                new Value("DATE", "'9999-12-31'"),
                new Value(origin == Origin.DUCKDB ? "TIME" : "TIME(6)", "'23:59:59.999999'"),
                new Value(origin.wallClock, "'2024-03-10 02:30:00.000001'"),
                new Value(origin.wallClock, "'9999-12-31 23:59:59.999999'"),
                new Value(origin == Origin.MYSQL ? "CHAR(36)" : "UUID", "'123e4567-e89b-12d3-a456-426614174000'")));

        BiFunction<String, String, Value> binary =
                (type, literal) -> new Value(type, literal, "'\\x00ff5c22'", "unhex('00ff5c22')");
        String json = "'{\"a\": [1.10, \"x\"]}'";
        values.addAll(
                switch (origin) {
                    case POSTGRESQL ->
                        List.of(
                                binary.apply("BYTEA", "'\\x00ff5c22'"),
                                new Value("BYTEA", "''"),
                                new Value("JSON", json, "text " + json),
                                new Value("TIMESTAMPTZ", "'1800-01-01 00:00:00.5+05:30'"),
                                new Value("TIMESTAMPTZ", "'infinity'"),
                                new Value("DATE", "'-infinity'"),
                                new Value("DATE", "'0044-03-15 BC'", "'0044-03-15 BC'", "'0044-03-15 (BC)'"),
                                new Value(
                                        "TIMESTAMPTZ",
                                        "'0044-03-15 10:00:00+00 BC'",
                                        "'0044-03-15 10:00:00+00 BC'",
                                        "'0044-03-15 (BC) 10:00:00+00'"),
                                new Value("DOUBLE PRECISION", "'NaN'"),
                                new Value("REAL", "'-Infinity'"),
                                new Value("mood", "'glad'"),
                                new Value("positive", "7"),
                                new Value("MONEY", "'12.34'", "CAST('12.34' AS money)", "12.34"),
                                new Value("INTERVAL", "'1 month 2 days'", "'P1M2D'"));
                    case MARIADB, MYSQL ->
                        List.of(
                                binary.apply("VARBINARY(9)", "X'00ff5c22'"),
                                binary.apply("BLOB", "X'00ff5c22'"),
                                new Value(
                                        "JSON",
                                        json,
                                        "text " + (origin == Origin.MYSQL ? json.replace("1.10", "1.1") : json)),
                                new Value(
                                        "TIMESTAMP(6) NULL",
                                        "'2024-01-01 05:30:00.000001'",
                                        "'2024-01-01 00:00:00.000001+00'"),
                                new Value("TINYINT UNSIGNED", "255"),
                                new Value("SMALLINT UNSIGNED", "65535"),
                                new Value("MEDIUMINT UNSIGNED", "16777215"),
                                new Value("INT UNSIGNED", "4294967295"),
                                new Value("BIGINT UNSIGNED", "18446744073709551615"),
                                new Value("INT(5) ZEROFILL", "42"),
                                new Value("DECIMAL(65,30)", "12.5"),
                                new Value("BIT(1)", "1", "TRUE"),
                                new Value("BIT(12)", "2049"),
                                new Value("YEAR", "2155"),
                                new Value("ENUM('x', 'y')", "'y'"),
                                new Value("LONGTEXT", "REPEAT('x', 3000000)"));
                    case DUCKDB ->
                        List.of(
                                binary.apply("BLOB", "unhex('00ff5c22')"),
                                new Value("JSON", json, "text " + json),
                                new Value("TIMESTAMPTZ", "'1800-01-01 00:00:00.5+05:30'"),
                                new Value("TIMESTAMPTZ", "'-infinity'"),
                                new Value(
                                        "TIMESTAMP",
                                        "'0044-03-15 (BC) 10:00:00'",
                                        "'0044-03-15 10:00:00 BC'",
                                        "'0044-03-15 (BC) 10:00:00'"),
                                new Value("UBIGINT", "18446744073709551615"),
                                new Value("UTINYINT", "255"),
                                new Value("HUGEINT", "170141183460469231731687303715884105727"),
                                new Value("DOUBLE", "'-inf'"),
                                new Value("ENUM('x', 'y')", "'y'"));
                    case H2 ->
                        List.of(
                                binary.apply("VARBINARY(9)", "X'00ff5c22'"),
                                new Value("TIMESTAMP WITH TIME ZONE", "'1800-01-01 00:00:00.5+05:30'"));
                });
        return values;
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void valuesAndNullsArriveUnchanged(Origin origin, Syntax warehouse) throws SQLException {
        into(warehouse);
        List<Value> values = values(origin);
        source = origin.open();
        if (origin == Origin.POSTGRESQL) {
            source.execute("CREATE TYPE mood AS ENUM ('glad')", "CREATE DOMAIN positive AS integer CHECK (VALUE > 0)");
            source.setUpSessions(
                    "SET TimeZone = 'Asia/Kolkata'; SET bytea_output = 'escape'; SET extra_float_digits = -5");
        }
        source.execute("CREATE TABLE src ("
                + IntStream.range(0, values.size())
                        .mapToObj(index -> "c" + index + " " + values.get(index).type())
                        .collect(Collectors.joining(", "))
                + ", ts INTEGER)");
        add("(" + values.stream().map(Value::literal).collect(Collectors.joining(", ")) + ", 1)");
        source.execute("INSERT INTO src (ts) VALUES (1)");
        pull();
        assertThat(pull().counts())
                .as("the same values again, through the stage")
                .isEqualTo("read=2 skipped=2");

        for (int index = 0; index < values.size(); index++) {
            Value value = values.get(index);
            String expected = warehouse == Syntaxes.DUCKDB ? value.inDuckDb() : value.expected();
            String column = expected.startsWith("text ") ? "CAST(c" + index + " AS text)" : "c" + index;
            assertThat(db.rows("SELECT COUNT(CASE WHEN %s = %s THEN 1 END), COUNT(*) - COUNT(c%d) FROM tgt"
                            .formatted(column, expected.replaceFirst("^text ", ""), index)))
                    .as("%s", value)
                    .containsExactly("1|1");
        }
    }

    @Test
    void aDecimalWithoutPrecisionArrivesWhole() {
        source(
                Origin.POSTGRESQL,
                "amount NUMERIC,  seen TIMESTAMPTZ, bytes BYTEA, flag BOOLEAN, ts INTEGER",
                "(12345678901234567890.123456789012345678, '0044-03-15 10:00:00+00 BC', '\\x00', TRUE, 1)");
        pull();
        assertThat(db.rows("SELECT amount,  seen =  '0044-03-15 (BC) 10:00:00+00', hex(bytes), flag FROM tgt"))
                .containsExactly("12345678901234567890.123456789012345678|true|00|true");
        add("(0.1234567890123456789, NULL, NULL, NULL, 2)");
        pull();
        assertThat(db.rows("SELECT amount FROM tgt ORDER BY ts"))
                .containsExactly("12345678901234567890.123456789012345678", "0.1234567890123456789");
    }

    @Test
    void nanosecondsAreDroppedOnlyOnRequest() throws SQLException {
        into(Syntaxes.POSTGRESQL);
        source(Origin.DUCKDB, "ts TIMESTAMP_NS", "('2024-01-01 10:00:00.123456999')");
        extract().send(start()).failed("BAD_DATA", "ts", "Truncate To Microseconds");
        pull("Truncate To Microseconds", "true");
        pull("Truncate To Microseconds", "true");
        assertThat(db.rows("SELECT ts FROM tgt")).containsExactly("2024-01-01 10:00:00.123456");
    }

    @Test
    void postgresqlKeepsItsOwnTypes() throws SQLException {
        into(Syntaxes.POSTGRESQL);
        source(
                Origin.POSTGRESQL,
                "tags TEXT[], span INT4RANGE, amount NUMERIC, code CHAR(3), ts INTEGER",
                "('{a,NULL}', '[1,5)', 'NaN', 'x', 1)");
        pull();
        assertThat(db.rows("SELECT tags, span, amount, code FROM tgt")).containsExactly("{a,NULL}|[1,5)|NaN|x  ");
    }

    @Test
    void aValueThatTheWarehouseCannotHoldIsRefusedByColumnName() throws SQLException {
        into(Syntaxes.POSTGRESQL);
        source(Origin.MARIADB, "odd TEXT, ts INTEGER", "('a\\0b', 1)");
        extract().send(start()).failed("BAD_DATA", "'odd'", "NUL");
        assertThat(db.objects()).doesNotContain("tgt");
    }

    @Test
    void aSingleColumnKeepsItsNulls() {
        source(Origin.POSTGRESQL, "ts TEXT", "(NULL), (''), (NULL)");
        pull();
        assertThat(db.rows("SELECT COUNT(*), COUNT(ts) FROM tgt")).containsExactly("3|1");
    }

    @Test
    void leavesTheSourcesSessionAsItWas() {
        source(Origin.MARIADB, "(1, 'a', NULL)");
        pull();
        assertThat(source.rows("SELECT @@session.time_zone, @@autocommit")).containsExactly("+05:30|1");
    }

    private void into(Syntax warehouse) throws SQLException {
        if (warehouse == Syntaxes.POSTGRESQL) {
            db.close();
            db = new Database(Warehouses.postgresql());
        }
    }
}
