package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

public record DeferredMergePlanner(DeferredMergeSpec spec) implements Planner {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation table = context.resolve(spec.table());
        final ObjectName named = spec.view();
        final Relation view = named == null ? table.derived(context.syntax(), "HYBRID") : context.resolve(named);
        if (context.run().phase() == Phase.UNDEPLOY) {
            final ObjectName given = spec.source();
            final Relation source = given == null ? lineage.source() : context.resolve(given);
            return new Result(
                    context.run(),
                    lineage.producing(view, Lineage.Feed.PLAIN),
                    new Undeployment(context, new Catalog(context, lineage), spec, table, view).carryOut(source));
        }
        return UnknownShape.making(List.of(table, view), () -> merge(context, lineage, table, view));
    }

    private Result merge(final RunContext context, final Lineage lineage, final Relation table, final Relation view) {
        final Lineage next = lineage.producing(view, Lineage.Feed.PLAIN);
        final Relation source = Sources.resolve(context, lineage, spec.source(), "Source");
        Sources.requireDifferent(context, table, source);
        Sources.requireDifferent(context, view, source);
        Sources.requireDifferent(context, view, table);
        context.journal().trail().made(table);
        List.of(source, table).forEach(context.journal().trail()::read);
        // Parameters that contradict each other fail here, before any change is merged.
        new ReloadParameters(context, table).apply();
        final DefinitionGuard definition = DefinitionGuard.of(
                new Target(context, new Catalog(context, lineage), spec, source, table, view, Map.of()));
        final Target target = definition.target();
        if (definition.followsRenames()) {
            return merge(context, lineage, table, view);
        }
        definition.requireSameVersions();
        final Deployment deployment = context.dialect()
                .extension(ScheduledTask.Provider.class)
                .map(tasks -> withTask(target, definition.tables(), tasks))
                .orElseGet(() -> withCapture(target, definition.tables()));
        deployment.reloadIfAsked();
        context.onWritten(definition::store);
        final Supplier<Lineage> planned = () -> {
            final List<Column> columns = deployment.plan().tableColumns().list();
            return next.with(new Lineage.Planned(table, columns)).with(new Lineage.Planned(view, columns));
        };
        return new Result(context.run(), context.onWritten(() -> next, planned), deployment.loads());
    }

    /** The warehouse's task merges. Without a schedule there is none, and each Run does. */
    private Deployment withTask(final Target target, final LoadTables tables, final ScheduledTask.Provider tasks) {
        final TaskDeployment found = new TaskDeployment(target, tables, tasks);
        try {
            return deployAndMerge(target.context(), found);
        } catch (final Failure | StageFailure e) {
            if (!found.renewsStreamAfter(String.valueOf(e.getMessage()))) {
                throw e;
            }
            return deployAndMerge(target.context(), new TaskDeployment(target, target.describe(), tasks));
        }
    }

    private Deployment deployAndMerge(final RunContext context, final TaskDeployment found) {
        final Deployment deployment =
                found.needsChange() ? context.onWritten(found::carryOutUnderLock, found::carryOut) : found.carryOut();
        if (context.run().phase() == Phase.RUN && spec.schedule() == null) {
            deployment.mergePending();
        }
        return deployment;
    }

    /** NiFi's schedule takes the place of a task, so each Run merges. */
    private Deployment withCapture(final Target target, final LoadTables tables) {
        final RunContext context = target.context();
        requireCapturable(target, tables);
        final ChangeCapture capture = capture(target, tables);
        final Deployment found = new Deployment(target, tables, capture, "");
        capture.requireNothingMissed(spec.recover());
        if (found.startsStreamAhead()) {
            context.onWritten(() -> underLock(target, Deployment::startStream));
        }
        final Deployment current = found.isCurrent() ? found : underLock(target, Deployment::carryOut);
        if (context.run().phase() == Phase.RUN) {
            current.mergePending();
        }
        return current;
    }

    /** Locks the table, and changes the deployment unless another run has done so while this one waited. */
    private Deployment underLock(final Target target, final Consumer<Deployment> change) {
        return target.context().inTransaction(() -> {
            final LoadLog log = new LoadLog(target.context(), target.table());
            log.create();
            return log.locked(() -> {
                final LoadTables tables = target.describe();
                final Deployment latest = new Deployment(target, tables, capture(target, tables), "");
                if (!latest.isCurrent()) {
                    latest.requireSameKey();
                    change.accept(latest);
                }
                return latest;
            });
        });
    }

    private ChangeCapture capture(final Target target, final LoadTables tables) {
        final RunContext context = target.context();
        return Captures.of(context.dialect()).open(context, target.subject(tables), spec.useTriggers());
    }

    /** Refuses what only a warehouse with streams and tasks can do. */
    private void requireCapturable(final Target target, final LoadTables tables) {
        if (!spec.taskOptions().isEmpty()) {
            throw Failure.unsupported(
                    "This warehouse has no tasks, so it cannot take %s."
                            .formatted(String.join(" or ", spec.taskOptions())),
                    "Restore the default. Here each run merges, so schedule StartJob instead.");
        }
        if (tables.source().state() == Description.State.VIEW) {
            throw Failure.unsupported(
                    "Source names the view %s, and this warehouse has no streams on views.".formatted(target.source()),
                    "Name a table, or load the view's rows into one with PersistentStage.");
        }
    }
}
