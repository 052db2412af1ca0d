package io.incremental.nifi.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where the flow files of runs are on this node. NiFi tells a processor nothing about other queues, so the bundle's
 * running processors tell each other. A flow file anywhere else is out of their sight.
 */
public final class Whereabouts {
    private static final Duration TOUCH_INTERVAL = Duration.ofMinutes(1);
    private static final Duration FORGET_AFTER = Duration.ofDays(1);

    /** Two runs can each wait for a view of the other's, so waiting must not keep a run open for ever. */
    private static final Duration LONGEST_BLOCK = Duration.ofHours(2);

    private static final Set<Station> STATIONS = ConcurrentHashMap.newKeySet();
    private static final Map<String, Integer> IN_HAND = new HashMap<>();
    private static final Set<Set<String>> WATCHERS = Collections.newSetFromMap(new IdentityHashMap<>());
    private static final Map<String, Trail> TRAILS = new HashMap<>();

    private Whereabouts() {}

    /** A running processor. */
    public interface Station {
        /** The attributes of the flow files that wait for it. */
        List<Map<String, String>> waiting();
    }

    public record Sighting(Station station, Map<String, String> attributes) {}

    /**
     * What one look through all running processors found.
     *
     * @param moving the runs that a processor had in hand at some moment of the count
     * @param waiting the flow files in queues, by run
     */
    public record Census(Set<String> moving, Map<String, List<Sighting>> waiting) {}

    /** What this node has seen of a numbered run. */
    private static final class Trail {
        private Instant seen = Instant.now();
        private Instant touched = Instant.EPOCH;
        private Duration longestSilence = Duration.ZERO;
        private @Nullable Instant opened;
        private @Nullable Instant sighted;
        private @Nullable Instant blocked;

        private boolean stuck() {
            return blocked != null && since(blocked).compareTo(LONGEST_BLOCK) > 0;
        }
    }

    public static void add(final Station station) {
        STATIONS.add(station);
    }

    public static void remove(final Station station) {
        STATIONS.remove(station);
    }

    /** Call it before the flow file leaves its queue. */
    public static synchronized void take(final String runId) {
        see(runId);
        IN_HAND.merge(runId, 1, Integer::sum);
        WATCHERS.forEach(moving -> moving.add(runId));
    }

    /** Call it once the flow file is in a queue again. */
    public static synchronized void letGo(final String runId) {
        see(runId);
        IN_HAND.computeIfPresent(runId, (run, count) -> count == 1 ? null : count - 1);
    }

    public static Census census() {
        return census(() -> {});
    }

    /** @param elsewhere a look at other places, between which and the processors no run then moves unnoticed */
    public static Census census(final Runnable elsewhere) {
        final Set<String> moving = ConcurrentHashMap.newKeySet();
        synchronized (Whereabouts.class) {
            moving.addAll(IN_HAND.keySet());
            WATCHERS.add(moving);
        }
        try {
            elsewhere.run();
            return new Census(
                    moving,
                    STATIONS.stream()
                            .flatMap(station -> station.waiting().stream().map(file -> new Sighting(station, file)))
                            .collect(Collectors.groupingBy(sighting -> RunAttributes.runId(sighting.attributes()))));
        } finally {
            synchronized (Whereabouts.class) {
                WATCHERS.remove(moving);
            }
        }
    }

    /** How long ago a look through this node's processors last found the run. It looks now. */
    public static Optional<Duration> lastSighted(final String runId) {
        final Census census = census();
        if (census.moving().contains(runId) || census.waiting().containsKey(runId)) {
            sight(runId);
        }
        synchronized (Whereabouts.class) {
            return Optional.ofNullable(TRAILS.get(runId))
                    .map(trail -> trail.sighted)
                    .map(Whereabouts::since);
        }
    }

    public static synchronized void sight(final String runId) {
        final Trail trail = trail(runId);
        see(runId);
        if (!trail.stuck()) {
            trail.sighted = Instant.now();
        }
    }

    public static synchronized void opened(final String runId) {
        TRAILS.values().removeIf(trail -> since(trail.seen).compareTo(FORGET_AFTER) > 0);
        final Trail trail = trail(runId);
        trail.opened = Instant.now();
        trail.touched = Instant.now();
    }

    /** Notes whether a processor could do the run's work, or had to wait. */
    public static synchronized void tried(final String runId, final boolean waited) {
        Optional.ofNullable(TRAILS.get(runId))
                .ifPresent(trail ->
                        trail.blocked = waited ? Objects.requireNonNullElseGet(trail.blocked, Instant::now) : null);
    }

    /** Whether it is time to tell other nodes that the run lives. One caller gets a yes. */
    public static synchronized boolean dueForTouch(final String runId) {
        final Trail trail = trail(runId);
        final boolean due = since(trail.touched).compareTo(TOUCH_INTERVAL) > 0 && !trail.stuck();
        if (due) {
            trail.touched = Instant.now();
        }
        return due;
    }

    /** The longest that the run has been out of sight, if this node opened it at least that long ago. */
    public static synchronized Optional<Duration> longestSilence(final String runId, final Duration age) {
        return Optional.ofNullable(TRAILS.get(runId))
                .filter(trail -> trail.opened != null && since(trail.opened).compareTo(age) >= 0)
                .map(trail -> trail.longestSilence);
    }

    public static synchronized void closed(final String runId) {
        TRAILS.remove(runId);
    }

    private static Trail trail(final String runId) {
        return TRAILS.computeIfAbsent(runId, run -> new Trail());
    }

    private static void see(final String runId) {
        final Trail trail = TRAILS.get(runId);
        if (trail == null) {
            return;
        }
        if (!IN_HAND.containsKey(runId) && since(trail.seen).compareTo(trail.longestSilence) > 0) {
            trail.longestSilence = since(trail.seen);
        }
        trail.seen = Instant.now();
    }

    private static Duration since(final Instant time) {
        return Duration.between(time, Instant.now());
    }
}
