package io.incremental.nifi.snowflake;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.schedule.TaskSchedule;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tasks of one schema, as they were found. Those that an interrupted change left suspended count as started. */
final class TaskGraph {
    private final Warehouse warehouse;
    private final Relation schema;
    private final String own;
    private final StreamState stream;
    private final Map<String, Task> tasks = new HashMap<>();
    private boolean outdated;

    private record Task(boolean started, List<String> predecessors, Shown shown) {}

    TaskGraph(final Warehouse warehouse, final Relation table, final StreamState stream) {
        this.warehouse = warehouse;
        this.stream = stream;
        this.schema = new Relation(table.qualifier());
        this.own = table.derived(warehouse.syntax(), "TASK").name();
        final Stage show = warehouse.stage("Look Up Tasks", "task/show", Map.of("schema", schema));
        for (final Shown row : Shown.all(warehouse, show)) {
            final List<String> predecessors = Json.read(row.get("predecessors"), String[].class).stream()
                    .flatMap(Arrays::stream)
                    .map(name -> ObjectName.parse(name).parts().getLast().text())
                    .toList();
            final String task = row.get("name");
            final boolean interrupted = stream.found().suspended().contains(task);
            tasks.put(task, new Task(interrupted || "started".equalsIgnoreCase(row.get("state")), predecessors, row));
        }
    }

    Relation task() {
        return named(own);
    }

    boolean exists() {
        return tasks.containsKey(own);
    }

    Shown shown() {
        return shown(own);
    }

    /** The SCHEDULE of each root of the task. That of a triggered task is empty. */
    List<String> schedules() {
        return roots(List.of(own)).stream()
                .map(root -> shown(root).get("schedule"))
                .toList();
    }

    /** The task and its roots: all that a change of it may suspend. */
    Set<String> touchedBy(final @Nullable TaskSchedule schedule) {
        final Set<String> names = new HashSet<>(roots(List.of(own)));
        names.add(own);
        if (schedule != null && schedule.timing() instanceof TaskSchedule.After after) {
            names.add(after.root().fold(warehouse.syntax()));
        }
        return names;
    }

    /** How the task functions of INFORMATION_SCHEMA name a task. */
    Map<String, ?> nameParts(final String task) {
        return Map.of(
                "quotedDatabase", Syntax.quote(schema.parts().getFirst()),
                "database", warehouse.literal(schema.parts().getFirst()),
                "schema", warehouse.literal(schema.name()),
                "name", warehouse.literal(task));
    }

    boolean started() {
        return started(own);
    }

    /** Snowflake unlinks a task from a predecessor that is dropped or replaced. */
    boolean runsAfter(final List<Relation> wanted) {
        return Set.copyOf(predecessors(own))
                .equals(wanted.stream().map(Relation::name).collect(Collectors.toSet()));
    }

    /** Says that the task's statements no longer fit the stream, so that it is not resumed after a failure. */
    void outdate() {
        outdated = true;
    }

    boolean wasInterrupted() {
        return !stream.found().suspended().isEmpty();
    }

    /** The roots that keep the task from running. */
    List<Relation> suspendedRoots() {
        return roots(List.of(own)).stream()
                .filter(root -> !root.equals(own) && !started(root))
                .map(this::named)
                .toList();
    }

    /** The root of the task, which may be the task itself, if Snowflake has given up on its graph. */
    Optional<Relation> suspendedByFailures() {
        return roots(List.of(own)).stream()
                .filter(root -> !started(root)
                        && shown(root).get("last_suspended_reason").equals("SUSPENDED_DUE_TO_ERRORS"))
                .map(this::named)
                .findFirst();
    }

    /** The predecessors. Fails unless they exist and lead to the root. */
    List<Relation> require(final TaskSchedule.After after) {
        final List<String> folded = after.predecessors().stream()
                .map(name -> name.fold(warehouse.syntax()))
                .toList();
        // An upstream processor of a dry run has only planned its task.
        if (warehouse.onWritten(() -> false, () -> !tasks.keySet().containsAll(folded))) {
            warehouse.warn("Not all of %s exist yet. They must before %s is deployed.".formatted(folded, task()));
            return folded.stream().map(this::named).toList();
        }
        final List<String> names = after.predecessors().stream()
                .map(name -> find(name, "Predecessor Tasks"))
                .distinct()
                .toList();
        final String root = find(after.root(), "Root Task");
        final Set<String> roots = roots(names);
        if (!roots.equals(Set.of(root)) || ancestors(names).contains(own)) {
            throw Failure.invalidSetting(
                    ancestors(names).contains(own)
                            ? "%s would run after itself.".formatted(task())
                            : "Root Task is %s, but the predecessors run under %s."
                                    .formatted(root, String.join(" and ", roots)),
                    "Name predecessors from one task graph, and the task that has its schedule.");
        }
        return names.stream().map(this::named).toList();
    }

    /**
     * Runs the change while the task and the roots of its old and new graphs are suspended. The roots end as they were
     * found. So does the task after a failure; after a success, it is the change's job to resume it. Suspending lets a
     * run finish. While one does, the flow file waits and the tasks stay suspended, so that no further run begins.
     */
    void whileSuspended(final List<Relation> predecessors, final Runnable change) {
        final List<String> members = Stream.concat(
                        Stream.of(own), predecessors.stream().map(Relation::name))
                .toList();
        final List<String> roots = Stream.concat(roots(members).stream(), stream.found().suspended().stream())
                .filter(root -> !root.equals(own) && started(root))
                .distinct()
                .toList();
        final List<String> suspended = Stream.concat(Stream.of(own).filter(this::started), roots.stream())
                .toList();
        stream.recordSuspended(suspended);
        final boolean running = orResume(suspended, () -> {
            roots.forEach(root -> warehouse.executor().write(alter("Suspend Root Task", root, "SUSPEND")));
            if (started()) {
                warehouse.executor().write(alter("Suspend Task", own, "SUSPEND"));
            }
            return isRunning();
        });
        if (running) {
            throw new Busy("a run of the task %s to finish".formatted(task()));
        }
        final List<String> usable = outdated ? roots : suspended;
        orResume(usable, () -> {
            stream.recordSuspended(usable);
            change.run();
            return true;
        });
        resumeAll(roots);
    }

    private boolean isRunning() {
        return exists()
                && roots(List.of(own)).stream()
                        .anyMatch(root -> !warehouse
                                .readBack("Look For Running Task", "task/running", nameParts(root))
                                .isEmpty());
    }

    private boolean orResume(final List<String> suspended, final BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (final RuntimeException e) {
            try {
                resumeAll(suspended);
            } catch (final StageFailure | Busy resuming) {
                e.addSuppressed(resuming);
            }
            throw e;
        }
    }

    void resume() {
        warehouse.executor().write(alter("Resume Task", own, "RESUME"));
    }

    void drop() {
        warehouse.write("Drop Current Task", "task/drop", Map.of("task", task()));
    }

    /** After a failure here, the stream's comment still lists the tasks, and the next attempt resumes them. */
    private void resumeAll(final List<String> names) {
        for (final String task : names) {
            try {
                warehouse
                        .executor()
                        .cleanUp(alter(task.equals(own) ? "Resume Task" : "Resume Root Task", task, "RESUME"));
            } catch (final StageFailure e) {
                warehouse.warn("The task %s stays suspended until this processor runs again.".formatted(named(task)));
                throw e;
            }
        }
        stream.recordSuspended(List.of());
    }

    private Stage alter(final String stage, final String task, final String action) {
        return warehouse.stage(stage, "task/alter", Map.of("task", named(task), "action", action));
    }

    private String find(final Identifier name, final String property) {
        return Stream.of(name.fold(warehouse.syntax()), name.text())
                .filter(tasks::containsKey)
                .findFirst()
                .orElseThrow(() -> new Failure(
                        ErrorCode.MISSING_OBJECT,
                        "%s names %s, which is not a task in %s."
                                .formatted(property, Failure.excerpt(name.text()), schema),
                        "Deploy that task first, in the table's schema, and name it without a schema."));
    }

    private Set<String> roots(final List<String> names) {
        return ancestors(names).stream()
                .filter(name -> predecessors(name).isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The tasks themselves, and all that they run after. */
    private Set<String> ancestors(final List<String> names) {
        final Set<String> seen = new HashSet<>(names);
        final List<String> waiting = new ArrayList<>(names);
        while (!waiting.isEmpty()) {
            predecessors(waiting.removeLast()).stream().filter(seen::add).forEach(waiting::add);
        }
        return seen;
    }

    private List<String> predecessors(final String name) {
        final Task task = tasks.get(name);
        return task == null ? List.of() : task.predecessors();
    }

    private boolean started(final String name) {
        final Task task = tasks.get(name);
        return task != null && task.started();
    }

    private Relation named(final String task) {
        return new Relation(
                Stream.concat(schema.parts().stream(), Stream.of(task)).toList());
    }

    private Shown shown(final String name) {
        final Task task = tasks.get(name);
        return task == null ? Shown.NOTHING : task.shown();
    }
}
