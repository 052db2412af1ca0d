package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.load.Absence;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Arrays;
import java.util.Locale;

/** Where a key list comes from, which says how old it may be, and whether the load's source has lost a row too. */
enum ListKind {
    DELETED_KEYS(Absence.UNLISTED),
    /** The source itself, or a view. */
    CURRENT(Absence.VANISHED),
    /** ExtractTable's list for this table. */
    EXTRACTED(Absence.VANISHED),
    /** ExtractTable's list for a table further upstream, which may still hold the row. */
    EXTRACTED_UPSTREAM(Absence.UNLISTED),
    /** A table of keys that was filled at a time that nobody recorded. */
    UNDATED(Absence.UNLISTED);

    private final Absence absence;

    ListKind(final Absence absence) {
        this.absence = absence;
    }

    static ListKind ofAllKeys(
            final Warehouse warehouse, final Catalog catalog, final LoadTables tables, final Columns key) {
        final Description list = tables.source();
        if (list.state() != Description.State.TABLE) {
            return CURRENT;
        }
        if (list.name().name().toUpperCase(Locale.ROOT).endsWith("__KEYS")
                && catalog.lookUp(new LoadLog(warehouse, list.name()).name()).exists()) {
            final Relation own = tables.table().name().companion(warehouse.syntax(), "KEYS");
            return own.matches(warehouse.syntax(), list.name()) ? EXTRACTED : EXTRACTED_UPSTREAM;
        }
        final Columns all = tables.table().columns();
        final Columns content = all.without(key)
                .without(all.with(Arrays.stream(SystemColumn.values())
                        .flatMap(column -> column.in(all).stream())
                        .toList()));
        return content.isEmpty() || !content.filter(list.columns()::has).isEmpty() ? CURRENT : UNDATED;
    }

    Absence absence() {
        return absence;
    }

    boolean mayBeOld() {
        return this != DELETED_KEYS && this != CURRENT;
    }
}
