package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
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
            final SqlBuilder builder,
            final Catalog catalog,
            final Relation source,
            final Relation table,
            final Relation view) {
        final Syntax syntax = builder.syntax();
        final List<Description> found = catalog.describe(
                List.of(source, table, Bookkeeping.BATCHES.of(syntax, table)),
                Bookkeeping.LOADS.of(syntax, table),
                Bookkeeping.RANGES.of(syntax, table),
                view,
                Bookkeeping.BRANCHES.of(syntax, table));
        return new WindowTables(
                found.get(0), found.get(1), found.get(2), found.get(3), found.get(4), found.get(5), found.get(6));
    }
}
