package io.incremental.nifi.join;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Digest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells which member of which join a flow file is. With no upstreams named, the members are ForEach's items. */
public record Members(List<String> upstreams) {
    public static final Members ITEMS = new Members(List.of());

    private static final Pattern SEPARATOR = Pattern.compile("[,;\\v]");

    public static Members parse(final String typed) {
        final List<String> names = SEPARATOR
                .splitAsStream(typed)
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        if (names.isEmpty() || names.stream().map(Members::plain).distinct().count() < names.size()) {
            throw Failure.invalidSetting(
                    Failure.excerpt(typed) + " is not a list of different names.",
                    "Name each upstream once, with commas between them.");
        }
        return new Members(names);
    }

    /** The join's state if only this flow file had arrived. Fails if it belongs to no join. */
    public JoinState stateOf(final Map<String, String> attributes, final long arrivedAt) {
        final Optional<Item> item = RunAttributes.item(attributes);
        final String run = RunAttributes.run(attributes).id();
        // Damage must fail this flow file alone, and not the join later on.
        RunAttributes.lineage(attributes);
        final boolean failed = attributes.containsKey(RunAttributes.ERROR);
        final String fanOut =
                item.map(own -> own.origin().id() + own.origin().resentAt()).orElse("");
        final Set<Integer> member;
        final String key;
        final int size;
        if (upstreams.isEmpty()) {
            final Item own = item.orElseThrow(() -> Failure.invalidSetting(
                    "Upstreams is not set, and the flow file is no item of a ForEach.",
                    "Name the paths to wait for in Upstreams."));
            member = Set.of(own.index());
            key = Digest.of(run, fanOut);
            size = Math.max(1, own.count());
        } else if (item.filter(Item::placeholder).isPresent()) {
            // Its paths did no work, so the first of them stands for all.
            member = IntStream.range(0, upstreams.size()).boxed().collect(Collectors.toSet());
            key = Digest.of(run, fanOut, upstreams.toString());
            size = upstreams.size();
        } else {
            member = named(attributes, failed);
            key = Digest.of(run, fanOut, item.map(Item::id).orElse(""), upstreams.toString());
            size = upstreams.size();
        }
        final String label = member.isEmpty() ? String.join(" ", aliases(attributes, true)) : member.toString();
        final long resentAt = RunAttributes.time(attributes, RunAttributes.RESENT_AT);
        return new JoinState(
                key,
                size,
                upstreams,
                failed ? Set.of() : member,
                failed ? member : Set.of(),
                member.isEmpty() ? Map.of(label, Math.max(arrivedAt, resentAt)) : Map.of(),
                upstreams.isEmpty() ? Map.of() : Map.of(label, resentAt),
                arrivedAt,
                resentAt,
                RunAttributes.time(attributes, RunAttributes.REOPENED_AT));
    }

    private Set<Integer> named(final Map<String, String> attributes, final boolean failed) {
        final List<String> aliases = aliases(attributes, failed);
        for (final String alias : aliases) {
            final List<Integer> exact = matching(name -> plain(name).equals(plain(alias)));
            final List<Integer> found = exact.isEmpty() ? matching(name -> sameObject(name, alias)) : exact;
            if (found.size() == 1) {
                return Set.of(found.getFirst());
            }
        }
        if (failed) {
            return Set.of();
        }
        throw Failure.invalidSetting(
                "A path arrived under the names %s, and none of them is exactly one of the upstreams %s."
                        .formatted(aliases, upstreams),
                "List one of its names in Upstreams, or set the attribute %s on it.".formatted(RunAttributes.UPSTREAM));
    }

    /** The last object of a failed path is the one before the failure, which may be another upstream's. */
    private static List<String> aliases(final Map<String, String> attributes, final boolean failed) {
        return Stream.of(
                        RunAttributes.UPSTREAM,
                        RunAttributes.STEP_NAME,
                        RunAttributes.STEP_SUBJECT,
                        RunAttributes.OBJECT)
                .filter(name -> !(failed && name.equals(RunAttributes.OBJECT)))
                .map(name -> attributes.getOrDefault(name, ""))
                .filter(alias -> !alias.isBlank())
                .toList();
    }

    private List<Integer> matching(final Predicate<String> test) {
        return IntStream.range(0, upstreams.size())
                .filter(index -> test.test(upstreams.get(index)))
                .boxed()
                .toList();
    }

    private static boolean sameObject(final String name, final String alias) {
        return plain(alias).endsWith("." + plain(name)) || plain(name).endsWith("." + plain(alias));
    }

    private static String plain(final String name) {
        return name.replace("\"", "").replaceAll("\\h+", " ").strip().toLowerCase(Locale.ROOT);
    }
}
