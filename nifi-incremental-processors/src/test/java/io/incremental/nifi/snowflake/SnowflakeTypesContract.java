package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Snowflake's own types survive a load exactly, as marks and in the comparison of rows. */
abstract class SnowflakeTypesContract extends Contract {
    private Passage load(String key, String... properties) {
        return run(incremental("Source", "src").with(properties), stage("Business Key", key));
    }

    private List<String> type(String table, String column) {
        return db.rows(("SELECT data_type, character_maximum_length, numeric_precision, numeric_scale,"
                        + " datetime_precision FROM information_schema.columns"
                        + " WHERE table_schema = CURRENT_SCHEMA() AND table_name = '%s' AND column_name = '%s'")
                .formatted(table, column));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "TIMESTAMP_NTZ(9); 2024-01-01 10:00:00.123456788; 2024-01-01 10:00:00.123456789",
                "TIMESTAMP_LTZ(9); 2024-11-03 01:30:00.999999998-08:00; 2024-11-03 01:30:00.999999999-08:00",
                "TIMESTAMP_TZ(9); 2024-01-01 19:00:00.000000001+09:00; 2024-01-01 05:00:00.000000002-05:00",
                "TIME(9); 10:00:00.000000001; 10:00:00.000000002",
                "NUMBER(38,0); 99999999999999999999999999999999999998; 99999999999999999999999999999999999999",
                "NUMBER(38,37); 0.0000000000000000000000000000000000001; 0.0000000000000000000000000000000000002"
            })
    void aWatermarkKeepsItsLastDigit(String type, String before, String mark) {
        tables(type, "src");
        insert("src", "(1, 'a', '" + before + "'), (2, 'b', '" + mark + "')");
        load("");
        insert("src", "(3, 'tie', '" + mark + "')");
        db.setUpSessions(db.warehouse().setTimeZone("Asia/Kathmandu"));
        assertThat(load("").counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(target()).containsExactly("1|a", "2|b", "3|tie");
        assertThat(type("TGT", "TS")).hasSize(1).isEqualTo(type("SRC", "TS"));
    }

    @Test
    void aTableWithCoarserTimesIsRefused() {
        tables("TIMESTAMP_NTZ(9)", "src");
        tables("TIMESTAMP_NTZ(3)", "tgt");
        start().through(stage("Source", "src")).failed("COLUMN_MISMATCH", "(3)");
    }

    @Test
    void aParameterKeepsNineDigits() {
        Step query = step(
                RunSql.class,
                "Parameter Query",
                "SELECT CAST('2024-01-01 10:00:00.123456789' AS TIMESTAMP_NTZ(9)) AS newest");
        assertThat(start().through(query).succeeded().attributes())
                .containsEntry("incremental.param.newest", "2024-01-01 10:00:00.123456789");
    }

    @Test
    void valuesLeaveExactly() throws SQLException {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR(9), amount NUMBER(38,10), on_day DATE, bytes BINARY(4),"
                        + " flag BOOLEAN, at_time TIMESTAMP_NTZ(9), ts TIMESTAMP_TZ(9))",
                "INSERT INTO src SELECT 1, 'a\\\\b', -1234567890123456789012345678.0123456789, '9999-12-31', TO_BINARY('00ff', 'HEX'),"
                        + " TRUE, '2024-03-10 02:30:00.000001', '2024-01-01 05:30:00.5+05:30'");
        try (Database target = Origin.POSTGRESQL.open()) {
            Step extract = new Step(
                    target,
                    ExtractTable.class,
                    Map.of("Source", "src", "Table Name", "tgt", "Watermark Column", "ts"),
                    runner -> Step.addPool(runner, "Source Connection Pool", db));
            start().through(extract).succeeded();
            db.execute("INSERT INTO src (id, ts) VALUES (2, '2024-01-01 00:00:00.5+00:00')");
            assertThat(start().through(extract).succeeded().counts()).isEqualTo("read=2 inserted=1 skipped=1");
            assertThat(
                            target.rows(
                                    "SELECT val, amount, on_day, bytes, flag, at_time, ts AT TIME ZONE 'UTC' FROM tgt WHERE id = 1"))
                    .containsExactly("a\\b|-1234567890123456789012345678.0123456789|9999-12-31|\\x00ff|true"
                            + "|2024-03-10 02:30:00.000001|2024-01-01 00:00:00.5");
        }
    }

    @Test
    void extractedValuesArriveExactly() throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            String text = "it's \"x\",\t\\N\n\uD83D\uDE00";
            source.execute(
                    "CREATE TABLE src (id INTEGER, val TEXT, amount NUMERIC(38,10), at_time TIMESTAMP, zoned TIMESTAMPTZ,"
                            + " bytes BYTEA, flag BOOLEAN, doc JSON, on_day DATE)",
                    "INSERT INTO src VALUES (1, " + Syntaxes.POSTGRESQL.literal(text)
                            + ", -1234567890123456789012345678.0123456789,"
                            + " '2024-03-10 02:30:00.000001', '2024-01-01 05:30:00.5+05:30', '\\x00ff5c22', TRUE, '{\"a\": 7}',"
                            + " '9999-12-31')",
                    "INSERT INTO src (id, val) VALUES (2, ''), (3, NULL)");
            start().through(step(ExtractTable.class, "Source", "src", "Table Name", "tgt", "Business Key", "id")
                            .using(runner -> Step.addPool(runner, "Source Connection Pool", source)))
                    .succeeded();
            assertThat(target()).containsExactly("1|" + text, "2|", "3|null");
            assertThat(db.rows("""
        SELECT id FROM tgt
        WHERE amount = -1234567890123456789012345678.0123456789 AND flag AND on_day = '9999-12-31'
            AND at_time = CAST('2024-03-10 02:30:00.000001' AS TIMESTAMP_NTZ(9))
            AND zoned = CAST('2024-01-01 00:00:00.5+00:00' AS TIMESTAMP_TZ(9))
            AND bytes = TO_BINARY('00ff5c22', 'HEX') AND CAST(doc:a AS INTEGER) = 7""")).containsExactly("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TIMESTAMP_NTZ(9)", "TIMESTAMP_LTZ(9)", "TIMESTAMP_TZ(9)"})
    void aLookbackKeepsNineDigits(String type) {
        tables(type, "src");
        insert("src", "(1, 'mark', '2024-01-01 10:01:00.000000005')");
        load("id");
        insert("src", "(2, 'in', '2024-01-01 10:00:00.000000005'), (3, 'out', '2024-01-01 10:00:00.000000004')");
        load("id", "Lookback", "1 min");
        assertThat(target()).containsExactly("1|mark", "2|in", "3|out");
        assertThat(load("id", "Lookback", "1 min").counts()).isEqualTo("read=2 skipped=2");
    }

    @ParameterizedTest
    @CsvSource({"0.12345678996, 0.12345678997", "-0.12345678904, -0.12345678903", "1700000000.6, 1700000000.7"})
    void aFloatWatermarkIsNeverRoundedUp(String mark, String next) {
        tables("FLOAT", "src");
        insert("src", "(1, 'a', " + mark + ")");
        load("");
        insert("src", "(2, 'tie', " + mark + "), (3, 'c', " + next + ")");
        load("");
        load("");
        assertThat(target()).containsExactly("1|a", "2|tie", "3|c");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "VARIANT; PARSE_JSON('1'); PARSE_JSON('\"1\"')",
                "VARIANT; PARSE_JSON('null'); NULL",
                "ARRAY; PARSE_JSON('[1,2]'); PARSE_JSON('[2,1]')",
                "OBJECT; PARSE_JSON('{\"a\":{\"b\":1}}'); PARSE_JSON('{\"a\":{\"b\":2}}')",
                "BINARY(4); TO_BINARY('00FF', 'HEX'); TO_BINARY('00FF00', 'HEX')",
                "NUMBER(38,10); 1234567890123456789012345678.0000000001; 1234567890123456789012345678.0000000002",
                "TIMESTAMP_NTZ(9); '2024-01-01 10:00:00.000000001'; '2024-01-01 10:00:00.000000002'",
                "TIMESTAMP_LTZ(9); '2024-01-01 10:00:00.000000001+00:00'; '2024-01-01 10:00:00.000000002+00:00'",
                "TIMESTAMP_TZ(9); '2024-01-01 10:00:00.000000001+02:00'; '2024-01-01 10:00:00.000000002+02:00'"
            })
    void theSmallestChangeIsSeenAndNoOther(String type, String first, String second) {
        String one = "CAST(" + first + " AS " + type + ")";
        String other = "CAST(" + second + " AS " + type + ")";
        db.execute(
                "CREATE TABLE src (id INTEGER, val " + type + ", ts INTEGER)",
                "INSERT INTO src SELECT 1, " + one + ", 1 UNION ALL SELECT 2, " + one + ", 1");
        load("id");
        Passage appended = run(incremental("Source", "src", "Persistent Table", "kept"), stage("Table Name", "kept"));
        assertThat(appended.counts()).isEqualTo("read=2 inserted=2");
        db.execute("UPDATE src SET val = " + other + " WHERE id = 2");
        assertThat(load("id").counts()).isEqualTo("read=2 updated=1 skipped=1");
        assertThat(db.rows("SELECT id FROM tgt WHERE EQUAL_NULL(val, " + other + ")"))
                .containsExactly("2");
        appended = run(incremental("Source", "src", "Persistent Table", "kept"), stage("Table Name", "kept"));
        assertThat(appended.counts()).isEqualTo("read=2 inserted=1 skipped=1");
        assertThat(type("TGT", "VAL")).hasSize(1).isEqualTo(type("SRC", "VAL"));
    }

    @Test
    void aNewColumnGetsItsExactType() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        load("id");
        List<String> types = List.of(
                "VARIANT", "ARRAY", "OBJECT", "BINARY(16)", "NUMBER(38,12)", "TIMESTAMP_LTZ(9)", "TIMESTAMP_TZ(3)");
        types.forEach(type -> db.execute("ALTER TABLE src ADD COLUMN c" + types.indexOf(type) + " " + type));
        load("id");
        for (int column = 0; column < types.size(); column++) {
            assertThat(type("TGT", "C" + column)).hasSize(1).isEqualTo(type("SRC", "C" + column));
        }
    }

    @Test
    void namesThatDifferInCaseAreDifferentColumns() {
        db.execute(
                "CREATE TABLE src (id INTEGER, \"id\" INTEGER, ts INTEGER)",
                "INSERT INTO src VALUES (1, 7, 1), (2, 7, 2)");
        load("\"id\"");
        assertThat(db.rows("SELECT id, \"id\" FROM tgt")).containsExactly("2|7");
    }

    @Test
    void aKeyIsNotTakenFromASchemaOfASimilarName() throws SQLException {
        db.execute("CREATE SCHEMA a_b");
        db.execute("CREATE TABLE a_b.src (id INTEGER, val VARCHAR)", "INSERT INTO a_b.src VALUES (1, 'a'), (1, 'b')");
        try (Database target = Origin.DUCKDB.open()) {
            start().through(extractTo(target).with("Source", "a_b.src", "Business Key", ""))
                    .succeeded();

            assertThat(target.rows("SELECT id, val FROM copy ORDER BY val")).containsExactly("1|a", "1|b");
        }
    }

    private Step extractTo(Database target) {
        return new Step(
                target,
                ExtractTable.class,
                Map.of("Source", "src", "Table Name", "copy", "Business Key", "id"),
                runner -> Step.addPool(runner, "Source Connection Pool", db));
    }

    @Test
    void aFloatLeavesWithAllItsDigits() throws SQLException {
        List<String> values =
                List.of("0.30000000000000004", "-1.2345678901234568E-300", "0.5", "Infinity", "NaN", "null");
        db.execute("CREATE TABLE src (id INTEGER, val FLOAT)");
        values.forEach(value -> db.execute("INSERT INTO src SELECT %d, CAST(%s AS FLOAT)"
                .formatted(
                        values.indexOf(value),
                        value.equals("null") ? value : "'" + value.replace("Infinity", "inf") + "'")));
        try (Database target = Origin.DUCKDB.open()) {
            start().through(extractTo(target)).succeeded();
            assertThat(target.rows("SELECT val FROM copy ORDER BY id")).isEqualTo(values);
        }
        Step query = step(RunSql.class, "Parameter Query", "SELECT id, val FROM src WHERE id = 0");
        Map<String, String> attributes = start().through(query).succeeded().attributes();
        assertThat(attributes).containsEntry("incremental.param.id", "0");
        assertThat(Double.valueOf(attributes.get("incremental.param.val"))).isEqualTo(0.1 + 0.2);
    }

    @Test
    void aFloatWatermarkIsExact() {
        tables("FLOAT", "src");
        insert("src", "(1, 'below', 0.12345678901), (2, 'highest', 0.12345678902)");
        load("");
        assertThat(load("").counts()).isEqualTo("read=1 skipped=1");
    }

    @Test
    void decimalFloatsAndUuidsKeepTheirTypesAndValues() throws SQLException {
        String uuid = "c73d9175-0a1d-48c6-8d30-df165461328b";
        db.execute(
                "CREATE TABLE src (id UUID, val VARCHAR(9), ts DECFLOAT)",
                "INSERT INTO src SELECT '" + uuid + "', 'a', CAST('1234567.12345678901234567' AS DECFLOAT)");
        load("id");
        assertThat(load("id").counts()).isEqualTo("read=1 skipped=1");
        assertThat(type("TGT", "ID").getFirst()).startsWith("UUID");
        assertThat(type("TGT", "TS").getFirst()).startsWith("DECFLOAT");

        db.execute("CREATE TABLE whole (id UUID, val VARCHAR(9), ts NUMBER(20,2))");
        start().through(stage("Source", "src", "Table Name", "whole")).failed("COLUMN_MISMATCH", "DECFLOAT");

        try (Database target = Origin.DUCKDB.open()) {
            start().through(extractTo(target)).succeeded();
            assertThat(target.rows("SELECT id, ts FROM copy")).containsExactly(uuid + "|1234567.123456789012345670");
        }
        start().through(extractTo(db)).succeeded();
        assertThat(type("COPY", "TS").getFirst()).startsWith("DECFLOAT");
    }

    @Test
    void anotherDatabasesUuidFitsAUuidColumn() throws SQLException {
        String uuid = "c73d9175-0a1d-48c6-8d30-df165461328b";
        db.execute("CREATE TABLE tgt (id UUID, val VARCHAR(9))");
        try (Database source = Origin.DUCKDB.open()) {
            source.execute("CREATE TABLE src AS SELECT CAST('" + uuid + "' AS UUID) AS id, 'a' AS val");
            Step extract = step(ExtractTable.class, "Source", "src", "Table Name", "tgt", "Business Key", "id")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            start().through(extract).succeeded();
            start().through(extract).succeeded();
        }
        assertThat(target()).containsExactly(uuid + "|a");
    }
}
