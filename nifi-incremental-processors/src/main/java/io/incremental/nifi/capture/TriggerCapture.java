package io.incremental.nifi.capture;

import io.incremental.nifi.capture.ChangeCapture.State;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;

/** Triggers write the changes to a table in the writer's transaction. */
record TriggerCapture(Warehouse warehouse, Subject subject) implements ChangeCapture {
    static void drop(final Warehouse warehouse, final Relation changes) {
        new Triggers(warehouse, changes).drop();
        ViewDdl.of(warehouse.dialect()).requireDroppable(warehouse, changes);
        warehouse.write("Drop Stream", "table/drop", Map.of("table", changes));
    }

    @Override
    public State state() {
        final Description found = lookUp();
        if (found.state() != Description.State.TABLE) {
            return found.exists() ? State.RESHAPED : State.ABSENT;
        }
        final Optional<Boolean> installedAppendOnly = triggers().appendOnlyOn(subject.source());
        if (installedAppendOnly.isEmpty()) {
            return State.BROKEN;
        }
        final boolean fits = installedAppendOnly.get() == subject.appendOnly()
                && table().capturedIn(found.columns().isEmpty() ? table().describe() : found)
                        .equals(subject.captured())
                && !holds("INCR_CHANGE = 'GAP' OR INCR_CHANGE LIKE '{%'");
        return fits ? State.INTACT : State.RESHAPED;
    }

    @Override
    public void install(final boolean keepPending) {
        warehouse.define(subject.changes(), () -> {
            final Triggers triggers = triggers();
            final boolean partitioned = triggers.requireTable(subject.source());
            if (lookUp().state() == Description.State.VIEW) {
                new ComparedCapture(warehouse, subject).handOver(table(), keepPending);
            } else {
                if (keepPending && state() == State.INTACT && exists(subject.table())) {
                    triggers.storage(subject).ifPresent(storage -> storage.catchUp(subject.changes()));
                }
                triggers.drop();
                table().replace(table().describe(), keepPending);
            }
            triggers.create(subject, partitioned);
            triggers.storage(subject).ifPresent(Storage::record);
        });
    }

    @Override
    public boolean blocksWriters() {
        return !warehouse.dialect().has(Trait.OPTIMISTIC_WRITES);
    }

    @Override
    public Relation store() {
        return lookUp().state() == Description.State.VIEW
                ? ComparedCapture.kept(warehouse, subject.changes())
                : subject.changes();
    }

    @Override
    public Relation taken() {
        return table().taken();
    }

    @Override
    public long take() {
        final Map<String, ?> model = Map.of("changes", subject.changes(), "taken", taken());
        final long rows = warehouse.write("Take Changes", "capture/take", model);
        final long missed = triggers()
                .storage(subject)
                .map(storage -> storage.catchUp(taken()))
                .orElse(0L);
        final long deleted = warehouse.write("Settle Changes", "capture/settle", model);
        // PostgreSQL deletes in the first statement and DuckDB in the second.
        return Math.max(rows, deleted) + missed;
    }

    @Override
    public void release() {
        table().release();
    }

    @Override
    public boolean hasGap() {
        return lookUp().state() == Description.State.TABLE && holds("INCR_CHANGE = 'GAP'");
    }

    @Override
    public Optional<String> incomplete() {
        return triggers().storage(subject).map(Storage::changed);
    }

    @Override
    public boolean tableWasEdited() {
        final boolean watched = triggers().watch(subject);
        warehouse.read("Mark Own Writes", "capture/own-writes", Map.of());
        final long edits = warehouse.write(
                "Take Edits", "table/delete", Map.of("table", subject.changes(), "filter", "INCR_CHANGE = 'EDIT'"));
        return edits > 0 || !watched;
    }

    @Override
    public void seal() {
        // The mark that the trigger looks for ends with the transaction.
    }

    private boolean holds(final String filter) {
        return new Tables(warehouse).anyRow("Look For Gap", subject.changes().toString(), filter);
    }

    private boolean exists(final Relation name) {
        return new Catalog(warehouse, Lineage.NONE).lookUp(name).exists();
    }

    private Description lookUp() {
        return new Catalog(warehouse, Lineage.NONE).lookUp(subject.changes());
    }

    private Triggers triggers() {
        return new Triggers(warehouse, subject.changes());
    }

    private ChangeTable table() {
        return new ChangeTable(warehouse, subject, subject.changes());
    }
}
