package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files whose rows a table holds. It is never pruned by age, because a file may come again at any time. */
public record FileLog(Warehouse warehouse, Relation table) {

    public record File(String name, String digest) {}

    /** The load that brought a file. */
    public record Entry(String loadKey, long rows) {}

    public Relation name() {
        return table.companion(warehouse.syntax(), "FILES");
    }

    public void create() {
        warehouse.define(name(), () -> {
            new Tables(warehouse).create("Create File Log", name(), columns());
            new Indexes(warehouse, name()).maintain(List.of(Format.index(warehouse.syntax(), "SHA256")), 0);
        });
    }

    /** Nothing, once the table has been emptied. */
    public Optional<Entry> find(final File file) {
        final Map<String, ?> model = Map.of(
                "log", name(),
                "table", table,
                "name", warehouse.literal(file.name()),
                "digest", warehouse.literal(file.digest()));
        return warehouse.read("Look For File", "files/find", model).stream()
                .map(row -> new Entry(row.text(0), row.number(1)))
                .findFirst();
    }

    public void forgetIfEmptied() {
        forget("Forget Files If Emptied", "NOT EXISTS (SELECT 1 FROM %s)".formatted(table));
    }

    /** A file that is merged replaces what its name held before, so that going back to the old content is a change. */
    public void record(final File file, final Entry entry, final boolean merged) {
        if (merged) {
            forget("Forget Earlier Content", "FILE_NAME = " + warehouse.literal(file.name()));
        }
        final String values = "SELECT %s, %s, %s, %d, %s, %d"
                .formatted(
                        warehouse.literal(file.name()),
                        warehouse.literal(file.digest()),
                        warehouse.literal(entry.loadKey()),
                        entry.rows(),
                        warehouse.dialect().clock().now(),
                        Format.VERSION);
        warehouse.write(
                "Record File", "table/insert-select", Map.of("table", name(), "columns", columns(), "query", values));
    }

    private void forget(final String stage, final String filter) {
        warehouse.write(stage, "table/delete", Map.of("table", name(), "filter", filter));
    }

    private Columns columns() {
        final Syntax syntax = warehouse.syntax();
        return new Columns(
                syntax,
                List.of(
                        Format.column(syntax, "FILE_NAME", Format.TEXT),
                        Format.column(syntax, "SHA256", Format.TEXT),
                        Format.column(syntax, "LOAD_KEY", Format.TEXT),
                        Format.column(syntax, "ROWS_READ", Format.NUMBER),
                        Format.column(syntax, "LOAD_TS", Format.TIME),
                        Format.column(syntax, "FORMAT_VERSION", Format.NUMBER)));
    }
}
