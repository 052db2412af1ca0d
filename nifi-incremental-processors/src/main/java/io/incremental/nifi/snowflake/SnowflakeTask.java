package io.incremental.nifi.snowflake;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.schedule.TaskSchedule;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Deploys a table's merge task and cluster key. Each step can be repeated, because none can be rolled back. */
final class SnowflakeTask implements ScheduledTask {
    private final Warehouse warehouse;
    private final Relation table;
    private final StreamState state;
    private final TaskGraph graph;

    SnowflakeTask(final Warehouse warehouse, final Relation table, final Relation stream) {
        this.warehouse = warehouse;
        this.table = table;
        this.state = new StreamState(warehouse, stream);
        this.graph = new TaskGraph(warehouse, table, state);
    }

    @Override
    public boolean hasStream() {
        return state.shown().exists();
    }

    @Override
    public ChangeStream stream(final Subject subject, final Description source) {
        return new SnowflakeStream(warehouse, subject, source, state);
    }

    @Override
    public void deploy(
            final Deployable objects,
            final @Nullable TaskSchedule schedule,
            final String clusterKey,
            final Phase phase) {
        final boolean deploying = phase == Phase.DEPLOY;

        // A Run reports a task that someone suspended. Only Deploy overrules that.
        final boolean start = schedule != null && (deploying || graph.started() || !graph.exists());
        graph.resumeAfterInterruption();
        final List<Relation> predecessors = schedule != null && schedule.timing() instanceof TaskSchedule.After after
                ? graph.require(after)
                : List.of();
        final Runnable defineTask =
                schedule == null ? graph::drop : () -> create(objects, schedule, predecessors, start);
        if (!objects.isCurrent() || !state.found().digest().equals(objects.digest())) {
            if (!clusterKey.isEmpty()) {
                state.willCluster();
            }
            redeploy(objects, predecessors, defineTask, schedule != null);
            cluster(clusterKey);
            state.recordDone(objects.digest(), !clusterKey.isEmpty());
        } else if (graph.exists() != (schedule != null) || !graph.runsAfter(predecessors)) {
            // No setting has changed, so Redeployment Behavior must not touch the stream.
            graph.whileSuspended(predecessors, defineTask);
        } else if (start && !graph.started()) {
            graph.whileSuspended(List.of(), graph::resume);
        }
        if (!deploying && schedule != null) {
            new TaskReport(warehouse, graph, state).write(start);
        }
    }

    @Override
    public void drop(final boolean merged) {
        if (!merged && state.fault().isPresent()) {
            warehouse.warn("The stream of %s is stale or invalid, so its pending changes could not be merged."
                    .formatted(table));
        } else if (!merged) {
            requireNothingPending();
        }
        graph.whileSuspended(List.of(), graph::drop);
        warehouse.write("Drop Stream", "stream/drop", Map.of("stream", state.name()));
    }

    /** Keeping the stream would not save its rows, because it would go stale. */
    private void requireNothingPending() {
        final long pending = warehouse.executor().read(state.count()).getFirst().number(0);
        if (pending > 0) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    "%s holds %d pending changes, which these settings cannot merge into %s."
                            .formatted(state.name(), pending, table),
                    "Undeploy with the Source and Stream Type that it was deployed with, or run the job first. To"
                            + " discard them with the table, set Drop Table With Rows.");
        }
    }

    private void redeploy(
            final Deployable objects,
            final List<Relation> predecessors,
            final Runnable defineTask,
            final boolean scheduled) {
        objects.requireSameKey();
        if (objects.changesStream()) {
            graph.outdate();
        }
        if (graph.exists()) {
            // The old task would merge by the old rules in the meantime.
            graph.whileSuspended(predecessors, () -> {
                objects.carryOut();
                defineTask.run();
            });
            return;
        }
        objects.carryOut();
        if (scheduled) {
            graph.whileSuspended(predecessors, defineTask);
        }
    }

    private void cluster(final String key) {
        final Map<String, ?> model = Map.of("table", table, "key", key);
        if (!key.isEmpty()) {
            warehouse.write("Apply Table Clustering", "deferred/cluster", model);
            warehouse.write("Resume Recluster Clustering", "deferred/recluster", model);
        } else if (state.found().clustered()) {
            warehouse.write("Drop Table Clustering", "deferred/uncluster", model);
        }
    }

    private void create(
            final Deployable objects,
            final TaskSchedule schedule,
            final List<Relation> predecessors,
            final boolean start) {
        final SnowflakeStream stream = (SnowflakeStream) objects.stream();
        final Script script = objects.script(stream.taking());
        final String hasData = "SYSTEM$STREAM_HAS_DATA(%s)"
                .formatted(warehouse.literal(state.name().toString()));
        final Map<String, ?> model = Map.of(
                "task", graph.task(),
                "compute", compute(schedule.compute()),
                "schedule",
                        schedule.timing() instanceof TaskSchedule.Timed timed ? warehouse.literal(timed.text()) : "",
                "after", predecessors.stream().map(Relation::toString).collect(Collectors.joining(", ")),
                "condition", schedule.onlyWithData() ? hasData : "",
                "preparation", List.of(stream.preparing(), script.preparation()),
                "merge", script.transaction());
        warehouse.write("Create Task", "task/create", model);
        if (start) {
            graph.resume();
        }
    }

    private String compute(final TaskSchedule.Compute compute) {
        return switch (compute) {
            case TaskSchedule.Serverless serverless ->
                "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = " + warehouse.literal(serverless.initialSize());
            case TaskSchedule.OnWarehouse chosen -> "WAREHOUSE = " + Syntax.quote(nameOf(chosen));
        };
    }

    private String nameOf(final TaskSchedule.OnWarehouse chosen) {
        return Optional.ofNullable(chosen.name())
                .map(name -> name.fold(warehouse.syntax()))
                .or(() -> Shown.currentWarehouse(warehouse))
                .orElseThrow(() -> Failure.invalidSetting(
                        "Task Warehouse is empty, and the connection has no warehouse.",
                        "Set Task Warehouse, or choose a serverless task."));
    }
}
