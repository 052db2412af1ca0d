package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.testing.Syntaxes;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The expected values are computed here, so every warehouse that passes has the same ones. */
public abstract class SurrogateKeyContract extends Contract {
    private static String hash(String text) throws Exception {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().formatHex(digest, 0, 16);
    }

    private Step keyed(String... properties) {
        return stage("Source", "src", "Business Key", "id", "Surrogate Key", "sk")
                .with(properties);
    }

    private Step dynamic(String... properties) {
        return step(DynamicTable.class, "Table Name", "dyn", "Source", "src", "Surrogate Key", "sk")
                .with(properties);
    }

    @Test
    void nullsAndSeparatorsDoNotCollideAndAReloadChangesNothing() throws Exception {
        db.execute("CREATE TABLE src (a VARCHAR(9), b VARCHAR(9), n DECIMAL(9, 2))");
        insert("src", "('x,', 'y', 1.5), ('x', ',y', 1.5), (NULL, 'N', 2), ('N', NULL, 2), ('', 'é', NULL)");
        List<String> expected =
                List.of(hash("2:x,,1:y,1.5"), hash("1:x,2:,y,1.5"), hash("N,1:N,2"), hash("1:N,N,2"), hash("0:,1:é,N"));
        Step load = keyed("Business Key", "a, b, n");

        run(load, dynamic("Business Key", "a, b, n"));
        assertThat(db.rows("SELECT sk FROM tgt")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(db.rows("SELECT sk FROM dyn")).containsExactlyInAnyOrderElementsOf(expected);

        start("fullreload", "true").through(load).succeeded();
        assertThat(db.rows("SELECT sk FROM tgt")).containsExactlyInAnyOrderElementsOf(expected);

        run(keyed("Business Key", "n, a, b"));
        assertThat(db.rows("SELECT sk FROM tgt WHERE a = 'x'")).containsExactly(hash("1.5,1:x,2:,y"));
    }

    @Test
    void eachVersionHasItsOwnEvenIfTwoStartAtOnce() throws Exception {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), ts TIMESTAMP, seq INTEGER)");
        insert("src", "(1, 'a', '2024-01-01 10:00:00.5', 1), (1, 'c', '2024-01-03', 1)");
        Step history = keyed("Keep History", "true", "Version Columns", "ts, seq");
        run(history);
        insert("src", "(1, 'b', '2024-01-02', 1), (1, 'd', '2024-01-03', 2), (1, 'd', '2024-01-04', 1)");

        run(history, dynamic("Mode", "History", "Business Key", "id", "Version Columns", "ts, seq"));

        for (String table : List.of("tgt", "dyn")) {
            assertThat(db.rows("SELECT sk FROM " + table + " ORDER BY val"))
                    .containsExactly(
                            hash("1,2024-01-01 10:00:00.5"),
                            hash("1,2024-01-02 00:00:00"),
                            hash("1,2024-01-03 00:00:00,1,0"),
                            hash("1,2024-01-03 00:00:00"));
        }
    }

    @Test
    void aLoadedTableGainsTheColumnButLosesNoOther() throws Exception {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        run(stage("Source", "src", "Business Key", "id"));

        run(keyed());
        assertThat(db.rows("SELECT sk FROM tgt")).containsExactly(hash("1"));

        start().through(keyed("Surrogate Key", "val")).failed("COLUMN_MISMATCH", "Choose a new name");
        db.execute("ALTER TABLE tgt ADD COLUMN note VARCHAR", "UPDATE tgt SET note = 'mine'");
        start().through(keyed("Surrogate Key", "note")).failed("COLUMN_MISMATCH", "holds other values");
        start().through(keyed("Table Name", "other", "Business Key", "")).failed("INVALID_SETTING", "has none");
    }

    @Test
    void theRowOfAReconciledDeleteHasOneToo() {
        tables("TIMESTAMP", "src");
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-01'), (3, 'c', '2024-01-02')");
        run(keyed("Keep History", "true", "Version Columns", "ts", "Soft Delete", "true"));
        db.execute("DELETE FROM src WHERE id = 1");

        run(step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with("Soft Delete", "true"));

        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT sk) FROM tgt")).containsExactly("4|4");
    }

    @Test
    void c55AFactIsPointedAtAVersionThatCameLate() throws Exception {
        tables("INTEGER", "src", "sales");
        insert("src", "(1, 'from 10', 10)");
        insert("sales", "(1, 'early', 12), (1, 'late', 20), (2, 'unknown', 20)");
        Step dimension = keyed("Keep History", "true", "Version Columns", "ts");
        Step fact = step(DynamicTable.class, "Table Name", "fact", "Query", """
                SELECT s.id, s.val, d.sk FROM sales s
                LEFT JOIN tgt d ON d.id = s.id AND s.ts >= d.start_time
                    AND (s.ts < d.end_time OR d.end_time IS NULL)""")
                .with("Business Key", "id, val", "Surrogate Key", "sale");
        run(dimension, fact);
        assertThat(db.rows("SELECT sk FROM fact ORDER BY val")).containsExactly(hash("1,10"), hash("1,10"), "null");

        insert("src", "(1, 'from 15', 15), (2, 'new', 5)");
        Passage second = run(dimension, fact);

        assertThat(db.rows("SELECT sk FROM fact ORDER BY val"))
                .containsExactly(hash("1,10"), hash("1,15"), hash("2,5"));
        assertThat(db.rows("SELECT sale FROM fact WHERE id = 2")).containsExactly(hash("2,7:unknown"));
        if (db.syntax() != Syntaxes.SNOWFLAKE) {
            assertThat(second.notes()).anyMatch(note -> note.contains("incrementally"));
        }
    }
}
