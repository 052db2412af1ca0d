package io.incremental.nifi.run;

import io.incremental.nifi.error.Failure;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A job's parameters. Names match whatever their case. */
public final class Parameters {
    public static final int MAX_COUNT = 200;
    public static final int MAX_LENGTH = 32_000;

    private static final int MAX_NAME_LENGTH = 200;
    private static final Set<String> YES = Set.of("true", "yes", "y", "on", "1");
    private static final Set<String> NO = Set.of("false", "no", "n", "off", "0");

    private final NavigableMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Parameters(final Map<String, String> given) {
        if (given.size() > MAX_COUNT) {
            throw Failure.limitExceeded(
                    "The job has %d parameters, and the limit is %d.".formatted(given.size(), MAX_COUNT),
                    "Keep long lists in a table.");
        }
        given.forEach(this::add);
    }

    private void add(final String name, final String value) {
        if (value.length() > MAX_LENGTH || name.length() > MAX_NAME_LENGTH) {
            throw Failure.limitExceeded(
                    "The parameter %s is too long: the limits are %d characters for a value and %d for a name."
                            .formatted(Failure.excerpt(name), MAX_LENGTH, MAX_NAME_LENGTH),
                    "Keep long values in a table.");
        }
        final String earlier = values.put(name.strip(), value);
        if (earlier != null && !earlier.equals(value)) {
            throw Failure.invalidParameter(
                    "The parameter %s is given twice, in two spellings.".formatted(Failure.excerpt(name)),
                    "Remove one: names match whatever their case.");
        }
    }

    /** The value without surrounding spaces, unless it is missing or blank. */
    public Optional<String> get(final String name) {
        return Optional.ofNullable(values.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** One of the bundle's own parameters, whose name also matches with separators, as full_reload does. */
    public Optional<String> loosely(final String name) {
        return values.keySet().stream()
                .filter(given -> given.replaceAll("[\\s._-]", "").equalsIgnoreCase(name))
                .flatMap(given -> get(given).stream())
                .findFirst();
    }

    /** Such a parameter that says yes or no. By default it says no. */
    public boolean flag(final String name) {
        final String typed = loosely(name).orElse("false");
        final String word = typed.toLowerCase(Locale.ROOT);
        if (!YES.contains(word) && !NO.contains(word)) {
            throw Failure.invalidParameter(
                    "The parameter %s is %s.".formatted(name, Failure.excerpt(typed)), "Write true or false.");
        }
        return YES.contains(word);
    }

    public BranchSelection selection() {
        return BranchSelection.parse(values.getOrDefault(BranchSelection.PARAMETER, ""));
    }

    /** Each name, with its value only where that chooses what a run does: a selection, a yes, a no or a blank. */
    public Map<String, String> switches() {
        final Map<String, String> switches = new TreeMap<>(values);
        switches.replaceAll((name, value) -> {
            final String word = value.strip().toLowerCase(Locale.ROOT);
            final boolean chooses = word.isEmpty() || YES.contains(word) || NO.contains(word);
            return chooses || name.equalsIgnoreCase(BranchSelection.PARAMETER) ? word : "*";
        });
        return switches;
    }

    public Parameters overriddenBy(final Parameters others) {
        final NavigableMap<String, String> merged = new TreeMap<>(others.values);
        values.forEach(merged::putIfAbsent);
        return new Parameters(merged);
    }

    public Map<String, String> asMap() {
        return Collections.unmodifiableMap(values);
    }
}
