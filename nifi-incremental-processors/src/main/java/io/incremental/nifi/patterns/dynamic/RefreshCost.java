package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Collection;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Weighs following a query's changes against a full refresh. The unit is the reading of one row of a source, and the
 * weights were measured on TPC-H.
 */
record RefreshCost(long sourceRows, long tableRows) {
    private static final long CHEAP_SCAN_ROWS = 500_000;
    /** What a full refresh spends on one row of the table. */
    private static final int ROW_WEIGHT = 20;
    /** What it costs to take a change, log it and find its rows. A full refresh may yet have to follow. */
    private static final int CHANGE_WEIGHT = 50;
    /** So that work may cost a quarter of a full refresh. */
    private static final int FULL_TO_WASTED = 4;

    private static final long CHEAP_CHANGES = 20_000;

    static RefreshCost of(final Warehouse warehouse, final Collection<Relation> sources, final Relation table) {
        return new RefreshCost(
                sources.stream()
                        .mapToLong(source -> RowLimits.estimate(warehouse, source))
                        .sum(),
                RowLimits.estimate(warehouse, table));
    }

    /** A scan of every source for changes pays only for a table that is not much smaller than they are. */
    boolean isScanDearerThanFull() {
        return sourceRows > CHEAP_SCAN_ROWS && tableRows * ROW_WEIGHT < sourceRows;
    }

    /**
     * Counts one source's changes. Empty if there are so many that it is cheaper not to look at them.
     *
     * @param changes an item of a FROM clause
     * @param cost is asked only if they are not few
     */
    static OptionalLong countIfCheap(
            final Warehouse warehouse, final String changes, final Supplier<RefreshCost> cost) {
        final long few = new Tables(warehouse).count(changes + " LIMIT " + CHEAP_CHANGES);
        if (few < CHEAP_CHANGES) {
            return OptionalLong.of(few);
        }
        final long limit = cost.get().changeLimit();
        final long count = new Tables(warehouse).count(changes + " LIMIT " + limit);
        return count < limit ? OptionalLong.of(count) : OptionalLong.empty();
    }

    private long changeLimit() {
        return (sourceRows + tableRows * ROW_WEIGHT) / (CHANGE_WEIGHT * FULL_TO_WASTED);
    }
}
