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
        final BookkeepingSchema.Found found = new BookkeepingSchema(warehouse, table)
                .describe(
                        catalog,
                        List.of(source, table),
                        List.of(view),
                        Bookkeeping.BATCHES,
                        Bookkeeping.RANGES,
                        Bookkeeping.BRANCHES);
        return new WindowTables(
                found.of(source),
                found.of(table),
                found.of(Bookkeeping.BATCHES),
                found.of(Bookkeeping.LOADS),
                found.of(Bookkeeping.RANGES),
                found.of(view),
                found.of(Bookkeeping.BRANCHES));
    }
}
