package io.incremental.nifi.patterns.sequence;

import io.incremental.nifi.bookkeeping.RunEvents;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.RunContext;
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
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final SequenceTable sequence = new SequenceTable(context, context.resolve(table));
        final Run run = context.run();
        return switch (run.phase()) {
            case RUN -> {
                final boolean existed = sequence.prepare();
                final boolean readable = context.onWritten(() -> true, () -> existed);
                final RunNumber ticket = new RunNumber(
                        sequence.open(timeout, retention, readable),
                        sequence.name().toString());
                context.onWritten(() -> RunTracker.opened(run.id()));
                yield new Result(run.with(ticket), lineage, List.of());
            }
            case DEPLOY -> {
                if (sequence.prepare()) {
                    sequence.awaitIdle(timeout);
                }
                yield Result.of(context, lineage);
            }
            case UNDEPLOY -> {
                if (new Catalog(context, Lineage.NONE)
                                .lookUp(sequence.counter())
                                .exists()
                        && sequence.prepare()) {
                    sequence.awaitIdle(timeout);
                }
                new Tables(context)
                        .undeploy(
                                sequence.name(),
                                List.of(sequence.counter(), new RunEvents(context, sequence.name()).name()),
                                dropWithRows);
                yield Result.of(context, lineage);
            }
        };
    }
}
