package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.ChangeCapture.State;
import io.incremental.nifi.capture.ChangeTable;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.capture.Triggers;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Finds a table's changes by comparing it with the rows seen at the last merge, so the table needs no trigger. The
 * changes are a view of that comparison, plus a table that keeps the pending rows of an earlier capture. A row that
 * comes and goes between two merges is never seen, and an updated row counts as inserted even if append-only.
 */
record ComparedCapture(Warehouse warehouse, Subject subject) implements ChangeCapture {
    static Relation kept(final Warehouse warehouse, final Relation changes) {
        return changes.derived(warehouse.syntax(), "KEPT");
    }

    static void drop(final Warehouse warehouse, final Relation changes) {
        warehouse.write("Drop Stream", "view/drop", Map.of("view", changes));
        for (final Relation table : List.of(kept(warehouse, changes), SeenRows.nameFor(warehouse, changes))) {
            warehouse.write("Drop Side Table", "table/drop", Map.of("table", table));
        }
    }

    @Override
    public State state() {
        final List<Description> found = lookUp();
        final Description view = found.getFirst();
        if (view.state() == Description.State.TABLE) {
            return new TriggerCapture(warehouse, subject).state() == State.BROKEN ? State.BROKEN : State.RESHAPED;
        }
        if (!view.exists()) {
            return State.ABSENT;
        }
        if (!found.stream().allMatch(Description::exists) || !digestOf(view).startsWith(sourceDigest())) {
            return State.BROKEN;
        }
        return digestOf(view).equals(digest(subject.columns())) ? State.INTACT : State.RESHAPED;
    }

    @Override
    public void install(final boolean keepPending) {
        warehouse.define(subject.changes(), () -> {
            final State state = state();
            if (state == State.INTACT && keepPending) {
                return;
            }
            final Description found = lookUp().getFirst();
            if (found.state() == Description.State.TABLE) {
                new Triggers(warehouse, subject.changes()).drop();
                kept().replace(catalog().describe(subject.changes()), keepPending);
            } else {
                final Description old = kept().describe();
                kept().replace(old, keepPending);
                if (state == State.RESHAPED && keepPending && subject.appendOnly()) {
                    keepUnseen(digestOf(found), kept().capturedIn(old));
                }
            }
            seen().create();
            if (subject.appendOnly()) {
                purged().recordStart();
            }
            final String query = withKept(seen().changes(subject.columns()));
            warehouse.write("Create Stream View", "view/create", Map.of("view", subject.changes(), "query", query));
            final String stamp = warehouse.literal(Json.write(ViewStamp.ofDefinition(digest(subject.columns()))));
            warehouse.write("Stamp Stream", "view/comment", Map.of("view", subject.changes(), "comment", stamp));
        });
    }

    /** Ends the comparison, and leaves its pending rows in a table that triggers will fill. */
    void handOver(final ChangeTable table, final boolean keepPending) {
        install(keepPending);
        keep(seen().changes(subject.columns()));
        warehouse.write("Drop Stream", "view/drop", Map.of("view", subject.changes()));
        warehouse.write("Drop Side Table", "table/drop", Map.of("table", seen().name()));
        table.replace(kept().describe(), keepPending);
    }

    @Override
    public boolean scansSource() {
        return true;
    }

    @Override
    public Relation store() {
        return new TriggerCapture(warehouse, subject).store();
    }

    @Override
    public long take() {
        final Relation blocks = warehouse.scratch(taken(), "BLOCKS");
        createScratch("Find Changed Blocks", blocks, seen().changedBlocks(subject.columns()));
        final Stage span = new Stage("Look For Changes", "SELECT MIN(INCR_BLOCK), MAX(INCR_BLOCK) FROM " + blocks);
        // A dry run supposes that the first block has changed.
        final Row found =
                warehouse.onWritten(() -> warehouse.executor().read(span).getFirst(), () -> new Row(List.of("0", "0")));
        final boolean changed = found.optional(0) != null;
        final SeenRows.Blocks changedBlocks = new SeenRows.Blocks(blocks, found.number(0), found.number(1));
        final String query = changed ? withKept(seen().changes(changedBlocks)) : "SELECT * FROM " + kept().name();
        createScratch("Take Changes", taken(), query);
        warehouse.write("Settle Changes", "capture/settle", Map.of("changes", kept().name()));
        if (subject.appendOnly()) {
            purged().recordTake();
        }
        if (changed) {
            seen().update(changedBlocks);
        }
        warehouse.write("Drop Change Table", "changes/drop", Map.of("scratch", blocks));
        return warehouse.readBack("Count Taken Rows", "query/count", Map.of("query", "FROM " + taken())).stream()
                .mapToLong(row -> row.number(0))
                .sum();
    }

    @Override
    public void requireNothingMissed(final boolean accepted) {
        if (subject.appendOnly() && lookUp().getFirst().state() == Description.State.VIEW) {
            final State state = state();
            if (state != State.BROKEN) {
                purged().requireNone(state == State.INTACT, accepted);
            }
        }
    }

    @Override
    public boolean tableWasEdited() {
        final String same = "%s = %s".formatted(seen().fact(SeenRows.Fact.TABLE), checksum());
        return !anyRow("Look For Edits", "(SELECT 1)", same);
    }

    @Override
    public void seal() {
        seen().record(SeenRows.Fact.TABLE, checksum());
    }

    @Override
    public void sealReplaced(final Relation rows, final Columns columns) {
        final Columns held = tableColumns();
        if (!held.without(columns).isEmpty()) {
            // Someone has added a column to the table.
            seal();
            return;
        }
        final String sum = "SELECT %s + SUM(if(INCR_ROW IS NULL, 1, -1) * (CAST(%s AS HUGEINT) + 1)) FROM %s"
                .formatted(seen().fact(SeenRows.Fact.TABLE), SeenRows.hash(held), rows);
        seen().revise(SeenRows.Fact.TABLE, lowBits(sum));
    }

    /** A sum, so that a few rows can be taken out of it and put in. Each row adds 1 too, as the hash of 0 is 0. */
    private String checksum() {
        return lowBits("SELECT COALESCE(SUM(%s), 0) + COUNT(*) FROM %s"
                .formatted(SeenRows.hash(tableColumns()), subject.table()));
    }

    private static String lowBits(final String sum) {
        return "((%s) & 18446744073709551615)".formatted(sum);
    }

    private Columns tableColumns() {
        final Columns found = catalog().describe(subject.table()).columns();
        // A dry run may only have planned the table.
        return found.isEmpty() ? subject.captured() : found;
    }

    /** A dry run supposes that there is one. */
    private boolean anyRow(final String stage, final String from, final String filter) {
        return warehouse.onWritten(() -> new Tables(warehouse).anyRow(stage, from, filter), () -> true);
    }

    private String withKept(final String changes) {
        return "SELECT * FROM %s\nUNION ALL\nSELECT * FROM (\n%s\n) AS compared".formatted(kept().name(), changes);
    }

    private void createScratch(final String stage, final Relation scratch, final String query) {
        warehouse.write(stage, "changes/create", Map.of("scratch", scratch, "query", query));
    }

    /** The old hashes still tell new rows from old ones, as long as the source has their columns unchanged. */
    private void keepUnseen(final String oldDigest, final Columns oldColumns) {
        final boolean hashable =
                subject.columns().list().containsAll(oldColumns.list()) && oldDigest.equals(digest(oldColumns));
        keep(hashable ? seen().changes(oldColumns) : seen().appended());
    }

    private void keep(final String query) {
        warehouse.write("Keep Pending Changes", "changes/fill", Map.of("scratch", kept().name(), "query", query));
    }

    private PurgedRows purged() {
        return new PurgedRows(warehouse, subject);
    }

    /** It includes a sample hash, because another version of DuckDB may hash differently. */
    private String digest(final Columns hashed) {
        final String sample = warehouse
                .read("Sample Hash", "compare/sample", Map.of())
                .getFirst()
                .text(0);
        return sourceDigest()
                + Digest.of(
                        sample,
                        hashed.toString(),
                        hashed.join(", ", Column::type),
                        subject.appendOnly() ? "" : subject.captured().toString());
    }

    private String sourceDigest() {
        return Digest.of(subject.source().toString().toLowerCase(Locale.ROOT)) + "/";
    }

    private static String digestOf(final Description view) {
        return view.stamp().map(ViewStamp::digest).orElse("");
    }

    /** The view and its two tables. The view's columns are left out, because it may read one that is gone. */
    private List<Description> lookUp() {
        return catalog().describe(List.of(), subject.changes(), kept().name(), seen().name());
    }

    private Catalog catalog() {
        return new Catalog(warehouse, Lineage.NONE);
    }

    private ChangeTable kept() {
        return new ChangeTable(warehouse, subject, kept(warehouse, subject.changes()));
    }

    private SeenRows seen() {
        return new SeenRows(warehouse, subject);
    }
}
