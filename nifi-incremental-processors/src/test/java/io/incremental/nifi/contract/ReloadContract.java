package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.processors.DeferredMergeTask;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.processors.LoadRecords;
import io.incremental.nifi.processors.ReconcileDeletes;
import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a reload, the table or its range equals the source. */
abstract class ReloadContract extends SourceContract {
    private static final String INVALID = "INVALID_PARAMETER";

    private Passage reload(String parameters, Step... steps) {
        return start(parameters.split("[= ]"))
                .through(sequence())
                .through(steps)
                .through(finish());
    }

    private Step[] load(boolean window, String key) {
        return window
                ? new Step[] {incremental("Source", "src"), stage("Business Key", key)}
                : new Step[] {stage("Source", "src", "Business Key", key)};
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c60AFullReloadNeedsNoWindow(String key) {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2), (3, 'c', 3)");
        run(load(false, key));
        db.execute("DELETE FROM src WHERE id = 2");
        reload("fullreload=true", load(false, key)).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c");
        assertThat(run(load(false, key)).counts()).isEqualTo("read=2 skipped=2");
    }

    @Test
    void c61ARangeOfAMergedTableEqualsTheSource() {
        tables("INTEGER", "src");
        insert(
                "src",
                "(1, '666', 20), (2, 'out', 20), (3, 'in', 40), (4, 'gone', 20), (5, 'back', 20), (6, 'x', 5), (7, 'z', 50)");
        run(load(true, "id"));
        db.execute("DELETE FROM src WHERE id = 5");
        run(step(
                ReconcileDeletes.class,
                "Table Name",
                "tgt",
                "Source",
                "src",
                "Business Key",
                "id",
                "Max Delete Percent",
                "50"));
        db.execute("UPDATE tgt SET val = 'mine' WHERE id = 6");
        refill("src", "(1, 'a', 10), (2, 'b', 1), (3, 'c', 15), (5, 'e', 12), (7, 'z', 50), (8, 'new', 60)");
        reload("reloadfrom=10 reloadto=30", load(true, "id")).succeeded();
        List<String> expected = List.of("1|a", "2|b", "3|c", "5|e", "6|mine", "7|z", "8|new");
        assertThat(target()).isEqualTo(expected);
        run(load(true, "id"));
        assertThat(target()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"true, id", "true, ''", "false, id", "false, ''"})
    void aRangeCanBeOnAnyColumn(boolean window, String key) {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), ts INTEGER, sold DATE)");
        insert(
                "src",
                "(1, 'a', 1, '2024-01-01'), (2, 'bad', 2, '2024-01-02'), (3, 'gone', 3, '2024-01-02'), (4, 'd', 4, NULL), (5, 'e', 1, '2024-01-02')");
        run(load(window, key));
        db.execute(
                "UPDATE src SET val = 'b', ts = 1 WHERE id = 2",
                "DELETE FROM src WHERE id IN (1, 3)",
                "DELETE FROM tgt WHERE id = 5");
        reload("reloadcolumn=sold reloadfrom=2024-01-02 reloadto=2024-01-03", load(window, key))
                .succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "4|d", "5|e");
        run(load(window, key));
        assertThat(target()).containsExactly("1|a", "2|b", "4|d", "5|e");
    }

    @Test
    void aReloadForgetsADeleteThatTheLogNoLongerHas() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9), ts INTEGER, op VARCHAR(1))");
        Step merge = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Operation Column", "op");
        insert("src", "(1, 'a', 1, 'I'), (1, 'a', 2, 'D'), (2, 'b', 5, 'I'), (2, 'b', 6, 'D'), (3, 'c', 1, 'I')");
        run(merge);
        db.execute("DELETE FROM src WHERE op = 'D'");
        reload("reloadcolumn=ts reloadto=3", merge).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c");
        reload("fullreload=true", merge).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void twoSourcesOfATableAreBothReloadedAndOtherTablesLoadAsUsual() {
        tables("INTEGER", "src", "more");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        insert("more", "(3, 'c', 1), (4, 'd', 2)");
        Step merge = stage("Source", "src", "Business Key", "id");
        Step[] steps = {merge, merge.with("Source", "more"), merge.with("Table Name", "kept")};
        run(steps);
        db.execute("DELETE FROM src WHERE id = 2", "DELETE FROM more WHERE id = 4");
        reload("fullreload=true reloadtables=TGT", steps).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c");
        assertThat(db.rows("SELECT id FROM kept ORDER BY 1")).containsExactly("1", "2");
    }

    @Test
    void aParameterThatCannotApplyFailsTheRun() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step merge = stage("Source", "src", "Business Key", "id");
        run(load(true, "id"));
        start("reloadfrom", "1").through(merge).failed(INVALID, "reloadcolumn");
        start("reloadcolumn", "ts").through(merge).failed(INVALID, "no range");
        start("reloadtables", "tgt").through(merge).failed(INVALID, "reloadtables");
        start("reloadcolumn", "nope", "reloadto", "1").through(merge).failed("UNKNOWN_COLUMN", "nope");
        start("fullreload", "true").through(merge.with("Source", "inc")).failed(INVALID, "only a window");
        reload("fullreload=true reloadtables=tgt,tgs", merge).failed(INVALID, "tgs");
        reload("fullreload=true").failed(INVALID, "no processor");
        Passage.of(Map.of("incremental.param.fullreload", "true"), "id,val\n2,b\n")
                .through(step(LoadRecords.class, "Table Name", "tgt"))
                .failed(INVALID, "send the files again");
        run(load(true, "id"));
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aTableOfFilesTakesANewKeyOnceItIsEmptied() {
        Step files = step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id");
        Passage file = Passage.of(Map.of("filename", "a.csv"), "id,val\n1,a\n1,b\n");
        file.through(files).succeeded();
        Step wider = files.with("Business Key", "id, val");
        Passage.of(Map.of(), "id,val\n2,c\n").through(wider).failed("DEFINITION_CHANGED", "send its files again");
        db.execute("DELETE FROM tgt");
        file.through(wider).succeeded();
        assertThat(target()).containsExactly("1|a", "1|b");
    }

    @Test
    void anExtractFollowsARowBelowTheRange() {
        source(
                Origin.DUCKDB,
                "id INTEGER PRIMARY KEY, val VARCHAR(9), ts INTEGER",
                "(1, '666', 20), (2, 'gone', 20), (3, 'c', 40), (4, 'd', 2)");
        run(extract());
        source.execute("UPDATE src SET val = 'a', ts = 1 WHERE id = 1", "DELETE FROM src WHERE id IN (2, 4)");
        reload("reloadfrom=10 reloadto=30", extract()).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c", "4|d");
        reload("fullreload=true", extract("Watermark Column", "", "Business Key", "id"))
                .succeeded();
        assertThat(target()).containsExactly("1|a", "3|c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Standard", "Append Only"})
    void aDeferredMergeReadsItsSourceAgain(String stream) {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step deferred = step(DeferredMergeTask.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with("Version Columns", "ts", "Stream Type", stream);
        run(deferred);
        db.execute("UPDATE tgt SET val = 'bad', ts = ts + 1", "INSERT INTO tgt (id, val, ts) VALUES (3, 'c', 2)");
        reload("reloadcolumn=ts reloadto=2", deferred).succeeded();
        assertThat(target()).containsExactly("1|a", "2|bad", "3|c");
        reload("fullreload=true", deferred).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aDynamicTableIsRefreshedWithinItsLag() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step dynamic = step(DynamicTable.class, "Table Name", "tgt", "Source", "src", "Target Lag", "1 hour");
        run(dynamic);
        refill("src", "(2, 'b', 1)");
        reload("fullreload=true", dynamic).succeeded();
        assertThat(target()).containsExactly("2|b");
    }

    @Test
    void aDeployLeavesAWindowItsRows() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        run(load(true, "id"));
        start("Phase", "Deploy").through(load(true, "id")).succeeded();
        assertThat(db.rows("SELECT id FROM inc ORDER BY 1")).containsExactly("1", "2");
        db.execute("ALTER TABLE src ADD COLUMN note INTEGER", "INSERT INTO src VALUES (3, 'c', 3, 7)");
        start("Phase", "Deploy").through(load(true, "id")).succeeded();
        assertThat(db.rows("SELECT id, note FROM inc ORDER BY 1")).containsExactly("2|null", "3|7");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aReloadOfOneItemCountsForTheRun() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step copy = stage("Source", "src", "Business Key", "id", "Table Name", "${incremental.param.item}");
        run(copy.with("Table Name", "tgt"), copy.with("Table Name", "kept"));
        db.execute("DELETE FROM src WHERE id = 2");
        List<Passage> items = new Queue(step(ForEach.class, "Items", "kept, tgt"))
                .send(start("fullreload", "true", "reloadtables", "tgt"));
        Queue finish = new Queue(finish());
        finish.send(items.getFirst().through(copy));
        finish.one(items.getLast().through(copy)).succeeded();
        assertThat(target()).containsExactly("1|a");
        assertThat(db.rows("SELECT COUNT(*) FROM kept")).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void aReloadWithoutAWindowKeepsToItsBranch(String key) {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', 1), (2, 'gone', 2)");
        insert("stg_b", "(3, 'c', 1), (4, 'd', 2)");
        Step[] steps = {branches(), stage("Business Key", key)};
        run(steps);
        db.execute("DELETE FROM stg_a WHERE id = 2", "DELETE FROM stg_b WHERE id = 4");
        reload("fullreload=true sourcesuffix=A", steps).succeeded();
        assertThat(target()).containsExactly("1|a", "3|c", "4|d");
        reload("reloadcolumn=ts reloadfrom=2 sourcesuffix=B", steps).succeeded();
        run(steps);
        assertThat(target()).containsExactly("1|a", "3|c");
    }

    @Test
    void rowsThatReferToAReloadedTableSurvive() {
        assumeTrue(db.syntax() == Syntaxes.POSTGRESQL, "needs ON DELETE CASCADE");
        tables("INTEGER", "src");
        insert("src", "(1, 'bad', 2), (2, 'gone', 2)");
        Step merge = stage("Source", "src", "Business Key", "id", "Version Columns", "ts");
        run(merge);
        db.execute(
                "ALTER TABLE tgt ADD UNIQUE (id)",
                "CREATE TABLE child (id INTEGER REFERENCES tgt (id) ON DELETE CASCADE)");
        insert("child", "(1)");
        refill("src", "(1, 'a', 1)");
        reload("fullreload=true", merge).succeeded();
        assertThat(target()).containsExactly("1|a");
        assertThat(db.rows("SELECT id FROM child")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void aNewQueryReachesOnlyTheReloadedRange(String key) {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step window = incremental("Source", "src");
        Step query = step(RunView.class, "View Name", "shaped", "Query", "SELECT id, val, ts FROM $source");
        run(window, query, stage("Business Key", key));
        Step changed = query.with("Query", "SELECT id, UPPER(val) AS val, ts FROM $source");
        reload("newrowsonly=true reloadto=2", window, changed, stage("Business Key", key))
                .succeeded();
        assertThat(target()).containsExactly("1|A", "2|b");
    }
}
