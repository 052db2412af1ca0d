package io.incremental.nifi.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.contract.Warehouses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** An upgrade in mid-run. The stored files stand for what users have, so they are written once and never again. */
class FormatOneTest {
    abstract static class Upgrade extends SampleJob {
        @Test
        void theQueuedRunFinishesAndTheNextBuildsOnIt() throws IOException {
            Path folder = Path.of("src/test/resources/compatibility/format-1")
                    .resolve(db.syntax().folder());
            StoredState state = new StoredState(db, folder);
            if (Bundle.REGENERATE && !Files.exists(folder)) {
                state.store(leaveARunHalfDone());
                return;
            }
            Passage queued = state.restore();
            assertThat(start().through(patientSequence()).relationship())
                    .as("the stored run still holds its job")
                    .isEqualTo("waiting");

            Passage finished = secondHalf(queued);
            assertThat(finished.report().path("status").asText()).isEqualTo("SUCCESS");
            assertThat(finished.stages("name")).startsWith(queued.stages("name").toArray(String[]::new));

            insert("stg_a", "(1, 'b', 'U', 20, 6), (2, 'too late', 'U', 20, 6)");
            insert("stg_b", "(4, 'q', 'I', 40, 7)");
            secondHalf(firstHalf());

            assertThat(db.rows("SELECT id, val, load_sequence FROM tgt ORDER BY 1"))
                    .containsExactly("1|c|2", "3|p|1", "4|q|3");
            assertThat(db.rows("SELECT val, start_time, end_time FROM hist WHERE id < 3 ORDER BY id, start_time"))
                    .containsExactly("a|10|20", "b|20|30", "c|30|null", "x|10|20", "too late|20|30");
            assertThat(db.rows("SELECT load_sequence, COUNT(*) FROM batched GROUP BY 1 ORDER BY 1"))
                    .containsExactly("1|4", "2|1", "3|3");
            assertThat(db.rows("SELECT DISTINCT load_sequence, status FROM load_sequence ORDER BY 1"))
                    .containsExactly("1|SUCCESS", "2|SUCCESS", "3|SUCCESS");

            assertThat(db.rows("SELECT id, val FROM deferred__hybrid")).containsExactly("1|c");
            insert("stg_a", "(9, 'purged', 'I', 10, 8)");
            db.execute("DELETE FROM stg_a WHERE id = 9");
            start().through(followers()).succeeded();
            Passage followed = start().through(followers()).succeeded();
            assertThat(followed.notes()).anyMatch(note -> note.contains("refreshed incrementally"));
            assertThat(db.rows("SELECT id, val FROM deferred UNION ALL SELECT id, val FROM declared"))
                    .containsExactlyInAnyOrder("1|c", "9|purged", "1|c");
            assertThat(db.rows("SELECT batch_id, rows_inserted FROM extract_audit ORDER BY 1"))
                    .containsExactly("1|1", "2|1", "3|0");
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
