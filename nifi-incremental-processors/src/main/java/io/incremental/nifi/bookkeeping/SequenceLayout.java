package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.stream.Stream;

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
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Sequence Table names %s, which has no LOAD_SEQUENCE column.".formatted(name),
                    "Name a control table, or one that does not exist yet.");
        }
        final Tables tables = new Tables(warehouse);
        warehouse.define(name, () -> {
            if (table.exists()) {
                missing.list().forEach(column -> tables.addColumn(name, column));
            } else {
                tables.create("Create Sequence Table", name, missing);
            }
            Indexes.of(warehouse, name)
                    .maintain(
                            Stream.of("LOAD_SEQUENCE", "RUN_ID", "STATUS")
                                    .map(column -> Format.index(syntax, column))
                                    .toList(),
                            0);
            lock.createTable(
                    "Create Counter",
                    new Columns(
                            syntax,
                            List.of(
                                    Format.column(syntax, "RUN_ID", Format.TEXT),
                                    Format.column(syntax, "LAST_SEQUENCE", Format.NUMBER))));
        });
        return false;
    }

    private static Columns columns(final Syntax syntax) {
        return new Columns(
                syntax,
                List.of(
                        Format.column(syntax, "LOAD_SEQUENCE", Format.NUMBER),
                        Format.column(syntax, "SOURCE_SUFFIX", Format.TEXT),
                        Format.column(syntax, "LOAD_TS", Format.TIME),
                        Format.column(syntax, "JOB_NAME", Format.TEXT),
                        Format.column(syntax, "RUN_ID", Format.TEXT),
                        Format.column(syntax, "STATUS", Format.TEXT),
                        Format.column(syntax, "TABLE_NAME", Format.TEXT),
                        Format.column(syntax, "WINDOW_START", Format.TEXT),
                        Format.column(syntax, "WINDOW_END", Format.TEXT),
                        Format.column(syntax, "ROWS_READ", Format.NUMBER),
                        Format.column(syntax, "ROWS_INSERTED", Format.NUMBER),
                        Format.column(syntax, "ROWS_UPDATED", Format.NUMBER),
                        Format.column(syntax, "ROWS_DELETED", Format.NUMBER),
                        Format.column(syntax, "ROWS_SKIPPED", Format.NUMBER),
                        Format.column(syntax, "END_TS", Format.TIME),
                        Format.column(syntax, "ACTIVE_TS", Format.TIME),
                        Format.column(syntax, "TIMEOUT_SECONDS", Format.NUMBER),
                        Format.column(syntax, "LOAD_KEY", Format.TEXT),
                        Format.column(syntax, "FORMAT_VERSION", Format.NUMBER)));
    }
}
