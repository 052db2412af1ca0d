package io.incremental.nifi.query;

import io.incremental.nifi.sql.Relation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The way from the changed rows of one table to the values of a result's column that they can touch.
 *
 * @param steps each is the links of one condition, from one table to the next
 * @param key the column's term, in the last table
 */
record Route(Relation source, List<List<Link>> steps, Term key) {
    /** The shortest route, if there is one. */
    static Optional<Route> find(final Shape shape, final Occurrence start, final Term key) {
        final Map<Occurrence, List<List<Link>>> reached = new HashMap<>(Map.of(start, List.of()));
        final Deque<Occurrence> waiting = new ArrayDeque<>(List.of(start));
        while (!waiting.isEmpty()) {
            final Occurrence at = waiting.removeFirst();
            final List<List<Link>> steps = Objects.requireNonNull(reached.get(at));
            if (key.at() == null || at.equals(key.at())) {
                return Optional.of(new Route(start.table(), steps, key));
            }
            for (final Link link : shape.links()) {
                if (link.start().equals(at) && !reached.containsKey(link.end()) && !turnsBack(steps, link)) {
                    final List<List<Link>> longer = new ArrayList<>(steps);
                    longer.add(shape.links().stream().filter(link::goesWith).toList());
                    reached.put(link.end(), longer);
                    waiting.add(link.end());
                }
            }
        }
        return Optional.empty();
    }

    /**
     * A row that has no partner in an outer join is in the result all the same, so the partners' conditions do not say
     * to which rows it matters: neither those of the join, nor those on the query around it.
     */
    private static boolean turnsBack(final List<List<Link>> steps, final Link next) {
        return steps.stream()
                .map(List::getFirst)
                .anyMatch(link -> link.intoPadded() && (link.join() == next.join() || next.correlated()));
    }

    Stream<Term> terms() {
        return Stream.concat(
                steps.stream().flatMap(List::stream).flatMap(link -> Stream.of(link.from(), link.to())),
                Stream.of(key));
    }
}
