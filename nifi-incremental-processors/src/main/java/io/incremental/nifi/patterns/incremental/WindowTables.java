package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** The objects that IncrementalLoad works with. Only the first three are described with their columns. */
record WindowTables(
        Description source,
        Description table,
        Description batches,
        Description log,
        Description ranges,
        Description view,
        Description branches) {
    static WindowTables describe(
            final Warehouse warehouse,
            final Catalog catalog,
            final Relation source,
            final Relation table,
            final Relation view) {
        final BookkeepingSchema apart = new BookkeepingSchema(warehouse, table);
        final List<Description> found = catalog.describe(
                List.of(source, table, Bookkeeping.BATCHES.of(warehouse, table)),
                Bookkeeping.LOADS.of(warehouse, table),
                Bookkeeping.RANGES.of(warehouse, table),
                view,
                Bookkeeping.BRANCHES.of(warehouse, table),
                apart.log());
        if (apart.takesOver(found.get(3), found.getLast())) {
            return describe(warehouse, catalog, source, table, view);
        }
        return new WindowTables(
                found.get(0), found.get(1), found.get(2), found.get(3), found.get(4), found.get(5), found.get(6));
    }
}
