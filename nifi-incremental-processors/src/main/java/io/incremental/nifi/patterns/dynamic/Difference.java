package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes only the rows in which a table differs from its query, so that the tables that follow its changes have little
 * to do. Rows are compared whole, and need no key.
 */
record Difference(Warehouse warehouse, Relation table, Columns columns, Definition definition) {
    /** For an empty table. Rows in key order let a later refresh skip the blocks that hold none of its keys. */
    RowCounts fill() {
        final Columns key = columns.filter(definition.key()::has);
        final String query = "SELECT %s FROM (\n%s\n) AS declared%s"
                .formatted(columns, definition.select(), key.isEmpty() ? "" : "\nORDER BY " + key);
        final long rows =
                warehouse.executor().write(new TableSql(warehouse, table).inserting("Insert Rows", columns, query));
        return new RowCounts(rows, rows, 0, 0, 0);
    }

    /** Makes the table's rows equal to the query's: all of them, or those of the keys in another table. */
    RowCounts apply(final String select, final Optional<Relation> keys) {
        final String addressed = "(SELECT %s, %s AS INCR_ROW FROM %s)".formatted(columns, address(), table);
        return apply(
                select,
                keys.map(changed -> ChangedKeys.rowsOf(warehouse, addressed, definition.key(), changed))
                        .orElse(addressed + " AS held"));
    }

    String address() {
        return warehouse
                .expressions()
                .rowAddress(columns)
                .orElseThrow(() -> Failure.unsupported(
                        "%s has a column named rowid, which hides the warehouse's own.".formatted(table),
                        "Rename it in Query."));
    }

    /** Makes some rows equal to the query's. They are an item of a FROM clause, with their addresses in INCR_ROW. */
    RowCounts apply(final String select, final String held) {
        final Relation scratch = warehouse.scratch(table, "DIFFERENCE");
        final String wholeRow = warehouse.render("refresh/whole-row", Map.of("columns", columns));
        final String difference = warehouse.render(
                "refresh/difference", Map.of("columns", columns, "held", held, "query", select, "wholeRow", wholeRow));
        warehouse.write("Compare Rows", "changes/create", Map.of("scratch", scratch, "query", difference));
        final Map<String, ?> model = Map.of(
                "scratch", scratch,
                "held", held,
                "identity", definition.identity().toString());
        final List<Row> counted = warehouse.readBack("Count Changes", "refresh/count", model);
        final Row counts = counted.isEmpty() ? new Row(List.of("0", "0", "0", "0")) : counted.getFirst();
        final long come = counts.number(0);
        final long gone = counts.number(1);
        final long updated = definition.keyed() ? counts.number(2) : 0;
        final long unchanged = counts.number(3) - gone;
        final TableSql sql = new TableSql(warehouse, table);
        final String going = "%s IN (SELECT INCR_ROW FROM %s WHERE INCR_ROW IS NOT NULL)".formatted(address(), scratch);
        if (warehouse.executor().writeIf(gone > 0, sql.deleting("Delete Rows", going)) != gone) {
            throw new Failure(
                    ErrorCode.TRANSIENT,
                    "Another writer changed rows of %s during the refresh.".formatted(table),
                    "Send the flow file again: that is safe.");
        }
        final String coming = "SELECT %s FROM %s WHERE INCR_ROW IS NULL".formatted(columns, scratch);
        warehouse.executor().writeIf(come > 0, sql.inserting("Insert Rows", columns, coming));
        warehouse.write("Drop Change Table", "changes/drop", Map.of("scratch", scratch));
        return new RowCounts(come + unchanged, come - updated, updated, gone - updated, unchanged);
    }
}
