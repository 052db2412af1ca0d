package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.ReconcileDeletes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The deferred merge on the warehouses that have no streams of their own. */
class DeferredMergeTriggersTest {
    abstract static class WithTriggers extends DeferredMergeContract {
        @ParameterizedTest
        @CsvSource({
            "Cluster Key, id",
            "Cluster Key Expressions, id % 2",
            "Scheduling Mode, Serverless Task",
            "Task Warehouse, WH",
            "Schedule Minutes, 5"
        })
        void snowflakesOptionsAreRefusedByName(String property, String value) {
            createLog("(1, 'a', 10, 'I')");
            deploy(deferred("Development Mode", "false", property, value)).failed("UNSUPPORTED", property);
            assertThat(db.objects()).containsExactly("src");
        }

        @Test
        void undeployKeepsPendingChangesThatItCannotMerge() {
            tables("INTEGER", "src");
            deploy(streamed()).succeeded();
            insert("src", "(2, 'only in the stream', 20)");
            db.execute("DELETE FROM src", "ALTER TABLE src ADD COLUMN extra INTEGER");

            for (int attempt = 0; attempt < 2; attempt++) {
                assertThat(start("Phase", "Undeploy")
                                .through(deferred())
                                .succeeded()
                                .bulletins())
                        .anyMatch(bulletin -> bulletin.contains("pending changes"));
            }

            run(deferred("On Broken Stream", "Re-Read Source", "Redeployment Behavior", "Create Or Replace"));
            assertThat(target()).containsExactly("2|only in the stream");
        }

        @Test
        void extractsAndReconciliationCanWriteTheSource() {
            tables("INTEGER", "raw");
            insert("raw", "(1, 'a', 10), (2, 'b', 10), (3, 'c', 10)");
            Step extract = step(ExtractTable.class, "Source", "raw", "Table Name", "src", "Business Key", "id")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", db));
            Step step = deferred("Stream Type", "Standard");
            run(extract, step);
            refill("raw", "(1, 'new', 20), (2, 'b', 10), (4, 'd', 20)");

            run(extract, step(ReconcileDeletes.class, "Source", "raw", "Table Name", "src", "Business Key", "id"));

            mergesTo(step, "1|new", "2|b", "4|d");
        }

        @Test
        void aBulkAppendReachesTheStream() {
            tables("INTEGER", "raw", "src");
            deploy(deferred()).succeeded();
            insert("raw", "(1, 'a', 10), (1, 'b', 20)");

            run(step(ExtractTable.class, "Source", "raw", "Table Name", "src", "Watermark Column", "ts")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", db)));

            assertThat(hybrid()).containsExactly("1|b");
        }

        @Test
        void aViewIsRefusedAsASource() {
            db.execute("CREATE VIEW src AS SELECT 1 AS id, 1 AS ts");
            deploy(deferred()).failed("UNSUPPORTED", "view", "no streams on views");
        }

        @ParameterizedTest
        @ValueSource(strings = {"Append Only", "Standard"})
        void anUpstreamLoadCanWidenTheSource(String type) {
            tables("INTEGER", "raw");
            insert("raw", "(1, 'a', 10)");
            Step load = stage("Table Name", "src", "Source", "raw", "Business Key", "id");
            Step step = deferred("Stream Type", type, "Development Mode", "false");
            run(load, step);
            db.execute("ALTER TABLE raw ALTER COLUMN id TYPE BIGINT");
            refill("raw", "(5000000000, 'wide', 20)");
            run(load, step);
            assertThat(target()).containsExactly("1|a", "5000000000|wide");
            refill("raw", "(6000000000, 'next', 20)");
            run(load);
            assertThat(hybrid()).containsExactly("1|a", "5000000000|wide", "6000000000|next");
        }
    }

    @Nested
    class OnDuckDb extends WithTriggers {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }

        @ParameterizedTest
        @ValueSource(strings = {"Append Only", "Standard"})
        void c50EarlierTriggersGoAndNoWriterIsRestricted(String type) {
            db.execute("CREATE TABLE src (id INTEGER PRIMARY KEY, val VARCHAR, ts INTEGER, spare INTEGER[])");
            Step step = deferred("Stream Type", type);
            deploy(streamed("Stream Type", type)).succeeded();
            insert("src", "(1, 'a', 1, NULL), (9, 'purged', 1, NULL)");
            db.execute("DELETE FROM src WHERE id = 9");
            // A log keeps the triggers that it has, unless it is told otherwise.
            run(type.equals("Standard") ? step : step.with("Use Triggers On DuckDB", "false"));
            assertThat(target()).hasSize(type.equals("Standard") ? 1 : 2);
            db.execute("DELETE FROM tgt WHERE id = 9");

            db.execute(
                    "MERGE INTO src USING (SELECT 2 AS id) AS s ON src.id = s.id"
                            + " WHEN NOT MATCHED THEN INSERT VALUES (2, 'b', 1, NULL)",
                    "INSERT INTO src VALUES (1, 'upsert', 2, NULL) ON CONFLICT DO UPDATE SET val = 'upsert', ts = 2",
                    "INSERT OR REPLACE INTO src VALUES (2, 'replaced', 2, [1])");
            mergesTo(step, "1|upsert", "2|replaced");
            db.execute(
                    "ALTER TABLE src DROP COLUMN spare",
                    "ALTER TABLE src ALTER COLUMN ts TYPE BIGINT",
                    "INSERT INTO src VALUES (3, 'c', 1)");
            run(step);
            insert("src", "(4, 'd', 1)");
            deploy(streamed("Stream Type", type)).succeeded();
            mergesTo(streamed("Stream Type", type), "1|upsert", "2|replaced", "3|c", "4|d");
        }

        @Test
        void aWriterThatWasOpenDuringDeployIsSeen() throws Exception {
            createLog("(1, 'a', 10, 'I')");
            try (Connection writer = db.warehouse().connect();
                    Statement statement = writer.createStatement()) {
                writer.setAutoCommit(false);
                statement.execute("INSERT INTO src VALUES (2, 'late', 10, 'I')");
                run(deferred());
                writer.commit();
            }
            mergesTo(deferred(), "1|a", "2|late");
        }

        @Test
        void rowsThatACheckpointMovesAreNotNewAndRowsPurgedUnmergedFailTheRun() {
            db.execute(
                    "CREATE TABLE src AS SELECT CAST(n % 2 AS INTEGER) AS id, 'old' || n AS val FROM range(130000) AS r (n)");
            Step step = deferred("Version Columns", "");
            run(step);
            db.execute("DELETE FROM src WHERE rowid < 125000", "CHECKPOINT");
            insert("src", "(1, 'new')");
            assertThat(run(step).counts()).isEqualTo("read=1 updated=1");
            insert("src", "(2, 'purged')");
            db.execute("DELETE FROM src");
            start().through(step).failed("STREAM_BROKEN", "1 row was", "Use Triggers On DuckDB");
            run(step.with("On Broken Stream", "Re-Read Source"));
            run(step);
        }

        @ParameterizedTest
        @CsvSource(delimiter = '|', textBlock = """
            ''          | DELETE FROM src; CHECKPOINT
            PRIMARY KEY | DELETE FROM src WHERE id < 4
            ''          | DELETE FROM src WHERE id = 3; ALTER TABLE src ADD COLUMN extra INTEGER
            """)
        void aPurgeOfUnmergedRowsFailsEachRunUntilItIsAccepted(String index, String purge) {
            db.execute("CREATE TABLE src (id INTEGER %s, val VARCHAR, ts INTEGER)".formatted(index));
            insert("src", "(1, 'a', 1), (2, 'b', 1)");
            run(deferred());
            insert("src", "(3, 'purged', 1), (4, 'd', 1)");
            db.execute(purge.split(";"));

            start().through(deferred()).failed("STREAM_BROKEN", "Purge only rows that were merged");
            start().through(deferred()).failed("STREAM_BROKEN");
            assertThat(target()).containsExactly("1|a", "2|b");
            assertThat(run(deferred("On Broken Stream", "Re-Read Source")).notes())
                    .anyMatch(note -> note.contains("deleted again"));
            run(deferred());
            db.execute("DELETE FROM src", "CHECKPOINT");
            run(deferred());
        }

        @Test
        void aPurgeIsToldAfterACheckpointHasLeftAGapInTheRowIds() {
            db.execute("CREATE TABLE src AS SELECT 1 AS id, 'a' AS val, 1 AS ts FROM range(122890)");
            db.execute("CHECKPOINT", "DELETE FROM src WHERE rowid < 122880", "CHECKPOINT");
            assertThat(db.rows("SELECT MIN(rowid) FROM src")).containsExactly("122880");
            run(deferred());
            insert("src", "(2, 'purged', 1), (3, 'c', 1)");
            db.execute("DELETE FROM src WHERE id = 2");

            start().through(deferred()).failed("STREAM_BROKEN", "1 row was");
        }

        @Test
        void aPurgeJustBeforeTheMergeFailsTheNextRun() {
            createLog("(1, 'a', 10, 'I')");
            run(deferred());
            AtomicBoolean purged = new AtomicBoolean();
            db.tap(sql -> {
                if (sql.matches("(?is)UPDATE \\S*tgt__loads.*") && !purged.getAndSet(true)) {
                    db.execute("INSERT INTO src VALUES (2, 'purged', 10, 'I')", "DELETE FROM src");
                }
            });
            start().through(deferred());

            assertThat(purged).isTrue();
            start().through(deferred()).failed("STREAM_BROKEN", "1 row was");
        }
    }

    @Nested
    class OnPostgresql extends WithTriggers {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @Test
        void rowsWrittenAfterAColumnChangeAreKeptThoughPurged() {
            db.execute("CREATE DOMAIN code AS VARCHAR(1) NOT NULL");
            db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(4), ts INTEGER, op code)");
            deploy(deferred()).succeeded();
            db.execute("ALTER TABLE src ADD COLUMN extra INTEGER");
            insert("src", "(1, 'a', 10, 'I', 7)");
            db.execute("ALTER TABLE src ALTER COLUMN val TYPE VARCHAR(80)");
            insert("src", "(2, 'purged', 10, 'I', 8)");
            db.execute("DELETE FROM src");
            assertThat(hybrid()).containsExactly("1|a");

            assertThat(run(deferred()).bulletins()).isEmpty();
            assertThat(db.rows("SELECT id, val, extra FROM tgt ORDER BY id")).containsExactly("1|a|7", "2|purged|8");
            db.execute("DROP TABLE tgt__stream CASCADE", "INSERT INTO src VALUES (3, 'c', 10, 'I', 9)");
        }

        @ParameterizedTest
        @ValueSource(strings = {"Append Only", "Standard"})
        void c51PartitionsThatComeAndGoAreFollowed(String type) {
            db.execute(
                    "CREATE TABLE src (id INTEGER, val VARCHAR(40), ts INTEGER) PARTITION BY LIST (id)",
                    "CREATE TABLE one PARTITION OF src FOR VALUES IN (1)",
                    "CREATE TABLE two PARTITION OF src FOR VALUES IN (2)");
            insert("src", "(1, 'a', 1), (2, 'b', 1)");
            Step step = deferred("Stream Type", type);
            deploy(step).succeeded();
            db.execute("TRUNCATE one", "ALTER TABLE src DETACH PARTITION two");
            boolean standard = type.equals("Standard");
            mergesTo(step, standard ? new String[0] : new String[] {"1|a", "2|b"});

            db.execute("UPDATE two SET val = 'c', ts = 2", "ALTER TABLE src ATTACH PARTITION two FOR VALUES IN (2)");
            run(step);
            assertThat(target()).isEqualTo(standard ? List.of("2|c") : List.of("1|a", "2|c"));
            assertThat(run(step).counts()).isEmpty();
        }

        @Test
        void c74ATruncateFromAnOldSnapshotRemovesEveryKey() throws Exception {
            createLog("(1, 'a', 10, 'I')");
            Step step = deferred("Stream Type", "Standard");
            Step declared = step(DynamicTable.class, "Table Name", "declared", "Source", "src", "Mode", "Current")
                    .with("Business Key", "id", "Version Columns", "ts");
            run(step, declared);
            try (Connection writer = db.warehouse().connect();
                    Statement statement = writer.createStatement()) {
                writer.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                writer.setAutoCommit(false);
                statement.execute("SELECT 1");
                insert("src", "(5, 'e', 10, 'I')");
                run(step, declared);
                statement.execute("TRUNCATE src");
                statement.execute("INSERT INTO src VALUES (6, 'f', 10, 'I')");
                writer.commit();
            }
            mergesTo(step, "6|f");
            run(declared);
            assertThat(db.rows("SELECT id FROM declared")).containsExactly("6");
        }

        @Test
        void aWriterThatTheFirstDeployWaitsForIsSeenAtAnyDefaultIsolation() throws Exception {
            createLog("(1, 'a', 10, 'I')");
            db.setUpSessions("SET default_transaction_isolation = 'repeatable read'");
            try (Connection writer = db.warehouse().connect();
                    Statement statement = writer.createStatement()) {
                writer.setAutoCommit(false);
                statement.execute("INSERT INTO src VALUES (2, 'late', 10, 'I')");
                db.tap(sql -> {
                    if (sql.startsWith("CREATE TRIGGER")) {
                        writer.commit();
                    }
                });
                deploy(deferred()).succeeded();
                db.tap(sql -> {});
            }
            mergesTo(deferred(), "1|a", "2|late");
        }

        @Test
        void writersGoOnDuringALoadOfTheWholeSourceAndAFailedOneIsMadeUpFor() {
            createLog("(1, 'a', 10, 'I')");
            Step declared = step(DynamicTable.class, "Table Name", "declared", "Source", "src", "Mode", "Current")
                    .with("Business Key", "id", "Version Columns", "ts");
            AtomicInteger keys = new AtomicInteger(1);
            db.tap(sql -> {
                if (sql.contains("stage=Insert Rows")) {
                    db.execute(
                            "BEGIN; SET LOCAL lock_timeout = 1000; INSERT INTO src VALUES (%d, 'meanwhile', 10, 'I'); COMMIT"
                                    .formatted(keys.incrementAndGet()));
                    throw new SQLException("disk full");
                }
            });
            start().through(deferred()).failed("STATEMENT_FAILED", "disk full");
            start().through(declared).failed("STATEMENT_FAILED", "disk full");
            db.tap(sql -> {});
            run(deferred(), declared);
            assertThat(target()).containsExactly("1|a", "2|meanwhile", "3|meanwhile");
            assertThat(db.rows("SELECT id FROM declared")).hasSize(3);
        }

        @Test
        void aDeployThatCannotGetTheSourceWaitsItsTurn() {
            createLog("(1, 'a', 10, 'I')");
            db.tap(sql -> {
                if (sql.startsWith("CREATE TRIGGER")) {
                    throw new SQLTimeoutException("The table is locked");
                }
            });
            Passage waiting = deploy(deferred());
            assertThat(waiting.relationship()).isEqualTo("waiting");
            assertThat(waiting.bulletins()).anyMatch(bulletin -> bulletin.contains("the open transactions on"));
        }

        @Test
        void aRedeployKeepsTheViewsGrantsAndReaders() {
            createLog("(1, 'a', 10, 'I')");
            deploy(deferred()).succeeded();
            db.execute("GRANT SELECT ON hybrid TO PUBLIC", "CREATE VIEW mine AS SELECT id FROM hybrid");
            db.execute("ALTER TABLE src ALTER COLUMN val TYPE VARCHAR(80)");
            insert("src", "(2, repeat('b', 80), 10, 'I')");
            deploy(deferred("Soft Delete", "true")).succeeded();
            assertThat(db.rows("SELECT id FROM mine ORDER BY 1")).containsExactly("1", "2");
            assertThat(db.rows("SELECT has_table_privilege('public', 'hybrid', 'SELECT')"))
                    .containsExactly("true");
        }

        @ParameterizedTest
        @ValueSource(strings = {"Append Only", "Standard"})
        void concurrentWritersAndMergesLoseNothing(String type) throws Exception {
            createLog("(0, 'first', 0, 'I')");
            Step step = deferred("Stream Type", type, "Operation Column", "op");
            AtomicInteger merging = new AtomicInteger(2);
            AtomicInteger versions = new AtomicInteger();
            Callable<Integer> writer = () -> {
                try (Connection connection = db.warehouse().connect();
                        Statement statement = connection.createStatement()) {
                    connection.setAutoCommit(false);
                    while (merging.get() > 0) {
                        int version = versions.incrementAndGet();
                        // Each key of its own shows a lost row, and the shared ones show a wrong order.
                        statement.execute(
                                "INSERT INTO src VALUES (%1$d, 'own', %1$d, 'I'), (%2$d, 'v%1$d', %1$d, '%3$s')"
                                        .formatted(version, -(version % 7), version % 5 == 0 ? "D" : "U"));
                        Thread.sleep(version % 20);
                        connection.commit();
                    }
                    return 0;
                }
            };
            Callable<Integer> merger = () -> {
                try {
                    for (int run = 0; run < 6; run++) {
                        patiently(start(), step);
                    }
                    return 0;
                } finally {
                    merging.decrementAndGet();
                }
            };
            together(List.of(writer, writer, writer, merger, merger));
            List<String> newest = db.rows(
                    "SELECT id, val FROM (SELECT DISTINCT ON (id) * FROM src ORDER BY id, ts DESC) AS n WHERE op <> 'D' ORDER BY id");
            assertThat(newest).hasSizeGreaterThan(10);
            mergesTo(step, newest.toArray(String[]::new));
        }
    }
}
