package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** Gives a refreshed table the columns of its definition. */
record TableShape(Warehouse warehouse, Catalog catalog, Relation table) {
    void create(final String select, final Columns columns) {
        new Tables(warehouse).createLike("Create Table", table, columns, "*", "(\n" + select + "\n) AS declared");
    }

    /** Values may be lost, so a full refresh must follow in the same transaction. */
    void reshape(final String select, final Columns wanted) {
        final Columns held = wanted.with(catalog.shape("SELECT * FROM " + table));
        if (held.equals(wanted)) {
            return;
        }
        if (!warehouse.offers("refresh/retype-column")) {
            warehouse.write("Drop Table", "table/drop", Map.of("table", table));
            create(select, wanted);
            return;
        }
        // A column that it indexes may get a type that has no order.
        DividerChoice.dropIndex(warehouse, table);
        // In place, so that the table keeps its grants, its indexes and the views that read it.
        for (final Column column : held.without(wanted).list()) {
            new Tables(warehouse).dropColumn(table, column);
            warehouse.informOfSchemaChange(table, "Dropped the column %s of %s.".formatted(column, table));
        }
        for (final Column column : wanted.list()) {
            if (!held.has(column)) {
                new Tables(warehouse).addColumn(table, column);
                warehouse.informOfSchemaChange(
                        table, "Added the column %s %s to %s.".formatted(column, column.type(), table));
            } else if (!held.list().contains(column)) {
                final Stage retype = warehouse.stage(
                        "Change Column Type", "refresh/retype-column", Map.of("table", table, "column", column));
                ViewDdl.of(warehouse.dialect())
                        .changeTable(
                                warehouse, table, () -> warehouse.executor().write(retype));
            }
        }
    }
}
