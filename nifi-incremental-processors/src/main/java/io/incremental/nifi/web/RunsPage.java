package io.incremental.nifi.web;

import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.processors.Activity;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.run.RunSummary;
import io.incremental.nifi.sql.ObjectName;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.authorization.AccessDeniedException;

/** The answers for the Runs page of a processor. */
record RunsPage(Rights rights, Rights.Subject subject) {
    static final int MAX_RUNS = 1000;

    /** @param runs newest first */
    record Runs(List<RunSummary> runs, boolean more, List<SequenceTable.Unfinished> unfinished, boolean mayExpire) {}

    /** @param version changes when a run of the job has begun or ended on this node */
    record Now(List<Active> active, long version) {}

    record Active(Activity.Entry entry, String processor) {}

    Runs runs(final String name, final Optional<Instant> before, final int limit) {
        final Job job = Job.named(name, subject.id(), rights);
        final int size = Math.clamp(limit, 1, MAX_RUNS);
        final List<RunSummary> found = job.fromHistory(history -> history.summaries(name, before, size + 2))
                .filter(run ->
                        before.map(Instant.parse(run.startedAt())::isBefore).orElse(true))
                .sorted(Comparator.comparing((RunSummary run) -> Instant.parse(run.startedAt()))
                        .reversed())
                .toList();
        return new Runs(
                found.stream().limit(size).map(new Redaction(rights)::of).toList(),
                found.size() > size,
                job.unfinished().toList(),
                rights.mayModify(subject) && job.places().stream().anyMatch(this::mayExpireAt));
    }

    Report run(final String name, final String runId) {
        final Job job = Job.named(name, subject.id(), rights);
        final boolean seesRows = job.places().stream()
                .allMatch(
                        place -> rights.mayReadPool(place.keeper().configured().poolId()));
        return job.fromHistory(history -> history.report(name, runId).stream().toList())
                .findFirst()
                .map(report -> new Redaction(rights).of(report, seesRows))
                .orElseThrow(() -> new Failure(
                        ErrorCode.MISSING_OBJECT,
                        "The history has no report of this run.",
                        "A run has one once it reaches FinishJob, and until it is pruned."));
    }

    /** It asks no warehouse, so a page may ask often. A job that has yet to be recorded is known by its name. */
    Now now() {
        final List<Job> jobs = Job.of(subject.id(), rights);
        final Set<String> names = Stream.concat(
                        jobs.stream().map(Job::name),
                        Stream.ofNullable(subject.details().getProperties().get("Job Name"))
                                .map(String::strip))
                .collect(Collectors.toSet());
        final List<Active> active = Activity.now().stream()
                .filter(entry ->
                        names.contains(entry.job()) || entry.processorId().equals(subject.id()))
                .filter(entry -> rights.mayRead(entry.processorId()))
                .limit(MAX_RUNS)
                .toList()
                .stream()
                .collect(Collectors.groupingBy(Activity.Entry::processorId, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .flatMap(at -> {
                    final String processor = rights.open(at.getKey()).details().getName();
                    return at.getValue().stream().map(entry -> new Active(entry, processor));
                })
                .toList();
        return new Now(
                active,
                jobs.stream()
                        .flatMap(job -> job.places().stream())
                        .mapToLong(place -> place.keeper().visits())
                        .sum());
    }

    boolean expire(final String name, final String runId) {
        rights.requireModify(subject);
        final Job job = Job.named(name, subject.id(), rights);
        final List<Job.Place> allowed =
                job.places().stream().filter(this::mayExpireAt).toList();
        if (allowed.isEmpty()) {
            throw new AccessDeniedException(
                    "Expiring a run needs the right to modify its LoadSequence or FinishJob, and to read their pool.");
        }
        final String user = rights.user();
        final boolean expired = allowed.stream()
                .anyMatch(place -> place.keeper()
                        .configured()
                        .onWarehouse(PageReader.RUN, PageReader.TIME_LIMIT, context -> {
                            final SequenceTable table = new SequenceTable(
                                    context,
                                    context.resolve(ObjectName.parse(
                                            String.valueOf(place.record().sequenceTable()))));
                            // Jobs share sequence tables, and the rights are those to this job.
                            return table.unfinished(name).stream()
                                            .anyMatch(run -> run.runId().equals(runId))
                                    && table.expire(runId, user);
                        }));
        if (!expired) {
            throw new Failure(ErrorCode.RUN_CLOSED, "The run is no longer open.", "Refresh the page.");
        }
        rights.audit(subject, "Run " + runId, RunStatus.RUNNING.name(), RunStatus.EXPIRED.name());
        return true;
    }

    private boolean mayExpireAt(final Job.Place place) {
        return place.record().sequenceTable() != null
                && rights.mayModifyProcessor(place.keeper().id())
                && rights.mayReadPool(place.keeper().configured().poolId());
    }
}
