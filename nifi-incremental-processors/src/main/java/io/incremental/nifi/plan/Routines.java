package io.incremental.nifi.plan;

import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.Digest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Keeps one processor's {@link Routine} for each job, so that a run can read its look-ups ahead. */
public final class Routines {
    private static final int REMEMBERED = 1000;

    /** Each routine is kept twice: under its own parameters, and as the latest among the runs that are alike. */
    private final Map<Key, Routine> remembered = new LinkedHashMap<>();

    private record Key(String job, String parameters, List<?> subjects) {}

    /**
     * Does a processor's work, reading ahead where the warehouse can.
     *
     * @param subjects what decides the look-ups. Runs with equal ones are alike, though they have another date, say
     */
    public <T> T follow(
            final RunContext context, final List<?> subjects, final Supplier<T> work, final Predicate<T> idle) {
        final Run run = context.run();
        if (!context.offers(ReadAhead.TEMPLATE) || run.dryRun() || run.phase() != Phase.RUN) {
            return work.get();
        }
        final Key own = new Key(run.job(), Digest.of(Json.write(run.parameters().asMap())), List.of());
        final Key alike =
                new Key(run.job(), Digest.of(Json.write(run.parameters().switches())), subjects);
        final Routine before = take(own, alike).orElseGet(() -> Routine.unknown(run.id()));
        final ReadAhead ahead = new ReadAhead(context, before.expected());
        ahead.bind("run", run.id());
        ahead.bind("run before", before.lastId());
        context.follow(ahead, before.hint());
        final T result;
        try {
            result = work.get();
        } catch (final RuntimeException e) {
            // The statement that reads ahead may be what timed out, so the next try must not send it again.
            forget(alike);
            throw e;
        }
        final Routine after = before.after(ahead.made(), run.id(), idle.test(result), context.openedRelay());
        put(alike, after.copy());
        put(own, after);
        return result;
    }

    private synchronized Optional<Routine> take(final Key own, final Key alike) {
        return Optional.ofNullable(remembered.remove(own))
                .or(() -> Optional.ofNullable(remembered.get(alike)).map(Routine::copy));
    }

    private synchronized void forget(final Key key) {
        remembered.remove(key);
    }

    private synchronized void put(final Key key, final Routine routine) {
        remembered.remove(key);
        remembered.put(key, routine);
        if (remembered.size() > REMEMBERED) {
            remembered.remove(remembered.keySet().iterator().next());
        }
    }
}
