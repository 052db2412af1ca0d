package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.CompareTables;
import io.incremental.nifi.processors.ReplicateDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The cases of ReplicateDatabase and CompareTables for which one warehouse is enough. */
class ReplicationSourcesTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @Test
    void aRoleThatCanOnlySelectCopiesPartitionsThroughTheirParent() throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            String role = "reader_" + System.nanoTime();
            source.execute(
                    "CREATE TABLE sales (id INTEGER, region TEXT, PRIMARY KEY (id, region)) PARTITION BY LIST (region)",
                    "CREATE TABLE sales_north PARTITION OF sales FOR VALUES IN ('north')",
                    "CREATE TABLE sales_south PARTITION OF sales FOR VALUES IN ('south')",
                    "INSERT INTO sales VALUES (1, 'north'), (2, 'south')",
                    "CREATE TABLE \"Order Details\" AS SELECT 1 AS \"Line No\"",
                    "CREATE TABLE secret (id INTEGER)",
                    "CREATE ROLE " + role,
                    "GRANT SELECT ON sales, \"Order Details\" TO " + role);
            source.setUpSessions("SET ROLE %s; SET default_transaction_read_only = on".formatted(role));
            Step replicate = replicate(source, "public");

            start().through(replicate).failed("ITEM_FAILED", "1 of 3 tables failed: secret", "permission denied");
            assertThat(db.rows("SELECT \"Line No\" FROM raw.\"Order Details\"")).containsExactly("1");

            source.execute("RESET ALL; RESET ROLE", "UPDATE sales SET region = 'south'", "DROP TABLE secret");
            start().through(replicate).succeeded();
            assertThat(db.rows("SELECT id, region FROM raw.sales ORDER BY id")).containsExactly("1|south", "2|south");
            assertThat(db.rows("SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'sales%th'"))
                    .isEmpty();
        }
    }

    /** H2 computes no checksums, so each of its ranges is read. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL", "H2"})
    void otherSourcesLoadInParts(Origin origin) throws SQLException {
        try (Database source = origin.open()) {
            source.execute(
                    "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR(9))",
                    "INSERT INTO a VALUES (-700, 'a'), (0, 'b'), (1, 'c'), (900, 'd')",
                    "CREATE TABLE b AS SELECT val FROM a");
            String schema = source.rows(origin == Origin.H2 ? "SELECT CURRENT_SCHEMA" : "SELECT DATABASE()")
                    .getFirst();
            Step replicate = replicate(source, schema).with("Rows Per Commit", origin == Origin.H2 ? "100" : "2");
            start().through(replicate).succeeded();

            source.execute(
                    "UPDATE a SET id = 5000 WHERE id = -700",
                    "UPDATE a SET val = 'C' WHERE id = 1",
                    "DELETE FROM b WHERE val = 'a'");
            start().through(replicate).succeeded();

            assertThat(db.rows("SELECT id, val FROM raw.a ORDER BY id"))
                    .containsExactly("0|b", "1|C", "900|d", "5000|a");
            assertThat(db.rows("SELECT val FROM raw.b ORDER BY val")).containsExactly("b", "c", "d");
        }
    }

    @Test
    void tablesLoadAtTheSameTime() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute("CREATE TABLE a AS SELECT 1 AS id", "CREATE TABLE b AS FROM a", "CREATE TABLE c AS FROM a");
            CyclicBarrier reading = new CyclicBarrier(3);
            source.tap(sql -> {
                if (sql.contains("stage=Read Source Rows")) {
                    reading.await(30, TimeUnit.SECONDS);
                }
            });

            assertThat(start().through(replicate(source, "main")).succeeded().counts())
                    .isEqualTo("read=3 inserted=3");
        }
    }

    @Test
    void aLostConnectionIsTriedAgainAndThenGoesToRetry() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute("CREATE TABLE a AS SELECT 1 AS id", "CREATE TABLE b AS FROM a");
            AtomicInteger faults = new AtomicInteger(2);
            source.tap(sql -> {
                if (sql.contains("stage=Read Source Rows") && sql.contains("\"a\"") && faults.getAndDecrement() != 0) {
                    throw new SQLException("Connection reset", "08006");
                }
            });
            Step replicate = replicate(source, "main").with("Parallel Tables", "1");

            Passage first = start().through(replicate);
            assertThat(first.relationship()).isEqualTo("retry");
            assertThat(db.rows("SELECT id FROM raw.b")).containsExactly("1");

            faults.set(1);
            Passage second = replicate.send(first).succeeded();
            assertThat(second.report().get("items").findValuesAsText("status")).containsExactly("SUCCESS", "SUCCESS");
            assertThat(db.rows("SELECT id FROM raw.a")).containsExactly("1");
        }
    }

    @Test
    void aSchemaIsNotItsOwnCopy() {
        db.execute("CREATE TABLE a AS SELECT 1 AS id");
        start("fullreload", "true")
                .through(replicate(db, "main").with("Target Schema", "main"))
                .failed("INVALID_SETTING", "own schema");
        start().through(replicate(db, "absent")).failed("MISSING_OBJECT", "Source Schema");
        assertThat(db.objects()).containsExactly("a");
    }

    @Test
    void aNameThatCannotBeUsedFailsItsTableAlone() throws SQLException {
        try (Database warehouse = Origin.POSTGRESQL.open()) {
            db.execute(
                    "CREATE TABLE a AS SELECT 1 AS id",
                    "CREATE TABLE a__versions AS FROM a",
                    "CREATE TABLE %s AS FROM a".formatted("b".repeat(64)));
            Step replicate = replicate(db, "main");

            Passage run = start().through(
                            new Step(warehouse, replicate.type(), replicate.properties(), replicate.services()));

            run.failed("ITEM_FAILED", "2 of 3 tables failed", "bookkeeping table", "63 bytes");
            assertThat(warehouse.rows("SELECT id FROM raw.a")).containsExactly("1");
        }
    }

    @Test
    void aCollationOfTheTableHidesNoDifference() {
        db.execute(
                "CREATE TABLE src AS SELECT 1 AS id, 'a' AS val",
                "CREATE TABLE tgt (id INTEGER, val VARCHAR COLLATE NOCASE)");
        insert("tgt", "(1, 'A')");
        Step compare = step(CompareTables.class, "Source", "src", "Table Name", "tgt", "Business Key", "id");

        assertThat(CompareContract.mismatch(start().through(compare))).isEqualTo("0 0 1");
        start().through(compare.with("Repair", "true", "Business Key", "val"))
                .failed("BAD_DATA", "would still differ", "collation");
        assertThat(target()).containsExactly("1|A");

        start().through(compare.with("Repair", "true")).succeeded();
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aDeleteGetsItsOwnRowOfHistory() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute(
                    "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'a'), (2, 'b')");
            Step replicate = replicate(source, "main").with("Soft Delete", "true", "Keep History", "true");
            start().through(replicate).succeeded();
            source.execute("DELETE FROM a WHERE id = 2", "ALTER TABLE a ADD COLUMN more INTEGER");
            start().through(replicate).succeeded();

            assertThat(start().through(replicate).succeeded().counts()).isEmpty();
            assertThat(db.rows("SELECT id, val, is_current, is_deleted FROM raw.a ORDER BY id, start_time"))
                    .containsExactly("1|a|true|false", "2|b|false|false", "2|b|true|true");
        }
    }

    private Step replicate(Database source, String schema) {
        return step(ReplicateDatabase.class, "Source Schema", schema, "Target Schema", "raw")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
    }

    @Test
    void aRealAndADoubleDifferWhetherOrNotTheirRangeIsRead() {
        db.execute(
                "CREATE TABLE src AS SELECT 1 AS id, CAST(0.1 AS REAL) AS val",
                "CREATE TABLE tgt AS SELECT 1 AS id, CAST(0.1 AS DOUBLE) AS val");
        Step compare = step(CompareTables.class, "Source", "src", "Table Name", "tgt", "Business Key", "id");

        assertThat(CompareContract.mismatch(start("fullreload", "true").through(compare)))
                .isEqualTo("0 0 1");
        assertThat(CompareContract.mismatch(start().through(compare))).isEqualTo("0 0 1");
        start().through(compare.with("Repair", "true")).succeeded();
        assertThat(CompareContract.rowsRead(start().through(compare).succeeded()))
                .isZero();
    }

    @Test
    void aFlagThatTheSourceHasDroppedHidesNoRow() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute(
                    "CREATE TABLE a (id INTEGER PRIMARY KEY, is_deleted BOOLEAN)",
                    "INSERT INTO a VALUES (1, TRUE), (2, FALSE), (3, TRUE)",
                    "CREATE TABLE b AS FROM a");
            start().through(replicate(source, "main")).succeeded();

            for (String table : List.of("a", "b")) {
                source.execute("DELETE FROM " + table + " WHERE id = 1", "ALTER TABLE " + table + " DROP is_deleted");
            }
            start().through(replicate(source, "main")).succeeded();

            assertThat(db.rows("SELECT id FROM raw.a ORDER BY id")).containsExactly("2", "3");
            assertThat(db.rows("SELECT id FROM raw.b ORDER BY id")).containsExactly("2", "3");
        }
    }
}
