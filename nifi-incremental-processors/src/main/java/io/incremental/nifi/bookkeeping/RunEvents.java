package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.FailurePoint;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunTracker;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Where runs have failed, and how long they were out of sight. The table is made when there is something to note. */
public final class RunEvents {
    private final RunContext context;
    private final Relation name;

    public RunEvents(final RunContext context, final Relation sequence) {
        this.context = context;
        this.name = sequence.derived(context.syntax(), "EVENTS");
    }

    public Relation name() {
        return name;
    }

    public void recordFailures(final List<FailurePoint> failures) {
        insert(failures.stream()
                .map(failure -> context.literal(Json.write(failure)) + ", CAST(NULL AS BIGINT)")
                .toList());
    }

    /** A short run cannot have been out of sight for long, and so needs no entry. */
    public void recordSilence() {
        insert(RunTracker.longestSilence(context.run().id(), Lease.SHORTEST.dividedBy(Lease.MARGIN)).stream()
                .map(silence -> context.literal(null) + ", " + silence.toSeconds())
                .toList());
    }

    /** Forgets the failures that the run has got past, and returns the others. */
    public List<FailurePoint> overcome(final Set<String> passed) {
        if (!exists()) {
            return List.of();
        }
        final String own = "RUN_ID = " + context.literal(context.run().id());
        final List<FailurePoint> all =
                context.read("Read Failures", "event/setbacks", Map.of("table", name, "own", own)).stream()
                        .flatMap(row -> Json.read(row.text(0), FailurePoint.class).stream())
                        .toList();
        final List<FailurePoint> over =
                all.stream().filter(failure -> failure.isOvercome(passed, all)).toList();
        if (!over.isEmpty()) {
            final String list = over.stream()
                    .map(failure -> context.literal(Json.write(failure)))
                    .collect(Collectors.joining(", "));
            context.inTransaction(() -> new TableSql(context, name)
                    .delete("Forget Failures", "%s AND SETBACK IN (%s)".formatted(own, list)));
        }
        return all.stream().filter(failure -> !over.contains(failure)).toList();
    }

    boolean exists() {
        return new Catalog(context, Lineage.NONE).lookUp(name).exists();
    }

    private void insert(final List<String> values) {
        if (!values.isEmpty()) {
            context.onWritten(() -> write(values));
        }
    }

    /** A failure is only a warning: the job must be freed even where the role may not create this table. */
    private void write(final List<String> values) {
        final Clock clock = context.clock();
        final Columns columns = new Layout(context.syntax())
                .text("RUN_ID", "JOB_NAME", "SETBACK")
                .number("SILENT_SECONDS")
                .time("EVENT_TS")
                .versioned();
        final String run = context.literal(context.run().id()) + ", "
                + context.literal(context.run().job());
        final TableSql sql = new TableSql(context, name);
        try {
            context.define(name, () -> {
                if (!exists()) {
                    new Tables(context).create("Create Event Table", name, columns);
                }
                sql.delete("Prune Events", "EVENT_TS < " + clock.ago(Retention.LENGTH));
                sql.insert(
                        "Record Event", columns, values.stream().map(value -> run + ", " + value + ", " + clock.now()));
            });
        } catch (final StageFailure e) {
            if (e.mayPass()) {
                throw e;
            }
            context.warn(RunError.tidy("%s could not be written: %s".formatted(name, e.getMessage())));
        }
    }
}
