package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Seeds;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How a table in Query mode follows its sources, where the warehouse has no dynamic tables of its own. */
public abstract class QueryRefreshContract extends Contract {
    private static final String JOIN = "SELECT x.a, x.b, y.c FROM t0 x JOIN t1 y ON y.a = x.b";
    private static final String TOTALS = "SELECT a, SUM(b) AS b FROM t0 GROUP BY a";

    @BeforeEach
    void createSources() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        for (int table = 0; table < RandomQueries.TABLES; table++) {
            db.execute("CREATE TABLE t" + table + " (a INTEGER, b INTEGER, c VARCHAR(9))");
            insert("t" + table, "(1, 1, 'p'), (2, 1, 'q'), (3, 2, NULL), (NULL, 3, 'p')");
        }
    }

    private Step table(String name, String query, String... properties) {
        return step(DynamicTable.class, "Table Name", name, "Query", query).with(properties);
    }

    /** Refreshes a table, compares it with its query, and returns the report's notes. */
    private String refresh(String name, String query, String... properties) {
        Passage passage = start().through(table(name, query, properties));
        assertThat(passage.relationship()).as("%s: %s", query, passage.error()).isEqualTo("success");
        String notes = String.join("\n", passage.notes());
        // Sorted, because a comparison in any order takes quadratic time.
        assertThat(db.rows("SELECT * FROM " + name).stream().sorted().toList())
                .as("%s: %s", query, notes)
                .isEqualTo(db.rows(query).stream().sorted().toList());
        return notes;
    }

    private boolean onPostgresql() {
        return db.syntax() == Syntaxes.POSTGRESQL;
    }

    static IntStream seeds() {
        return IntStream.range(0, Seeds.count(1, 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyQueryEqualsItsRecomputationAfterAnyChanges(int seed) {
        RandomQueries random = new RandomQueries(new Random(seed * 7919L + 1));
        for (int table = 0; table < RandomQueries.TABLES; table++) {
            insert("t" + table, Stream.generate(random::row).limit(8).collect(Collectors.joining(", ")));
        }
        db.execute("CREATE VIEW v AS SELECT x.a, y.b, x.c FROM t2 x LEFT JOIN t1 y ON y.a = x.b AND y.c = x.c");
        List<String> queries =
                IntStream.range(0, 4).mapToObj(index -> random.query(index % 2)).toList();
        List<String> notes = new ArrayList<>();
        for (int round = 0; round < 6; round++) {
            for (int index = 0; index < queries.size(); index++) {
                notes.add(refresh("q" + index, queries.get(index)));
                db.execute(random.change());
            }
        }
        assertThat(notes).anyMatch(note -> note.contains("incrementally"));
        assertThat(notes).noneMatch(note -> note.matches("(?s).*(could not be followed|the parser|query uses).*"));
    }

    @Test
    void everyListedShapeIsIncremental() {
        db.execute("CREATE VIEW v AS SELECT x.a, COUNT(*) AS n FROM t0 x JOIN t1 y ON y.c = x.c"
                + " WHERE x.c LIKE 'p%' AND x.b IN (SELECT a FROM t1) GROUP BY x.a");
        List<String> queries = List.of(
                "SELECT COALESCE(x.a, y.a) AS a, x.b + y.b AS b FROM t0 x FULL JOIN t1 y ON x.a = y.a",
                "SELECT DISTINCT a + 1 AS a FROM t0 WHERE b > 0 UNION ALL"
                        + " SELECT x.b FROM t1 x LEFT JOIN t0 y USING (a)",
                "SELECT y.c, STRING_AGG(x.c, ',' ORDER BY x.c) AS s FROM t0 x RIGHT JOIN t1 y ON y.a = x.b"
                        + " GROUP BY y.c HAVING COUNT(*) > 0",
                "WITH w AS (SELECT a, ROW_NUMBER() OVER (PARTITION BY a ORDER BY b) AS n FROM t0) SELECT * FROM w"
                        + " WHERE NOT EXISTS (SELECT 1 FROM t1 WHERE t1.b = w.a) AND a IN (SELECT a FROM t1) AND n < 3",
                "SELECT * FROM v",
                "SELECT q0.a, q4.n FROM q0 JOIN q4 ON q4.a = q0.a");
        // The second round lets the first tables catch up with the columns that the later ones added to the captures.
        for (int round = 0; round < 2; round++) {
            IntStream.range(0, queries.size()).forEach(index -> refresh("q" + index, queries.get(index)));
        }
        db.execute("UPDATE t0 SET a = 3, c = 'p' WHERE a = 2", "DELETE FROM t1 WHERE a = 2");
        insert("t1", "(4, 4, 'p'), (NULL, NULL, NULL)");

        for (int index = 0; index < queries.size(); index++) {
            assertThat(refresh("q" + index, queries.get(index)))
                    .as(queries.get(index))
                    .contains("incrementally");
        }
    }

    @Test
    void whatCannotBeFollowedIsRefreshedInFullWithItsReason() {
        Map.of(
                        "SELECT a FROM t0 ORDER BY a LIMIT 2", "LIMIT",
                        "SELECT a, current_date AS d FROM t0", "current_date",
                        "SELECT a FROM t0 WHERE random() < 2", "random",
                        "SELECT MAX(a) AS n FROM t0", "no column",
                        "SELECT a, SUM(b) OVER () AS s FROM t0", "no column",
                        "SELECT x.a FROM t0 x, t0 y WHERE x.a = y.a AND x.b IN (1) OR y.b = 2", "no column")
                .forEach((query, reason) -> start().through(table("tgt", query, "Refresh Mode", "Incremental"))
                        .failed("UNSUPPORTED", reason));
        assertThat(refresh("tgt", "SELECT a FROM t0 ORDER BY a LIMIT 2")).contains("in full", "LIMIT");

        String above = "SELECT a FROM t0 WHERE b >= (SELECT MAX(b) FROM t1)";
        refresh("tgt", above);
        insert("t0", "(7, 7, 'n')");
        assertThat(refresh("tgt", above)).contains("incrementally");
        insert("t1", "(5, 5, 'n')");
        assertThat(refresh("tgt", above)).contains("can touch any of its rows");
    }

    @Test
    void aSmallChangeReadsItsOwnRowsAndALargeOneAll() {
        db.execute(
                "INSERT INTO t0 SELECT n, n % 2 + 1, 'n' FROM generate_series(10, 4000) AS numbers (n)",
                "CREATE INDEX t0_a ON t0 (a)");
        refresh("tgt", JOIN);

        db.execute("UPDATE t0 SET b = 2 WHERE a = 10");
        assertThat(run(table("tgt", JOIN)).counts()).isEqualTo("read=1 inserted=1 deleted=1");
        db.execute("UPDATE t1 SET c = 'z' WHERE a = 1");
        assertThat(refresh("tgt", JOIN)).contains("touch so many of its rows");
        db.execute("UPDATE t0 SET b = 3 - b");
        assertThat(refresh("tgt", JOIN)).contains("so much of");
    }

    @Test
    void tablesShareACaptureAndTheLastOneRemovesIt() {
        refresh("one", JOIN);
        refresh("two", TOTALS);
        for (int row = 5; row < 7; row++) {
            insert("t0", "(" + row + ", 1, 'n')");
            assertThat(refresh("one", JOIN)).contains("incrementally");
        }
        assertThat(db.objects())
                .filteredOn(name -> name.matches("t0__changes_[0-9a-f]+"))
                .hasSize(1);

        start("Phase", "Undeploy")
                .through(table("one", JOIN, "Drop Table With Rows", "true"))
                .succeeded();
        assertThat(refresh("two", TOTALS)).contains("incrementally");
        start("Phase", "Undeploy")
                .through(table("two", TOTALS, "Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).containsExactlyInAnyOrder("t0", "t1", "t2");
    }

    @Test
    void whatNoCaptureSeesIsNoticedAndNoWriterFails() {
        String query = "SELECT * FROM v";
        db.execute("CREATE VIEW v AS " + TOTALS);
        refresh("tgt", query);
        for (String statement : List.of(
                "DELETE FROM tgt WHERE a = 1",
                "CREATE OR REPLACE VIEW v AS SELECT a, SUM(b + 1) AS b FROM t0 GROUP BY a",
                "ALTER TABLE t0 DROP COLUMN c; INSERT INTO t0 VALUES (8, 8)",
                "TRUNCATE t0; INSERT INTO t0 VALUES (9, 9)")) {
            db.execute(statement);
            refresh("tgt", query);
        }
        refresh("other", "SELECT a, b FROM t1");
        db.execute("ALTER TABLE t1 ALTER COLUMN b TYPE INTEGER USING b + 1");
        refresh("other", "SELECT a, b FROM t1");
    }

    @Test
    void aColumnThatAQueryReadsWithoutNamingItIsFollowed() {
        List<String> queries = List.of(
                "SELECT a FROM t0",
                "SELECT * FROM t0",
                "SELECT a, z FROM t1 AS renamed (a, y, z)",
                "SELECT a, CAST(x AS VARCHAR) AS whole FROM t2 x, (SELECT 1 + 1) AS unnamed");
        for (int round = 0; round < 3; round++) {
            IntStream.range(0, queries.size()).forEach(index -> refresh("q" + index, queries.get(index)));
            for (int table = 0; table < RandomQueries.TABLES; table++) {
                db.execute("UPDATE t%d SET c = 'r%d' WHERE a = 1".formatted(table, round));
            }
        }
        assertThat(refresh("q0", queries.get(0))).contains("incrementally");
        assertThat(refresh("q1", queries.get(1))).contains("incrementally");
    }

    @Test
    void aRowThatTheQueryFiltersOutCannotFailTheRefresh() {
        String query = "SELECT CAST(c AS INTEGER) AS n FROM t0 WHERE a > 4";
        refresh("tgt", query);
        insert("t0", "(5, 1, '12'), (0, 1, 'text')");
        assertThat(refresh("tgt", query)).contains("could not be followed");
        insert("t0", "(6, 1, '13')");
        assertThat(refresh("tgt", query)).contains("incrementally");
    }

    @Test
    void aCommitDuringARefreshIsTakenWholeOrNotAtAll() {
        refresh("tgt", TOTALS);
        insert("t0", "(1, 10, 'n')");
        db.tap(sql -> {
            if (sql.contains("stage=Compute Touched Rows")) {
                db.execute("UPDATE t0 SET a = 3 WHERE b = 10");
            }
        });
        run(table("tgt", TOTALS));
        db.tap(sql -> {});

        assertThat(db.rows("SELECT SUM(b) FROM tgt")).containsExactly("17");
        assertThat(refresh("tgt", TOTALS)).contains("incrementally");
    }

    @Test
    void aCaptureThatNobodyReadsStopsGrowing() {
        assumeTrue(onPostgresql());
        db.execute("ALTER TABLE t0 ALTER COLUMN c TYPE VARCHAR", "UPDATE t0 SET c = repeat('x', 1900)");
        db.execute("INSERT INTO t0 SELECT n, 1, repeat('x', 1900) FROM generate_series(10, 500) AS n");
        String query = "SELECT a, b, c FROM t0";
        refresh("tgt", query);
        String changes = db.objects().stream()
                .filter(name -> name.matches("t0__changes_[0-9a-f]+"))
                .findFirst()
                .orElseThrow();
        for (int round = 0; round < 12; round++) {
            db.execute("UPDATE t0 SET b = b + 1");
        }
        List<String> held = db.rows("SELECT COUNT(*) FROM " + changes);

        db.execute("UPDATE t0 SET b = b + 1");

        assertThat(db.rows("SELECT COUNT(*) FROM " + changes)).isEqualTo(held);
        assertThat(refresh("tgt", query)).contains("not all changes");
    }

    @Test
    void aDownstreamTableIsRefreshedWithItsReaders() {
        Step newest = step(DynamicTable.class, "Table Name", "newest", "Source", "t0", "Target Lag", "DOWNSTREAM")
                .with("Mode", "Current", "Business Key", "a", "Version Columns", "b", "c", "UPPER(c)");
        Step middle = table("middle", "SELECT a, c FROM newest", "Target Lag", "DOWNSTREAM");
        run(newest, middle);
        db.execute("CREATE VIEW v AS SELECT * FROM middle");
        Step reader = table("tgt", "SELECT c FROM v WHERE a = 1");
        run(reader);
        insert("t0", "(1, 2, 'new')");

        run(newest, middle, reader.with("Target Lag", "1 hour"));
        assertThat(db.rows("SELECT c FROM newest WHERE a = 1")).containsExactly("P");
        run(reader);
        assertThat(db.rows("SELECT c FROM tgt")).containsExactly("NEW");

        db.execute("DROP TABLE tgt");
        insert("t0", "(1, 3, 'last')");
        run(middle);
        assertThat(db.rows("SELECT c FROM middle WHERE a = 1")).containsExactly("LAST");
    }

    @Test
    void aFewGroupsOfALargeSourceAreComputedInFull() {
        String query = "SELECT b, MAX(a) AS n FROM t0 GROUP BY b";
        db.execute("INSERT INTO t0 SELECT n, n %% 3 + 1, 'n' FROM generate_series(10, %d) AS numbers (n)"
                .formatted(onPostgresql() ? 2000 : 600_000));
        refresh("tgt", query);
        db.execute("UPDATE t0 SET b = 2 WHERE a = 1");

        assertThat(refresh("tgt", query)).contains("in full", "cheaper");
    }

    @Test
    void aLargeChangeIsLeftForOtherReadersOnceAndThenDiscarded() throws SQLException {
        assumeTrue(onPostgresql());
        String change = "INSERT INTO t0 SELECT n, 1, 'n' FROM generate_series(1, 20000) AS numbers (n)";
        refresh("other", TOTALS);
        refresh("tgt", TOTALS);
        String pending = "SELECT COUNT(*) FROM "
                + Syntax.quote(db.rows("SELECT tablename FROM pg_tables WHERE tablename ~* '__changes_[0-9a-f]{8}$'")
                        .getFirst());

        db.execute(change);
        assertThat(refresh("tgt", TOTALS)).contains("in full", "so much of");
        assertThat(db.rows(pending)).containsExactly("20000");
        try (Connection writer = db.warehouse().connect();
                Statement statement = writer.createStatement()) {
            writer.setAutoCommit(false);
            statement.execute("INSERT INTO t0 VALUES (-1, 5, 'open')");
            assertThat(refresh("tgt", TOTALS)).contains("in full", "so much of");
            writer.commit();
        }
        assertThat(db.rows(pending)).containsExactly("1");
        assertThat(refresh("tgt", TOTALS)).contains("incrementally");
        assertThat(refresh("other", TOTALS)).contains("in full");

        db.execute(change);
        refresh("tgt", TOTALS);
        refresh("other", TOTALS);
        assertThat(db.rows(pending)).containsExactly("0");
        db.execute("DELETE FROM t0 WHERE a = 7");
        assertThat(refresh("other", TOTALS)).contains("incrementally");
        refresh("tgt", TOTALS);
    }

    @Test
    void whileOthersWriteAndRefreshEachTableIsOneSnapshot() throws Exception {
        assumeTrue(onPostgresql());
        db.execute("INSERT INTO t2 SELECT n, 0, 'n' FROM generate_series(10, 60) AS n");
        AtomicInteger refreshing = new AtomicInteger(2);
        Random random = new Random(1);
        // Each statement moves an amount between groups, so every snapshot has the same total.
        Callable<Boolean> writer = () -> {
            while (refreshing.get() > 0) {
                db.execute("UPDATE t2 SET b = b + CASE a WHEN %1$d THEN 5 ELSE -5 END WHERE a IN (%1$d, %2$d)"
                        .formatted(10 + random.nextInt(25), 35 + random.nextInt(25)));
                Thread.sleep(2);
            }
            return true;
        };
        Function<String, Callable<Boolean>> refresher = name -> () -> {
            try {
                for (int round = 0; round < 6; round++) {
                    patiently(start(), table(name, TOTALS.replace("t0", "t2")));
                    assertThat(db.rows("SELECT SUM(b) FROM " + name)).containsExactly("7");
                }
                return true;
            } finally {
                refreshing.decrementAndGet();
            }
        };

        together(List.of(writer, refresher.apply("one"), refresher.apply("two")));

        assertThat(refresh("one", TOTALS.replace("t0", "t2"))).contains("incrementally");
    }
}
