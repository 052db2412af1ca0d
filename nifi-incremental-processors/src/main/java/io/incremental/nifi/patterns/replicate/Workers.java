package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.RunError;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Works on tables in parallel, each thread on connections of its own. The run's own thread is one of them, so the work
 * gets done however few connections the pools have to spare.
 */
final class Workers {
    /** A database that fails so many tables in a row is taken to be down. */
    private static final int MOST_FAULTS = 3;

    private final RunContext context;
    private final Pools pools;
    private final Progress progress;
    private final BiConsumer<RunContext, ReplicatedTable> work;
    private final Queue<ReplicatedTable> waiting = new ConcurrentLinkedQueue<>();

    Workers(
            final RunContext context,
            final Pools pools,
            final Progress progress,
            final BiConsumer<RunContext, ReplicatedTable> work) {
        this.context = context;
        this.pools = pools;
        this.progress = progress;
        this.work = work;
    }

    /** Throws {@link Busy} if a table has to wait for another run, or the processor is stopped. */
    void carryOut(final List<ReplicatedTable> tables, final int parallel) {
        context.journal().absorb(context.journal(), context.journal().processor(), false);
        waiting.addAll(tables);
        final List<CompletableFuture<Void>> helpers = IntStream.range(1, Math.min(parallel, tables.size()))
                .mapToObj(number -> Thread.currentThread().getName() + " worker " + number)
                .map(name -> CompletableFuture.runAsync(
                        this::help,
                        task -> Thread.ofPlatform().name(name).daemon().start(task)))
                .toList();
        try {
            takeTables(context);
        } finally {
            CompletableFuture.allOf(helpers.toArray(CompletableFuture<?>[]::new))
                    .join();
        }
        finishAlone();
    }

    private void help() {
        final Journal journal = new Journal(context.journal().processor());
        try {
            pools.inWarehouse(journal, this::takeTables);
        } catch (final Failure e) {
            journal.inform(
                    RunError.tidy("Fewer tables were loaded at a time than Parallel Tables allows. " + e.problem()));
        }
        context.journal().absorb(journal, journal.processor(), false);
    }

    /** A thread that meets a passing fault, such as an exhausted pool, leaves its table to the others and ends. */
    private void takeTables(final RunContext own) {
        for (ReplicatedTable table = waiting.poll(); table != null; table = waiting.poll()) {
            if (attempt(own, table).isPresent()) {
                waiting.add(table);
                return;
            }
        }
    }

    private void finishAlone() {
        int faults = 0;
        Optional<Setback> last = Optional.empty();
        Optional<Busy> busy = Optional.empty();
        for (final ReplicatedTable table : waiting) {
            if (faults < MOST_FAULTS) {
                last = attempt(context, table);
            }
            if (last.isEmpty()) {
                faults = 0;
            } else if (last.get().cause() instanceof Busy reason) {
                busy = Optional.of(reason);
            } else {
                faults++;
                progress.fail(table, last.get().error());
            }
        }
        if (busy.isPresent()) {
            throw busy.get();
        }
    }

    /** Why a table may succeed at a later attempt. */
    private record Setback(RuntimeException cause, RunError error) {}

    /** Empty if the table has succeeded or failed for good. */
    private Optional<Setback> attempt(final RunContext own, final ReplicatedTable table) {
        boolean failed = true;
        try {
            work.accept(own, table);
            progress.succeed(table);
            failed = false;
        } catch (final RuntimeException e) {
            final RunError error = progress.explain(table, e, own.journal());
            final boolean timedOut = e instanceof StageFailure refused && refused.fault() == Fault.TIMEOUT;
            if (e instanceof Busy || (error.code() == ErrorCode.TRANSIENT && !timedOut)) {
                return Optional.of(new Setback(e, error));
            }
            progress.fail(table, error);
        } finally {
            context.journal().absorb(own.journal(), progress.label(table), failed);
        }
        return Optional.empty();
    }
}
