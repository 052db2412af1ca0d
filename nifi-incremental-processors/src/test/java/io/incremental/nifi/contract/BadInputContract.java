package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Bad input fails clearly, and changes nothing. */
abstract class BadInputContract extends Contract {
    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
        db.execute("CREATE TABLE stg_c (id INTEGER, other INTEGER, ts DATE)");
        insert("stg_a", "(1, 'a', '2024-01-10')");
    }

    @AfterEach
    void nothingChanged() {
        if (db != null) {
            assertThat(db.objects())
                    .filteredOn(name -> !name.startsWith("load_sequence"))
                    .containsExactly("stg_a", "stg_b", "stg_c");
            assertThat(db.rows("SELECT id FROM stg_a")).containsExactly("1");
        }
    }

    @Test
    void missingTable() {
        start().through(branches("Sources", "stg_a, stg_x")).failed("MISSING_OBJECT", "RunView rv", "stg_x");
        start().through(incremental("Source", "nope")).failed("MISSING_OBJECT", "nope");
        start().through(stage("Source", "nope")).failed("MISSING_OBJECT", "nope");
        start().through(stage("Source", "stg_a", "Table Name", "nowhere.tgt")).failed("MISSING_OBJECT", "nowhere");
        start().through(stage()).failed("INVALID_SETTING", "Source is not set");
    }

    @Test
    void unknownColumn() {
        start().through(incremental("Source", "stg_a", "Watermark Column", "tss"))
                .failed("UNKNOWN_COLUMN", "tss", "\"val\"");
        start().through(stage("Source", "stg_a", "Business Key", "id, idd"))
                .failed("UNKNOWN_COLUMN", "Business Key", "idd");
        start().through(stage("Source", "stg_a", "Business Key", "id", "Version Columns", "v"))
                .failed("UNKNOWN_COLUMN", "Version Columns");
    }

    @Test
    void unknownOrAmbiguousSuffix() {
        start("sourcesuffix", "A,C").through(branches()).failed("UNKNOWN_SUFFIX", "'C'", "A, B");
        start("sourcesuffix", "ALLA").through(branches()).failed("UNKNOWN_SUFFIX");
        start().with("incremental.param.sourcesuffix", "A') OR 1=1 --")
                .through(branches())
                .failed("INVALID_PARAMETER", "sourcesuffix");
        start().with("incremental.param.sourcesuffix", "DEPLOY,A")
                .through(branches())
                .failed("INVALID_PARAMETER", "deploy");
        start().through(branches("Sources", "stg_a, STG_A")).failed("INVALID_SETTING");
    }

    @Test
    void branchesWhoseColumnsDiffer() {
        start().through(branches("Sources", "stg_a, stg_c"))
                .failed("COLUMN_MISMATCH", "lacks \"val\"", "also has \"other\"");
    }

    @Test
    void lookbackOfTheWrongKind() {
        start().through(incremental("Source", "stg_a", "Lookback", "5")).failed("INVALID_SETTING", "Add a unit");
        start().through(incremental("Source", "stg_a", "Lookback", "5 min", "Watermark Column", "id"))
                .failed("INVALID_SETTING", "amount");
        start().through(incremental("Source", "stg_a", "Lookback", "5", "Watermark Column", "val"))
                .failed("INVALID_SETTING", "cast");
    }

    @Test
    void brokenTemplate() {
        start().through(step(RunView.class, "View Name", "v", "Query", "SELECT $parameters.nope"))
                .failed("INVALID_PARAMETER", "nope");
        start().through(step(RunView.class, "View Name", "v", "Query", "SELECT nope FROM stg_a"))
                .failed("STATEMENT_FAILED", "Create View", "nope");
        start().through(step(RunView.class, "View Name", "v", "Override Create SQL", "SELECT 1"))
                .failed("MISSING_OBJECT", "$this");
    }

    @Test
    void sqlInsideAName() {
        start().with("name", "x; DROP TABLE stg_a")
                .through(stage("Source", "stg_a", "Table Name", "${name}"))
                .failed("INVALID_SETTING", "Table Name");
        start().through(stage("Source", "stg_a", "Table Name", "${nope}"))
                .failed("INVALID_SETTING", "Table Name", "empty");
        start().with("incremental.sequence", "1); DROP TABLE stg_a; --")
                .with("incremental.sequence.table", "x")
                .through(stage("Source", "stg_a"))
                .failed("INVALID_PARAMETER", "incremental.sequence");
    }

    @Test
    void aTableIsNeverReplacedByAViewOrDroppedAsOne() {
        Step view = step(RunView.class, "View Name", "stg_a", "Sources", "stg_b");
        start().through(view).failed("INVALID_SETTING", "is a table");
        start("Phase", "Undeploy").through(view).failed("INVALID_SETTING", "is a table");
        start().through(stage("Source", "stg_a", "Table Name", "stg_a")).failed("INVALID_SETTING", "own source");
    }

    @Test
    void oversizedParameter() {
        start().with("incremental.param.big", "x".repeat(32_001))
                .through(stage("Source", "stg_a"))
                .failed("LIMIT_EXCEEDED", "big", "32000");
    }

    @Test
    void aSpoiledReportIsKeptAndTheJobIsStillFreed() {
        for (String content : List.of(
                "x".repeat(33 * 1024 * 1024), "{\"formatVersion\": 1, \"stages\": [", "{\"formatVersion\": 2}")) {
            Passage spoiled = Passage.of(start().through(sequence()).succeeded().attributes(), content);
            Passage failed = spoiled.through(stage("Source", "stg_a"))
                    .failed(content.startsWith("x") ? "LIMIT_EXCEEDED" : "INVALID_REPORT");
            assertThat(failed.content()).hasSize(content.length());
            assertThat(finish().send(failed).relationship()).isEqualTo("failure");
        }
        assertThat(db.rows("SELECT status FROM load_sequence")).containsExactly("FAILED", "FAILED", "FAILED");
    }
}
