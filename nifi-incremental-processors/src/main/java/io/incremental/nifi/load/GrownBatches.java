package io.incremental.nifi.load;

import io.incremental.nifi.plan.SqlBuilder;

/** A batch that has grown is read again whole. Its rows that were erased from the table stay out. */
record GrownBatches(SqlBuilder builder, LoadPlan plan, Erasures erasures) implements Recall {

    @Override
    public void defineTables() {
        erasures.define();
    }

    @Override
    public boolean isIdle() {
        return plan.tables().loaded().exists();
    }

    @Override
    public void replacing(final String rows) {
        erasures.forget(rows);
    }

    @Override
    public void clearing(final String filter) {
        erasures.forget(filter);
    }

    @Override
    public void review(final ChangeSet changes) {
        erasures.rememberHeld();
        final String batch = builder.ranges()
                .fingerprint(BatchLedger.keyOf(
                        plan.batch().columns(), plan.batch().watermark().orElseThrow()));
        erasures.withholdErased(
                changes,
                "%1$s IN (SELECT %1$s FROM %2$s WHERE INCR_ROWS >= 0)%3$s"
                        .formatted(
                                batch,
                                plan.tables().batches().name(),
                                plan.reload().isEmpty() ? "" : " AND NOT " + plan.reloaded()));
    }

    @Override
    public void remember(final ChangeSet changes, final Tally tally) {
        if (tally.count(Erasures.FIRST_SEEN::contains) > 0) {
            erasures.rememberClassified(changes, "INCR_ACTION IN (%s)".formatted(Action.list(Erasures.FIRST_SEEN)));
        }
    }
}
