package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Constraints;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps an extracted table that has neither key nor watermark equal to its source. Rows are compared by their hashes,
 * so those that have not changed are not written.
 *
 * @param scope see {@link LoadHooks#scope}
 */
record Mirror(Warehouse warehouse, Relation table, Batch batch, Optional<String> scope) {
    private static final String LOOPS = "mirror/loops";

    static boolean serves(final LoadRequest request) {
        return Set.of(Loader.EXTRACT_TABLE, Loader.REPAIR)
                        .contains(request.rules().loader())
                && request.rules().key().isEmpty()
                && request.window() == null;
    }

    /** Removes the rows that no classified row has matched, and counts them. */
    long removeOutdated(final Relation changes, final Tally tally) {
        if (tally.counted() && new Tables(warehouse).count(rows()) == tally.count(Action.SKIP::equals)) {
            return 0;
        }
        final String outdated = scope.map(rows -> rows + " AND ").orElse("")
                + warehouse.render("mirror/unmatched", Map.of("changes", changes, "fingerprint", fingerprint()));
        allowLoops(false);
        if (new Constraints(warehouse, table).isReferenced()
                && new Tables(warehouse).anyRowOnceWritten("Look For Outdated Rows", table.toString(), outdated)) {
            throw Failure.invalidSetting(
                    "Other tables refer to %s, and without a key a changed row would be deleted and added again."
                            .formatted(table),
                    "Set Business Key to the columns that they refer to.");
        }
        final long removed = new TableSql(warehouse, table).delete("Remove Outdated Rows", outdated);
        allowLoops(true);
        return removed;
    }

    String classify() {
        return warehouse.render(
                "mirror/classify",
                Map.of(
                        "table",
                        rows(),
                        "batch",
                        batch.select(),
                        "columns",
                        batch.columns(),
                        "fingerprint",
                        fingerprint(),
                        "mirrors",
                        true));
    }

    private String fingerprint() {
        return warehouse.ranges().fingerprint(batch.columns());
    }

    private String rows() {
        return table + scope.map(filter -> " WHERE " + filter).orElse("");
    }

    private void allowLoops(final boolean allowed) {
        if (warehouse.offers(LOOPS)) {
            warehouse.write(allowed ? "Allow Nested Loops" : "Avoid Nested Loops", LOOPS, Map.of("allowed", allowed));
        }
    }
}
