package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Collection;
import java.util.Map;

/** How a warehouse creates a table from a query. */
public interface TableDdl extends Extension {
    TableDdl STANDARD = new TableDdl() {};

    static TableDdl of(final Dialect dialect) {
        return dialect.extension(TableDdl.class).orElse(STANDARD);
    }

    /**
     * Creates an empty table from a select list over a source, which keeps what a type's name does not say, such as a
     * collation. The columns are those of the list, if they are known.
     */
    default void createLike(
            final Warehouse warehouse,
            final String stage,
            final Relation table,
            final Columns columns,
            final String selectList,
            final String source) {
        warehouse.write(stage, "table/create-like", Map.of("table", table, "columns", selectList, "source", source));
    }

    /** Like {@link #createLike}, for a table that a processor loads. It has the {@link Warehouse#tableType}. */
    default void createTarget(
            final Warehouse warehouse,
            final Relation table,
            final Columns columns,
            final String selectList,
            final String source) {
        createLike(warehouse, "Create Table", table, columns, selectList, source);
    }

    default void addColumn(final Warehouse warehouse, final Relation table, final Column column) {
        warehouse.write("Add Column", "table/add-column", Map.of("table", table, "column", column));
    }

    /** Fails if the table cannot rename these columns. Where DDL commits, that must be known before the first. */
    default void requireRenamable(final Warehouse warehouse, final Relation table, final Collection<String> columns) {}

    /** Sends an ALTER TABLE, in the form that the table's type needs. */
    default void alter(final Warehouse warehouse, final Relation table, final Stage stage) {
        warehouse.executor().write(stage);
    }

    /** Creates a table of the distinct values that some columns of another have. */
    default void createWithKeys(
            final Warehouse warehouse,
            final String stage,
            final Relation table,
            final Columns key,
            final Relation source) {
        warehouse.write(stage, "batch/create", Map.of("ledger", table, "key", key, "table", source));
    }

    /** Gives a column a wider type, although triggers or this bundle's views read it. Call it in a transaction. */
    default void widen(final Warehouse warehouse, final Relation table, final Column column) {
        final Map<String, ?> model = Map.of("table", table, "column", column);
        ViewDdl.of(warehouse.dialect())
                .changeTable(
                        warehouse,
                        table,
                        () -> alter(warehouse, table, warehouse.stage("Widen Column", "table/widen-column", model)));
    }
}
