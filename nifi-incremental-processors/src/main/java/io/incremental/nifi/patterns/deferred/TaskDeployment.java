package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.sql.Digest;
import java.util.List;
import java.util.Objects;

/** The objects of a deferred merge on a warehouse with tasks, as they were found. */
final class TaskDeployment {
    private final Target target;
    private final DeferredMergeSpec spec;
    private final Run run;
    private final ScheduledTask.Provider tasks;
    private final ScheduledTask task;
    private final String clusterKey;
    private final Deployment objects;
    private final List<String> missingPolicies;

    TaskDeployment(final Target target, final LoadTables tables, final ScheduledTask.Provider tasks) {
        this.target = target;
        this.spec = target.spec();
        this.run = target.context().run();
        this.tasks = tasks;
        final Subject subject = target.subject(tables);
        this.task = tasks.of(target.context(), target.table(), subject.changes());
        this.clusterKey = Objects.requireNonNullElse(
                spec.clusterExpressions(),
                tables.source()
                        .columns()
                        .require(spec.clusterKey(), "Cluster Key", target.source())
                        .toString());
        final String settings = Digest.of(
                clusterKey,
                String.valueOf(spec.schedule()),
                spec.rules().deletes().retention().toString());
        this.objects = new Deployment(target, tables, task.stream(subject, tables.source()), settings);
        this.missingPolicies =
                tables.table().exists() ? task.policiesMissingFrom(objects.view(), tables.source()) : List.of();
        objects.hidePending(!missingPolicies.isEmpty());
    }

    boolean needsChange() {
        return objects.viewNeedsChange() || task.needsChange(objects, spec.schedule(), spec.options(), run.phase());
    }

    /** Another run may have deployed before this one got the lock, so everything is looked up again. */
    Deployment carryOutUnderLock() {
        return task.locked(
                run.id(),
                spec.schedule(),
                spec.options(),
                () -> new TaskDeployment(target, target.describe(), tasks).carryOut());
    }

    Deployment carryOut() {
        if (objects.viewNeedsChange()) {
            objects.defineView();
        }
        task.deploy(objects, spec.schedule(), spec.options(), clusterKey, run.phase());
        if (!missingPolicies.isEmpty()) {
            throw Failure.unsupported(
                    "%s has policies that pending rows would bypass (%s), so %s shows only the rows that were merged."
                            .formatted(target.table(), String.join(", ", missingPolicies), target.view()),
                    "Put the same policies on the view, and run again. The pending changes are kept.");
        }
        return objects;
    }

    /** A stream whose changes are too old to merge counts as broken. Its successor asks for the source to be read. */
    boolean renewsStreamAfter(final String error) {
        if (!objects.stream().hasOutlivedHistory(error)) {
            return false;
        }
        final String text =
                "The changes in the stream %s are older than the Time Travel of %s, so they cannot be merged."
                        .formatted(target.changes(), target.source());
        if (!spec.recover()) {
            throw new Failure(ErrorCode.STREAM_BROKEN, text, "Set On Broken Stream to Re-Read Source, and run again.");
        }
        target.context().warn(text + " Recovery makes the stream anew, and reads the source again.");
        return task.locked(run.id(), spec.schedule(), spec.options(), () -> {
            new TaskDeployment(target, target.describe(), tasks)
                    .objects.stream().create(false, ChangeStream.Backlog.RECOVERY);
            return true;
        });
    }
}
