package io.incremental.nifi.patterns.sequence;

import io.incremental.nifi.bookkeeping.RunEvents;
import io.incremental.nifi.bookkeeping.RunHistory;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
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
                final RunNumber ticket = new RunNumber(
                        context.onWritten(
                                () -> open(context, sequence),
                                () -> sequence.open(timeout, retention, sequence.prepare())),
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
                                List.of(
                                        sequence.counter(),
                                        new RunEvents(context, sequence.name()).name(),
                                        sequence.name().derived(context.syntax(), RunHistory.ROLE)),
                                dropWithRows);
                yield Result.of(context, lineage);
            }
        };
    }

    /** The tables are nearly always there, so they are looked up only when using them fails. */
    private long open(final RunContext context, final SequenceTable sequence) {
        try {
            return sequence.openAtOnce(timeout, retention).orElseGet(() -> sequence.open(timeout, retention, true));
        } catch (final StageFailure e) {
            if (e.mayPass() || !context.isConnected()) {
                throw e;
            }
            context.journal().forgetStages();
            sequence.prepare();
            return sequence.open(timeout, retention, true);
        }
    }
}
