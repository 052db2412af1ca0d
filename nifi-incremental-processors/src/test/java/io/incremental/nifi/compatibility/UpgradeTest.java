package io.incremental.nifi.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.contract.Warehouses;
import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.testing.Syntaxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Tables that the first release loaded, and a run that it left queued, under the defaults that have changed since. */
class UpgradeTest {
    abstract static class Upgrade extends Contract {
        private static final String CENTURY = "36500 days";
        private static final String ROWS = "SELECT id, val FROM %s ORDER BY id, val";

        /** The stored files are what that release made of this. They are written once and never again. */
        private Passage loadAndLeaveARunQueued() {
            db.execute("CREATE TABLE src (id INTEGER PRIMARY KEY, val VARCHAR(9), ts INTEGER)");
            insert("src", "(1, 'erased', 10), (2, 'b', 20), (3, 'gone', 30), (4, 'd', 40)");
            finishRun(queuedRun());
            db.execute("DELETE FROM src WHERE id = 3");
            for (String table : List.of("appended", "merged", "batched", "pulled", "upserted")) {
                db.execute("DELETE FROM " + table + " WHERE id = 1");
            }
            finishRun(queuedRun());
            insert("src", "(5, 'e', 50)");
            return queuedRun();
        }

        private Passage queuedRun() {
            return start().through(sequence("Run Timeout", CENTURY), window("appended"))
                    .succeeded();
        }

        private void finishRun(Passage queued) {
            queued.through(
                            stage("Table Name", "appended"),
                            window("merged"),
                            stage("Table Name", "merged", "Business Key", "id", "Delete Retention", CENTURY),
                            step(ReconcileDeletes.class, "Table Name", "merged", "Source", "src", "Business Key", "id")
                                    .with("Max Delete Percent", "50"),
                            window("batched").with("Strategy", "Source Batch"),
                            stage("Table Name", "batched"),
                            extract("pulled"),
                            extract("upserted").with("Use Primary Key", "true"),
                            finish())
                    .succeeded();
        }

        private Step window(String table) {
            return incremental("Source", "src", "View Name", "inc_" + table, "Persistent Table", table);
        }

        private Step extract(String table) {
            return step(ExtractTable.class, "Table Name", table, "Source", "src", "Watermark Column", "ts")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", db));
        }

        @Test
        void loadsGoOnWithNothingLostDoubledOrBroughtBack() throws IOException {
            Path folder = Path.of("src/test/resources/compatibility/format-1/defaults")
                    .resolve(db.syntax().folder());
            StoredState state = new StoredState(db, folder);
            if (Bundle.REGENERATE && !Files.exists(folder)) {
                state.store(loadAndLeaveARunQueued());
                return;
            }
            Passage queued = state.restore();
            if (db.syntax() == Syntaxes.POSTGRESQL) {
                // The stored files have the key's index alone.
                db.execute("ALTER TABLE src ADD PRIMARY KEY USING INDEX src_pkey");
            }
            // The source has another address in each test.
            db.execute("UPDATE extract_audit SET source_database = '" + address() + "'");
            finishRun(queued);
            finishRun(queuedRun());

            insert("src", "(6, 'late', 15), (3, 'gone', 30)");
            db.execute("UPDATE src SET val = 'updated', ts = 60 WHERE id = 2");
            finishRun(queuedRun());
            finishRun(queuedRun());
            for (String table : List.of("appended", "batched", "pulled")) {
                assertThat(db.rows(ROWS.formatted(table)))
                        .as(table)
                        .containsExactly("2|b", "2|updated", "3|gone", "4|d", "5|e", "6|late");
            }
            for (String table : List.of("merged", "upserted")) {
                assertThat(db.rows(ROWS.formatted(table)))
                        .as(table)
                        .containsExactly("2|updated", "3|gone", "4|d", "5|e", "6|late");
            }
        }

        private String address() {
            start().through(extract("probe")).succeeded();
            return db.rows("SELECT source_database FROM extract_audit WHERE target_table LIKE '%probe'")
                    .getFirst();
        }
    }

    @Nested
    class DuckDb extends Upgrade {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }
    }

    @Nested
    class Postgresql extends Upgrade {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }
    }
}
