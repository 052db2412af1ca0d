package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Seeds;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sums, counts and averages over few groups follow a PostgreSQL table by its changes alone. */
class RunningTotalsTest extends Contract {
    private static final String SUMS = "SELECT g, SUM(n) AS n, AVG(d) AS d FROM sales GROUP BY g";

    private static final List<String> QUERIES = List.of(
            "SELECT COUNT(*) AS r, COUNT(c) AS c, SUM(n) AS n, AVG(n * (1 - d)) AS d FROM sales WHERE g <> 1",
            "SELECT s.g + 1 AS h, round(AVG(s.u), 30) AS r, AVG(u) AS u, SUM(CASE WHEN n > 3 THEN d ELSE 0 END) AS d"
                    + " FROM sales AS s GROUP BY h HAVING COUNT(*) > 2 AND SUM(d / 3) > 0 ORDER BY 1",
            "SELECT UPPER(c) AS c, g, COUNT(*) FILTER (WHERE n IN (1, 2) OR d > 5) AS r,"
                    + " SUM(u) FILTER (WHERE n = 7) AS u FROM sales WHERE c < 'b' OR g IS NULL GROUP BY c, 2");

    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    @BeforeEach
    void createSales() {
        db.execute(
                "CREATE TABLE sales (id INTEGER, g INTEGER, c TEXT COLLATE \"und-x-icu\", n INTEGER, d NUMERIC(9, 2),"
                        + " u NUMERIC)",
                "INSERT INTO sales SELECT i, i % 2, chr(65 + i % 2), i % 5, i / 7.0, i FROM generate_series(100, 1200) i");
    }

    private String refresh(String name, String query) {
        Passage passage = start().through(step(DynamicTable.class, "Table Name", name, "Query", query))
                .succeeded();
        String notes = String.join("\n", passage.notes());
        String asText = "SELECT CAST(whole AS text) FROM (%s) AS whole ORDER BY 1";
        assertThat(db.rows(asText.formatted("TABLE " + name)))
                .as("%s: %s", query, notes)
                .isEqualTo(db.rows(asText.formatted(query)));
        return notes;
    }

    private void startTotals(String query) {
        refresh("tgt", query);
        db.execute("INSERT INTO sales VALUES (1, 0, 'A', 1, 1, 1), (2, 1, 'B', 1, 1, 1)");
        assertThat(refresh("tgt", query)).contains("starts the running totals");
    }

    static IntStream seeds() {
        return IntStream.range(0, Seeds.count(1, 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void totalsEqualTheirQueryToTheLastDigit(int seed) {
        Random random = new Random(seed);
        for (int round = 0; round < 3; round++) {
            db.execute("UPDATE sales SET n = n + 1 WHERE id IN (100, 101)");
            IntStream.range(0, QUERIES.size()).forEach(index -> refresh("q" + index, QUERIES.get(index)));
        }
        for (int round = 0; round < 6; round++) {
            db.execute("DELETE FROM sales WHERE id < 4 AND id <> " + random.nextInt(4));
            db.execute("UPDATE sales SET n = 7, u = u / 3 WHERE id = " + random.nextInt(4));
            for (int id = 0; id < 4; id++) {
                db.execute("INSERT INTO sales VALUES (%d, %s, %s, %s, %s, %s)"
                        .formatted(
                                id,
                                pick(random, "0", "5", "NULL"),
                                pick(random, "'A'", "'a'", "'B'", "NULL"),
                                pick(random, "1", "7", "2147483647", "NULL"),
                                pick(random, "0.01", "-7", "NULL"),
                                pick(random, "1.0", "1.000", "0.123456789012345678901234", "NULL")));
            }
            for (int index = 0; index < QUERIES.size(); index++) {
                assertThat(refresh("q" + index, QUERIES.get(index))).contains("incrementally");
                assertThat(db.objects()).contains("q" + index + "__incr_totals");
            }
        }
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void aGroupIsSpelledAsTheRowsThatItStillHas() {
        String query = "SELECT u * 0 AS zero, CAST(c AS bpchar) AS c, COUNT(*) AS r FROM sales GROUP BY 1, 2";
        startTotals(query);
        db.execute("INSERT INTO sales (id, c, u) VALUES (-1, 'A', 1.00), (-1, 'Z ', 1)");
        start().through(step(DynamicTable.class, "Table Name", "tgt", "Query", query))
                .succeeded();
        db.execute("DELETE FROM sales WHERE id = -1; INSERT INTO sales (c, u) VALUES ('Z', 1)");
        assertThat(refresh("tgt", query)).contains("incrementally");
    }

    @Test
    void aNumberThatCannotBeSubtractedMakesTheRefreshFull() {
        startTotals(SUMS);
        db.execute("INSERT INTO sales (id, g, d) VALUES (3, 1, 'NaN')");
        assertThat(refresh("tgt", SUMS)).contains("incrementally");
        db.execute("DELETE FROM sales WHERE id = 3");
        assertThat(refresh("tgt", SUMS)).contains("in full");
        assertThat(db.objects()).doesNotContain("tgt__incr_totals");
    }

    @Test
    void aChangeCountsOnceWhereverItCommits() {
        refresh("tgt", SUMS);
        for (String stage : List.of("Add Up Totals", "Check Totals", "Add Up Totals", "Log Changes")) {
            db.execute("UPDATE sales SET n = n + 1 WHERE id IN (100, 101)");
            db.tap(sql -> {
                if (sql.contains("stage=" + stage)) {
                    db.execute("UPDATE sales SET g = 1 - g, n = n + 10 WHERE id = 102");
                }
            });
            run(step(DynamicTable.class, "Table Name", "tgt", "Query", SUMS));
            db.tap(sql -> {});
            assertThat(refresh("tgt", SUMS)).contains("incrementally");
        }
    }

    @Test
    void totalsEndWithAFullRefreshAndWithTheirTable() {
        startTotals(SUMS);
        db.execute(
                "ALTER TABLE sales DISABLE TRIGGER ALL; DELETE FROM sales WHERE id = 1; ALTER TABLE sales ENABLE TRIGGER ALL");
        assertThat(refresh("tgt", SUMS)).contains("not all changes");
        startTotals(SUMS);
        start("Phase", "Undeploy")
                .through(step(DynamicTable.class, "Table Name", "tgt", "Query", SUMS, "Drop Table With Rows", "true"))
                .succeeded();
        assertThat(db.objects()).containsExactly("sales");
    }

    @Test
    void whatDoesNotAddUpHasNoTotals() {
        for (String value : List.of("COUNT(DISTINCT n)", "SUM(CAST(n AS float8))", "MAX(g)", "string_agg('x', '')")) {
            String query = "SELECT g, %s AS v FROM sales GROUP BY g".formatted(value);
            refresh("tgt", query);
            db.execute("UPDATE sales SET n = n + 1 WHERE id IN (100, 101)");
            assertThat(refresh("tgt", query)).contains("touch so many of its rows");
        }
    }

    @Test
    void aQueryThatTheParserMisreadsIsStillRight() {
        for (String query : List.of(
                "SELECT (n * INTERVAL '1 hour')::interval day, COUNT(*) AS r FROM sales GROUP BY 1",
                "SELECT c || 'a'\n'b', n FROM sales",
                "SELECT SUM(n)::text ~~ '2%' AS n FROM sales")) {
            refresh("tgt", query);
            db.execute("UPDATE sales SET n = n + 1 WHERE id IN (100, 101)");
            refresh("tgt", query);
        }
    }

    @Test
    void aWriterWhoseSnapshotIsOlderThanTheCaptureIsNoticed() throws SQLException {
        try (Connection writer = db.warehouse().connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            startTotals(SUMS);
            statement.execute("INSERT INTO sales (g, n) VALUES (1, 10); COMMIT");
        }
        refresh("tgt", SUMS);
    }

    @Test
    void theRowsOfAChildThatCameAndWentDoNotCount() {
        startTotals(SUMS);
        db.execute(
                "CREATE TABLE child () INHERITS (sales); INSERT INTO child (id, g, n) VALUES (-1, 1, 100)",
                "DELETE FROM sales WHERE id = -1; DROP TABLE child");
        refresh("tgt", SUMS);
    }

    /** Writers that have seen the gap keep no changes, and may commit after the refresh. */
    @Test
    void aGapOutlastsTheChangesThatArePassedOver() throws SQLException {
        String query = "SELECT COUNT(*) AS r FROM sales";
        refresh("tgt", query);
        String changes = db.rows("SELECT tablename FROM pg_tables WHERE tablename ~* '__changes_[0-9a-f]{8}$'")
                .getFirst();
        db.execute("INSERT INTO sales (id) SELECT generate_series(1, 20000)");
        try (Connection writer = db.warehouse().connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN; INSERT INTO sales (id) VALUES (1)");
            db.tap(sql -> {
                if (sql.contains("stage=Discard Changes")) {
                    db.execute("INSERT INTO %s VALUES ('GAP')".formatted(Syntax.quote(changes)));
                }
            });
            assertThat(refresh("tgt", query)).contains("so much of");
            statement.execute("COMMIT");
        }
        assertThat(refresh("tgt", query)).contains("not all changes");
    }

    @Test
    void aVirtualColumnIsNotTakenFromTriggers() {
        assumeTrue(Integer.parseInt(db.rows("SHOW server_version_num").getFirst()) >= 180_000);
        db.execute("ALTER TABLE sales ADD v INTEGER GENERATED ALWAYS AS (n * 2) VIRTUAL");
        String query = "SELECT SUM(v) AS v FROM sales";
        for (int round = 0; round < 3; round++) {
            db.execute("INSERT INTO sales (n) VALUES (5)");
            refresh("tgt", query);
        }
    }

    @Test
    void aUsersTableOfTotalsIsLeftAlone() {
        db.execute("CREATE TABLE tgt__totals AS SELECT 7 AS n");
        startTotals(SUMS);
        assertThat(db.rows("TABLE tgt__totals")).containsExactly("7");
    }
}
