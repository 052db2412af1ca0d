package io.incremental.nifi.web;

import io.incremental.nifi.processors.Component;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunSummary;
import io.incremental.nifi.run.StepOutcome;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Takes out of a run what its user may not see. */
record Redaction(Rights rights) {
    static final String HIDDEN = "Not permitted";

    RunSummary of(final RunSummary run) {
        return run.with(run.cells().stream()
                .map(cell -> rights.mayRead(cell.processorId())
                        ? cell
                        : new RunSummary.Cell(cell.processorId(), HIDDEN, "", cell.status(), cell.millis(), 0))
                .toList());
    }

    /**
     * A note may quote rows, so one that was no bulletin needs the right to modify its processor, and to read the
     * pools that the rows came through.
     *
     * @param seesRows whether the user may read the pool of the history
     */
    Report of(final Report report, final boolean seesRows) {
        final Predicate<String> readable = labelsOf(report, rights::mayRead);
        final Predicate<String> modifiable =
                labelsOf(report, id -> rights.mayModifyProcessor(id) && mayReadServices(id));
        final boolean whole = report.steps().stream().allMatch(step -> rights.mayRead(step.processorId()));
        final RunError error = report.error();
        return new Report(
                report.formatVersion(),
                report.job(),
                report.runId(),
                report.phase(),
                report.dryRun(),
                report.sequence(),
                whole ? report.parameters() : Map.of(),
                report.status(),
                report.startedAt(),
                report.endedAt(),
                error == null || readable.test(error.processor())
                        ? error
                        : new RunError(
                                HIDDEN, "", error.code(), "The run failed at a processor that you may not read.", ""),
                whole ? report.items() : List.of(),
                whole ? report.loads() : List.of(),
                report.notes().stream()
                        .filter(note -> readable.test(note.processor()))
                        .filter(note ->
                                note.level() == Note.Level.WARNING || (seesRows && modifiable.test(note.processor())))
                        .toList(),
                report.stages().stream()
                        .filter(stage -> readable.test(stage.processor()))
                        .toList(),
                report.steps().stream().map(this::of).toList());
    }

    private boolean mayReadServices(final String processorId) {
        return Component.find(processorId)
                .map(processor -> processor.isConfigured()
                        && processor.configured().serviceIds().stream().allMatch(rights::mayReadPool))
                .orElse(true);
    }

    private StepOutcome of(final StepOutcome step) {
        return rights.mayRead(step.processorId())
                ? step
                : new StepOutcome(
                        step.processorId(),
                        HIDDEN,
                        "",
                        HIDDEN,
                        null,
                        step.status(),
                        step.startedAt(),
                        step.millis(),
                        RowCounts.ZERO,
                        Map.of(),
                        List.of(),
                        List.of());
    }

    /** A label that several processors share needs the right to each, and one of no processor the right to all. */
    private static Predicate<String> labelsOf(final Report report, final Predicate<String> allowed) {
        final Map<String, Boolean> byLabel = report.steps().stream()
                .collect(Collectors.toMap(
                        StepOutcome::label, step -> allowed.test(step.processorId()), Boolean::logicalAnd));
        final boolean all = !byLabel.isEmpty() && !byLabel.containsValue(false);
        return label -> byLabel.getOrDefault(label, all);
    }
}
