package io.incremental.nifi.catalog;

import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** DDL that every kind of table shares. */
public final class Tables {
    private final Warehouse warehouse;

    public Tables(final Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    public void create(final String stage, final Relation table, final Columns columns) {
        warehouse.write(stage, "table/create", Map.of("table", table, "columns", columns.list()));
    }

    /** See {@link TableDdl#createLike}. */
    public void createLike(
            final String stage,
            final Relation table,
            final Columns columns,
            final String selectList,
            final String source) {
        TableDdl.of(warehouse.dialect()).createLike(warehouse, stage, table, columns, selectList, source);
    }

    public void addColumn(final Relation table, final Column column) {
        TableDdl.of(warehouse.dialect()).addColumn(warehouse, table, column);
    }

    /** See {@link TableDdl#widen}. */
    public void widen(final Relation table, final Column column) {
        TableDdl.of(warehouse.dialect()).widen(warehouse, table, column);
    }

    public void dropColumn(final Relation table, final Column column) {
        alter(table, "Drop Column", "table/drop-column", Map.of("table", table, "column", column));
    }

    public void renameColumn(final Relation table, final String column, final String name) {
        alter(
                table,
                "Rename Column",
                "table/rename-column",
                Map.of("table", table, "column", Syntax.quote(column), "name", Syntax.quote(name)));
    }

    /** See {@link TableDdl#alter}. */
    public void alter(final Relation table, final String stage, final String template, final Map<String, ?> model) {
        TableDdl.of(warehouse.dialect()).alter(warehouse, table, warehouse.stage(stage, template, model));
    }

    /** Drops a table and the tables that serve it. One that holds rows stays, unless the user said otherwise. */
    public void undeploy(final Relation name, final List<Relation> bookkeeping, final boolean evenWithRows) {
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        warehouse.define(name, () -> {
            final List<Description> tables = catalog.lookUp(
                    Stream.concat(Stream.of(name), bookkeeping.stream()).toList(), "Look Up");
            tables.getFirst().requireNot(Description.State.VIEW, "The table's name");
            if (tables.getFirst().exists() && !evenWithRows && hasRows(name)) {
                warehouse.warn("%s holds rows, so Undeploy kept it. Set Drop Table With Rows to true to drop it."
                        .formatted(name));
                return;
            }
            for (final Description table : tables) {
                if (table.exists()) {
                    ViewDdl.of(warehouse.dialect()).requireDroppable(warehouse, table.name());
                    warehouse.write("Drop Table", "table/drop", Map.of("table", table.name()));
                }
            }
        });
    }

    public boolean hasRows(final Relation table) {
        return anyRow("Look For Rows", table.toString(), "TRUE");
    }

    /** Counts the rows of anything that can follow FROM. */
    public long count(final String rows) {
        return count("Count Rows", rows);
    }

    public long count(final String stage, final String rows) {
        return warehouse
                .read(stage, "query/count", Map.of("query", "SELECT 1 AS FOUND FROM " + rows))
                .getFirst()
                .number(0);
    }

    public boolean repeats(final Relation table, final Columns key) {
        return anyRowOnceWritten(
                "Look For Repeated Keys", table.toString(), "TRUE GROUP BY %s HAVING COUNT(*) > 1".formatted(key));
    }

    public boolean anyRow(final String stage, final String from, final String filter) {
        return !warehouse.executor().read(probe(stage, from, filter)).isEmpty();
    }

    /** The same for what a dry run has only planned. It finds nothing there. */
    public boolean anyRowOnceWritten(final String stage, final String from, final String filter) {
        return !warehouse.executor().readBack(probe(stage, from, filter)).isEmpty();
    }

    private Stage probe(final String stage, final String from, final String filter) {
        return warehouse.stage(stage, "table/any-row", Map.of("table", from, "filter", filter));
    }

    public void dropView(final Relation name) {
        warehouse.define(name, () -> {
            final Description view = new Catalog(warehouse, Lineage.NONE).lookUp(name);
            view.requireNot(Description.State.TABLE, "View Name");
            if (view.exists()) {
                ViewDdl.of(warehouse.dialect()).requireDroppable(warehouse, name);
                warehouse.write("Drop View", "view/drop", Map.of("view", name));
            }
        });
    }
}
