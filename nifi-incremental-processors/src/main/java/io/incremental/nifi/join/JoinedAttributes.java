package io.incremental.nifi.join;

import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The attributes that a run keeps after a join: those on which its arrivals do not disagree. */
final class JoinedAttributes {
    private static final List<String> OF_ONE_ARRIVAL = List.of(
            RunAttributes.ERROR,
            RunAttributes.ROWS,
            RunAttributes.LINEAGE,
            RunAttributes.OBJECT,
            RunAttributes.UPSTREAM,
            RunAttributes.STEP_NAME,
            RunAttributes.STEP_SUBJECT,
            RunAttributes.RESENT_AT,
            "uuid");

    private final List<Arrival> arrivals;
    private final Map<String, List<String>> values = new TreeMap<>();

    JoinedAttributes(final List<Arrival> arrivals) {
        this.arrivals = arrivals;
        for (final Arrival arrival : arrivals) {
            arrival.attributes()
                    .forEach((name, value) -> values.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(value));
        }
        values.keySet().removeIf(name -> OF_ONE_ARRIVAL.stream().anyMatch(name::startsWith));
    }

    List<String> disputedParameters() {
        return values.keySet().stream()
                .filter(name -> name.startsWith(RunAttributes.PARAMETER) && !agreed(name))
                .map(name -> name.substring(RunAttributes.PARAMETER.length()))
                .toList();
    }

    /**
     * @param failure the path whose source and work the run keeps, so that it can be sent to the failed processor
     *     again
     * @param partial whether some paths succeeded in an earlier attempt, and so are not among the arrivals
     */
    Map<String, String> ofPaths(final @Nullable Arrival failure, final boolean partial) {
        final List<Lineage> lineages = lineages();
        final Lineage all = union(lineages, view -> true)
                .having(
                        failure == null
                                ? distinct(lineages, Lineage::done)
                                : failure.lineage().done());
        final Lineage leading = failure == null ? lineages.getFirst() : failure.lineage();
        final boolean unambiguous =
                !partial && lineages.stream().allMatch(lineage -> Objects.equals(lineage.source(), leading.source()));
        final Relation source = leading.source();
        return with(source != null && (failure != null || unambiguous) ? all.producing(source, leading.feed()) : all);
    }

    /** @param last whether nothing follows the join, so that the run is left as ForEach can take it again */
    Map<String, String> ofItems(final Item.Origin origin, final boolean last) {
        values.keySet().removeIf(name -> name.startsWith(RunAttributes.ITEM));
        values.entrySet()
                .removeIf(entry -> entry.getKey().startsWith(RunAttributes.PARAMETER)
                        && entry.getValue().size() < arrivals.size());
        final Map<String, String> hidden = new HashMap<>();
        for (final Arrival arrival : arrivals) {
            final Item item = arrival.item().orElseThrow();
            item.fields().forEach(field -> values.remove(RunAttributes.PARAMETER + field));
            item.hidden().forEach((name, value) -> hidden.put(RunAttributes.PARAMETER + name, value));
        }
        final Map<String, String> attributes = with(last ? before(origin) : afterItems());
        attributes.putAll(hidden);
        return attributes;
    }

    private Lineage before(final Item.Origin origin) {
        final Relation source = origin.source();
        final List<Lineage> lineages = lineages();
        final Lineage shared = new Lineage(
                null,
                Lineage.Feed.PLAIN,
                shared(lineages, Lineage::windows),
                shared(lineages, Lineage::views),
                List.of(),
                doneByAll(lineages));
        return source == null ? shared : shared.producing(source, origin.feed());
    }

    /** Forgets a view that several items defined in different ways. Each of them has loaded from it already. */
    private Lineage afterItems() {
        final List<Lineage> lineages = lineages();
        final Map<Relation, Long> definitions = distinct(lineages, Lineage::views).stream()
                .collect(Collectors.groupingBy(Lineage.View::name, Collectors.counting()));
        final Lineage all = union(lineages, view -> definitions.getOrDefault(view.name(), 0L) == 1);
        final Relation source = lineages.getFirst().source();
        return source != null && lineages.stream().allMatch(lineage -> source.equals(lineage.source()))
                ? all.producing(source, lineages.getFirst().feed())
                : all;
    }

    private Map<String, String> with(final Lineage lineage) {
        final Map<String, String> attributes = new HashMap<>(RunAttributes.of(lineage));
        values.forEach((name, given) -> {
            if (agreed(name)) {
                attributes.put(name, given.getFirst());
            }
        });
        arrivals.stream()
                .map(arrival -> arrival.seat().resentAt())
                .filter(time -> time > 0)
                .max(Comparator.naturalOrder())
                .ifPresent(time -> attributes.put(RunAttributes.RESENT_AT, String.valueOf(time)));
        return attributes;
    }

    private boolean agreed(final String name) {
        return values.getOrDefault(name, List.of()).stream().distinct().count() == 1;
    }

    private List<Lineage> lineages() {
        return arrivals.stream().map(Arrival::lineage).toList();
    }

    private static Lineage union(final List<Lineage> lineages, final Predicate<Lineage.View> kept) {
        return new Lineage(
                null,
                Lineage.Feed.PLAIN,
                distinct(lineages, Lineage::windows),
                distinct(lineages, Lineage::views).stream().filter(kept).toList(),
                distinct(lineages, Lineage::planned),
                doneByAll(lineages));
    }

    private static <T> List<T> shared(final List<Lineage> lineages, final Function<Lineage, List<T>> part) {
        return part.apply(lineages.getFirst()).stream()
                .filter(each ->
                        lineages.stream().allMatch(other -> part.apply(other).contains(each)))
                .toList();
    }

    private static <T> List<T> distinct(final List<Lineage> lineages, final Function<Lineage, List<T>> part) {
        return lineages.stream().map(part).flatMap(List::stream).distinct().toList();
    }

    /** A reload counts for the run if any item has made it. */
    private static List<Lineage.Work> doneByAll(final List<Lineage> lineages) {
        final Stream<Lineage.Work> reloads = distinct(lineages, Lineage::done).stream()
                .filter(work -> work.digest().startsWith(Lineage.Work.RELOAD));
        return Stream.concat(shared(lineages, Lineage::done).stream(), reloads)
                .distinct()
                .toList();
    }
}
