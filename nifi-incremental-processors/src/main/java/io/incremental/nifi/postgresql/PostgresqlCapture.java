package io.incremental.nifi.postgresql;

import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.ChangeCapture.State;
import io.incremental.nifi.capture.ChangeStream.Backlog;
import io.incremental.nifi.capture.ChangeTable;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.capture.Triggers;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Triggers write the changes to a table, in the writer's transaction. No view may read it during an install. */
record PostgresqlCapture(Warehouse warehouse, Subject subject, Mode mode) implements ChangeCapture {
    enum Mode {
        /** It counts as broken once a trigger has been disabled for a while. */
        PLAIN,
        /** It takes all keys for changed after that, or after the table has had a parent for a while. */
        STRICT,
        /** The same, and it is given up before it outgrows the source. */
        BOUNDED
    }

    /** Stands for rows that were written while the source's columns did not fit, and were not kept. */
    private static final String IS_GAP = "INCR_CHANGE = 'GAP'";

    /** Triggers name the change table with its schema, because a writer's search path may differ from ours. */
    static Triggers triggers(final Warehouse warehouse, final Relation changes) {
        if (!changes.qualifier().isEmpty()) {
            return new Triggers(warehouse, changes);
        }
        final Map<String, ?> model = Map.of("name", warehouse.literal(changes.toString()));
        final String schema = warehouse
                .read("Find Schema", "capture/schema", model)
                .getFirst()
                .text(0);
        return new Triggers(warehouse, new Relation(List.of(schema, changes.name())));
    }

    static void drop(final Triggers triggers) {
        triggers.drop();
        triggers.warehouse()
                .write("Drop Trigger Function", "capture/drop-function", Map.of("changes", triggers.changes()));
    }

    @Override
    public State state() {
        final Triggers triggers = triggers();
        final State state = triggers.state(subject);
        if (mode == Mode.PLAIN
                && (state == State.INTACT || state == State.RESHAPED)
                && new TriggerVersions(warehouse, triggers).haveChanged()) {
            return State.BROKEN;
        }
        // A bounded capture keeps no row as JSON, and has an index for its gap.
        final String misfit = mode == Mode.BOUNDED ? IS_GAP : IS_GAP + " OR INCR_CHANGE LIKE '{%'";
        return state == State.INTACT && holds(misfit) ? State.RESHAPED : state;
    }

    @Override
    public void install(final boolean keepPending) {
        warehouse.define(subject.changes(), () -> {
            final Triggers triggers = triggers();
            final StorageChanges storage = new StorageChanges(warehouse, subject, triggers, mode);
            final boolean partitioned = isPartitioned();
            if (keepPending
                    && state() == State.INTACT
                    && lookUp(subject.table()).exists()) {
                storage.catchUp(subject.changes());
            }
            drop(triggers);
            final ChangeTable table = new ChangeTable(warehouse, subject, subject.changes());
            table.replace(table.describe(), keepPending);
            if (mode == Mode.BOUNDED) {
                // Writers look for the gap once the table is large.
                final String index = Syntax.quote(
                        subject.changes().derived(warehouse.syntax(), "GAP").name());
                warehouse.write(
                        "Create Index",
                        "index/create",
                        Map.of("index", index, "table", subject.changes(), "columns", "incr_change", "filter", IS_GAP));
            }
            defineFunction(triggers);
            create(triggers, partitioned);
            storage.record();
            recordVersions(triggers);
        });
    }

    @Override
    public boolean blocksWriters() {
        return true;
    }

    @Override
    public void recordBacklog(final Backlog backlog) {
        final Relation changes = subject.changes();
        if (backlog == Backlog.NONE) {
            warehouse.write(
                    "Settle Backlog", "table/delete", Map.of("table", changes, "filter", ChangeTable.IS_BACKLOG));
        } else {
            final String note = warehouse.literal(ChangeTable.BACKLOG + backlog);
            warehouse.write(
                    "Note Backlog",
                    "capture/note",
                    Map.of("changes", changes, "note", note, "columns", subject.captured()));
        }
    }

    @Override
    public Backlog backlog(final State state) {
        final Map<String, ?> model = Map.of("changes", subject.changes(), "filter", ChangeTable.IS_BACKLOG);
        return warehouse.read("Read Backlog", "capture/notes", model).stream()
                .map(row -> Backlog.valueOf(row.text(0).substring(ChangeTable.BACKLOG.length())))
                .reduce(state == State.RESHAPED && holds(IS_GAP) ? Backlog.RECOVERY : Backlog.NONE, Backlog::and);
    }

    @Override
    public long take() {
        final Map<String, ?> model = Map.of("changes", subject.changes(), "taken", taken());
        final long rows = warehouse.write("Take Changes", "capture/take", model);
        final Triggers triggers = triggers();
        final long missed = new StorageChanges(warehouse, subject, triggers, mode).catchUp(taken());
        recordVersions(triggers);
        warehouse.write("Settle Changes", "capture/settle", model);
        return rows + missed;
    }

    /** What the triggers have missed stays missed, so {@link #incomplete} goes on saying so. */
    @Override
    public long moveTo(final Relation log, final long batch) {
        return warehouse.write(
                "Log Changes",
                "capture/move",
                Map.of("changes", subject.changes(), "log", log, "batch", batch, "columns", subject.captured()));
    }

    @Override
    public void discard() {
        final String body = warehouse.render("capture/discard", Map.of("changes", subject.changes()));
        warehouse.executor().write(new Stage("Discard Changes", "DO " + warehouse.literal(body)));
    }

    @Override
    public Optional<String> incomplete() {
        return subject.appendOnly()
                ? Optional.empty()
                : Optional.of(new StorageChanges(warehouse, subject, triggers(), mode).changed());
    }

    /** A trigger on the table notes every write but those of a transaction that has said they are ours. */
    @Override
    public boolean tableWasEdited() {
        final Triggers triggers = triggers();
        final boolean unwatched = triggers.workingOn(subject.table()).isEmpty();
        if (unwatched) {
            defineFunction(triggers);
            final Map<String, ?> model = Map.of(
                    "trigger", triggers.prefix() + "edit", "table", subject.table(), "changes", triggers.changes());
            triggers.alter(
                    warehouse.stage("Create Trigger", "capture/watch", model),
                    subject.table().toString());
            // Restores and bulk loads often write as a replica, which fires no ordinary trigger.
            warehouse.write(
                    "Enable Trigger",
                    "capture/enable",
                    Map.of("source", subject.table(), "trigger", triggers.prefix() + "edit", "when", "ALWAYS"));
        }
        warehouse.read("Mark Own Writes", "capture/own-writes", Map.of());
        final Map<String, ?> edits = Map.of("table", subject.changes(), "filter", "INCR_CHANGE = 'EDIT'");
        return warehouse.write("Take Edits", "table/delete", edits) > 0 || unwatched;
    }

    void defineFunction(final Triggers triggers) {
        final Map<String, Object> model = triggers.model(subject);
        model.put("bounded", mode == Mode.BOUNDED);
        model.put("changesName", warehouse.literal(triggers.changes().toString()));
        model.put("truncated", warehouse.literal(warehouse.render("capture/truncated", model) + " "));
        model.put("body", warehouse.literal(warehouse.render("capture/body", model)));
        warehouse.write("Create Trigger Function", "capture/function", model);
        warehouse.write("Protect Trigger Function", "capture/revoke", model);
    }

    /** The other modes have the versions in their list of storage. */
    private void recordVersions(final Triggers triggers) {
        if (mode == Mode.PLAIN) {
            new TriggerVersions(warehouse, triggers).record();
        }
    }

    /** A row trigger catches what statement triggers miss: logical replication, and writes to a single partition. */
    private void create(final Triggers triggers, final boolean partitioned) {
        final List<String> events = new ArrayList<>(partitioned ? List.of() : Triggers.statements(subject));
        final List<String> forReplicas = subject.appendOnly() ? List.of("ROW") : List.of("ROW", "TRUNCATE");
        events.addAll(forReplicas);
        final Map<String, String> names = triggers.create(subject, events);
        for (final String event : forReplicas) {
            final String when = event.equals("ROW") && !partitioned ? "REPLICA" : "ALWAYS";
            final String name = Objects.requireNonNull(names.get(event));
            warehouse.write(
                    "Enable Trigger",
                    "capture/enable",
                    Map.of("source", subject.source(), "trigger", name, "when", when));
        }
    }

    /** Whether the source is partitioned or a partition. Fails on a source that triggers cannot follow. */
    private boolean isPartitioned() {
        final Map<String, ?> model =
                Map.of("name", warehouse.literal(subject.source().toString()));
        final List<Row> found = warehouse.read("Check Source", "capture/source", model);
        // A dry run may only have planned the source.
        final String kind = found.isEmpty() ? "plain" : found.getFirst().text(0);
        if (kind.equals("plain") || kind.equals("partitioned")) {
            return kind.equals("partitioned");
        }
        throw Failure.unsupported(
                "%s is %s, whose changes triggers cannot capture.".formatted(subject.source(), kind),
                "Name an ordinary table, or load the rows into one with PersistentStage.");
    }

    private boolean holds(final String filter) {
        return new Tables(warehouse).anyRow("Look For Gap", subject.changes().toString(), filter);
    }

    private Description lookUp(final Relation name) {
        return new Catalog(warehouse, Lineage.NONE).lookUp(name);
    }

    private Triggers triggers() {
        return triggers(warehouse, subject.changes());
    }
}
