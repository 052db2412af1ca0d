package io.incremental.nifi.patterns.sequence;

import io.incremental.nifi.bookkeeping.RunEvents;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.run.RunTracker;
import io.incremental.nifi.sql.ObjectName;
import java.time.Duration;
import java.util.List;

/** Numbers a run and admits it. Deploy and Undeploy take no number, but they too wait for an open run. */
public record OpenRun(ObjectName table, Duration timeout, Duration retention, boolean dropWithRows) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final SequenceTable sequence = new SequenceTable(warehouse, warehouse.resolve(table));
        final Run run = warehouse.run();
        return switch (run.phase()) {
            case RUN -> {
                final boolean existed = sequence.prepare();
                final boolean readable = warehouse.executor().onWritten(() -> true, () -> existed);
                final RunNumber ticket = new RunNumber(
                        sequence.open(timeout, retention, readable),
                        sequence.name().toString());
                warehouse.executor().onWritten(() -> RunTracker.opened(run.id()));
                yield new Result(run.with(ticket), lineage, List.of());
            }
            case DEPLOY -> {
                if (sequence.prepare()) {
                    sequence.awaitIdle(timeout);
                }
                yield Result.of(warehouse, lineage);
            }
            case UNDEPLOY -> {
                if (new Catalog(warehouse, Lineage.NONE)
                                .lookUp(sequence.counter())
                                .exists()
                        && sequence.prepare()) {
                    sequence.awaitIdle(timeout);
                }
                new Tables(warehouse)
                        .undeploy(
                                sequence.name(),
                                List.of(sequence.counter(), new RunEvents(warehouse, sequence.name()).name()),
                                dropWithRows);
                yield Result.of(warehouse, lineage);
            }
        };
    }
}
