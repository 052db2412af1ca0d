package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DeferredMergeTask;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A renamed column meets a dry run, a rebuild or a deferred merge. */
abstract class RenameContract extends ChangedPipeline {
    @ParameterizedTest
    @ValueSource(strings = {"Standard", "Append Only"})
    void aDeferredMergeFollowsARenamedKeyWithChangesPending(String type) {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2)");
        Step merge = step(DeferredMergeTask.class, "Source", "src", "Table Name", "tgt", "Stream Type", type)
                .with("Version Columns", "ts", "Business Key", "id");
        run(merge);
        insert("src", "(3, 'c', 3)");
        // Only triggers see a row that comes and goes.
        boolean log = type.equals("Append Only");
        db.execute("DELETE FROM src WHERE id = " + (log && onPostgresql() ? 3 : 1));
        rename("src", "id", "nr");
        rename("src", "val", "label");
        insert("src", "(2, 'x', 4)");
        runAfterRename(onPostgresql(), "id:nr,val:label", merge.with("Business Key", "nr"));
        insert("src", "(5, 'e', 5)");
        assertThat(db.rows("SELECT nr, label FROM tgt__hybrid WHERE nr > 1 ORDER BY nr"))
                .containsExactly("2|x", "3|c", "5|e");
        run(merge.with("Business Key", "nr"));
        assertThat(db.rows("SELECT nr FROM tgt ORDER BY nr"))
                .isEqualTo(log ? List.of("1", "2", "3", "5") : List.of("2", "3", "5"));
        attempt("", merge.with("Business Key", "label")).failed("INVALID_SETTING", "not merged by that key");
    }

    @Test
    void aDeferredMergeFollowsARenameAndStopsAtOtherVersions() {
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step merge = step(DeferredMergeTask.class, "Source", "src", "Table Name", "tgt", "Business Key", "id")
                .with("Version Columns", "ts");
        run(merge);
        db.execute("DELETE FROM src");
        rename("src", "val", "label");
        insert("src", "(2, 'b', 2)");
        runAfterRename(onPostgresql(), "val:label", merge);
        assertThat(db.rows("SELECT id, label FROM tgt__hybrid ORDER BY id")).containsExactly("1|a", "2|b");
        attempt("Phase=Deploy", merge.with("Version Columns", "label")).failed(CHANGED, "version columns");
        attempt("fullreload=true", merge.with("Version Columns", "label")).succeeded();
        run(merge.with("Version Columns", "label"));
        assertThat(db.rows("SELECT id, label FROM tgt")).containsExactly("2|b");
    }

    @Test
    void aRebuildAfterAnUnansweredRenameLeavesNoOldColumn() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step load = stage("Business Key", "id");
        run(query("SELECT id, val AS email, ts FROM src"), incremental(), load);
        Step[] renamed = {query("SELECT id, val AS mail, ts FROM src"), incremental(), load};
        attempt("fullreload=true", renamed[0], renamed[1], load.with("Post-SQL", "SELECT nothing FROM tgt"))
                .failed("STATEMENT_FAILED");
        assertThat(db.rows("SELECT email FROM tgt")).containsExactly("a");
        attempt("fullreload=true", renamed).succeeded();
        run(renamed);
        assertThat(db.rows("SELECT * FROM tgt")).containsExactly("1|1|3|a");
    }

    @Test
    void aDryRunOfARenameSkipsTheTablesFurtherDown() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Function<String, Step[]> job = name -> new Step[] {
            stage("Source", "src", "Business Key", "id"),
            stage("Source", "tgt", "Table Name", "two", "Business Key", name),
            stage("Source", "two", "Table Name", "three", "Business Key", name),
            query("SELECT * FROM three"),
            stage("Source", "shaped", "Table Name", "four", "Business Key", name),
            incremental("Source", "four", "Persistent Table", "five"),
            stage("Source", "inc", "Table Name", "five", "Business Key", name)
        };
        run(job.apply("val"));
        rename("src", "val", "label");
        start("Dry Run", "true", "renamed", "val:label")
                .through(job.apply("label"))
                .succeeded();
        assertThat(db.rows("SELECT val FROM five")).containsExactly("a");
        attempt("renamed=val:label", job.apply("label")).succeeded();
        assertThat(db.rows("SELECT label FROM five")).containsExactly("a");
    }

    @Test
    void aDryRunShowsARenameAndMakesNone() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Step merge = stage("Source", "src", "Business Key", "id");
        run(merge);
        rename("src", "val", "label");
        Step reader = stage("Table Name", "copy", "Business Key", "label");
        Passage dry = start("Dry Run", "true", "renamed", "val:label")
                .through(merge, reader.with("Source", "tgt"), query("SELECT label FROM tgt"), reader)
                .succeeded();
        assertThat(dry.stages("name")).contains("Rename Column");
        assertThat(target()).containsExactly("1|a");
    }
}
