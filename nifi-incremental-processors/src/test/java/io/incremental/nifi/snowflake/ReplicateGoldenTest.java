package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.CompareTables;
import io.incremental.nifi.processors.ReplicateDatabase;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class ReplicateGoldenTest extends Golden {
    @Test
    void replicate() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute(
                    "CREATE TABLE src (id INTEGER PRIMARY KEY, val VARCHAR, amount DECIMAL(12,2), ratio DOUBLE, ok BOOLEAN,"
                            + " bytes BLOB, day DATE, clock TIME, ts TIMESTAMP, zoned TIMESTAMPTZ)",
                    "INSERT INTO src (id, val) VALUES (1, 'a'), (2, 'b'), (1000, 'c')",
                    "CREATE TABLE loose AS SELECT id, val FROM src");
            Step replicate = step(
                            ReplicateDatabase.class,
                            "Source Schema",
                            "main",
                            "Target Schema",
                            "raw",
                            "Parallel Tables",
                            "1")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            golden("replicate-database/first", start(), replicate);
            golden("replicate-database/idle", start(), replicate.with("Tables", "loose"));

            source.execute(
                    "UPDATE src SET val = 'A' WHERE id = 1",
                    "DELETE FROM src WHERE id = 2",
                    "DELETE FROM loose WHERE id = 2");
            golden("replicate-database/repair", start(), replicate);
            assertThat(db.rows("SELECT id, val FROM raw.src ORDER BY id")).containsExactly("1|A", "1000|c");
            golden(
                    "replicate-database/undeploy",
                    start("Phase", "Undeploy"),
                    replicate.with("Drop Table With Rows", "true"));
        }
    }

    @Test
    void compare() {
        db.execute(
                "CREATE TABLE src (id INTEGER, val VARCHAR, doc VARIANT)",
                "CREATE TABLE tgt (id INTEGER, val VARCHAR, doc VARIANT)");
        db.execute("INSERT INTO src (id, val) VALUES (1, 'a')", "INSERT INTO tgt (id, val) VALUES (1, 'b')");
        golden(
                "compare-tables/repair",
                start(),
                step(
                        CompareTables.class,
                        "Source",
                        "src",
                        "Table Name",
                        "tgt",
                        "Business Key",
                        "id",
                        "Repair",
                        "true"));
        assertThat(target()).containsExactly("1|a");
    }
}
