package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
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
import java.util.Set;
import java.util.function.Predicate;

/**
 * The source batches that a table has loaded, and how many rows each had. The table's own rows cannot tell: later
 * batches overwrite them. A count is NULL until a load has taken it, and negative while that load runs.
 */
public record BatchLedger(Warehouse warehouse, Description existing, Relation table, Columns key, String counted)
        implements BookkeepingTable {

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
            BookkeepingTable.fit(warehouse, existing, key);
        } else {
            TableDdl.of(warehouse.dialect())
                    .createWithKeys(warehouse, "Create Bookkeeping Table", existing.name(), key, table);
        }
        if (!existing.columns().has(rows(warehouse.syntax()))) {
            new Tables(warehouse).addColumn(existing.name(), rows(warehouse.syntax()));
        }
    }

    @Override
    public List<Stage> before() {
        final TableSql sql = new TableSql(warehouse, existing.name());
        return List.of(
                sql.deleting("Forget Batches If Emptied", TableSql.isEmpty(table)),
                sql.inserting("Count Batches", key.plus(rows(warehouse.syntax())), counted));
    }

    @Override
    public List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        final TableSql sql = new TableSql(warehouse, existing.name());
        final String recounted = "%1$s IN (SELECT %1$s FROM %2$s WHERE INCR_ROWS < 0)"
                .formatted(warehouse.ranges().fingerprint(key), existing.name());
        return List.of(
                sql.deleting("Forget Old Counts", "COALESCE(INCR_ROWS, 0) >= 0 AND " + recounted),
                sql.updating("Record Batches", "INCR_ROWS = -INCR_ROWS", "INCR_ROWS < 0"));
    }

    @Override
    public void maintainIndexes(final long changedRows) {
        Indexes.of(warehouse, existing.name()).maintain(List.of(new Indexes.Need(key, true)), 0);
    }
}
