package io.incremental.nifi.join;

import io.incremental.nifi.run.RunAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which members have arrived at one join of one run. Members are numbered from 0, and each counts once.
 *
 * @param upstreams the members' names, or none if they are the items of a ForEach
 * @param strays paths that failed before they got the name that the join knows them by: for each, the processor at
 *     which it failed, and when it arrived
 * @param resent for each named path and stray, when it had been sent again before it first arrived; 0 if never
 * @param lastArrival in milliseconds since 1970, like every time here
 * @param reopenedAt when an arrival opened its run again after a failure; 0 if none did
 */
public record JoinState(
        String key,
        int size,
        List<String> upstreams,
        Set<Integer> succeeded,
        Set<Integer> failed,
        Map<String, Long> strays,
        Map<String, Long> resent,
        long lastArrival,
        long resentAt,
        long reopenedAt) {
    /** The key of a fork that reaches FinishJob with no AwaitUpstream. Its result is not remembered. */
    private static final String FORK = "";

    /** The state of such a fork when only this path has arrived. */
    public static JoinState forked(final List<String> paths, final int member, final Map<String, String> attributes) {
        final boolean failed = attributes.containsKey(RunAttributes.ERROR);
        return new JoinState(
                FORK,
                paths.size(),
                paths,
                failed ? Set.of() : Set.of(member),
                failed ? Set.of(member) : Set.of(),
                Map.of(),
                Map.of(),
                0,
                RunAttributes.time(attributes, RunAttributes.RESENT_AT),
                0);
    }

    public static JoinState sum(final List<JoinState> states) {
        final JoinState first = states.getFirst();
        final Set<Integer> succeeded = union(states, JoinState::succeeded);
        final Set<Integer> failed = union(states, JoinState::failed);
        failed.removeAll(succeeded);
        return new JoinState(
                first.key,
                first.size,
                first.upstreams,
                succeeded,
                failed,
                earliest(states, JoinState::strays),
                earliest(states, JoinState::resent),
                latest(states, JoinState::lastArrival),
                latest(states, JoinState::resentAt),
                latest(states, JoinState::reopenedAt));
    }

    /** Adds the members that succeeded in an earlier attempt. */
    public JoinState resuming(final JoinResult earlier) {
        final Set<Integer> standing =
                members().filter(member -> !earlier.owing().contains(member)).collect(Collectors.toSet());
        return sum(List.of(this, new JoinState(key, size, upstreams, standing, Set.of(), Map.of(), Map.of(), 0, 0, 0)));
    }

    /** An item that forks arrives more than once. Its success undoes its failure only if one of them was sent again. */
    public JoinState keepingFailures(final List<Arrival> arrivals) {
        if (!upstreams.isEmpty()) {
            return this;
        }
        final Map<String, List<Arrival>> byMember = arrivals.stream().collect(Collectors.groupingBy(Arrival::member));
        final Set<Integer> standing = new HashSet<>(failed);
        for (final List<Arrival> same : byMember.values()) {
            if (same.stream().map(arrival -> arrival.seat().resentAt).distinct().count() == 1) {
                same.forEach(arrival -> standing.addAll(arrival.seat().failed));
            }
        }
        final Set<Integer> others = new HashSet<>(succeeded);
        others.removeAll(standing);
        return new JoinState(key, size, upstreams, others, standing, strays, resent, lastArrival, resentAt, reopenedAt);
    }

    /** Whether the arrival's result is the one that counts for its member. */
    boolean agreesWith(final Arrival arrival) {
        return succeeded.containsAll(arrival.seat().succeeded) && failed.containsAll(arrival.seat().failed);
    }

    boolean ofFork() {
        return key.equals(FORK);
    }

    public List<Integer> missing() {
        return members()
                .filter(member -> !succeeded.contains(member) && !failed.contains(member))
                .toList();
    }

    public boolean complete() {
        return succeeded.size() + failed.size() + countedStrays() >= size;
    }

    /** One failure does not end the wait: FinishJob would close the run while the other members still load. */
    public boolean decided(final Rule rule) {
        return complete() || passes(rule);
    }

    public boolean passes(final Rule rule) {
        return switch (rule) {
            case ALL_SUCCEEDED -> succeeded.size() == size;
            case ALL_DONE -> complete();
            case ANY_SUCCEEDED -> !succeeded.isEmpty();
        };
    }

    public JoinResult result(final Rule rule, final long now) {
        return new JoinResult(
                now,
                members()
                        .filter(member -> !passes(rule) && !succeeded.contains(member))
                        .collect(Collectors.toSet()));
    }

    /** A path that was sent again after a stray arrived may be that stray, and must not count as a second member. */
    private int countedStrays() {
        final List<Long> arrivals =
                new ArrayList<>(strays.values().stream().sorted().toList());
        for (final long sentAgain : resent.values().stream().sorted().toList()) {
            if (!arrivals.isEmpty() && arrivals.getFirst() < sentAgain) {
                arrivals.removeFirst();
            }
        }
        return arrivals.size();
    }

    private Stream<Integer> members() {
        return IntStream.range(0, size).boxed();
    }

    private static <T> Set<T> union(final List<JoinState> states, final Function<JoinState, Set<T>> part) {
        return states.stream().map(part).flatMap(Set::stream).collect(Collectors.toCollection(HashSet::new));
    }

    private static Map<String, Long> earliest(
            final List<JoinState> states, final Function<JoinState, Map<String, Long>> part) {
        return states.stream()
                .flatMap(state -> part.apply(state).entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::min));
    }

    private static long latest(final List<JoinState> states, final ToLongFunction<JoinState> time) {
        return states.stream().mapToLong(time).max().orElseThrow();
    }
}
