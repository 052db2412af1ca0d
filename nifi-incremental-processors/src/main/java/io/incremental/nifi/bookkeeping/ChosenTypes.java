package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The types that files have given a table's columns. A column with any other type is as the user declared it. */
public record ChosenTypes(Warehouse warehouse, Relation table) {

    public Relation name() {
        return Bookkeeping.TYPES.of(warehouse, table);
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
        final Columns columns =
                new Layout(warehouse.syntax()).text("COLUMN_NAME", "DATA_TYPE").versioned();
        final Stream<String> rows = chosen.list().stream()
                .map(column -> warehouse.literal(column.name()) + ", " + warehouse.literal(column.type()));
        warehouse.define(name(), () -> {
            if (!exists) {
                new Tables(warehouse).create("Create Type Log", name(), columns);
            }
            new TableSql(warehouse, name()).insert("Record Chosen Types", columns, rows);
        });
    }
}
