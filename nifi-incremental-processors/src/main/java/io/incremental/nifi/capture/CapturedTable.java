package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A table whose changes may be captured, as its writer sees it. */
public record CapturedTable(Warehouse warehouse, Relation table) {
    private static final Pattern CHANGE_TABLE =
            Pattern.compile(" FOR EACH STATEMENT INSERT INTO (.+?) \\(INCR_CHANGE, ", Pattern.DOTALL);

    /** Gives a column a wider type, although triggers or this bundle's views read it. Call it in a transaction. */
    public void widen(final Column column) {
        if (warehouse.syntax() != Syntax.DUCKDB) {
            ViewDdl.of(warehouse.dialect()).changeTable(warehouse, table, () -> widen(table, column));
            return;
        }
        // DuckDB alters no column of a table that has a trigger, nor of one that a trigger writes.
        final List<Row> triggers = Triggers.list(warehouse, "incr_", table).stream()
                .filter(row ->
                        row.number(2) == 1 && CHANGE_TABLE.matcher(row.text(3)).find())
                .toList();
        triggers.forEach(row -> warehouse.executor().write(Triggers.dropStage(row.text(0), row.text(1))));
        widen(table, column);
        triggers.stream()
                .flatMap(row -> CHANGE_TABLE.matcher(row.text(3)).results().limit(1))
                .map(match -> warehouse.resolve(ObjectName.parse(match.group(1))))
                .distinct()
                .filter(changes -> new Catalog(warehouse, Lineage.NONE)
                        .describe(changes)
                        .columns()
                        .has(column))
                .forEach(changes -> widen(changes, column));
        triggers.forEach(row -> warehouse.executor().write(new Stage("Create Trigger", row.text(3))));
    }

    private void widen(final Relation owner, final Column column) {
        warehouse.write("Widen Column", "table/widen-column", Map.of("table", owner, "column", column));
    }
}
