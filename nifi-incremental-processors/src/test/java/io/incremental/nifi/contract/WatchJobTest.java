package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.WatchJob;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;

class WatchJobTest {
    private final TestRunner runner = TestRunners.newTestRunner(WatchJob.class);

    @Test
    void eachJobIsOverdueOncePerPeriodUntilItSucceeds() throws IOException {
        runner.setProperty("Expected Every", "1 hour");
        arrive("A", "SUCCESS", "Run", "false");
        arrive("B", "SUCCESS", "Run", "false");
        assertThat(overdue()).isEmpty();
        runner.assertTransferCount("success", 2);

        letPass(Duration.ofMinutes(61));
        arrive("A", "SUCCESS", "Run", "false");
        arrive("B", "SUCCESS", "Deploy", "false");
        arrive("B", "SUCCESS", "Run", "true");
        arrive("B", "FAILED", "Run", "false");
        assertThat(overdue()).singleElement().asString().startsWith("Job B is overdue: it last succeeded at 20");
        assertThat(runner.getLogger().getWarnMessages()).hasSize(1);
        assertThat(overdue()).isEmpty();

        letPass(Duration.ofMinutes(61));
        arrive("A", "SUCCESS", "Run", "false");
        assertThat(overdue()).singleElement().asString().startsWith("Job B");
    }

    @Test
    void aJobThatNeverSucceedsIsOverdueToo() throws IOException {
        assertThat(overdue()).isEmpty();
        letPass(Duration.ofHours(25));
        assertThat(overdue()).singleElement().asString().startsWith("No job has succeeded");

        arrive("A", "SUCCESS", "Run", "false");
        letPass(Duration.ofHours(25));
        assertThat(overdue()).isEmpty();
    }

    private void arrive(String job, String status, String phase, String dry) {
        runner.enqueue(
                "",
                Map.of(
                        "incremental.job",
                        job,
                        "incremental.status",
                        status,
                        "incremental.phase",
                        phase,
                        "incremental.dry.run",
                        dry));
    }

    /** Each call stops and starts the processor, so only its state carries over. */
    private List<String> overdue() {
        runner.clearTransferState();
        runner.run();
        return runner.getFlowFilesForRelationship("overdue").stream()
                .map(MockFlowFile::getContent)
                .toList();
    }

    private void letPass(Duration time) throws IOException {
        Map<String, String> state =
                new HashMap<>(runner.getStateManager().getState(Scope.CLUSTER).toMap());
        state.replaceAll((job, watch) -> Pattern.compile("\\d{13}")
                .matcher(watch)
                .replaceAll(millis -> String.valueOf(Long.parseLong(millis.group()) - time.toMillis())));
        runner.getStateManager().setState(state, Scope.CLUSTER);
    }
}
