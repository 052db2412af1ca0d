package io.incremental.nifi.snowflake;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.schedule.TaskOptions;
import io.incremental.nifi.schedule.TaskSchedule;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    public boolean needsChange(
            final Deployable objects,
            final @Nullable TaskSchedule schedule,
            final TaskOptions options,
            final Phase phase) {
        return isOutdated(objects)
                || graph.wasInterrupted()
                || !taskFits(schedule, options, predecessors(schedule))
                || (starts(schedule, phase) && !graph.started());
    }

    /** A deployment may merge what is pending, read the source again and redefine the view, each up to the time-out. */
    @Override
    public <T> T locked(
            final String runId,
            final @Nullable TaskSchedule schedule,
            final TaskOptions options,
            final Supplier<T> work) {
        return new DeploymentLock(warehouse, table, graph.touchedBy(schedule))
                .hold(runId, options.timeout().multipliedBy(3).plusMinutes(10), work);
    }

    /** A policy on the source covers what the view reads from it. */
    @Override
    public List<String> policiesMissingFrom(final Description view, final Description source) {
        final List<Relation> objects = Stream.concat(
                        Stream.of(table),
                        Stream.of(view).filter(Description::exists).map(Description::name))
                .toList();
        final List<Protection> found = Protection.of(warehouse, "TABLE", objects);
        final Set<String> missing = new TreeSet<>(found.getFirst().policies());
        missing.removeIf(policy -> policy.startsWith("LIFECYCLE"));
        found.stream().skip(1).map(Protection::policies).forEach(missing::removeAll);
        if (!missing.isEmpty() && source.state() == Description.State.TABLE) {
            missing.removeAll(Protection.of(warehouse, "TABLE", List.of(source.name()))
                    .getFirst()
                    .policies());
        }
        final Set<String> tagged = new TreeSet<>(found.getFirst().taggedColumns());
        found.stream().skip(1).map(Protection::taggedColumns).forEach(tagged::removeAll);
        if (!tagged.isEmpty()) {
            warehouse.warn(
                    ("The columns %s have tags in %s, but not in %s. A masking policy that comes with a tag does not"
                                    + " cover pending rows until the view's column has the tag too.")
                            .formatted(String.join(", ", tagged), table, view.name()));
        }
        return List.copyOf(missing);
    }

    @Override
    public void deploy(
            final Deployable objects,
            final @Nullable TaskSchedule schedule,
            final TaskOptions options,
            final String clusterKey,
            final Phase phase) {
        final boolean start = starts(schedule, phase);
        final List<Relation> predecessors = predecessors(schedule);
        final Runnable defineTask =
                schedule == null ? graph::drop : () -> create(objects, schedule, options, predecessors, start);
        if (isOutdated(objects)) {
            if (!clusterKey.isEmpty()) {
                state.willCluster();
            }
            redeploy(objects, predecessors, defineTask, schedule != null);
            cluster(clusterKey);
            state.recordDone(objects.digest(), !clusterKey.isEmpty());
        } else if (!taskFits(schedule, options, predecessors)) {
            // Only the task differs, so Redeployment Behavior must not touch the stream.
            graph.whileSuspended(predecessors, defineTask);
        } else if (graph.wasInterrupted() || (start && !graph.started())) {
            graph.whileSuspended(List.of(), start ? graph::resume : () -> {});
        }
        if (phase != Phase.DEPLOY && schedule != null) {
            new TaskReport(warehouse, graph, state).write(start);
        }
    }

    private boolean isOutdated(final Deployable objects) {
        return !objects.isCurrent() || !state.found().digest().equals(objects.digest());
    }

    /** A Run reports a task that someone suspended. Only Deploy overrules that. */
    private boolean starts(final @Nullable TaskSchedule schedule, final Phase phase) {
        return schedule != null && (phase == Phase.DEPLOY || graph.started() || !graph.exists());
    }

    private List<Relation> predecessors(final @Nullable TaskSchedule schedule) {
        return schedule != null && schedule.timing() instanceof TaskSchedule.After after
                ? graph.require(after)
                : List.of();
    }

    private boolean taskFits(
            final @Nullable TaskSchedule schedule, final TaskOptions options, final List<Relation> predecessors) {
        return schedule == null
                ? !graph.exists()
                : graph.exists()
                        && graph.runsAfter(predecessors)
                        && TaskSettings.Asked.of(warehouse.syntax(), options)
                                .equals(state.found().task());
    }

    @Override
    public void dropTask(final boolean merged) {
        if (!merged && state.fault().isEmpty()) {
            requireNothingPending();
        }
        graph.whileSuspended(List.of(), graph::drop);
    }

    @Override
    public void dropStream(final boolean merged) {
        if (!merged && state.fault().isPresent()) {
            warehouse.warn("The stream of %s is stale or invalid, so its pending changes could not be merged."
                    .formatted(table));
        } else if (!merged) {
            requireNothingPending();
        }
        warehouse.write("Drop Stream", "stream/drop", Map.of("stream", state.name()));
    }

    /** Keeping the stream would not save its rows, because it would go stale. */
    private void requireNothingPending() {
        final long pending = warehouse.executor().read(state.count()).getFirst().number(0);
        if (pending > 0) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    Plural.format(
                            pending,
                            "%s holds %d pending {change|changes}, which these settings cannot merge into %s.",
                            state.name(),
                            pending,
                            table),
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
        ((SnowflakeStream) objects.stream()).requireReadable();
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
        if (scheduled || graph.wasInterrupted()) {
            graph.whileSuspended(predecessors, defineTask);
        }
    }

    private void cluster(final String key) {
        final Map<String, ?> model = Map.of("table", table, "key", key);
        if (!key.isEmpty()) {
            new Tables(warehouse).alter(table, "Apply Table Clustering", "deferred/cluster", model);
            new Tables(warehouse).alter(table, "Resume Recluster Clustering", "deferred/recluster", model);
        } else if (state.found().clustered()) {
            new Tables(warehouse).alter(table, "Drop Table Clustering", "deferred/uncluster", model);
        }
    }

    private void create(
            final Deployable objects,
            final TaskSchedule schedule,
            final TaskOptions options,
            final List<Relation> predecessors,
            final boolean start) {
        final SnowflakeStream stream = (SnowflakeStream) objects.stream();
        final Script script = objects.script(stream.taking());
        final TaskSettings.Asked asked = TaskSettings.Asked.of(warehouse.syntax(), options);
        final TaskSettings settings = new TaskSettings(
                warehouse, graph, schedule, asked, state.found().task());
        final String timing = schedule.timing() instanceof TaskSchedule.Timed timed ? timed.text() : "";
        final Map<String, ?> model = Map.of(
                "task", graph.task(),
                "compute", compute(schedule.compute()),
                "schedule", timing.isEmpty() ? "" : warehouse.literal(timing),
                "parameters", settings.clauses(false),
                "properties", settings.clauses(true),
                "after", predecessors.stream().map(Relation::toString).collect(Collectors.joining(", ")),
                "user", settings.user(),
                "condition", schedule.onlyWithData() ? state.hasData() : "",
                "preparation",
                        Stream.concat(stream.preparing().stream(), Stream.of(script.preparation()))
                                .toList(),
                "merge", script.transaction());
        warehouse.write("Create Task", "task/create", model);
        state.recordTask(asked);
        if (start) {
            graph.resume();
        }
        if (!timing.isEmpty()) {
            stream.warnIfHistoryEndsBefore(timing);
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
