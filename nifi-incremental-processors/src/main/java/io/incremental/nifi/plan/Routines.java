package io.incremental.nifi.plan;

import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Packed;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.Digest;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Keeps one processor's {@link Routine} for each job, so that a run can read its look-ups ahead. */
public final class Routines {
    private static final int REMEMBERED = 1000;

    /** Routines are only a saving, so they take little of NiFi's state. */
    private static final int MOST_PACKED_LENGTH = 500_000;

    /** Each routine is kept twice: under its own parameters, and as the latest among the runs that are alike. */
    private final SequencedMap<String, Entry> remembered = new LinkedHashMap<>();

    /** @param relay what the last run shares with the load of its window, which comes later */
    private record Entry(Routine routine, Optional<Relay> relay) {
        Routine latest() {
            return relay.flatMap(Relay::forecast).map(routine::with).orElse(routine);
        }
    }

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
        final String own = Digest.of(run.job(), Json.write(run.parameters().asMap()));
        final String alike = Digest.of(run.job(), Json.write(run.parameters().switches()), subjects.toString());
        final Routine before = take(own, alike).orElseGet(() -> Routine.unknown(run.id()));
        final ReadAhead ahead = new ReadAhead(context, before.expected());
        ahead.bind("run", run.id());
        ahead.bind("run before", before.lastId());
        final ChangeHint hint = new ChangeHint(before.hint());
        context.follow(ahead, hint);
        final T result;
        try {
            result = work.get();
        } catch (final RuntimeException e) {
            // The statement that reads ahead may be what timed out, so the next try must not send it again.
            forget(alike);
            throw e;
        }
        final Entry after = new Entry(
                before.after(ahead.made(), run.id(), idle.test(result), hint.memory()), context.openedRelay());
        put(alike, after);
        put(own, after);
        return result;
    }

    /** The latest routines as text, for as many as there is room for. */
    public synchronized Map<String, String> packed() {
        final Map<String, String> packed = new HashMap<>();
        int room = MOST_PACKED_LENGTH;
        for (final Map.Entry<String, Entry> entry : remembered.reversed().entrySet()) {
            final String text = Packed.of(entry.getValue().latest());
            room -= text.length();
            if (room < 0) {
                break;
            }
            packed.put(entry.getKey(), text);
        }
        return packed;
    }

    /** Takes what {@link #packed} has given before a restart. */
    public void restore(final Map<String, String> packed) {
        packed.forEach((key, text) -> Packed.read(text, Routine.class)
                // Another release may have written other fields, which would be missing here.
                .filter(routine -> Packed.of(routine).equals(text))
                .ifPresent(routine -> put(key, new Entry(routine, Optional.empty()))));
    }

    private synchronized Optional<Routine> take(final String own, final String alike) {
        return Optional.ofNullable(remembered.remove(own))
                .or(() -> Optional.ofNullable(remembered.get(alike)))
                .map(Entry::latest);
    }

    private synchronized void forget(final String key) {
        remembered.remove(key);
    }

    private synchronized void put(final String key, final Entry entry) {
        remembered.putLast(key, entry);
        if (remembered.size() > REMEMBERED) {
            remembered.pollFirstEntry();
        }
    }
}
