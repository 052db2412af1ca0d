package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Window;
import java.util.Map;
import java.util.Optional;

/**
 * A table's first load by key. If no key repeats there is nothing to rank or compare, so the rows go straight into the
 * table, which saves a sort and a copy of them all.
 */
record FirstRows(
        RunContext context, LoadPlan plan, Recall recall, Optional<Intake> intake, Recomputation recomputation) {
    /** Counts the rows. It writes none if they have to be classified, and a dry run lists that way. */
    long write() {
        if (!context.onWritten(this::applies, () -> false)) {
            return 0;
        }
        final ChangeSet changes = plan.changeSets().getFirst();
        final String rows = context.render(
                "changes/unrepeated",
                Map.of("columns", changes.columns(), "batch", plan.batch().select(), "key", plan.key()));
        return context.executor().write(changes.stage("Insert Rows", "changes/insert", Map.of("scratch", rows)));
    }

    private boolean applies() {
        final LoadRequest request = plan.request();
        final Window window = request.window();
        return context.dialect().transactionalDdl()
                && Recomputation.NONE.equals(recomputation)
                && !recall.continuesTable()
                && intake.filter(Intake::hasCertainRows).isEmpty()
                && plan.merge().filter(FirstRows::onlyInserts).isPresent()
                && plan.operations().isEmpty()
                && plan.ledger().isEmpty()
                && plan.reload().isEmpty()
                && plan.rows().removed().isEmpty()
                && (window == null || window.starts().isEmpty())
                && request.defined().flatMap(Feed::stored).isEmpty()
                // Another run or Pre-SQL may have written to a table that was missing when the load was planned.
                && !new Tables(context).hasRows(request.table());
    }

    private static boolean onlyInserts(final Merge merge) {
        return merge.deletes().tombstones().isEmpty()
                && merge.columns().equals(merge.batch().columns());
    }
}
