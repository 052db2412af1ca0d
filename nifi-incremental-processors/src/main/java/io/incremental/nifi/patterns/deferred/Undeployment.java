package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Drops the task, the stream, the table and the view. A table that stays first gets the rows that were pending. */
record Undeployment(Warehouse warehouse, Catalog catalog, DeferredMergeSpec spec, Relation table, Relation view) {
    List<Load> carryOut(final @Nullable Relation source) {
        final Description hybrid = catalog.lookUp(view);
        hybrid.requireNot(Description.State.TABLE, "Hybrid View Name");
        catalog.lookUp(table).requireNot(Description.State.VIEW, "Table Name");
        ViewDdl.of(warehouse.dialect()).requireDroppable(warehouse, view);
        final Optional<StreamRecord> record = warehouse.syntax() == Syntax.SNOWFLAKE
                ? Optional.of(new StreamRecord(warehouse, table))
                : Optional.empty();
        final boolean streamed = record.map(StreamRecord::wasFound)
                .orElseGet(
                        () -> catalog.lookUp(Target.streamFor(warehouse, table)).exists());
        final Optional<List<Load>> loads =
                spec.dropWithRows() || !streamed ? Optional.of(List.of()) : mergePending(source, hybrid, record);
        if (loads.isEmpty()) {
            record.ifPresent(this::requireNothingPending);
        }
        warehouse.define(table, () -> {
            record.ifPresentOrElse(
                    found -> dropTaskAndStream(found, loads.isPresent()), () -> dropCapture(loads.isPresent()));
            new Tables(warehouse).undeploy(table, Bookkeeping.all(warehouse.syntax(), table), spec.dropWithRows());
            warehouse.write("Drop View", "view/drop", Map.of("view", view));
        });
        return loads.orElse(List.of());
    }

    private Optional<List<Load>> mergePending(
            final @Nullable Relation source, final Description hybrid, final Optional<StreamRecord> record) {
        if (source == null) {
            return Optional.empty();
        }
        final Target target = new Target(warehouse, catalog, spec, source, table, view);
        final LoadTables tables = target.describe();
        if (!tables.source().exists() || !tables.table().exists()) {
            return Optional.empty();
        }
        final ChangeStream stream = record.<ChangeStream>map(found -> new SnowflakeStream(target, tables, found))
                .orElseGet(() -> new CapturedStream(target, tables, Optional.of(!isCompared())));
        new KeyGuard(target, tables).check(hybrid);
        final ChangeStream.Status status = stream.status();
        return status.fits() && status.fault().isEmpty()
                ? Optional.of(target.merge("last", tables, stream))
                : Optional.empty();
    }

    /** A kept stream would go stale, so one that can still be read must be merged first. */
    private void requireNothingPending(final StreamRecord record) {
        if (record.isUnreadable()) {
            return;
        }
        final long pending = warehouse
                .read("Count Pending Rows", "stream/count", Map.of("stream", record.name()))
                .getFirst()
                .number(0);
        if (pending > 0) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    "%s holds %d pending changes, which these settings cannot merge into %s."
                            .formatted(record.name(), pending, table),
                    "Undeploy with the Source and Stream Type that it was deployed with, or run the job first. To"
                            + " discard them with the table, set Drop Table With Rows.");
        }
    }

    /** Whether the stream is a view that compares the source, whatever the settings say now. */
    private boolean isCompared() {
        return catalog.lookUp(Target.streamFor(warehouse, table)).state() == Description.State.VIEW;
    }

    /** A view that no longer fits its source may not be readable. */
    private boolean mayHoldChanges(final Relation changes) {
        return isCompared()
                || new Tables(warehouse).anyRow("Look For Rows", changes.toString(), "NOT " + CapturedStream.owing());
    }

    private void dropCapture(final boolean merged) {
        final Relation changes = Target.streamFor(warehouse, table);
        if (merged || !mayHoldChanges(changes)) {
            ChangeCapture.drop(warehouse, changes);
            return;
        }
        ChangeCapture.stop(warehouse, changes);
        warehouse
                .journal()
                .warn(("%s no longer fits its source and may hold pending changes, so Undeploy kept it. A Run with On"
                                + " Broken Stream set to Re-Read Source merges them.")
                        .formatted(changes));
    }

    private void dropTaskAndStream(final StreamRecord record, final boolean merged) {
        if (!merged && record.isUnreadable()) {
            warehouse
                    .journal()
                    .warn("The stream of %s is stale or invalid, so its pending changes could not be merged."
                            .formatted(table));
        }
        final TaskGraph graph = new TaskGraph(warehouse, table, record);
        graph.whileSuspended(List.of(), graph::drop);
        warehouse.write("Drop Stream", "stream/drop", Map.of("stream", record.name()));
    }
}
