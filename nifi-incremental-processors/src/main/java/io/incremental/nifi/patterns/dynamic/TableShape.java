package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** Gives a refreshed table the columns of its query. */
record TableShape(Warehouse warehouse, Catalog catalog, Relation table) {
    void create(final String select, final Columns columns) {
        new Tables(warehouse).createLike("Create Table", table, columns, "*", "(\n" + select + "\n) AS declared");
    }

    /** Values may be lost, so a full refresh must follow in the same transaction. */
    void fit(final String select, final Columns wanted) {
        final Columns held = wanted.with(catalog.shape("SELECT * FROM " + table));
        if (held.equals(wanted)) {
            return;
        }
        if (!warehouse.offers("refresh/retype-column")) {
            warehouse.write("Drop Table", "table/drop", Map.of("table", table));
            create(select, wanted);
            return;
        }
        // In place, so that the table keeps its grants, its indexes and the views that read it.
        held.without(wanted).list().forEach(column -> alter("Drop Column", "refresh/drop-column", column));
        for (final Column column : wanted.list()) {
            if (!held.has(column)) {
                new Tables(warehouse).addColumn(table, column);
            } else if (!held.list().contains(column)) {
                ViewDdl.of(warehouse.dialect())
                        .changeTable(
                                warehouse, table, () -> alter("Change Column Type", "refresh/retype-column", column));
            }
        }
    }

    private void alter(final String stage, final String template, final Column column) {
        warehouse.write(stage, template, Map.of("table", table, "column", column));
    }
}
