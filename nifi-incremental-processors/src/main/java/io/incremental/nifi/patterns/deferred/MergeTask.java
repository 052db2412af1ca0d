package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.Action;
import io.incremental.nifi.load.ChangeSet;
import io.incremental.nifi.load.LoadPlan;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Operations;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The Snowflake task that runs the merge. */
record MergeTask(Target target, SnowflakeStream stream, TaskGraph graph, TaskSchedule schedule) {
    List<Relation> predecessors() {
        return schedule.timing() instanceof TaskSchedule.After after ? graph.require(after) : List.of();
    }

    Stage create(final LoadTables tables) {
        final Warehouse warehouse = target.warehouse();
        final SourceRows rows = target.taken(tables, stream);
        final LoadPlan plan = target.plan(tables, rows);
        final ChangeSet changes = plan.changeSets().getFirst();
        final LoadLog log = new LoadLog(warehouse, target.table());
        final List<Stage> merge = new ArrayList<>(log.turn());
        merge.add(stream.take());
        plan.operations().ifPresent(operations -> merge.add(requireKnown(operations, rows)));
        merge.add(changes.classify());
        merge.add(requireSingleRows(changes));
        merge.addAll(changes.apply(write -> true));
        merge.addAll(plan.after(actions -> true));
        merge.add(log.recordTask(changes.scratch(), Action.byCount()));
        return warehouse.stage(
                "Create Task",
                "task/create",
                Map.of(
                        "task", graph.task(),
                        "compute", compute(),
                        "schedule",
                                schedule.timing() instanceof TaskSchedule.Timed timed
                                        ? warehouse.literal(timed.text())
                                        : "",
                        "after", predecessors().stream().map(Relation::toString).collect(Collectors.joining(", ")),
                        "condition",
                                schedule.onlyWithData()
                                        ? "SYSTEM$STREAM_HAS_DATA(%s)"
                                                .formatted(warehouse.literal(
                                                        stream.name().toString()))
                                        : "",
                        "preparation",
                                List.of(stream.prepare(), changes.prepare().orElseThrow()),
                        "merge", merge));
    }

    /** Puts the task's state in the report, and fails if the task cannot get rid of the pending rows. */
    void report(final boolean started) {
        final Warehouse warehouse = target.warehouse();
        final List<String> name = graph.task().parts();
        final Optional<String> error = warehouse
                .readBack(
                        "Read Task History",
                        "task/history",
                        Map.of(
                                "quotedDatabase", Syntax.quote(name.getFirst()),
                                "database", warehouse.literal(name.getFirst()),
                                "schema", warehouse.literal(name.get(1)),
                                "name", warehouse.literal(name.getLast())))
                .stream()
                .filter(row -> row.text(0).startsWith("FAILED"))
                .map(row -> " Its last run failed: " + row.text(1).strip().replaceFirst("(?<!\\.)$", "."))
                .findFirst();
        final long pending = stream.countPending();
        final String state = "The task %s is %s, with %d rows pending.%s"
                .formatted(graph.task(), started ? "started" : "suspended", pending, error.orElse(""));
        if (error.isPresent() && pending > 0) {
            throw new Failure(
                    ErrorCode.STATEMENT_FAILED,
                    state,
                    "Correct the cause, then Deploy, which also resumes the task. The rows stay pending, and runs fail,"
                            + " until the task has run again: EXECUTE TASK on its root does that at once.");
        }
        if (started && pending > 0 && stream.goesStaleSoon()) {
            warehouse
                    .journal()
                    .warn("%s Unless it runs, its stream goes stale at %s.".formatted(state, stream.staleAfter()));
        } else if (started) {
            warehouse.journal().inform(state);
        } else {
            warehouse
                    .journal()
                    .warn("%s Deploy resumes it. Its stream goes stale at %s.".formatted(state, stream.staleAfter()));
        }
        graph.suspendedRoots()
                .forEach(root -> warehouse
                        .journal()
                        .warn("%s does not run until its root task %s is resumed.".formatted(graph.task(), root)));
    }

    private Stage requireKnown(final Operations operations, final SourceRows rows) {
        final Warehouse warehouse = target.warehouse();
        return warehouse.stage(
                "Find Unknown Operation",
                "task/require-known",
                Map.of(
                        "message",
                                warehouse.literal(
                                        "Unknown value in the operation column " + operations.column() + ": "),
                        "column", operations.column(),
                        "rows", rows.from(),
                        "isDelete", operations.isDelete()));
    }

    private Stage requireSingleRows(final ChangeSet changes) {
        final Warehouse warehouse = target.warehouse();
        return warehouse.stage(
                "Find Repeated Keys",
                "task/require-single",
                Map.of(
                        "message",
                        warehouse.literal("The table holds more than one row for a key that changes: "),
                        "table",
                        changes.table(),
                        "changes",
                        changes.scratch(),
                        "key",
                        changes.key(),
                        "match",
                        warehouse.dialect().expressions().hashedMatch(changes.key()),
                        "updates",
                        Action.needing(Action.Write.UPDATE),
                        "deletes",
                        Action.needing(Action.Write.DELETE)));
    }

    private String compute() {
        return switch (schedule.compute()) {
            case TaskSchedule.Serverless serverless ->
                "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = "
                        + target.warehouse().literal(serverless.initialSize());
            case TaskSchedule.OnWarehouse chosen -> {
                final Identifier name = chosen.name();
                yield "WAREHOUSE = " + Syntax.quote(name == null ? currentWarehouse() : name.fold(Syntax.SNOWFLAKE));
            }
        };
    }

    private String currentWarehouse() {
        return Catalog.currentWarehouse(target.warehouse())
                .orElseThrow(() -> new Failure(
                        ErrorCode.INVALID_SETTING,
                        "Task Warehouse is empty, and the connection has no warehouse.",
                        "Set Task Warehouse, or choose a serverless task."));
    }
}
