package io.incremental.nifi.run;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of a run's flow file. */
public record Report(
        int formatVersion,
        String job,
        String runId,
        String phase,
        boolean dryRun,
        @Nullable Long sequence,
        Map<String, String> parameters,
        RunStatus status,
        String startedAt,
        @Nullable String endedAt,
        @Nullable RunError error,
        List<ItemOutcome> items,
        List<LoadOutcome> loads,
        List<Note> notes,
        List<StageOutcome> stages,
        List<StepOutcome> steps) {

    /** It is JSON to other programs. The parameter makes View Content choose the bundle's viewer. */
    public static final String MEDIA_TYPE = "application/json; incremental-report=1";

    public static final int FORMAT_VERSION = 1;
    public static final long MAX_BYTES = 32L * 1024 * 1024;

    public Report {
        Objects.requireNonNull(status);
        parameters = new TreeMap<>(parameters);
        items = List.copyOf(items);
        loads = List.copyOf(loads);
        notes = List.copyOf(notes);
        stages = List.copyOf(stages);
        steps = List.copyOf(Objects.requireNonNullElse(steps, List.of()));
    }

    public static Report start(final Run run) {
        final RunNumber ticket = run.ticket();
        return new Report(
                FORMAT_VERSION,
                run.job(),
                run.id(),
                run.phase().label(),
                run.dryRun(),
                ticket == null ? null : ticket.number(),
                run.parameters().asMap(),
                RunStatus.RUNNING,
                Instant.now().toString(),
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    public static void requireSize(final long bytes) {
        if (bytes > MAX_BYTES) {
            throw Failure.limitExceeded(
                    "The run's report has %d bytes, and the limit is %d.".formatted(bytes, MAX_BYTES),
                    "Split the job, and check that the flow neither loops nor replaces the flow file's content.");
        }
    }

    /** The report in a flow file of the run. Content that never was a report starts a new one. */
    public static Report read(final Run run, final byte[] content) {
        final String json = new String(content, StandardCharsets.UTF_8);
        if (!json.contains("\"formatVersion\"")) {
            return start(run);
        }
        final Report report = Json.read(json, Report.class)
                .filter(candidate -> candidate.formatVersion == FORMAT_VERSION)
                .orElseThrow(() -> new Failure(
                        ErrorCode.INVALID_REPORT,
                        "The flow file's report is damaged, or comes from a later version of this bundle.",
                        "Leave the content unchanged between processors, or start a new run."));
        return run.id().equals(report.runId) ? report : start(run);
    }

    /** This report after one more processor. */
    public Report after(
            final Run run,
            final List<StageOutcome> moreStages,
            final List<Note> moreNotes,
            final List<LoadOutcome> moreLoads) {
        final Report now = start(run);
        return new Report(
                formatVersion,
                job,
                runId,
                now.phase,
                now.dryRun,
                now.sequence,
                now.parameters,
                status,
                startedAt,
                endedAt,
                error,
                items,
                concat(loads, moreLoads),
                concat(notes, moreNotes),
                concat(stages, moreStages),
                steps);
    }

    public Report with(final RunStatus newStatus, final @Nullable RunError newError) {
        final String end = newStatus == RunStatus.RUNNING ? null : Instant.now().toString();
        return new Report(
                formatVersion,
                job,
                runId,
                phase,
                dryRun,
                sequence,
                parameters,
                newStatus,
                startedAt,
                end,
                newError,
                items,
                loads,
                notes,
                stages,
                steps);
    }

    /** This report's heading over other entries. */
    public Report holding(
            final List<ItemOutcome> newItems,
            final List<LoadOutcome> newLoads,
            final List<Note> newNotes,
            final List<StageOutcome> newStages) {
        return new Report(
                formatVersion,
                job,
                runId,
                phase,
                dryRun,
                sequence,
                parameters,
                status,
                startedAt,
                endedAt,
                error,
                newItems,
                newLoads,
                newNotes,
                newStages,
                steps);
    }

    public Report withSteps(final List<StepOutcome> newSteps) {
        return new Report(
                formatVersion,
                job,
                runId,
                phase,
                dryRun,
                sequence,
                parameters,
                status,
                startedAt,
                endedAt,
                error,
                items,
                loads,
                notes,
                stages,
                newSteps);
    }

    public Report plus(final StepOutcome step) {
        return withSteps(concat(steps, List.of(step)));
    }

    public void write(final OutputStream out) throws IOException {
        out.write(Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(this));
    }

    private static <T> List<T> concat(final List<T> first, final List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
