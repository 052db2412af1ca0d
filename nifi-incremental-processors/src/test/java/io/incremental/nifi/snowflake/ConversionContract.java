package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ExtractTable;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that Snowflake converts, or compares, in a way of its own. */
abstract class ConversionContract extends Contract {
    private Step extract(Database from, Database to) {
        return new Step(
                to,
                ExtractTable.class,
                Map.of("Source", "src", "Table Name", "tgt", "Business Key", "id"),
                runner -> Step.addPool(runner, "Source Connection Pool", from));
    }

    @Test
    void aDecimalFloatThatNoDecimalHoldsLeavesAsText() throws SQLException {
        db.execute(
                "CREATE TABLE src (id INTEGER, val DECFLOAT)",
                "INSERT INTO src SELECT 1, CAST('100000000000000000000.5' AS DECFLOAT)",
                "INSERT INTO src SELECT 2, CAST('10' AS DECFLOAT)");
        try (Database target = Origin.DUCKDB.open()) {
            start().through(extract(db, target)).succeeded();
            assertThat(target.rows("SELECT val FROM tgt ORDER BY id"))
                    .satisfiesExactly(
                            first -> assertThat(new BigDecimal(first)).isEqualByComparingTo("100000000000000000000.5"),
                            second -> assertThat(second).isEqualTo("10"));
        }
    }

    @Test
    void aNullInAnArrayLeavesAsJsonsNull() throws SQLException {
        db.execute("CREATE TABLE src AS SELECT 1 AS id, CAST(ARRAY_CONSTRUCT('\"undefined $1', NULL) AS ARRAY) AS val");
        try (Database target = Origin.DUCKDB.open()) {
            start().through(extract(db, target)).succeeded();
            assertThat(target.rows("SELECT val FROM tgt")).containsExactly("[\"\\\"undefined $1\",null]");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.5", "0.12345678901234567890123456789012345678"})
    void thirtyEightDecimalsArriveExactly(String value) throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            source.execute(
                    "CREATE TABLE src (id INTEGER, val NUMERIC(38,38))", "INSERT INTO src VALUES (1, " + value + ")");
            start().through(extract(source, db)).succeeded();
        }
        assertThat(new BigDecimal(db.rows("SELECT val FROM tgt").getFirst())).isEqualByComparingTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"VECTOR(FLOAT, 2)", "ARRAY(FLOAT)"})
    void aValueWithNoCastToTextIsPrinted(String type) {
        db.execute(
                "CREATE TABLE src AS SELECT 1 AS id, CAST([1.5, 2.5] AS " + type + ") AS val",
                "CREATE TABLE tgt (id INTEGER, val VARCHAR)");
        start().through(stage("Source", "src")).succeeded();
        assertThat(db.rows("SELECT val FROM tgt")).singleElement().asString().contains("1.5", "2.5");
    }

    @Test
    void aHistoryRecordsAChangeOfCaseInAColumnThatIgnoresCase() {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR(9) COLLATE 'en-ci', ts INTEGER)",
                "INSERT INTO src VALUES (1, 'smith', 1), (1, 'Smith', 2)");
        start().through(step(DynamicTable.class, "Table Name", "tgt", "Source", "src", "Mode", "History")
                        .with("Business Key", "id", "Version Columns", "ts"))
                .succeeded();
        assertThat(db.rows("SELECT val FROM tgt ORDER BY start_time")).containsExactly("smith", "Smith");
    }
}
