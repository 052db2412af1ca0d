package io.incremental.nifi.snowflake;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.schedule.Cron;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Puts a task's state in the run's report. */
record TaskReport(Warehouse warehouse, TaskGraph graph, StreamState stream) {
    /** The time that a run of the task may take before its history is worth a look. */
    private static final Duration GRACE = Duration.ofMinutes(2);

    /**
     * Fails if rows are pending and the task's last run failed. Its history and a count need a running warehouse, so
     * they are read only if rows have stayed pending past a run that was due.
     */
    void write(final boolean started) {
        final boolean pending =
                warehouse
                        .readBack("Look For Pending Rows", "catalog/value", Map.of("expression", stream.hasData()))
                        .stream()
                        .anyMatch(row -> row.text(0).equalsIgnoreCase("true"));
        final Optional<String> error = pending ? failure() : Optional.empty();
        final long stuck = error.isEmpty()
                ? 0
                : warehouse.executor().read(stream.count()).getFirst().number(0);
        final String rows = error.isPresent() ? stuck + " rows" : pending ? "rows" : "nothing";
        final String state = "The task %s is %s, with %s pending.%s"
                .formatted(graph.task(), started ? "started" : "suspended", rows, error.orElse(""));
        if (stuck > 0) {
            throw new Failure(
                    ErrorCode.STATEMENT_FAILED,
                    state,
                    "Correct the cause, then Deploy, which resumes the task but no other. The rows stay pending,"
                            + " and runs fail, until the task has run again: EXECUTE TASK on its root does that at"
                            + " once.");
        }
        final Journal journal = warehouse.journal();
        final String staleAfter = stream.shown().get("stale_after");
        if (!started) {
            journal.warn("%s Deploy resumes it. Its stream goes stale at %s.".formatted(state, staleAfter));
        } else if (pending && stream.goesStaleSoon()) {
            journal.warn("%s Unless it runs, its stream goes stale at %s.".formatted(state, staleAfter));
        } else {
            journal.inform(state);
        }
        for (final Relation root : graph.suspendedRoots()) {
            journal.warn("%s does not run until its root task %s is resumed.".formatted(graph.task(), root));
        }
    }

    /** The history forgets a failure after a week, and has none for a task whose predecessor failed. */
    private Optional<String> failure() {
        return (isOverdue() ? lastError() : Optional.<String>empty())
                .or(() -> graph.suspendedByFailures()
                        .map(" Snowflake has suspended %s after repeated failures."::formatted));
    }

    private boolean isOverdue() {
        final Instant due = Instant.now().minus(GRACE);
        return graph.exists()
                && stream.consumedAt()
                        .map(consumed -> consumed.isBefore(due)
                                && graph.schedules().stream()
                                        .anyMatch(schedule -> Cron.mayFire(schedule, consumed, due)))
                        .orElse(true);
    }

    private Optional<String> lastError() {
        return warehouse
                .readBack(
                        "Read Task History",
                        "task/history",
                        graph.nameParts(graph.task().name()))
                .stream()
                .filter(row -> row.text(0).startsWith("FAILED"))
                .map(row -> " Its last run failed: " + row.text(1).strip().replaceFirst("(?<!\\.)$", "."))
                .findFirst();
    }
}
