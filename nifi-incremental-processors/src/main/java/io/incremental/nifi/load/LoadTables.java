package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.late.Departures;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A load's source, its table, and the tables that may serve that one. */
public record LoadTables(
        Description source,
        Description table,
        Description tombstones,
        Description versions,
        Description batches,
        Description log,
        Description ranges,
        Description loaded,
        Description delivered) {

    public static LoadTables describe(
            final Warehouse warehouse, final Catalog catalog, final Relation source, final Relation table) {
        final BookkeepingSchema.Found found = new BookkeepingSchema(warehouse, table)
                .describe(
                        catalog,
                        List.of(source, table),
                        List.of(),
                        Bookkeeping.DELETES,
                        Bookkeeping.VERSIONS,
                        Bookkeeping.BATCHES,
                        Bookkeeping.RANGES,
                        Bookkeeping.LOADED,
                        Bookkeeping.DELIVERED);
        found.of(table).requireNot(Description.State.VIEW, "Table Name");
        return new LoadTables(
                found.of(source),
                found.of(table),
                found.of(Bookkeeping.DELETES),
                found.of(Bookkeeping.VERSIONS),
                found.of(Bookkeeping.BATCHES),
                found.of(Bookkeeping.LOADS),
                found.of(Bookkeeping.RANGES),
                found.of(Bookkeeping.LOADED),
                found.of(Bookkeeping.DELIVERED));
    }

    /** An empty table has lost the rows that these remember, and wants them all again. */
    void forgetIfEmptied(final Warehouse warehouse) {
        Stream.of(ranges, loaded, delivered)
                .filter(Description::exists)
                .forEach(memory -> new TableSql(warehouse, memory.name())
                        .delete("Forget If Emptied", TableSql.isEmpty(table.name())));
    }

    public Departures departures(final Warehouse warehouse) {
        return new Departures(warehouse, table, ranges, loaded);
    }

    LoadTables withHistory(final Description rows, final Description kept) {
        return new LoadTables(source, rows, tombstones, kept, batches, log, ranges, loaded, delivered);
    }

    public LoadTables withTable(final Description other) {
        return withHistory(other, versions);
    }

    /** For a source that the load itself will create. */
    public LoadTables withSource(final Relation name, final Columns columns) {
        final Description planned = new Description(name, Description.State.PLANNED, columns, Optional.empty());
        return new LoadTables(planned, table, tombstones, versions, batches, log, ranges, loaded, delivered);
    }
}
