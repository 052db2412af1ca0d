package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Late rows in a source of many ranges, of which a run checks only a few. */
class LargePastTest {
    abstract static class Past extends Contract {
        private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0, 1);

        Database source;
        int rows;
        boolean ids;

        /** Row n is n minutes after the start, or has the id n. */
        void fill(Origin origin, boolean asIds) {
            ids = asIds;
            source = origin == null ? db : origin.open();
            rows = origin == Origin.DUCKDB || (origin == null && db.syntax() == Syntaxes.DUCKDB)
                    ? 200_000
                    : origin == Origin.H2 ? 10_000 : 20_000;
            source.execute("CREATE TABLE src (id INTEGER, val VARCHAR(40), ts %s)"
                    .formatted(ids ? "BIGINT" : origin == null ? "TIMESTAMP" : origin.wallClock));
            String numbers = origin == Origin.MARIADB
                    ? "(SELECT seq AS n FROM seq_1_to_%d) AS numbers"
                    : "generate_series(1, %d) AS numbers (n)";
            String time = origin == Origin.MARIADB ? "INTERVAL n MINUTE" : "n * INTERVAL '1' MINUTE";
            source.execute("INSERT INTO src SELECT n, 'v', %s FROM %s"
                    .formatted(ids ? "n" : "TIMESTAMP '2024-01-01 00:00:01' + " + time, numbers.formatted(rows)));
        }

        @AfterEach
        void closeSource() throws SQLException {
            if (source != db) {
                source.close();
            }
        }

        String at(int n) {
            return ids ? "" + n : "'" + START.plusMinutes(n).toString().replace('T', ' ') + "'";
        }

        String row(int id, int n) {
            return "INSERT INTO src VALUES (%d, 'late', %s)".formatted(id, at(n));
        }

        Passage load(String key) {
            return (source == db
                            ? start().through(incremental("Source", "src"), stage("Business Key", key))
                            : start().through(step(ExtractTable.class, "Table Name", "tgt", "Source", "src")
                                    .with("Watermark Column", "ts", "Business Key", key)
                                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source))))
                    .succeeded();
        }

        List<String> late() {
            return db.rows("SELECT id FROM tgt WHERE val = 'late' ORDER BY id");
        }

        /** The open transaction's rows are far from the newest ones, and from those that the sweep has reached. */
        void longTransaction(String key) throws SQLException {
            source.execute("DELETE FROM src WHERE id = " + rows * 7 / 10);
            try (Connection slow = source.warehouse().connect();
                    Statement statement = slow.createStatement()) {
                slow.setAutoCommit(false);
                statement.execute(row(-1, rows * 7 / 10));
                if (!key.isEmpty()) {
                    statement.execute("UPDATE src SET val = 'late', ts = %s WHERE id = 1".formatted(at(rows * 7 / 10)));
                }
                load(key);
                load(key);
                assertThat(late()).isEmpty();
                slow.commit();
            }
            load(key);
            assertThat(late()).containsExactlyElementsOf(key.isEmpty() ? List.of("-1") : List.of("-1", "1"));
            assertThat(load(key).counts()).isEqualTo("read=1 skipped=1");
            assertThat(db.rows("SELECT COUNT(*) FROM tgt")).containsExactly("" + rows);
        }

        @ParameterizedTest
        @CsvSource({"false, id", "true, ''"})
        void c37AndC38ALongTransactionArrivesInTheRunAfterItsCommit(boolean asIds, String key) throws SQLException {
            fill(null, asIds);
            longTransaction(key);
        }

        @Test
        void c39ARecentRowArrivesAtOnceAndAnyOtherChangeWithinTheStatedRuns() {
            fill(null, false);
            load("id");
            source.execute(row(-1, rows - 59));
            assertThat(Long.parseLong(load("id").attributes().get("incremental.rows.read")))
                    .isLessThan(rows / 5);
            assertThat(late()).containsExactly("-1");

            db.execute("DELETE FROM tgt WHERE id = 2");
            source.execute(row(-2, -500_000), "UPDATE src SET val = 'late' WHERE id = " + rows / 2);
            IntStream.range(0, 5).forEach(run -> load("id"));
            assertThat(late()).containsExactly("-2", "-1", "" + rows / 2);
            assertThat(db.rows("SELECT COUNT(*) FROM tgt")).containsExactly("" + (rows + 1));
        }
    }

    @Nested
    class DuckDb extends Past {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }
    }

    @Nested
    class Postgresql extends Past {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @ParameterizedTest
        @CsvSource({
            "POSTGRESQL, false, id",
            "POSTGRESQL, true, ''",
            "MARIADB, false, id",
            "MARIADB, true, ''",
            "DUCKDB, true, ''",
            "H2, false, id"
        })
        void c37AndC38InASource(Origin origin, boolean asIds, String key) throws SQLException {
            fill(origin, asIds);
            longTransaction(key);
        }
    }
}
