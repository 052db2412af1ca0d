package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The source batches that a table has loaded, and how many rows each had. The table's own rows cannot tell: later
 * batches overwrite them. A count is NULL until a load has taken it, and negative while that load runs.
 */
public record BatchLedger(Warehouse warehouse, Description existing, Relation table, Columns key, String counted)
        implements SideTable {

    public static Column rows(final Syntax syntax) {
        return new Column(syntax.fold("INCR_ROWS"), "BIGINT", Kind.NUMBER);
    }

    /** What tells batches apart: each branch numbers its own. */
    public static Columns keyOf(final Columns columns, final Column batchId) {
        return columns.with(SystemColumn.SOURCE_SUFFIX.in(columns).stream().toList())
                .plus(batchId);
    }

    /** A table that another strategy has loaded so far starts with the batches that it shows. */
    @Override
    public void define() {
        if (existing.exists()) {
            SideTable.fit(warehouse, existing, key);
        } else {
            TableDdl.of(warehouse.dialect())
                    .createWithKeys(warehouse, "Create Side Table", existing.name(), key, table);
        }
        if (!existing.columns().has(rows(warehouse.syntax()))) {
            new Tables(warehouse).addColumn(existing.name(), rows(warehouse.syntax()));
        }
    }

    @Override
    public List<Stage> before() {
        return List.of(
                delete("Forget Batches If Emptied", "NOT EXISTS (SELECT 1 FROM %s)".formatted(table)),
                warehouse.stage(
                        "Count Batches",
                        "table/insert-select",
                        Map.of(
                                "table",
                                existing.name(),
                                "columns",
                                key.plus(rows(warehouse.syntax())),
                                "query",
                                counted)));
    }

    @Override
    public List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        final String fingerprint = warehouse.dialect().ranges().fingerprint(key);
        return List.of(
                delete(
                        "Forget Old Counts",
                        "COALESCE(INCR_ROWS, 0) >= 0 AND %1$s IN (SELECT %1$s FROM %2$s WHERE INCR_ROWS < 0)"
                                .formatted(fingerprint, existing.name())),
                warehouse.stage(
                        "Record Batches",
                        "table/update",
                        Map.of(
                                "table",
                                existing.name(),
                                "assignments",
                                "INCR_ROWS = -INCR_ROWS",
                                "filter",
                                "INCR_ROWS < 0")));
    }

    private Stage delete(final String stage, final String filter) {
        return warehouse.stage(stage, "table/delete", Map.of("table", existing.name(), "filter", filter));
    }

    @Override
    public void maintainIndexes(final long changedRows) {
        Indexes.of(warehouse, existing.name()).maintain(List.of(new Indexes.Need(key, true)), 0);
    }
}
