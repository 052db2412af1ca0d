package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.RunView;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.ConfigVerificationResult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deploy, Undeploy, dry runs and Verify. */
abstract class PhaseContract extends Contract {
    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
    }

    @ParameterizedTest
    @CsvSource({"Phase, Deploy", "sourcesuffix, ('DEPLOY')", "sourcesuffix, deploy"})
    void deployCreatesEverythingEmptyAndDestroysNothing(String property, String value) {
        assertThat(pipeline(property, value).succeeded().attributes()).containsEntry("incremental.phase", "Deploy");
        for (String object : List.of("load_sequence", "rv", "inc", "tgt")) {
            assertThat(db.rows("SELECT * FROM " + object)).isEmpty();
        }
        pipeline().succeeded();
        pipeline(property, value).succeeded();
        assertThat(db.rows("SELECT * FROM rv")).hasSize(2);
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(pipeline().succeeded().attributes()).containsEntry("incremental.sequence", "2");
    }

    @Test
    void undeployDropsATableWithRowsOnlyWhenTold() {
        pipeline().succeeded();
        assertThat(pipeline("Phase", "Undeploy").succeeded().notes())
                .hasSize(2)
                .allMatch(note -> note.contains("Drop Table With Rows"));
        assertThat(db.objects()).doesNotContain("rv", "inc");
        assertThat(target()).containsExactly("1|a", "2|b");
        for (int time = 0; time < 2; time++) {
            start("Phase", "Undeploy")
                    .through(
                            sequence("Drop Table With Rows", "true"),
                            branches(),
                            incremental(),
                            stage("Drop Table With Rows", "true"),
                            finish())
                    .succeeded();
        }
        assertThat(db.objects()).containsExactly("stg_a", "stg_b");
    }

    @Test
    void undeployDropsEmptyTables() {
        pipeline("Phase", "Deploy").succeeded();
        pipeline("Phase", "Undeploy").succeeded();
        assertThat(db.objects()).containsExactly("stg_a", "stg_b");
    }

    @Test
    void aDryRunOnAnEmptySchemaListsEveryStatementAndWritesNothing() {
        Step query = step(RunView.class, "View Name", "stg_c", "Query", "SELECT * FROM stg_a");
        Passage planned = start("Dry Run", "true")
                .through(
                        sequence(),
                        query,
                        branches("Sources", "stg_b, stg_c"),
                        incremental(),
                        stage("Business Key", "id"),
                        finish())
                .succeeded();
        assertThat(planned.stages("name"))
                .containsSubsequence(
                        "Create Sequence Table",
                        "Insert Load Sequence",
                        "Create View",
                        "Create View",
                        "Create View",
                        "Create Table",
                        "Classify Rows",
                        "Record Load",
                        "Record Branches",
                        "Close Run");
        assertThat(planned.stages("sql")).anyMatch(sql -> sql.matches("(?is)(INSERT|MERGE) INTO \\S*\"tgt\".*"));
        assertThat(db.objects()).containsExactly("stg_a", "stg_b");
    }

    @Test
    void aDryRunShowsTheRealWatermarksAndChangesNothing() {
        pipeline().succeeded();
        insert("stg_a", "(3, 'c', '2024-01-11')");
        db.takeSent();
        Passage planned = pipeline("Dry Run", "true", "sourcesuffix", "A").succeeded();
        pipeline("Dry Run", "true", "Phase", "Undeploy").succeeded();
        assertThat(planned.stages("sql")).anyMatch(sql -> sql.contains("VIEW") && sql.contains(">= CAST('2024-01-10'"));
        assertThat(db.takeSent()).allMatch(sql -> sql.matches("(?s)(SELECT|WITH|DESCRIBE|SHOW)\\s.*"));
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(pipeline().succeeded().attributes()).containsEntry("incremental.sequence", "2");
    }

    @Test
    void aDryRunSaysWhenItCannotKnowAQuerysColumns() {
        Step join = step(RunView.class, "View Name", "joined", "Query", "SELECT * FROM $source");
        Passage planned = start("Dry Run", "true")
                .through(incremental("Source", "stg_a"), join, stage())
                .succeeded();
        assertThat(planned.notes()).singleElement().asString().contains("Deploy the job first");
        start("Phase", "Deploy").through(incremental("Source", "stg_a"), join).succeeded();
        assertThat(start("Dry Run", "true")
                        .through(incremental("Source", "stg_a"), join, stage())
                        .stages("name"))
                .contains("Classify Rows");
    }

    @Test
    void verifyPlansWithoutWriting() {
        for (Step step :
                List.of(sequence(), branches(), incremental("Source", "stg_a"), stage("Source", "stg_a"), finish())) {
            assertThat(step.verify(Map.of()))
                    .extracting(ConfigVerificationResult::getOutcome)
                    .containsOnly(ConfigVerificationResult.Outcome.SUCCESSFUL);
        }
        String query = "SELECT * FROM $source";
        for (Step downstream : List.of(
                stage(),
                step(RunView.class, "View Name", "v", "Query", query),
                step(DynamicTable.class, "Table Name", "t", "Query", query),
                step(RunSql.class, "SQL", "DELETE FROM $source"))) {
            ConfigVerificationResult result = downstream.verify(Map.of()).getFirst();
            assertThat(result.getOutcome())
                    .as(result.getExplanation())
                    .isEqualTo(ConfigVerificationResult.Outcome.SKIPPED);
            assertThat(result.getExplanation()).contains("comes from upstream");
        }
        for (Step wrong : List.of(
                stage("Source", "stg_a", "Business Key", "nope"),
                step(RunView.class, "View Name", "v", "Query", "SELECT nope FROM stg_a"))) {
            ConfigVerificationResult result = wrong.verify(Map.of()).getFirst();
            assertThat(result.getOutcome()).isEqualTo(ConfigVerificationResult.Outcome.FAILED);
            assertThat(result.getExplanation()).containsIgnoringCase("nope");
        }
        assertThat(db.objects()).containsExactly("stg_a", "stg_b");
    }
}
