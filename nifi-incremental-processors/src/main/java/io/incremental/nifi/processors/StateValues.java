package io.incremental.nifi.processors;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.nifi.components.state.StateMap;

/**
 * Keeps long values in a processor's state, in parts. NiFi cannot store a value of over 65,535 bytes, and the attempt
 * stops every processor's local state from being written until NiFi's next checkpoint.
 */
final class StateValues {
    /** A character takes three bytes at most. */
    private static final int PART_LENGTH = 20_000;

    private static final String PART = "part ";

    private StateValues() {}

    /** No key may begin with "part ". */
    static Map<String, String> split(final Map<String, String> values) {
        final Map<String, String> stored = new HashMap<>();
        values.forEach((key, value) -> {
            for (int start = 0; start < value.length(); start += PART_LENGTH) {
                stored.put(
                        keyOfPart(key, start / PART_LENGTH),
                        value.substring(start, Math.min(value.length(), start + PART_LENGTH)));
            }
        });
        return stored;
    }

    static Map<String, String> joined(final StateMap state) {
        final Map<String, String> stored = state.toMap();
        return stored.keySet().stream()
                .filter(key -> !key.startsWith(PART))
                .collect(Collectors.toMap(
                        Function.identity(),
                        key -> IntStream.iterate(0, part -> stored.containsKey(keyOfPart(key, part)), part -> part + 1)
                                .mapToObj(part -> stored.get(keyOfPart(key, part)))
                                .collect(Collectors.joining())));
    }

    private static String keyOfPart(final String key, final int index) {
        return index == 0 ? key : PART + (index + 1) + " of " + key;
    }
}
