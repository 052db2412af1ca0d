package io.incremental.nifi.processors;

import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.NoUpstream;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.ScratchNames;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.StageOutcome;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;

/** Shows a dry run in the Verify dialog. */
final class Verification {
    private Verification() {}

    static List<ConfigVerificationResult> of(final Journal journal, final Runnable dryRun) {
        final ConfigVerificationResult verdict = verdict(dryRun, journal.scratchNames());
        return Stream.of(
                        Stream.of(verdict),
                        journal.notes().stream()
                                .map(note -> result("Note", ConfigVerificationResult.Outcome.SUCCESSFUL, note.text())),
                        journal.stages().stream()
                                .filter(stage -> stage.status() == StageOutcome.Status.PLANNED)
                                .map(stage -> result(
                                        "Would run: " + stage.name(),
                                        ConfigVerificationResult.Outcome.SUCCESSFUL,
                                        stage.sql())))
                .flatMap(Function.identity())
                .toList();
    }

    private static ConfigVerificationResult verdict(final Runnable dryRun, final ScratchNames names) {
        final String step = "Connect and plan";
        try {
            dryRun.run();
            return result(
                    step,
                    ConfigVerificationResult.Outcome.SUCCESSFUL,
                    "The settings fit the warehouse. Nothing was written.");
        } catch (final NoUpstream e) {
            return leftToUpstream(step);
        } catch (final UnknownShape | Busy e) {
            return result(step, ConfigVerificationResult.Outcome.SKIPPED, String.valueOf(e.getMessage()));
        } catch (final StageFailure e) {
            return result(
                    e.stage(),
                    ConfigVerificationResult.Outcome.FAILED,
                    RunError.tidy(String.valueOf(names.hideIn(e.explain()).getMessage())));
        } catch (final Failure e) {
            if (e.getCause() instanceof NoUpstream) {
                return leftToUpstream(step);
            }
            return result(
                    step,
                    ConfigVerificationResult.Outcome.FAILED,
                    RunError.tidy(String.valueOf(names.hideIn(e).getMessage())));
        }
    }

    private static ConfigVerificationResult leftToUpstream(final String step) {
        return result(
                step,
                ConfigVerificationResult.Outcome.SKIPPED,
                "The connection works. The source comes from upstream, so use StartJob's Dry Run to check the rest.");
    }

    private static ConfigVerificationResult result(
            final String step, final ConfigVerificationResult.Outcome outcome, final String explanation) {
        return new ConfigVerificationResult.Builder()
                .verificationStepName(step)
                .outcome(outcome)
                .explanation(explanation)
                .build();
    }
}
