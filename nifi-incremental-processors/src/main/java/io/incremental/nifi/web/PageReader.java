package io.incremental.nifi.web;

import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.processors.Component;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads a warehouse for a page, through a processor's pool, and gives way to loads. */
final class PageReader {
    static final Duration TIME_LIMIT = Duration.ofSeconds(30);
    static final Run RUN = new Run(Run.PAGE, "Advanced", Phase.RUN, false, new Parameters(Map.of()), null);

    /** By pool. All pages together take one connection of it, so that loads find theirs. */
    private static final Map<String, Semaphore> TURNS = new ConcurrentHashMap<>();

    private PageReader() {}

    static <T> T read(final Component.Configured processor, final Function<RunContext, T> work) {
        return withConnection(processor.poolId(), () -> processor.onWarehouse(RUN.asDryRun(), TIME_LIMIT, work));
    }

    /** Work that a load cancels is tried again, within the time limit. */
    static <T> T withConnection(final String poolId, final Supplier<T> work) {
        final Semaphore turn = TURNS.computeIfAbsent(poolId, any -> new Semaphore(1, true));
        try {
            if (!turn.tryAcquire(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                throw new Failure(ErrorCode.TRANSIENT, "Other pages are reading this database.", "Try again.");
            }
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure(ErrorCode.TRANSIENT, "NiFi is stopping.", "Try again later.", e);
        }
        try {
            return persistently(work);
        } finally {
            turn.release();
        }
    }

    private static <T> T persistently(final Supplier<T> work) {
        final Instant limit = Instant.now().plus(TIME_LIMIT);
        while (true) {
            try {
                return work.get();
            } catch (final StageFailure e) {
                if (e.fault() != Fault.TIMEOUT) {
                    throw e;
                }
                if (Instant.now().isAfter(limit)) {
                    throw Failure.limitExceeded(
                            "The query did not end within %d seconds.".formatted(TIME_LIMIT.toSeconds()), "Narrow it.");
                }
            }
        }
    }
}
