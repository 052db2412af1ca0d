package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;

/** A table of pending changes. */
public record ChangeTable(Warehouse warehouse, Subject subject, Relation name) {
    /** Starts the INCR_CHANGE of a row that is no change, but names the backlog that a deployment left. */
    public static final String BACKLOG = "OWES ";

    public static final String IS_BACKLOG = "INCR_CHANGE LIKE '" + BACKLOG + "%'";

    public Description describe() {
        return new Catalog(warehouse, Lineage.NONE).describe(name);
    }

    public Columns capturedIn(final Description table) {
        return table.columns().without(marker());
    }

    static Relation taken(final Warehouse warehouse, final Subject subject) {
        final Relation taken = warehouse.scratch(
                subject.changes(), "TAKEN_" + Digest.of(subject.changes().toString()));
        warehouse.journal().scratchNames().replace(taken, "the changes to " + subject.source());
        return taken;
    }

    /** Makes the table anew in place of an old one, which may have another name. Nobody may be writing to that. */
    public void replace(final Description old, final boolean keepPending) {
        final Columns columns = subject.captured();
        final Columns kept = columns.filter(
                column -> keepPending && subject.storedAs(column, old.columns()).isPresent());
        final Relation taken = taken(warehouse, subject);
        if (!kept.isEmpty()) {
            warehouse.write(
                    "Take Changes", "changes/create", Map.of("scratch", taken, "query", "SELECT * FROM " + old.name()));
        }
        if (old.exists()) {
            warehouse.write("Drop Change Table", "changes/drop", Map.of("scratch", old.name()));
        }
        final Columns marker = columns.with(List.of(marker()));
        final String selectList = marker.asNulls() + ", " + columns;
        new Tables(warehouse)
                .createLike(
                        "Create Stream",
                        name,
                        marker.plus(columns),
                        selectList,
                        subject.source().toString());
        if (!kept.isEmpty()) {
            final String values = columns.join(
                    ", ",
                    column -> cast(
                            subject.storedAs(column, old.columns())
                                    .map(Column::toString)
                                    .orElse("NULL"),
                            column));
            final Map<String, ?> model = Map.of("changes", name, "taken", taken, "columns", columns, "values", values);
            warehouse.write("Keep Pending Changes", "capture/restore", model);
            warehouse.write("Release Changes", "changes/drop", Map.of("scratch", taken));
        }
    }

    /** The insert checks a text's length, where a cast would cut it short. */
    private static String cast(final String value, final Column column) {
        return "CAST(%s AS %s)".formatted(value, column.kind() == Kind.TEXT ? "VARCHAR" : column.type());
    }

    private Column marker() {
        return new Column(warehouse.syntax().fold("INCR_CHANGE"), "VARCHAR", Kind.TEXT);
    }
}
