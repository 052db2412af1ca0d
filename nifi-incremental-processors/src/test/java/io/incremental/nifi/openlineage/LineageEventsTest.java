package io.incremental.nifi.openlineage;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.StepOutcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineageEventsTest {
    @ParameterizedTest
    @CsvSource({
        "jdbc:snowflake://org-account.snowflakecomputing.com:443/, DB.WORK.T, snowflake://org-account DB.WORK.T",
        "jdbc:postgresql://db.example:5432/shop, work.t, postgres://db.example:5432 shop.work.t",
        "jdbc:mysql://db.example:3306/shop, shop.t, mysql://db.example:3306 shop.t",
        "jdbc:mysql://db.example:3306/shop, t, mysql://db.example:3306 shop.t",
        "jdbc:duckdb:/data/shop.duckdb, shop.main.t, duckdb:/data/shop.duckdb shop.main.t"
    })
    void aDatasetHasTheNameThatOtherProducersGiveIt(String address, String name, String expected) {
        Report report = Report.start(new Run("no uuid", "JOB", Phase.RUN, false, new Parameters(Map.of()), null));
        StepOutcome.Link link = new StepOutcome.Link(List.of(), new Dataset(address, List.of(name.split("\\."))));
        StepOutcome step = new StepOutcome(
                "",
                "",
                "RunView",
                "",
                null,
                StepOutcome.Status.SUCCESS,
                report.startedAt(),
                0,
                RowCounts.ZERO,
                Map.of(),
                List.of(link),
                List.of());

        assertThat(new LineageEvents("nifi", report.plus(step)).all().get(1).getOutputs())
                .extracting(output -> output.getNamespace() + " " + output.getName())
                .containsExactly(expected);
    }
}
