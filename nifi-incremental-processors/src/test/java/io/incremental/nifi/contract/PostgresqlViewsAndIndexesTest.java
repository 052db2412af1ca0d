package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.RunView;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only PostgreSQL needs: views bound to their readers, indexes, and types without equality. */
class PostgresqlViewsAndIndexesTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
    }

    @Test
    void aViewWithNewColumnsKeepsItsGrantsAndReaders() {
        pipeline().succeeded();
        db.execute("GRANT SELECT ON rv, inc, tgt TO PUBLIC", "CREATE VIEW mine AS SELECT id FROM rv");
        db.execute("ALTER TABLE stg_a ADD extra INTEGER", "ALTER TABLE stg_b ADD extra INTEGER");
        pipeline("Phase", "Deploy").succeeded();
        pipeline().succeeded();
        assertThat(db.rows("SELECT id FROM mine ORDER BY 1")).containsExactly("1", "2");
        assertThat(
                        db.rows(
                                "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'PUBLIC' AND table_schema = 'public' ORDER BY 1"))
                .containsExactly("inc", "rv", "tgt");
    }

    @Test
    void aUsersViewIsNeverDroppedOrBroken() {
        Step query = step(RunView.class, "View Name", "rv", "Query", "SELECT id, val FROM stg_a");
        start().through(query).succeeded();
        db.execute("CREATE VIEW mine AS SELECT val FROM rv");
        start().through(query.with("Query", "SELECT id FROM stg_a")).failed("STATEMENT_FAILED", "mine");
        start("Phase", "Undeploy").through(query).failed("STATEMENT_FAILED", "mine");
        assertThat(db.rows("SELECT val FROM mine")).containsExactly("a");
    }

    @Test
    void aSmallChangeReadsLittleOfALargeTable() {
        db.execute(
                "INSERT INTO stg_a SELECT i, CASE WHEN i % 50 > 0 THEN 'v' END, DATE '2020-01-01' + i / 100 FROM generate_series(10, 100000) i",
                "CREATE INDEX ON stg_a (ts)", "ANALYZE stg_a");
        Step[] steps = {branches(), incremental(), stage("Business Key", "id, val")};
        run(steps);
        insert("stg_a", "(50, NULL, '2024-02-01'), (51, 'v', '2024-02-01')");
        // The view counts what this transaction has read, and whatever the session has not yet reported.
        db.execute("CREATE TABLE scans (rows_read BIGINT)");
        String note =
                "INSERT INTO scans SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'tgt'";
        steps[2] = steps[2].with("Pre-SQL", note, "Post-SQL", note);
        assertThat(run(steps).counts()).isEqualTo("read=4 updated=2 skipped=2");
        assertThat(db.rows("SELECT MAX(rows_read) - MIN(rows_read) < 100 FROM scans"))
                .containsExactly("true");
        assertThat(db.rows("SELECT COUNT(*) FROM pg_indexes WHERE tablename = 'tgt'"))
                .containsExactly("3");
    }

    @Test
    void anExistingPrimaryKeyServesAsTheIndex() {
        db.execute("CREATE TABLE tgt (id INTEGER PRIMARY KEY, val VARCHAR(40), ts DATE)");
        run(stage("Source", "stg_a", "Business Key", "id"));
        assertThat(db.rows("SELECT indexname FROM pg_indexes WHERE tablename = 'tgt'"))
                .containsExactly("tgt_pkey");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void typesWithoutEqualityAreComparedAsText(String key) {
        db.execute(
                "CREATE TABLE src (id INTEGER, doc JSON, spot POINT, tags TEXT[], ts UUID)",
                "INSERT INTO src VALUES (1, '{\"a\": 1}', '(1,2)', '{x}', '00000000-0000-0000-0000-000000000001')");
        Step[] steps = {incremental("Source", "src"), stage("Business Key", key)};
        run(steps);
        assertThat(run(steps).counts()).isEqualTo("read=1 skipped=1");
        db.execute("UPDATE src SET doc = '{\"a\": 2}'");
        assertThat(run(steps).counts()).isEqualTo(key.isEmpty() ? "read=1 inserted=1" : "read=1 updated=1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id", "val"})
    void theSpacesThatAPaddedColumnDropsAreNoChange(String key) {
        db.execute("CREATE TABLE tgt (id INTEGER, val CHAR(5), ts DATE)", "UPDATE stg_a SET val = 'a  '");
        Step[] steps = {incremental("Source", "stg_a"), stage("Business Key", key, "Schema Drift", "Ignore")};
        run(steps);
        assertThat(run(steps).counts()).isEqualTo("read=1 skipped=1");

        insert("stg_a", "(2, 'too long', '2024-01-11')");
        start().through(steps).failed("too long");
        assertThat(target()).containsExactly("1|a    ");
    }

    @Test
    void longNamesKeepTheirBookkeepingApart() {
        for (String ending : List.of("1", "2")) {
            run(stage("Source", "stg_a", "Table Name", "t".repeat(62) + ending, "Business Key", "id"));
            assertThat(db.rows("SELECT id FROM " + "t".repeat(62) + ending)).containsExactly("1");
        }
        assertThat(db.objects()).filteredOn(name -> name.endsWith("__loads")).hasSize(2);
        start().through(stage("Source", "stg_a", "Table Name", "t".repeat(64))).failed("LIMIT_EXCEEDED", "63");
    }

    @Test
    void aStatementPastItsTimeoutGoesToRetry() {
        Passage late = start().through(
                        stage("Source", "stg_a", "Post-SQL", "SELECT pg_sleep(60)", "Statement Timeout", "1 sec"));
        assertThat(late.relationship()).isEqualTo("retry");
        assertThat(late.error()).contains("Statement Timeout");
        assertThat(db.objects()).doesNotContain("tgt");
    }

    @Test
    void aTableUnderTwoNamesIsStillItsOwnSource() {
        String schema = db.rows("SELECT CURRENT_SCHEMA()").getFirst();
        start().through(stage("Source", "stg_a", "Table Name", schema + ".stg_a"))
                .failed("INVALID_SETTING", "own source");
        db.execute("CREATE SCHEMA copies");
        start().through(stage("Source", "stg_a", "Table Name", "copies.stg_a")).succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET search_path = pg_catalog", "CREATE TEMP TABLE stg_a (other INTEGER)"})
    void aSessionThatAUsersStageChangedServesNobodyElse(String change) {
        List<String> rows = db.rows("SELECT * FROM stg_a");
        String columns = "SELECT COUNT(*) FROM pg_attribute WHERE attrelid = to_regclass('stg_a') AND attnum > 0";
        start().through(step(RunSql.class, "SQL", change + "; SELECT 1 / 0")).failed("stage");
        assertThat(db.rows(columns)).containsExactly("3");
        start().through(stage("Source", "stg_a", "Post-SQL", change + "; SELECT 1 / 0"))
                .failed("division by zero");
        assertThat(db.rows(columns)).containsExactly("3");
        assertThat(db.rows("SELECT * FROM stg_a")).isEqualTo(rows);
    }

    @Test
    void aSchemasListLeavesOutPartitionsAndBookkeeping() {
        db.execute(
                "CREATE TABLE sales (id INTEGER) PARTITION BY RANGE (id)",
                "CREATE TABLE sales_all PARTITION OF sales DEFAULT",
                "CREATE TABLE api__keys (id INTEGER)",
                "CREATE TABLE extract_audit (id INTEGER)",
                "CREATE TABLE sales__counter (id INTEGER)",
                "CREATE TABLE sales__loads (id INTEGER)");
        run(stage("Source", "stg_a"), step(RunSql.class, "SQL", "SELECT 1"));
        List<Passage> items = new Queue(step(
                        ForEach.class,
                        "Items From",
                        "Tables",
                        "Schema",
                        db.rows("SELECT CURRENT_SCHEMA()").getFirst()))
                .send(start());
        assertThat(items)
                .extracting(item -> item.attributes().get("incremental.param.table"))
                .containsExactly(
                        "api__keys",
                        "extract_audit",
                        "sales",
                        "sales__counter",
                        "sales__loads",
                        "stg_a",
                        "stg_b",
                        "tgt");
        assertThat(items.getFirst().notes()).anyMatch(note -> note.contains("6 bookkeeping tables"));
    }

    @Test
    void aRoleThatOwnsNeitherSourceNorTableCanLoad() {
        String role = "loader_" + db.rows("SELECT CURRENT_DATABASE()").getFirst();
        db.execute(
                "CREATE ROLE " + role,
                "CREATE TABLE tgt (id INTEGER, val VARCHAR(40), ts DATE, load_sequence BIGINT)",
                "GRANT CREATE ON SCHEMA public TO " + role,
                "GRANT SELECT ON stg_a TO " + role,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON tgt TO " + role);
        db.setUpSessions("SET ROLE " + role);
        run(incremental("Source", "stg_a"), stage("Business Key", "id"));
        db.execute("RESET ROLE", "UPDATE stg_a SET val = 'b'");
        run(incremental("Source", "stg_a"), stage("Business Key", "id"));
        assertThat(target()).containsExactly("1|b");
    }

    @Test
    void aRoleThatCannotReadTheLogUpstreamStillLoads() {
        start().through(stage("Table Name", "up", "Source", "stg_a")).succeeded();
        String role = "reader_" + db.rows("SELECT CURRENT_DATABASE()").getFirst();
        db.execute("CREATE ROLE " + role, "GRANT CREATE ON SCHEMA public TO " + role, "GRANT SELECT ON up TO " + role);
        db.setUpSessions("SET ROLE " + role);
        for (int time = 0; time < 2; time++) {
            assertThat(run(incremental("Source", "up"), stage()).notes())
                    .anyMatch(note -> note.contains("Grant SELECT"));
        }
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aRoleThatCannotSeeBehindAViewOrReadTheDeletesUpstreamStillLoads() {
        Step up = stage("Table Name", "up", "Source", "stg_a", "Business Key", "id", "Version Columns", "ts");
        db.execute("INSERT INTO stg_a SELECT 2, val, ts FROM stg_a");
        start().through(up).succeeded();
        db.execute("DELETE FROM stg_a WHERE id = 2");
        start().through(step(ReconcileDeletes.class, "Table Name", "up", "Source", "stg_a"))
                .succeeded();
        String role = "viewer_" + db.rows("SELECT CURRENT_DATABASE()").getFirst();
        db.execute(
                "CREATE SCHEMA hidden",
                "CREATE TABLE hidden.secret AS SELECT * FROM stg_a",
                "CREATE VIEW mine AS SELECT * FROM hidden.secret",
                "CREATE ROLE " + role,
                "GRANT CREATE ON SCHEMA public TO " + role,
                "GRANT SELECT ON mine, up, up__loads TO " + role);
        db.setUpSessions("SET ROLE " + role);

        assertThat(run(incremental("Source", "mine"), stage()).bulletins()).isEmpty();
        assertThat(run(stage("Source", "up", "Table Name", "other", "Business Key", "id"))
                        .notes())
                .anyMatch(note -> note.contains("Grant SELECT"));
        assertThat(target()).containsExactly("1|a").isEqualTo(db.rows("SELECT id, val FROM other"));
    }

    @Test
    void changesInManySeparateRangesUpstreamArriveInOneRun() {
        db.execute("CREATE TABLE src AS SELECT n AS id, 0 AS val, n AS ts FROM generate_series(1, 300000) AS n");
        Step up = stage("Table Name", "up", "Source", "src", "Business Key", "id");
        Step[] down = {incremental("Source", "up"), stage("Business Key", "id")};
        start().through(up).through(down).succeeded();
        db.execute("DELETE FROM src WHERE id % 4200 <> 0", "UPDATE src SET val = 1");
        start().through(up).through(down).succeeded();
        assertThat(db.rows("SELECT SUM(val) FROM tgt")).containsExactly("71");
    }

    @Test
    void aFullReloadLeavesANamesakeInAnotherSchema() {
        db.execute("CREATE SCHEMA archive");
        tables("DATE", "archive.tgt");
        insert("archive.tgt", "(9, 'kept', '2020-01-01')");

        start("fullreload", "true").through(incremental("Source", "stg_a"), stage("Table Name", "archive.tgt"));

        assertThat(db.rows("SELECT val FROM archive.tgt")).contains("kept");
    }

    @Test
    void twoSpellingsOfATableShareItsCompanions() {
        db.execute("CREATE SCHEMA own", "CREATE TABLE tgt (id INTEGER, val VARCHAR(40), ts DATE)");
        db.setUpSessions("SET search_path = own, public");

        run(incremental("Source", "stg_a", "Persistent Table", "public.tgt"), stage("Source", "own.inc"));
        run(incremental("Source", "public.stg_a"), stage("Table Name", "public.tgt"));

        assertThat(target()).containsExactly("1|a");
        assertThat(db.rows("SELECT schemaname FROM pg_tables WHERE tablename = 'tgt__loads'"))
                .containsExactly("own");
    }

    @Test
    void aTableDoesNotTakeTheCompanionsOfItsNamesake() {
        db.execute("CREATE SCHEMA own", "CREATE TABLE own.tgt (id INTEGER, val VARCHAR(40), ts DATE)");
        db.setUpSessions("SET search_path = own, public");

        run(stage("Source", "stg_a", "Table Name", "public.tgt"), stage("Source", "stg_b"));

        assertThat(db.rows("SELECT schemaname FROM pg_tables WHERE tablename = 'tgt__loads' ORDER BY 1"))
                .containsExactly("own", "public");
        start().through(branches("Sources", "stg_a, public.stg_a")).failed("INVALID_SETTING", "twice");
    }

    @Test
    void c75ARunDoesNotHoldUpTheReadersOfItsViews() throws SQLException {
        Step star = step(RunView.class, "View Name", "star", "Query", "SELECT * FROM stg_a");
        Step[] steps = {star, branches(), incremental(), stage("Business Key", "id")};
        run(steps);
        run(steps);
        // A statement that queued behind the reader would end here, and go to retry.
        db.setUpSessions("SET statement_timeout = '5s'");
        Passage next;
        try (Connection reader = db.warehouse().connect();
                Statement statement = reader.createStatement()) {
            reader.setAutoCommit(false);
            statement.execute("SELECT * FROM star, rv, inc, tgt");
            insert("stg_a", "(3, 'c', '2024-01-11')");
            run(steps);
            assertThat(target()).containsExactly("1|a", "2|b", "3|c");

            next = start().through(branches()).succeeded();
            assertThat(next.through(incremental()).bulletins())
                    .singleElement()
                    .asString()
                    .contains("waits for", "inc");
            Step wider = step(RunView.class, "View Name", "wider", "Query", "SELECT *, 1 AS extra FROM stg_b");
            assertThat(start().through(wider, stage("Business Key", "id")).relationship())
                    .isEqualTo("waiting");
        }
        next.through(incremental(), stage("Business Key", "id")).succeeded();
    }

    @Test
    void anUnchangedQueryFollowsItsTable() {
        Step[] views = {
            step(RunView.class, "View Name", "star", "Query", "SELECT * FROM stg_b"),
            step(RunView.class, "View Name", "rv", "Sources", "stg_a")
        };
        start().through(views).succeeded();
        db.execute("ALTER TABLE stg_a RENAME TO old", "CREATE TABLE stg_a AS SELECT * FROM stg_b");
        db.execute("ALTER TABLE stg_b ADD extra INTEGER DEFAULT 7");

        start().through(views).succeeded();

        assertThat(db.rows("SELECT rv.val, star.extra FROM rv, star")).containsExactly("b|7");
    }

    @Test
    void aLoadHasTheServerProbeItsClient() {
        start().through(stage(
                        "Source", "stg_a", "Post-SQL", "UPDATE tgt SET val = current_setting('tcp_keepalives_idle')"))
                .succeeded();

        assertThat(target()).containsExactly("1|60");
    }

    @Test
    void theAuditPrunesItselfAndKnowsATableUnderEitherName() {
        Step extract = step(ExtractTable.class, "Table Name", "tgt", "Source", "stg_a", "Business Key", "id")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", db));
        start().through(extract).succeeded();
        start().through(extract).succeeded();
        db.execute("UPDATE extract_audit SET ended_at = '2020-01-01'");

        start().through(extract).succeeded();

        assertThat(db.rows("SELECT batch_id FROM extract_audit ORDER BY 1")).containsExactly("2", "3");
        start("Phase", "Undeploy")
                .through(extract.with("Table Name", "public.tgt", "Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).doesNotContain("extract_audit");
    }
}
