package io.incremental.nifi.late;

import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;

/**
 * A fingerprint of each key, or keyless row, that a table has been given. Only it tells a late row from one that
 * somebody has erased from the table.
 */
public record LoadedRows(Warehouse warehouse, Relation table, Columns identity) {

    public static Relation nameFor(final Syntax syntax, final Relation table) {
        return table.companion(syntax, "LOADED");
    }

    public void create() {
        warehouse.write("Create Side Table", "loaded/create", Map.of("loaded", name()));
        final Column bucket = new Column(warehouse.syntax().fold("BUCKET"), "", Kind.NUMBER);
        new Indexes(warehouse, name()).maintain(List.of(new Indexes.Need(identity.with(List.of(bucket)), false)), 0);
    }

    /** The rows are an item of a FROM clause, with any WHERE clause. */
    public void remember(final String rows) {
        warehouse.write("Remember Rows", "loaded/insert", model(rows));
    }

    /** For a table whose rows were loaded before any was remembered. */
    public void rememberTable() {
        remember("%s WHERE NOT EXISTS (SELECT 1 FROM %s)".formatted(table, name()));
    }

    public void forget(final String rows) {
        warehouse.write("Forget Rows", "loaded/delete", model(rows));
    }

    /** The condition that one of the rows is remembered. */
    public String isRemembered(final String rows) {
        return "%s IN (\n%s\n)".formatted(fingerprint(), warehouse.render("loaded/among", model(rows)));
    }

    public String fingerprint() {
        return new Ranges(warehouse.syntax()).fingerprint(identity);
    }

    private Relation name() {
        return nameFor(warehouse.syntax(), table);
    }

    private Map<String, ?> model(final String rows) {
        return Map.of("loaded", name(), "fingerprint", fingerprint(), "rows", rows);
    }
}
