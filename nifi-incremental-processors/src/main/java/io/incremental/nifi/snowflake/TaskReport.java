package io.incremental.nifi.snowflake;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a task's state in the run's report. */
record TaskReport(Warehouse warehouse, TaskGraph graph, StreamState stream) {
    /** Fails if rows are pending and the task's last run failed. */
    void write(final boolean started) {
        final Optional<String> error = lastError();
        final long pending = warehouse.executor().readBack(stream.count()).stream()
                .mapToLong(row -> row.number(0))
                .sum();
        final String state = "The task %s is %s, with %d rows pending.%s"
                .formatted(graph.task(), started ? "started" : "suspended", pending, error.orElse(""));
        if (error.isPresent() && pending > 0) {
            throw new Failure(
                    ErrorCode.STATEMENT_FAILED,
                    state,
                    "Correct the cause, then Deploy, which also resumes the task. The rows stay pending, and runs fail,"
                            + " until the task has run again: EXECUTE TASK on its root does that at once.");
        }
        final Journal journal = warehouse.journal();
        final String staleAfter = stream.shown().get("stale_after");
        if (!started) {
            journal.warn("%s Deploy resumes it. Its stream goes stale at %s.".formatted(state, staleAfter));
        } else if (pending > 0 && stream.goesStaleSoon()) {
            journal.warn("%s Unless it runs, its stream goes stale at %s.".formatted(state, staleAfter));
        } else {
            journal.inform(state);
        }
        for (final Relation root : graph.suspendedRoots()) {
            journal.warn("%s does not run until its root task %s is resumed.".formatted(graph.task(), root));
        }
    }

    private Optional<String> lastError() {
        final List<String> name = graph.task().parts();
        final Map<String, ?> model = Map.of(
                "quotedDatabase", Syntax.quote(name.getFirst()),
                "database", warehouse.literal(name.getFirst()),
                "schema", warehouse.literal(name.get(1)),
                "name", warehouse.literal(name.getLast()));
        return warehouse.readBack("Read Task History", "task/history", model).stream()
                .filter(row -> row.text(0).startsWith("FAILED"))
                .map(row -> " Its last run failed: " + row.text(1).strip().replaceFirst("(?<!\\.)$", "."))
                .findFirst();
    }
}
