package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.BranchTable;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.late.Departures;
import io.incremental.nifi.late.LoadedRows;
import io.incremental.nifi.late.RangeLedger;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A load's source, its table, and the tables that may serve that one. */
public record LoadTables(
        Description source,
        Description table,
        Description tombstones,
        Description versions,
        Description batches,
        Description key,
        Description log,
        Description ranges,
        Description loaded,
        Description delivered) {

    /** So many of the companions are described with their columns. */
    private static final int READ_COMPANIONS = 4;

    public static LoadTables describe(
            final Warehouse warehouse, final Catalog catalog, final Relation source, final Relation table) {
        final List<Relation> companions = readByLoads(warehouse.syntax(), table);
        final List<Description> found = catalog.describe(
                Stream.concat(Stream.of(source, table), companions.stream().limit(READ_COMPANIONS))
                        .toList(),
                companions.stream().skip(READ_COMPANIONS).toArray(Relation[]::new));
        found.get(1).requireNot(Description.State.VIEW, "Table Name");
        return new LoadTables(
                found.get(0),
                found.get(1),
                found.get(2),
                found.get(3),
                found.get(4),
                found.get(5),
                found.get(6),
                found.get(7),
                found.get(8),
                found.get(9));
    }

    /** An empty table has lost the rows that these remember, and wants them all again. */
    void forgetIfEmptied(final Warehouse warehouse) {
        Stream.of(ranges, loaded, delivered)
                .filter(Description::exists)
                .forEach(memory -> warehouse.write(
                        "Forget If Emptied",
                        "table/delete",
                        Map.of(
                                "table",
                                memory.name(),
                                "filter",
                                "NOT EXISTS (SELECT 1 FROM %s)".formatted(table.name()))));
    }

    public Departures departures(final Warehouse warehouse) {
        return new Departures(warehouse, table, ranges, loaded);
    }

    /** For a source that the load itself will create. */
    LoadTables withSource(final Relation name, final Columns columns) {
        final Description planned = new Description(name, Description.State.PLANNED, columns, Optional.empty());
        return new LoadTables(planned, table, tombstones, versions, batches, key, log, ranges, loaded, delivered);
    }

    /** The tables that serve a table, and go with it. */
    public static List<Relation> companions(final Warehouse warehouse, final Relation table) {
        return companions(warehouse.syntax(), table);
    }

    public static List<Relation> companions(final Syntax syntax, final Relation table) {
        return Stream.concat(
                        readByLoads(syntax, table).stream(),
                        Stream.of(missingKeys(syntax, table), BranchTable.nameFor(syntax, table)))
                .toList();
    }

    /** Where ReconcileDeletes notes the rows that wait for a newer key list. */
    public static Relation missingKeys(final Syntax syntax, final Relation table) {
        return table.companion(syntax, "MISSING");
    }

    private static List<Relation> readByLoads(final Syntax syntax, final Relation table) {
        return List.of(
                Tombstones.nameFor(syntax, table),
                History.nameFor(syntax, table),
                BatchLedger.nameFor(syntax, table),
                InferredKey.nameFor(syntax, table),
                LoadLog.nameFor(syntax, table),
                RangeLedger.nameFor(syntax, table),
                LoadedRows.nameFor(syntax, table),
                Deliveries.nameFor(syntax, table));
    }
}
