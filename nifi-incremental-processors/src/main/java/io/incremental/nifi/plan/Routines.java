package io.incremental.nifi.plan;

import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.Digest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Keeps one processor's {@link Routine} for each job, so that a run can read its look-ups ahead. */
public final class Routines {
    private static final int REMEMBERED = 500;

    private final Map<String, Routine> byJob = new LinkedHashMap<>();

    /** Does a processor's work, reading ahead where the warehouse can. */
    public <T> T follow(final RunContext context, final Supplier<T> work, final Predicate<T> idle) {
        final Run run = context.run();
        if (!context.offers(ReadAhead.TEMPLATE) || run.dryRun() || run.phase() != Phase.RUN) {
            return work.get();
        }
        final String job = Digest.of(run.job(), Json.write(run.parameters().asMap()));
        final String id = context.literal(run.id());
        // It is put back only after a success.
        final Routine before = take(job);
        final ReadAhead ahead = new ReadAhead(context, before.expected(id));
        context.follow(ahead, before.hint());
        final T result = work.get();
        put(job, before.after(ahead.made(), id, idle.test(result), context.openedRelay()));
        return result;
    }

    private synchronized Routine take(final String job) {
        return Objects.requireNonNullElseGet(byJob.remove(job), Routine::unknown);
    }

    private synchronized void put(final String job, final Routine routine) {
        byJob.put(job, routine);
        if (byJob.size() > REMEMBERED) {
            byJob.remove(byJob.keySet().iterator().next());
        }
    }
}
