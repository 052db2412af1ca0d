package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.plan.Row;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A table without a key that is kept equal to its source. */
class MirrorTest {
    abstract static class Cases extends SourceContract {
        Passage mirror() {
            return pull("Watermark Column", "");
        }

        @Test
        void columnsMayHaveTheNamesOfOurSubqueries() {
            source(
                    Origin.DUCKDB,
                    "id INTEGER, val VARCHAR, kept INTEGER, batch INTEGER, printed INTEGER, b INTEGER, t INTEGER",
                    "");
            source.execute("INSERT INTO src (id, val) VALUES (1, 'a'), (2, 'b'), (3, 'c')");
            mirror();

            source.execute("DELETE FROM src WHERE id = 2");
            Passage run = mirror();

            assertThat(target()).containsExactly("1|a", "3|c");
            assertThat(run.counts()).isEqualTo("read=2 deleted=1 skipped=2");
        }

        @Test
        void equalRowsKeepTheirNumber() {
            source(
                    Origin.DUCKDB,
                    "id INTEGER, val VARCHAR",
                    "(1, 'a'), (1, 'a'), (2, 'b'), (NULL, NULL), (NULL, NULL)");
            mirror();

            source.execute("DELETE FROM src");
            add("(1, 'a'), (2, 'b'), (2, 'b'), (NULL, NULL), (NULL, NULL)");
            mirror();
            assertThat(target()).containsExactly("1|a", "2|b", "2|b", "null|null", "null|null");

            source.execute("DELETE FROM src");
            assertThat(mirror().counts()).contains("deleted=5");
            assertThat(target()).isEmpty();
        }
    }

    @Nested
    class OnDuckDb extends Cases {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }
    }

    @Nested
    class OnPostgresql extends Cases {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @Test
        void aTableThatWasLastAnalysedWhenEmptyIsNotComparedRowByRow() throws SQLException {
            source(Origin.DUCKDB, "id INTEGER, val VARCHAR", "");
            source.execute("INSERT INTO src SELECT range, 'a' FROM range(3000)");
            db.execute("CREATE TABLE tgt (id INTEGER, val TEXT) WITH (autovacuum_enabled = off)");
            refill("tgt", "(0, 'gone')");
            db.execute("DELETE FROM tgt", "ANALYZE tgt");
            mirror();
            source.execute("DELETE FROM src WHERE id > 2000");

            Connection session = db.warehouse().connect();
            db.addToPool(session);
            List<String> plans = new ArrayList<>();
            List<String> loopsAtCommit = new ArrayList<>();
            db.tap(sql -> {
                if (sql.matches("(?s).*stage=(Classify|Remove Outdated) Rows.*")) {
                    plans.addAll(lines(session, "EXPLAIN " + sql));
                } else if (sql.equals("COMMIT")) {
                    loopsAtCommit.addAll(lines(session, "SHOW enable_nestloop"));
                }
            });
            mirror();

            assertThat(plans)
                    .anyMatch(line -> line.contains("Anti Join"))
                    .noneMatch(line -> line.contains("Nested Loop"));
            assertThat(loopsAtCommit).containsOnly("on");
            assertThat(db.rows("SELECT COUNT(*), MAX(id) FROM tgt")).containsExactly("2001|2000");
        }

        private static List<String> lines(Connection session, String sql) throws SQLException {
            try (Statement statement = session.createStatement();
                    ResultSet results = statement.executeQuery(sql)) {
                return Row.allOf(results).stream().map(row -> row.text(0)).toList();
            }
        }
    }
}
