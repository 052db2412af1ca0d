package io.incremental.nifi.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A run in the grid of runs: its result, and that of each processor. */
public record RunSummary(
        String runId,
        String job,
        @Nullable Long sequence,
        String phase,
        RunStatus status,
        String startedAt,
        long millis,
        RowCounts rows,
        List<Cell> cells) {

    /** All of one processor's visits. It has failed if any item's last visit did. */
    public record Cell(
            String processorId, String name, String type, StepOutcome.Status status, long millis, long changed) {}

    public static RunSummary of(final Report report) {
        final Instant end = report.endedAt() == null ? Instant.now() : Instant.parse(report.endedAt());
        return new RunSummary(
                report.runId(),
                report.job(),
                report.sequence(),
                report.phase(),
                report.status(),
                report.startedAt(),
                Duration.between(Instant.parse(report.startedAt()), end).toMillis(),
                report.loads().stream().map(LoadOutcome::rows).reduce(RowCounts.ZERO, RowCounts::plus),
                report.steps().stream()
                        .collect(Collectors.groupingBy(
                                StepOutcome::processorId, LinkedHashMap::new, Collectors.toList()))
                        .values()
                        .stream()
                        .map(RunSummary::cell)
                        .toList());
    }

    public RunSummary with(final List<Cell> others) {
        return new RunSummary(runId, job, sequence, phase, status, startedAt, millis, rows, others);
    }

    private static Cell cell(final List<StepOutcome> visits) {
        final Map<String, StepOutcome.Status> byItem = new HashMap<>();
        visits.forEach(visit -> byItem.merge(
                visit.label(),
                visit.status(),
                (before, now) ->
                        now == StepOutcome.Status.SUCCESS && before != now ? StepOutcome.Status.RETRIED : now));
        final StepOutcome last = visits.getLast();
        return new Cell(
                last.processorId(),
                last.name(),
                last.type(),
                Collections.max(byItem.values()),
                visits.stream().mapToLong(StepOutcome::millis).sum(),
                visits.stream().mapToLong(visit -> visit.rows().changed()).sum());
    }
}
