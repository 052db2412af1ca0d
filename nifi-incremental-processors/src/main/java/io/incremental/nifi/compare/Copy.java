package io.incremental.nifi.compare;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.load.DeleteRules;
import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The table that should equal a source.
 *
 * @param sourceColumns the source's columns. The table's others are its own, such as those of a history
 */
public record Copy(Description table, Columns sourceColumns) {
    public static Operand operand(final SqlBuilder warehouse, final Column column) {
        return new Operand(
                column.toString(),
                column.type(),
                warehouse.types().parse(column.type()).orElse(null));
    }

    public Relation name() {
        return table.name();
    }

    /** The source's columns that the table has too, with the source's types. */
    public Columns shared() {
        return sourceColumns.filter(table.columns()::has);
    }

    /** The table's column for a shared one. */
    public Column held(final Column column) {
        return table.columns().named(column.name()).orElseThrow();
    }

    /** Whether it has each of the source's columns, with the same type. */
    public boolean hasSourceTypes() {
        return sourceColumns.list().stream()
                .allMatch(column ->
                        table.columns().has(column) && held(column).type().equalsIgnoreCase(column.type()));
    }

    public boolean flagsDeletes() {
        return DeleteRules.hasFlag(own());
    }

    public boolean keepsHistory() {
        return Stream.of(SystemColumn.START_TIME, SystemColumn.END_TIME, SystemColumn.IS_CURRENT)
                .allMatch(column -> column.in(own()).isPresent());
    }

    /** The condition for the rows that the source should have: neither deleted nor past. */
    public String live() {
        final List<String> conditions = new ArrayList<>();
        if (keepsHistory()) {
            conditions.add(SystemColumn.IS_CURRENT.column(own().syntax()).toString());
        }
        if (flagsDeletes()) {
            conditions.add("NOT COALESCE(%s, FALSE)".formatted(SystemColumn.IS_DELETED.column(own().syntax())));
        }
        return conditions.isEmpty() ? Scope.EVERY_ROW : String.join(" AND ", conditions);
    }

    private Columns own() {
        return table.columns().without(sourceColumns);
    }
}
