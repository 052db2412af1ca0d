package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** Judges a table's size, and reads no more of it than a comparison needs. */
final class RowLimits {
    private RowLimits() {}

    /** Costs next to nothing, and may be rough. */
    static long estimate(final Warehouse warehouse, final Relation table) {
        final Map<String, ?> model = Map.of("table", table, "name", warehouse.literal(table.toString()));
        return warehouse
                .read("Estimate Rows", "query/estimate", model)
                .getFirst()
                .number(0);
    }

    static boolean reaches(final Warehouse warehouse, final Relation table, final long rows) {
        return new Tables(warehouse).count(table + " LIMIT " + rows) == rows;
    }
}
