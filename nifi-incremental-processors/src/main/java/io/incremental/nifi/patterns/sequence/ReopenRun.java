package io.incremental.nifi.patterns.sequence;

import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RunNumber;
import org.jspecify.annotations.Nullable;

/** A processor's work for a run that someone sent again, and that FinishJob may have closed as failed. */
public record ReopenRun(Planner work, Runnable onReopening) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final RunNumber ticket = warehouse.run().ticket();
        reopen(warehouse, ticket);
        final Result result = work.carryOut(warehouse, lineage);
        if (ticket == null) {
            // LoadSequence has just given the run its old number.
            reopen(warehouse, result.run().ticket());
        }
        return result;
    }

    private void reopen(final Warehouse warehouse, final @Nullable RunNumber ticket) {
        if (ticket != null
                && warehouse
                        .executor()
                        .onWritten(() -> SequenceTable.of(warehouse, ticket).reopen(ticket.number()), () -> false)) {
            onReopening.run();
        }
    }
}
