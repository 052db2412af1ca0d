package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Addresses;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Executor;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.Routines;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.RunSessions;
import io.incremental.nifi.plan.WorkKeys;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.template.TemplateFolder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.Processor;
import org.jspecify.annotations.Nullable;

/** Lends a processor's planners their connections, and cancels their statements when the processor stops. */
final class Connections {
    /** A short statement may finish, so that stopping a processor rarely throws work away. */
    private static final long GRACE_SECONDS = 3;

    /** A server that has not followed a cancellation by then is taken to be frozen. */
    private static final long CUT_SECONDS = GRACE_SECONDS + 2;

    private final Set<Loan> active = ConcurrentHashMap.newKeySet();
    private final Routines routines = new Routines();
    private final Processor processor;
    private volatile @Nullable ComponentLog stopping;

    Connections(final Processor processor) {
        this.processor = processor;
    }

    /** @param uri where the work was done, without credentials */
    record Done(Result result, String uri) {}

    /** One planner's use of the pool. It has an executor while it has a connection. */
    private static final class Loan {
        private volatile @Nullable Executor executor;
        private volatile @Nullable Lines lines;
        private volatile boolean cancelled;
    }

    Done carryOut(final Settings settings, final Planner planner, final Run run, final Journal journal) {
        return carryOut(
                settings, planner, run, journal, settings.get(Properties.STATEMENT_TIMEOUT, Durations::require));
    }

    Done carryOut(
            final Settings settings,
            final Planner planner,
            final Run run,
            final Journal journal,
            final Duration timeout) {
        final TemplateFolder overrides = settings.optional(Properties.TEMPLATE_FOLDER, TemplateFolder::read)
                .orElse(TemplateFolder.NONE);
        final Lineage lineage = RunAttributes.lineage(settings.attributes());
        final Loan loan = new Loan();
        final boolean page = run.id().equals(Run.PAGE);
        active.add(loan);
        try (Borrower borrower = new Borrower(settings, timeout, !page && !run.dryRun(), () -> loan.cancelled)) {
            loan.lines = borrower.lines();
            final ComponentLog logger = stopping;
            if (logger != null) {
                cancelSoon(loan, logger);
            }
            final RunSessions.Loan session = borrower.warehouse(
                    pool -> planner.buildsOnRun() && !run.dryRun() && !page
                            ? RunSessions.borrow(pool, run.id(), position(lineage))
                            : RunSessions.any(pool),
                    planner.readsSource() && run.phase() != Phase.UNDEPLOY);
            final Connection connection = session.connection();
            Runnable outcome = session::failed;
            boolean manualCommit = false;
            try {
                manualCommit = !connection.getAutoCommit();
                if (manualCommit) {
                    connection.setAutoCommit(true);
                }
                final String uri = Addresses.of(connection);
                final WorkKeys keys =
                        new WorkKeys(lineage, processor.getIdentifier(), RunAttributes.started(settings.attributes()));
                final RunContext context = new RunContext(connection, run, journal, timeout, overrides, keys);
                if (processor.getPropertyDescriptors().contains(LoadProperties.TABLE_TYPE)) {
                    context.createTablesAs(LoadProperties.tableType(settings));
                }
                loan.executor = context.executor();
                if (context.dialect().driver().needsNetworkTimeout()) {
                    borrower.lines().add(connection);
                }
                try {
                    final Lineage resolved = RunAttributes.lineage(settings.attributes(), context::resolveStored);
                    final Supplier<Result> work = () -> planner.carryOut(context, resolved);
                    final Result result = (planner instanceof Planner.Routine routine
                                    ? routines.follow(context, subjects(routine, resolved), work, Result::isIdle)
                                    : work.get())
                            .after(keys.given());
                    outcome = () -> session.succeeded(position(result.lineage()));
                    return new Done(result, uri);
                } catch (final Busy e) {
                    if (!e.startsOver()) {
                        outcome = () -> session.waits(position(lineage));
                    }
                    throw e;
                } finally {
                    loan.executor = null;
                    context.release();
                }
            } finally {
                borrower.lines().remove(connection);
                outcome.run();
                giveBack(connection, manualCommit, journal);
            }
        } catch (final SQLException e) {
            throw Borrower.unreachable(Properties.CONNECTION_POOL, e);
        } finally {
            active.remove(loan);
        }
    }

    /** The work has ended either way. Some pools report it when they discard a connection that was aborted. */
    private static void giveBack(final Connection connection, final boolean manualCommit, final Journal journal) {
        try (connection) {
            if (manualCommit && !connection.isClosed()) {
                connection.setAutoCommit(false);
            }
        } catch (final SQLException e) {
            journal.inform(RunError.tidy("The connection was not reused: " + e.getMessage()));
        }
    }

    private static String position(final Lineage lineage) {
        return Digest.of(Json.write(lineage));
    }

    /** Also covers a trigger that has begun, and has yet to ask for its connection. */
    void beginStop(final ComponentLog logger) {
        stopping = logger;
        active.forEach(loan -> cancelSoon(loan, logger));
    }

    void endStop() {
        stopping = null;
    }

    /** On a thread of its own, because anything in the JVM can occupy the common pool. */
    private void cancelSoon(final Loan loan, final ComponentLog logger) {
        Thread.ofPlatform().name("Cancel Statement").daemon().start(() -> cancel(loan, logger));
        Thread.ofPlatform().name("Cut Connections").daemon().start(() -> cut(loan));
    }

    /** Repeats until the work ends: it may still wait for its connection, or be just about to send a statement. */
    private void cancel(final Loan loan, final ComponentLog logger) {
        try {
            TimeUnit.SECONDS.sleep(GRACE_SECONDS);
            loan.cancelled = true;
            while (active.contains(loan)) {
                final Executor executor = loan.executor;
                if (executor != null) {
                    executor.cancel();
                }
                TimeUnit.SECONDS.sleep(1);
            }
        } catch (final SQLException | InterruptedException e) {
            logger.warn("A statement could not be cancelled: {}", RunError.tidy(e.toString()));
        }
    }

    /** Apart from cancelling, because a cancellation may itself wait for the server. */
    private void cut(final Loan loan) {
        try {
            TimeUnit.SECONDS.sleep(CUT_SECONDS);
            while (active.contains(loan)) {
                Optional.ofNullable(loan.lines).ifPresent(Lines::cut);
                TimeUnit.SECONDS.sleep(1);
            }
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static List<?> subjects(final Planner.Routine routine, final Lineage lineage) {
        return List.of(routine.subjects(), Optional.ofNullable(lineage.source()), lineage.feed());
    }

    Routines routines() {
        return routines;
    }
}
