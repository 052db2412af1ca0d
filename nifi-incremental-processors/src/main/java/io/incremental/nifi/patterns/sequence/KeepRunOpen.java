package io.incremental.nifi.patterns.sequence;

import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import java.util.Objects;

/** Shows every node that a run is still alive. */
public record KeepRunOpen() implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        SequenceTable.of(warehouse, Objects.requireNonNull(warehouse.run().ticket()))
                .touch();
        return Result.of(warehouse, lineage);
    }
}
