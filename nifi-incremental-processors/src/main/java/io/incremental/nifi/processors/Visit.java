package io.incremental.nifi.processors;

import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.StepOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processor.Processor;

/** A run's visit to a processor, from its start. */
record Visit(Processor processor, RunFile file, Journal journal, Instant start) {
    Visit(final Processor processor, final RunFile file, final Journal journal) {
        this(processor, file, journal, Instant.now());
    }

    /** The report with this visit as its last step. The address is the warehouse's. */
    Report succeeded(final Report report, final RowCounts rows, final String address) {
        return report.plus(step(
                report, StepOutcome.Status.SUCCESS, rows, journal.wholeTrail().links(address)));
    }

    Report failed(final Report report) {
        return report.plus(step(
                report,
                StepOutcome.Status.FAILED,
                RowCounts.ZERO,
                journal.wholeTrail().copies()));
    }

    private StepOutcome step(
            final Report report,
            final StepOutcome.Status status,
            final RowCounts rows,
            final List<StepOutcome.Link> links) {
        final Map<String, String> fields = new HashMap<>(report.parameters());
        fields.keySet()
                .retainAll(
                        RunAttributes.item(file.attributes()).map(Item::fields).orElse(List.of()));
        return new StepOutcome(
                processor.getIdentifier(),
                file.attributes().getOrDefault(RunAttributes.STEP_NAME, ""),
                processor.getClass().getSimpleName(),
                journal.processor(),
                report.steps().reversed().stream()
                        .map(StepOutcome::processorId)
                        .filter(id -> !id.equals(processor.getIdentifier()))
                        .findFirst()
                        .orElse(null),
                status,
                start.toString(),
                Duration.between(start, Instant.now()).toMillis(),
                rows,
                fields,
                links,
                journal.wholeTrail().schemaChanges());
    }
}
