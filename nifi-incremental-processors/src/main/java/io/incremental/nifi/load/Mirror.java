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
    static boolean serves(final LoadRequest request) {
        return Set.of(Loader.EXTRACT_TABLE, Loader.REPAIR)
                        .contains(request.rules().loader())
                && request.rules().key().isEmpty()
                && request.window() == null;
    }

    /** Comes before the rows are classified. Returns the number of rows that it has removed. */
    long removeOutdated() {
        final String outdated = "%s%s IN (\n%s\n)"
                .formatted(
                        scope.map(rows -> rows + " AND ").orElse(""),
                        fingerprint(),
                        warehouse.render("mirror/outdated", model()));
        final TableSql sql = new TableSql(warehouse, table);
        if (new Constraints(warehouse, table).isReferenced()
                && new Tables(warehouse).anyRowOnceWritten("Look For Outdated Rows", table.toString(), outdated)) {
            throw Failure.invalidSetting(
                    "Other tables refer to %s, and without a key a changed row would be deleted and added again."
                            .formatted(table),
                    "Set Business Key to the columns that they refer to.");
        }
        return sql.delete("Remove Outdated Rows", outdated);
    }

    String classify() {
        return warehouse.render("mirror/classify", model());
    }

    private String fingerprint() {
        return warehouse.ranges().fingerprint(batch.columns());
    }

    private Map<String, ?> model() {
        final String rows = table + scope.map(filter -> " WHERE " + filter).orElse("");
        return Map.of("table", rows, "batch", batch.select(), "columns", batch.columns(), "fingerprint", fingerprint());
    }
}
