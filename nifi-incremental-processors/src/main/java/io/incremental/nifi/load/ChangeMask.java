package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/**
 * A bit per column that says whether a row changes it, so that an update can leave out the columns that no row does.
 */
public record ChangeMask(Columns columns) {
    private static final int BITS = 62;

    /** Columns past the last bit are always written. */
    static ChangeMask of(final Warehouse warehouse, final Columns columns) {
        return new ChangeMask(columns.with(columns.list().stream()
                .limit(warehouse.offers("changes/mask") ? BITS : 0)
                .toList()));
    }

    /** The item of a select list that gives INCR_CHANGED; empty if there are no columns. */
    String expression(final Dialect dialect, final String left, final String right) {
        final String sum = columns.join(
                " + ",
                column -> "CAST(CASE WHEN %s IS DISTINCT FROM %s THEN %d ELSE 0 END AS BIGINT)"
                        .formatted(
                                dialect.expressions().exact(column, column.of(left)),
                                dialect.expressions().exact(column, column.of(right)),
                                bit(column)));
        return sum.isEmpty() ? sum : sum + " AS INCR_CHANGED";
    }

    Columns unchanged(final Warehouse warehouse, final Relation changes) {
        if (columns.isEmpty()) {
            return columns;
        }
        final long changed = warehouse
                .read(
                        "Find Changed Columns",
                        "changes/mask",
                        Map.of("changes", changes, "updates", Action.needing(Action.Write.UPDATE)))
                .getFirst()
                .number(0);
        return columns.filter(column -> (changed & bit(column)) == 0);
    }

    private long bit(final Column column) {
        return 1L << columns.list().indexOf(column);
    }
}
