package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;

/** The columns and indexes of a sequence table and its counter. */
record SequenceLayout(Warehouse warehouse, Relation name, Relation counter, LockRow lock) {
    /** Creates what is missing, including the columns that a table from another tool lacks. Says if all was there. */
    boolean prepare() {
        final Syntax syntax = warehouse.syntax();
        final List<Description> found = new Catalog(warehouse, Lineage.NONE).describe(List.of(name), counter);
        final Description table = found.getFirst();
        table.requireNot(Description.State.VIEW, "Sequence Table");
        final Columns missing = columns(syntax).without(table.columns());
        if (missing.isEmpty() && found.getLast().exists()) {
            return true;
        }
        if (table.exists() && SystemColumn.LOAD_SEQUENCE.in(table.columns()).isEmpty()) {
            throw Failure.invalidSetting(
                    "Sequence Table names %s, which has no LOAD_SEQUENCE column.".formatted(name),
                    "Name a sequence table, or one that does not exist yet.");
        }
        final Tables tables = new Tables(warehouse);
        warehouse.define(name, () -> {
            if (table.exists()) {
                missing.list().forEach(column -> tables.addColumn(name, column));
            } else {
                tables.create("Create Sequence Table", name, missing);
            }
            new TableSql(warehouse, name).index("LOAD_SEQUENCE", "RUN_ID", "STATUS");
            lock.createTable(
                    "Create Counter",
                    new Layout(syntax).text("RUN_ID").number("LAST_SEQUENCE").columns());
        });
        return false;
    }

    /** For a run that an earlier release opened, and that has not passed LoadSequence since. */
    void addErrorColumns() {
        final Description table = new Catalog(warehouse, Lineage.NONE).describe(name);
        final Columns missing = columns(warehouse.syntax()).without(table.columns());
        if (table.exists() && !missing.isEmpty()) {
            prepare();
        }
    }

    private static Columns columns(final Syntax syntax) {
        return new Layout(syntax)
                .number("LOAD_SEQUENCE")
                .text("SOURCE_SUFFIX")
                .time("LOAD_TS")
                .text("JOB_NAME", "RUN_ID", "STATUS", "TABLE_NAME", "WINDOW_START", "WINDOW_END")
                .number("ROWS_READ", "ROWS_INSERTED", "ROWS_UPDATED", "ROWS_DELETED", "ROWS_SKIPPED")
                .time("END_TS", "ACTIVE_TS")
                .number("TIMEOUT_SECONDS")
                .text("LOAD_KEY", "ERROR_PROCESSOR", "ERROR_STAGE", "ERROR_CODE", "ERROR_MESSAGE")
                .versioned();
    }
}
