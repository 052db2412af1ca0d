package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.load.SemiJoin;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/**
 * A source as it was where its standard stream begins or ends. Snowflake leaves out changes that cancel each other, so
 * a merge that read the source any later could keep a value whose undoing no stream ever reports.
 */
record Rewind(Warehouse warehouse, Relation source, Columns columns, Columns key) {
    static final String PRESENT = "INCR_PRESENT";
    private static final String UNDONE = "INCR_UNDONE";

    /** Every row at the stream's offset, given the changes since then. */
    String toOffset(final String changes) {
        return present("(\n%s\n) AS rewound".formatted(query(source.toString(), changes, "")));
    }

    /** A query for the rows of the changed keys, flagged by whether they were present when the transaction began. */
    String toEndOf(final Relation stream, final String changes) {
        return query(SemiJoin.select(warehouse, source.toString(), UNDONE, key), changes, stream.toString());
    }

    String present(final String flagged) {
        return "(SELECT %s FROM %s WHERE %s)".formatted(columns, flagged, PRESENT);
    }

    private String query(final String rows, final String changes, final String stream) {
        final String undo =
                warehouse.render("stream/undo", Map.of("columns", columns, "changes", changes, "stream", stream));
        final String values =
                columns.join(", ", column -> warehouse.dialect().expressions().comparable(column, column.toString()));
        return warehouse.render(
                "stream/rewind",
                Map.of(
                        "undone", UNDONE, "undo", undo, "columns", columns, "values", values, "present", PRESENT,
                        "rows", rows));
    }
}
