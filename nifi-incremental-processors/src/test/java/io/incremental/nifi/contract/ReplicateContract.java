package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.ReplicateDatabase;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** ReplicateDatabase, by comparing. The source is an embedded DuckDB. */
public abstract class ReplicateContract extends Contract {
    private Database source;

    @BeforeEach
    void openSource() {
        source = Origin.DUCKDB.open();
    }

    @AfterEach
    void closeSource() throws SQLException {
        source.close();
    }

    @Test
    void followsEveryKindOfChange() {
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)",
                "INSERT INTO a VALUES (1, 'a'), (2, 'b'), (3, 'c')",
                "CREATE TABLE loose (id INTEGER, val VARCHAR)",
                "INSERT INTO loose VALUES (1, 'a'), (1, 'a'), (NULL, NULL), (2, 'b')",
                "CREATE TABLE emptied (id VARCHAR PRIMARY KEY, val VARCHAR)",
                "INSERT INTO emptied VALUES ('x', 'a')",
                "CREATE TABLE gone AS SELECT 1 AS id, 'a' AS val",
                "CREATE TABLE tmp_a AS SELECT 1 AS id");
        // The stand-in for Snowflake reads from snapshots, so two transactions cannot both update the sequence table.
        String parallel = db.warehouse().has(TestWarehouse.Feature.TRANSACTIONAL_DDL) ? "4" : "1";
        Step replicate = replicate("Exclude Tables", "TMP_*", "Parallel Tables", parallel);
        assertThat(run(replicate).counts()).isEqualTo("read=9 inserted=9");
        assertEqual("a", "loose", "emptied", "gone");

        source.execute(
                "UPDATE a SET val = 'A' WHERE id = 1",
                "UPDATE a SET id = 20 WHERE id = 2",
                "ALTER TABLE a ADD COLUMN more INTEGER",
                "UPDATE a SET more = 7 WHERE id = 3",
                "DELETE FROM loose WHERE rowid = 0 OR id = 2",
                "INSERT INTO loose VALUES (NULL, NULL)",
                "TRUNCATE emptied",
                "DROP TABLE gone",
                "CREATE TABLE fresh AS SELECT 5 AS id, 'e' AS val");
        Passage second = run(replicate);

        assertEqual("a", "loose", "emptied", "fresh");
        assertThat(db.rows("SELECT id FROM raw.a WHERE more = 7")).containsExactly("3");
        assertThat(db.rows("SELECT id, val FROM raw.gone")).containsExactly("1|a");
        assertThat(second.notes()).anyMatch(note -> note.contains("no longer has the table main.gone"));
        assertThat(second.report().get("items").findValuesAsText("name"))
                .containsExactly("a", "emptied", "fresh", "loose");
        assertThat(second.report().get("items").findValuesAsText("status")).containsOnly("SUCCESS");
        assertThat(second.report().get("loads")).hasSize(4);
        assertThat(start().through(replicate).succeeded().counts()).isEmpty();
    }

    @Test
    void keepsDeletedRowsAndHistory() {
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'a'), (2, 'b')");
        Step soft = replicate("Soft Delete", "true");
        Step history = replicate("Keep History", "true", "Target Schema", "past");
        start().through(soft, history).succeeded();

        source.execute("UPDATE a SET val = 'A' WHERE id = 1", "DELETE FROM a WHERE id = 2");
        start().through(soft, history).succeeded();
        assertThat(db.rows("SELECT id, val, is_deleted FROM raw.a ORDER BY id"))
                .containsExactly("1|A|false", "2|b|true");
        assertThat(start().through(soft).succeeded().counts()).isEmpty();

        source.execute("INSERT INTO a VALUES (2, 'b')");
        db.execute("UPDATE past.a SET val = 'spoilt' WHERE val = 'A'");
        start().through(soft, history).succeeded();
        assertThat(db.rows("SELECT id, val, is_deleted FROM raw.a ORDER BY id"))
                .containsExactly("1|A|false", "2|b|false");
        assertThat(db.rows("SELECT id, val, is_current FROM past.a ORDER BY id, start_time"))
                .containsExactly("1|a|false", "1|A|true", "2|b|false", "2|b|true");
    }

    @Test
    void anotherPrimaryKeyIsFollowedUnlessDeletedRowsAreKeptByTheOld() {
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'a'), (2, 'a')");
        Step soft = replicate("Soft Delete", "true", "Target Schema", "soft");
        start().through(replicate(), soft).succeeded();

        source.execute(
                "CREATE OR REPLACE TABLE a (id INTEGER, val VARCHAR, code VARCHAR PRIMARY KEY, load_sequence BIGINT)",
                "INSERT INTO a VALUES (1, 'a', 'x', 77), (1, 'b', 'y', 78)");
        run(replicate());
        assertThat(db.rows("SELECT id, val, code, load_sequence FROM raw.a ORDER BY code"))
                .containsExactly("1|a|x|77", "1|b|y|78");

        start().through(soft).failed("ITEM_FAILED", "DEFINITION_CHANGED", "fullreload");
        start("fullreload", "true").through(soft).succeeded();
        start().through(soft).succeeded();
        assertThat(db.rows("SELECT code FROM soft.a WHERE NOT is_deleted ORDER BY code"))
                .containsExactly("x", "y");
    }

    @Test
    void aTableThatHoldsOtherRowsFailsAloneUntilItIsTakenOver() {
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)",
                "INSERT INTO a VALUES (1, 'a')",
                "CREATE TABLE b AS FROM a");
        db.execute(
                "CREATE SCHEMA raw",
                "CREATE TABLE raw.a (id INTEGER, val VARCHAR)",
                "INSERT INTO raw.a VALUES (1, 'x'), (1, 'y'), (9, 'z')");

        Passage refused =
                start().through(replicate()).failed("ITEM_FAILED", "1 of 2 tables failed: a", "fullreload=true");
        assertThat(refused.report().get("items").findValuesAsText("status")).containsExactly("FAILED", "SUCCESS");
        assertThat(db.rows("SELECT id FROM raw.a")).hasSize(3);
        assertEqual("b");

        start("fullreload", "true").through(replicate(), finish()).succeeded();
        assertEqual("a", "b");
    }

    @Test
    void aFirstLoadGoesOnWhereItStopped() {
        source.execute(
                "CREATE TABLE a (id BIGINT PRIMARY KEY, val VARCHAR)",
                "INSERT INTO a SELECT i - 512, 'v' || i FROM range(1, 1536) AS r (i)",
                "CREATE TABLE b (id VARCHAR PRIMARY KEY, val VARCHAR)",
                "INSERT INTO b SELECT 'k' || id, val FROM a");
        for (String table : List.of("a", "b")) {
            Step replicate = replicate("Tables", table, "Rows Per Commit", "600");
            AtomicInteger loads = new AtomicInteger();
            db.tap(sql -> {
                if (sql.contains("stage=Record Load") && loads.incrementAndGet() == 2) {
                    throw new SQLException("No space left on device", "XX000");
                }
            });
            start().through(replicate).failed("ITEM_FAILED", "No space left");
            int kept = db.rows("SELECT id FROM raw." + table).size();
            assertThat(kept).isBetween(200, 1200);

            assertThat(start().through(replicate).succeeded().counts())
                    .isEqualTo("read=%1$d inserted=%1$d".formatted(1535 - kept));
            assertEqual(table);
        }
    }

    @Test
    void aLoadThatCameBetweenIsNotRepeated() {
        needs(TestWarehouse.Feature.CONCURRENCY);
        source.execute("CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'a')");
        AtomicBoolean first = new AtomicBoolean(true);
        Passage other = start();
        source.tap(sql -> {
            if (sql.contains("stage=Sum Up Source Ranges") && first.getAndSet(false)) {
                db.tap(any -> {});
                other.through(replicate()).succeeded();
            }
        });

        start().through(replicate()).succeeded();

        assertThat(first).isFalse();
        assertEqual("a");
    }

    @Test
    void phases() {
        source.execute("CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'a')");
        assertThat(start("Dry Run", "true").through(replicate()).succeeded().stages("name"))
                .contains("Create Schema", "Create Table");

        start("Phase", "Deploy").through(replicate()).succeeded();
        assertThat(db.rows("SELECT id FROM raw.a")).isEmpty();
        start().through(replicate()).succeeded();
        source.execute("ALTER TABLE a ADD COLUMN more INTEGER", "INSERT INTO a VALUES (2, 'b', 2)");
        start("Dry Run", "true").through(replicate()).succeeded();
        start("Phase", "Undeploy").through(replicate()).succeeded();
        assertThat(db.rows("SELECT id FROM raw.a")).containsExactly("1");

        start("Phase", "Undeploy")
                .through(replicate("Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.rows("SELECT table_name FROM information_schema.tables WHERE LOWER(table_schema) = 'raw'"))
                .isEmpty();
    }

    private Step replicate(String... properties) {
        return step(ReplicateDatabase.class, "Source Schema", "main", "Target Schema", "raw")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source))
                .with(properties);
    }

    private void assertEqual(String... tables) {
        for (String table : tables) {
            assertThat(db.rows("SELECT id, val FROM raw." + table))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(source.rows("SELECT id, val FROM " + table));
        }
    }

    /** DuckDB has one writer. A load that got in only after the wait for it would take 30 seconds, and not succeed. */
    @Test
    void otherLoadsGoOnWhileASourceIsRead() {
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR, ts INTEGER)", "INSERT INTO a VALUES (1, 'a', 1)");
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step extract = extract().with("Watermark Column", "ts");
        List<String> others = new CopyOnWriteArrayList<>();
        source.tap(sql -> {
            if (sql.contains("stage=Read Source Rows") || sql.contains("stage=Sum Up Ranges")) {
                Step other = stage("Source", "src", "Business Key", "id");
                others.add(together(List.<Callable<Passage>>of(() -> start().through(other)))
                        .getFirst()
                        .relationship());
            }
        });

        start().through(replicate(), extract).succeeded();

        assertThat(others).hasSizeGreaterThanOrEqualTo(3).containsOnly("success");
        assertEqual("a");
        assertThat(db.rows("SELECT id, val FROM extracted")).containsExactly("1|a");
    }

    /** The extract has read the source when a later one overtakes it. */
    @Test
    void rowsThatWereReadEarlierDoNotReplaceLaterOnes() throws InterruptedException {
        assumeFalse(db.syntax().equals(Syntaxes.POSTGRESQL), "reads under the table's lock");
        source.execute("CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)", "INSERT INTO a VALUES (1, 'old')");
        AtomicBoolean first = new AtomicBoolean(true);
        db.tap(new Database.Tap() {
            @Override
            public void before(String sql) {}

            @Override
            public void after(String sql) {
                if (sql.contains("stage=Write Rows") && first.getAndSet(false)) {
                    source.execute("UPDATE a SET val = 'new'");
                    start().through(extract()).succeeded();
                }
            }
        });

        patiently(start(), extract());

        assertThat(db.rows("SELECT id, val FROM extracted")).containsExactly("1|new");
    }

    private Step extract() {
        return step(ExtractTable.class, "Source", "a", "Table Name", "extracted")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
    }
}
