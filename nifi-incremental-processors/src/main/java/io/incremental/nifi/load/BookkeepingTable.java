package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A bookkeeping table that changes with the loaded table's rows, in the same transaction. */
interface BookkeepingTable {
    void define();

    /** The stages that come before the rows are classified. */
    List<Stage> before();

    /** The stages that come after the writes, given the classified rows and whether any has one of some actions. */
    List<Stage> after(Relation changes, Predicate<Set<Action>> occurs);

    void maintainIndexes(long changedRows);

    /** Makes a bookkeeping table with these columns, or adds and widens them. */
    static void fit(final Warehouse warehouse, final Description table, final Columns columns) {
        if (table.exists()) {
            new TableSchema(
                            warehouse,
                            table,
                            table.name(),
                            columns,
                            table.columns().without(columns),
                            DriftPolicy.ADD_AND_WIDEN,
                            Loader.UNKNOWN)
                    .alter();
        } else {
            new Tables(warehouse).create("Create Bookkeeping Table", table.name(), columns);
        }
    }

    /** The stages that correct the actions of the classified rows. */
    default List<Stage> review(final Relation changes) {
        return List.of();
    }
}
