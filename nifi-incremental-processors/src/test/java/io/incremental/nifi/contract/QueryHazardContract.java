package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What could leave a table in Query mode unequal to its query, or harm its sources. */
public abstract class QueryHazardContract extends Contract {
    private static final String PLAIN = "SELECT a, b FROM t0";

    @BeforeEach
    void createSources() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        for (String table : List.of("t0", "t1")) {
            db.execute("CREATE TABLE " + table + " (a INTEGER, b INTEGER)");
            insert(table, "(1, 1), (2, 1), (3, 2)");
        }
    }

    private Passage attempt(String name, String query) {
        return start().through(step(DynamicTable.class, "Table Name", name, "Query", query));
    }

    /** Refreshes a table, compares it with its query, and returns the report's notes. */
    private String refresh(String name, String query) {
        Passage passage = attempt(name, query);
        assertThat(passage.relationship()).as("%s: %s", query, passage.error()).isEqualTo("success");
        String notes = String.join("\n", passage.notes());
        assertThat(db.rows("SELECT * FROM " + name))
                .as("%s: %s", query, notes)
                .containsExactlyInAnyOrderElementsOf(db.rows(query));
        return notes;
    }

    /** Refreshes a table before the changes, and after each of them. */
    private void follows(String query, String... changes) {
        refresh("tgt", query);
        for (String change : changes) {
            db.execute(change);
            refresh("tgt", query);
        }
    }

    private boolean onPostgresql() {
        return db.syntax() == Syntaxes.POSTGRESQL;
    }

    @Test
    void aRowWithNoPartnerInASubqueryMattersToEveryRowAroundIt() {
        db.execute("CREATE TABLE t2 AS SELECT * FROM t1");
        follows(
                "SELECT o.a, (SELECT COUNT(*) FROM t1 p LEFT JOIN (SELECT * FROM t2 WHERE t2.a = o.a) q"
                        + " ON q.b = p.b) AS n FROM t0 o",
                "INSERT INTO t1 VALUES (9, 9)");
    }

    @Test
    void aNameMeansWhatTheWarehouseTakesItFor() {
        follows(
                "SELECT DISTINCT ON ((a)) b AS a, a AS k FROM t0 ORDER BY 1, 2",
                "INSERT INTO t0 VALUES (0, 1)",
                "DELETE FROM t0 WHERE a = 0");
        follows(
                "WITH w AS (SELECT a FROM t1), t1 AS (SELECT a FROM t0) SELECT a FROM w",
                "INSERT INTO t0 VALUES (4, 4)",
                "INSERT INTO t1 VALUES (5, 5)");
        if (onPostgresql()) {
            follows(
                    "SELECT t1.a, s.b FROM t1 JOIN (SELECT DISTINCT ON (a) CAST(a AS boolean), b FROM t0"
                            + " ORDER BY 1, 2) s ON s.b = t1.a",
                    "INSERT INTO t0 VALUES (7, 0)");
        } else {
            follows(
                    "SELECT b AS a, a AS k FROM t0 QUALIFY RANK() OVER (PARTITION BY a ORDER BY t0.a) = 1",
                    "INSERT INTO t0 VALUES (0, 1)");
            follows(
                    "SELECT a, (SELECT COUNT(*) FROM t1, (SELECT * FROM (SELECT a AS k FROM t1) WHERE k = b)) AS n"
                            + " FROM t0",
                    "INSERT INTO t1 VALUES (1, 7)");
        }
    }

    @Test
    void aColumnIsComparedHoweverTheQuerySpellsIt() {
        assumeFalse(onPostgresql());
        db.execute("CREATE TABLE t2 AS SELECT 1 AS a, 2 AS मूल्य");
        for (String rest : List.of(
                "SUM(मूल्य) AS v FROM t2 GROUP BY a",
                "x.concat() AS v FROM t2 x",
                "#2 AS v FROM t2, (SELECT 1 + 1) AS unnamed",
                "CAST(x AS VARCHAR) AS v FROM t2 AS 'x', (SELECT 1 + 1) AS unnamed")) {
            follows("SELECT a, " + rest, "UPDATE t2 SET मूल्य = मूल्य + 1");
            // A capture goes on comparing what any earlier query read.
            refresh("tgt", "SELECT 1 AS a LIMIT 1");
        }
    }

    @Test
    void aTableMayGainARowOfZeroOrAColumn() {
        assumeFalse(onPostgresql());
        follows("SELECT a FROM t0", "INSERT INTO tgt VALUES (0)");
        for (String change : List.of("ALTER TABLE tgt ADD note INTEGER", "UPDATE t0 SET a = 4 WHERE a = 1")) {
            db.execute(change);
            attempt("tgt", "SELECT a FROM t0").succeeded();
        }
        assertThat(db.rows("SELECT a FROM tgt ORDER BY a")).containsExactly("2", "3", "4");
    }

    @Test
    void theLowestAndHighestTouchedValuesKeepTheirRows() {
        db.execute("CREATE TABLE times (n %s, d DATE, z TIMESTAMPTZ, b INTEGER)"
                .formatted(onPostgresql() ? "TIMESTAMP" : "TIMESTAMP_NS"));
        insert("times", "('2020-01-01 00:00:00.123456789', DATE '0001-01-01' - 400, '2020-10-25 00:30:00.5+00', 1)");
        insert("times", "('2020-01-02 00:00:00.123456789', 'infinity', '2020-10-25 01:30:00.123456+00', 1)");
        for (String column : List.of("n", "d", "z")) {
            follows(
                    "SELECT %s AS k, SUM(b) AS b FROM times GROUP BY 1".formatted(column),
                    "UPDATE times SET b = b + 1");
        }
    }

    @Test
    void aUsersFunctionMayReadATableWhateverItDeclares() {
        db.execute(
                onPostgresql()
                        ? "CREATE FUNCTION total() RETURNS bigint IMMUTABLE LANGUAGE sql AS 'SELECT SUM(b) FROM t1'"
                        : "CREATE MACRO total() AS (SELECT SUM(b) FROM t1)");
        follows("SELECT a, total() AS n FROM t0", "INSERT INTO t1 VALUES (9, 9)");
        if (onPostgresql()) {
            db.execute(
                    "CREATE FUNCTION scaled(integer, text) RETURNS bigint LANGUAGE sql AS 'SELECT $1 * total()'",
                    "CREATE OPERATOR * (FUNCTION = scaled, LEFTARG = integer, RIGHTARG = text)");
            follows("SELECT a, b * CAST('x' AS text) AS n FROM t0", "INSERT INTO t1 VALUES (8, 8)");
        }
    }

    @Test
    void aChangeOfMeaningThatWritesNoRowIsNoticed() {
        if (onPostgresql()) {
            db.execute("CREATE TYPE mood AS ENUM ('sad')", "ALTER TABLE t0 ADD m mood DEFAULT 'sad'");
            follows("SELECT a, CAST(m AS text) AS m FROM t0", "ALTER TYPE mood RENAME VALUE 'sad' TO 'glad'");
            assertThat(refresh("tgt", "SELECT a FROM t0 WHERE DATE 'today' > DATE '2020-01-01'"))
                    .contains("in full", "today");
        } else {
            follows(
                    "SELECT b, STRING_AGG(a, ',' ORDER BY a) AS s FROM t0 GROUP BY b",
                    "SET GLOBAL default_order = 'DESC'");
        }
    }

    @Test
    void textsThatACollationCallsEqualAreOneGroup() {
        db.execute(
                onPostgresql()
                        ? "CREATE EXTENSION citext; CREATE TABLE names AS SELECT CAST('a' AS citext) AS c"
                        : "CREATE TABLE names AS SELECT 'a' COLLATE NOCASE AS c");
        follows("SELECT CAST(c AS text) AS c FROM names", "INSERT INTO names VALUES ('b'), ('B')");
        follows("SELECT c, COUNT(*) AS n FROM names WHERE c = 'a' GROUP BY c", "INSERT INTO names VALUES ('a')");
    }

    @Test
    void writesThatFireNoTriggerAreNoticed() {
        assumeTrue(onPostgresql());
        db.execute("CREATE TABLE whole (a INTEGER, b INTEGER) PARTITION BY LIST (a)");
        String attach = "ALTER TABLE whole ATTACH PARTITION t0 DEFAULT; ";
        follows(
                PLAIN,
                "ALTER TABLE t0 DISABLE TRIGGER USER; UPDATE t0 SET b = 5; ALTER TABLE t0 ENABLE TRIGGER USER",
                "SET session_replication_role = replica; DELETE FROM tgt; RESET session_replication_role",
                attach + "INSERT INTO whole VALUES (6, 6); ALTER TABLE whole DETACH PARTITION t0");
        db.execute("VACUUM (FREEZE, ANALYZE)", "GRANT SELECT ON t0 TO PUBLIC", "UPDATE t0 SET b = 7");
        assertThat(refresh("tgt", PLAIN)).contains("incrementally");
        follows(PLAIN, attach, "INSERT INTO whole VALUES (8, 8)");
    }

    @Test
    void aRoleThatMayOnlyReadGetsARightTable() {
        assumeTrue(onPostgresql());
        String role = "reader_" + UUID.randomUUID().toString().substring(0, 8);
        db.execute(
                "CREATE ROLE " + role,
                "CREATE SCHEMA hidden",
                "CREATE TABLE hidden.t AS SELECT * FROM t0",
                "CREATE VIEW v AS SELECT a + 1 AS a, b FROM hidden.t",
                "GRANT CREATE ON SCHEMA public TO " + role,
                "GRANT SELECT ON t0, v TO " + role,
                "ALTER TABLE t1 OWNER TO " + role);
        refresh("others", "SELECT a, b FROM t1");
        db.setUpSessions("SET ROLE " + role);
        follows(PLAIN, "RESET ROLE; UPDATE t0 SET b = 5");
        follows("SELECT a, b FROM v", "RESET ROLE; UPDATE hidden.t SET b = 5");
        // The role owns this source, but not its capture, which its writes must fill all the same.
        follows("SELECT a, b FROM t1", "SET ROLE " + role + "; UPDATE t1 SET b = 5; RESET ROLE");
    }

    @Test
    void aSourceCanBeMergedIntoRetypedAndDropped() {
        follows(
                PLAIN,
                "MERGE INTO t0 USING t1 ON t0.a = t1.a + 1 WHEN MATCHED THEN UPDATE SET b = 9"
                        + " WHEN NOT MATCHED THEN INSERT VALUES (t1.a + 1, 0)",
                "ALTER TABLE t0 ALTER a TYPE BIGINT; INSERT INTO t0 VALUES (5000000000, 1)",
                "DROP TABLE t0; CREATE TABLE t0 (a BIGINT, b INTEGER); INSERT INTO t0 VALUES (1, 8)");
    }

    @Test
    void aStoppedTableLosesItsPlaceInTheLog() {
        refresh("stopped", PLAIN);
        refresh("tgt", PLAIN);
        churn(() -> run(step(DynamicTable.class, "Table Name", "tgt", "Query", PLAIN)));
        db.execute("UPDATE t0 SET b = 9 WHERE a = 1");

        assertThat(refresh("tgt", PLAIN)).contains("incrementally");
        assertThat(loggedRows()).isEqualTo(2);
        assertThat(refresh("stopped", PLAIN)).contains("not all changes");
        db.execute("UPDATE t0 SET b = 8 WHERE a = 1");
        assertThat(refresh("stopped", PLAIN)).contains("incrementally");
    }

    @Test
    void aTableWhoseRefreshesFailLosesItsPlaceInTheLog() {
        // On DuckDB a refresh that fails has logged nothing.
        assumeTrue(onPostgresql());
        String query = "SELECT a, 6 / b AS b FROM t0 WHERE a < 10";
        refresh("tgt", query);
        db.execute("UPDATE t0 SET b = 0 WHERE a = 1");
        churn(() -> assertThat(attempt("tgt", query).relationship()).isEqualTo("failure"));
        db.execute("UPDATE t0 SET b = 3 WHERE a = 1");

        assertThat(refresh("tgt", query)).contains("not all changes");
        assertThat(loggedRows()).isZero();
        db.execute("UPDATE t0 SET b = 2 WHERE a = 1");
        assertThat(refresh("tgt", query)).contains("incrementally");
    }

    /** Makes more changes than the log may hold, and leaves the source small. */
    private void churn(Runnable refresh) {
        db.execute("INSERT INTO t0 SELECT n, 1 FROM generate_series(10, 50100) AS numbers (n)");
        refresh.run();
        db.execute("DELETE FROM t0 WHERE a >= 10");
        refresh.run();
    }

    private int loggedRows() {
        String log = db.objects().stream()
                .filter(name -> name.matches("t0__changes_[0-9a-f]+__log"))
                .findFirst()
                .orElseThrow();
        return Integer.parseInt(db.rows("SELECT COUNT(*) FROM " + log).getFirst());
    }
}
