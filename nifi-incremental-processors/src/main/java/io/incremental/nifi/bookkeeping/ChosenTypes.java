package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;

/** The types that files have given a table's columns. A column with any other type is as the user declared it. */
public record ChosenTypes(Warehouse warehouse, Relation table) {

    public Relation name() {
        return table.companion(warehouse.syntax(), "TYPES");
    }

    public Columns among(final Columns columns) {
        final List<Row> chosen = warehouse.read("Read Chosen Types", "files/types", Map.of("types", name()));
        return columns.filter(column -> chosen.stream()
                .anyMatch(
                        row -> row.text(0).equals(column.name()) && row.text(1).equalsIgnoreCase(column.type())));
    }

    /** Call it before the table is defined: on Snowflake, a load that fails leaves its columns behind. */
    public void record(final Columns chosen, final boolean exists) {
        if (chosen.isEmpty()) {
            return;
        }
        final Syntax syntax = warehouse.syntax();
        final Columns columns = chosen.with(List.of(
                Format.column(syntax, "COLUMN_NAME", Format.TEXT),
                Format.column(syntax, "DATA_TYPE", Format.TEXT),
                Format.column(syntax, "FORMAT_VERSION", Format.NUMBER)));
        final String rows = chosen.join(
                "\nUNION ALL\n",
                column -> "SELECT %s, %s, %d"
                        .formatted(warehouse.literal(column.name()), warehouse.literal(column.type()), Format.VERSION));
        warehouse.define(name(), () -> {
            if (!exists) {
                new Tables(warehouse).create("Create Type Log", name(), columns);
            }
            warehouse.write(
                    "Record Chosen Types",
                    "table/insert-select",
                    Map.of("table", name(), "columns", columns, "query", rows));
        });
    }
}
