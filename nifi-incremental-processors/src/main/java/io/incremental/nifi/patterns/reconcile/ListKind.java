package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.load.Absence;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Locale;

/** Where a key list comes from, which says how old it may be, and whether the load's source has lost a row too. */
enum ListKind {
    DELETED_KEYS(Absence.UNLISTED),
    /** A table that the load reads, or a view. */
    CURRENT(Absence.VANISHED),
    /** ExtractTable's list for this table. */
    EXTRACTED(Absence.VANISHED),
    /** ExtractTable's list for a table further upstream, which may still hold the row. */
    EXTRACTED_UPSTREAM(Absence.UNLISTED),
    /** Any other table. It may be a copy, filled at a time that nobody recorded. */
    UNDATED(Absence.UNLISTED);

    private final Absence absence;

    ListKind(final Absence absence) {
        this.absence = absence;
    }

    static ListKind ofAllKeys(final Warehouse warehouse, final LoadTables tables, final List<Relation> origins) {
        final Description list = tables.source();
        if (list.state() != Description.State.TABLE) {
            return CURRENT;
        }
        if (list.name().name().toUpperCase(Locale.ROOT).endsWith("__KEYS")
                && new BookkeepingSchema(warehouse, list.name()).hasLog()) {
            final Relation own = tables.table().name().derived(warehouse.syntax(), "KEYS");
            return own.matches(warehouse.syntax(), list.name()) ? EXTRACTED : EXTRACTED_UPSTREAM;
        }
        return origins.stream().anyMatch(origin -> origin.matches(warehouse.syntax(), list.name())) ? CURRENT : UNDATED;
    }

    Absence absence() {
        return absence;
    }

    boolean mayBeOld() {
        return this != DELETED_KEYS && this != CURRENT;
    }
}
