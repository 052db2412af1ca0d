package io.incremental.nifi.run;

import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The user's queries that rows have passed through. They are listed for each table or view upstream, so adding,
 * removing or renaming a source changes nothing for the others.
 *
 * @param after for each object's identity, the queries from it on, its own first
 */
public record Logic(Map<String, List<Query>> after) {
    public static final Logic UNKNOWN = new Logic(Map.of());

    /** The digest leaves out layout, comments and the values of job parameters. */
    public record Query(String view, String digest) {}

    public Logic {
        after = new TreeMap<>(after);
    }

    /** For an object that no run has defined. */
    public static Logic startingAt(final Relation object) {
        return new Logic(Map.of(id(object), List.of()));
    }

    /** The logic of a view over these inputs, with the digest of its own query if it has one. */
    public static Logic of(final Relation view, final Optional<String> digest, final List<Logic> inputs) {
        final List<Query> own =
                digest.stream().map(text -> new Query(view.toString(), text)).toList();
        final Map<String, List<Query>> after = new HashMap<>();
        inputs.stream()
                .flatMap(input -> input.after.entrySet().stream())
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toSet())))
                .forEach((object, ways) -> {
                    // An object that is read in several ways is left to the views that read it.
                    if (ways.size() == 1) {
                        after.put(
                                object,
                                Stream.concat(ways.iterator().next().stream(), own.stream())
                                        .toList());
                    }
                });
        after.put(id(view), own);
        return new Logic(after);
    }

    /** The views whose query is new, edited or gone. */
    public List<String> changedSince(final Logic before) {
        final Set<String> views = new TreeSet<>();
        after.forEach((object, now) -> {
            final List<Query> then = before.after.getOrDefault(object, now);
            if (!digests(then).equals(digests(now))) {
                final List<String> edited =
                        Stream.concat(without(now, then), without(then, now)).toList();
                views.addAll(
                        edited.isEmpty()
                                ? Stream.concat(now.stream(), then.stream())
                                        .map(Query::view)
                                        .toList()
                                : edited);
            }
        });
        return List.copyOf(views);
    }

    private static Stream<String> without(final List<Query> queries, final List<Query> others) {
        return queries.stream()
                .filter(query -> !digests(others).contains(query.digest()))
                .map(Query::view);
    }

    private static List<String> digests(final List<Query> queries) {
        return queries.stream().map(Query::digest).toList();
    }

    private static String id(final Relation object) {
        return String.join(".", object.identity());
    }
}
