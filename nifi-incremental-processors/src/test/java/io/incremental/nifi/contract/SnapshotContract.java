package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.ReconcileDeletes;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sources that do not say when a row changed, and so are read whole by each run. */
abstract class SnapshotContract extends SourceContract {
    private Step whole(String... properties) {
        return step(ExtractTable.class, "Source", "src", "Table Name", "tgt")
                .with(properties)
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
    }

    private List<String> history() {
        return db.rows("SELECT id, val, is_current FROM tgt ORDER BY id NULLS LAST, start_time");
    }

    @Test
    void aTableWithNeitherKeyNorWatermarkEqualsItsSource() {
        source(
                Origin.DUCKDB,
                "id INTEGER, val VARCHAR(9)",
                "(1, 'a'), (1, 'a'), (2, 'b'), (2, 'b'), (3, NULL), (4, 'd')");
        run(whole());
        assertThat(run(whole()).counts()).isEqualTo("read=6 skipped=6");
        source.execute("DELETE FROM src");
        add("(1, 'a'), (2, 'b'), (2, 'b'), (2, 'b'), (3, NULL), (4, 'e')");
        assertThat(run(whole()).counts()).isEqualTo("read=6 inserted=3 deleted=3 skipped=3");
        assertThat(target()).containsExactly("1|a", "2|b", "2|b", "2|b", "3|null", "4|e");
        start("Dry Run", "true").through(whole()).succeeded();
        source.execute("DELETE FROM src");
        run(whole());
        assertThat(target()).isEmpty();
    }

    @Test
    void rowsThatWereCollectedOtherwiseAreNotDeletedUnasked() {
        source(Origin.DUCKDB, "id INTEGER, val VARCHAR(9), ts INTEGER", "(1, 'a', 1), (2, 'b', 2)");
        run(extract());
        source.execute("DELETE FROM src WHERE id = 1", "CREATE TABLE other AS SELECT * FROM src WHERE FALSE");
        start().through(whole()).failed("DEFINITION_CHANGED", "watermark", "fullreload");
        assertThat(target()).containsExactly("1|a", "2|b");
        start("fullreload", "true").through(whole()).succeeded();
        run(whole());
        start().through(whole("Source", "other")).failed("DEFINITION_CHANGED", "another source");
        assertThat(target()).containsExactly("2|b");
    }

    @Test
    void aVersionIsMadeOnlyWhenValuesChange() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), note VARCHAR(9))");
        insert("src", "(1, 'a', 'x'), (2, 'b', 'x'), (2, 'a', 'x'), (NULL, NULL, 'x')");
        Step history = stage("Source", "src", "Business Key", "id", "Keep History", "true", "Tracked Columns", "val");
        Passage first = start();
        first.through(history).succeeded();
        assertThat(run(history).counts()).isEqualTo("read=4 skipped=4");
        db.execute("UPDATE src SET val = 'b' WHERE id = 1");
        first.through(history).succeeded();
        assertThat(db.rows("SELECT COUNT(*) FROM tgt__versions")).containsExactly("3");
        run(history);
        db.execute("UPDATE src SET val = 'a' WHERE id = 1", "UPDATE src SET note = 'y' WHERE id IS NULL");
        run(history);
        start("fullreload", "true").through(history).succeeded();
        assertThat(history()).containsExactly("1|a|false", "1|b|false", "1|a|true", "2|b|true", "null|null|true");
        assertThat(db.rows("SELECT note FROM tgt WHERE id IS NULL")).containsExactly("y");
        assertThat(
                        db.rows(
                                "SELECT a.val, b.val FROM tgt a JOIN tgt b ON a.id = b.id AND a.end_time = b.start_time ORDER BY 1"))
                .containsExactly("a|b", "b|a");
    }

    @Test
    void keysAreListedByTheRenamedKey() {
        source(Origin.DUCKDB, "id INTEGER PRIMARY KEY, val VARCHAR(9)", "(1, 'a'), (2, 'b')");
        Step keys = whole("Keys Only", "true");
        Step[] steps = {whole(), keys, step(ReconcileDeletes.class, "Table Name", "tgt")};
        run(steps);
        source.execute("ALTER TABLE src RENAME COLUMN id TO nr", "DELETE FROM src WHERE nr = 2");
        start().through(keys).failed("UNKNOWN_COLUMN", "own load first");
        start("Dry Run", "true", "renamed", "id:nr").through(steps).succeeded();
        start("renamed", "id:nr").through(steps).succeeded();
        assertThat(db.rows("SELECT nr, val FROM tgt")).containsExactly("1|a");
    }

    @Test
    void aRowThatVanishesIsClosedAndStartsAgainWhenItReturns() {
        source(Origin.DUCKDB, "id INTEGER, val VARCHAR(9)", "(1, 'a'), (2, 'b'), (3, 'c')");
        Step history = whole("Business Key", "id", "Keep History", "true");
        Step[] steps = {
            history,
            whole("Business Key", "id", "Keys Only", "true"),
            step(ReconcileDeletes.class, "Table Name", "tgt", "Max Delete Percent", "50")
        };
        run(steps);
        source.execute("DELETE FROM src WHERE id = 2", "UPDATE src SET val = 'd' WHERE id = 3");
        run(steps);
        assertThat(history()).containsExactly("1|a|true", "2|b|false", "3|c|false", "3|d|true");
        add("(2, 'b')");
        run(steps);
        run(steps);
        assertThat(history()).containsExactly("1|a|true", "2|b|false", "2|b|true", "3|c|false", "3|d|true");
        assertThat(db.rows("SELECT COUNT(*) FROM tgt WHERE end_time <= start_time"))
                .containsExactly("0");
    }

    @Test
    void aJobWithANewNameCannotMixTwoKeysOrOrdersInAHistory() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (1, 'b', 2), (2, 'c', 3)");
        Step history = stage("Source", "src", "Version Columns", "ts", "Keep History", "true");
        run(history.with("Business Key", "id, val"));
        db.execute("DELETE FROM src WHERE id = 1");
        Step narrow = history.with("Business Key", "id");
        start("Job Name", "NEW", "fullreload", "true").through(narrow).succeeded();
        assertThat(history()).containsExactly("1|a|false", "1|b|true", "2|c|true");
        start("Job Name", "THIRD")
                .through(narrow.with("Version Columns", "val"))
                .failed("DEFINITION_CHANGED", "version columns");
    }
}
