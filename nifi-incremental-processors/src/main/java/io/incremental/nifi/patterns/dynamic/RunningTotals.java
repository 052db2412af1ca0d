package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Totals;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The sums and counts behind a table with a few large groups. They are those of its source as of the table's place in
 * the change log, so a refresh that moves that place in any other way must {@link #drop} them.
 */
record RunningTotals(Difference difference, Totals totals, SharedCapture capture) {
    /** Each refresh rewrites all totals, so a larger table is better served by computing its touched groups. */
    private static final int MAX_GROUPS = 10_000;

    private static final int MAX_TOTALS = 3 * MAX_GROUPS;

    static void drop(final Warehouse warehouse, final Relation table) {
        if (warehouse.offers(Totals.TEMPLATE)) {
            warehouse.write("Drop Totals", "table/drop", Map.of("table", name(warehouse, table)));
        }
    }

    boolean exist() {
        return new Catalog(warehouse(), Lineage.NONE).lookUp(name()).exists();
    }

    boolean wouldPay() {
        return !RowLimits.reaches(warehouse(), difference.table(), MAX_GROUPS);
    }

    /**
     * Reads the whole source. Empty, and with the table as it was, if the totals are of no use.
     *
     * @param check says whether the changes that were read were all there were
     */
    Optional<RowCounts> start(final Cursor head, final BooleanSupplier check) {
        return write(true, capture.changes(totals.read(), head), check);
    }

    /** The same, reading only the changes. */
    Optional<RowCounts> advance(final Cursor from, final Cursor head, final BooleanSupplier check) {
        return write(false, capture.logged(totals.read(), from, head), check);
    }

    private Optional<RowCounts> write(final boolean fresh, final String changes, final BooleanSupplier check) {
        final Map<String, ?> model = Map.of(
                "fresh", fresh,
                "totals", name(),
                "source", totals.source(),
                "changes", changes,
                "filter", totals.filter(),
                "keys", totals.keys(),
                "measures", totals.measures());
        final long rows = ChangesNotFollowed.attempt(() -> warehouse().write("Add Up Totals", Totals.TEMPLATE, model));
        if (new TableSql(warehouse(), name()).anyRow("Check Totals", "INCR_SPOILT") || !check.getAsBoolean()) {
            return Optional.empty();
        }
        final String result = difference.definition().withSurrogateKey(totals.resultOf(name()));
        final RowCounts counts = ChangesNotFollowed.attempt(() -> difference.apply(result, Optional.empty()));
        if (rows > MAX_TOTALS) {
            drop(warehouse(), difference.table());
        }
        return Optional.of(counts);
    }

    private Warehouse warehouse() {
        return difference.warehouse();
    }

    private Relation name() {
        return name(warehouse(), difference.table());
    }

    /** Any full refresh drops it, so it has a name that no user would choose. */
    private static Relation name(final Warehouse warehouse, final Relation table) {
        return warehouse.bookkeepingStem(table).derived(warehouse.syntax(), "INCR_TOTALS");
    }
}
