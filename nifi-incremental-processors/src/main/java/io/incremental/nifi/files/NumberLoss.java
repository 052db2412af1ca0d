package io.incremental.nifi.files;

import io.incremental.nifi.bulk.Values;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Follows the numbers of a file that one way of parsing would change, to see whether they all arrive unchanged. */
final class NumberLoss {
    private static final int MAX_REMEMBERED = 50_000;

    private final Way way;
    private final Map<String, Long> missing = new LinkedHashMap<>();

    /** What the remembered numbers would become, and whether the reader has given that. */
    private final Map<Double, Boolean> changed = new HashMap<>();

    private long missingOthers;
    private boolean used;

    enum Way {
        /** 007 and +49 become 7 and 49. */
        NUMBER,
        FLOAT,
        DOUBLE
    }

    NumberLoss(final Way way) {
        this.way = way;
    }

    void written(final String number) {
        if (changes(number)) {
            if (missing.size() < MAX_REMEMBERED || missing.containsKey(key(number))) {
                missing.merge(key(number), 1L, Long::sum);
                changed.put(parse(number), false);
            } else {
                missingOthers++;
            }
        }
    }

    /** A number in the text of a value that the reader gave. */
    void arrived(final String number) {
        if (changes(number) && missing.computeIfPresent(key(number), (key, count) -> count - 1) == null) {
            missingOthers--;
        }
    }

    void parsed(final Number value) {
        if (way == Way.NUMBER || (way == Way.FLOAT ? value instanceof Float : value instanceof Double)) {
            used = true;
            changed.replace(value.doubleValue(), true);
        }
    }

    /** Describes a number that arrived changed. One that is merely absent may be in a part that the reader skips. */
    Optional<String> find() {
        return missing.entrySet().stream()
                .filter(entry -> entry.getValue() > 0 && changed.getOrDefault(parse(entry.getKey()), false))
                .map(Map.Entry::getKey)
                .findFirst()
                .or(() -> used && missingOthers > 0 ? Optional.of("a value") : Optional.empty())
                .map(number -> way == Way.NUMBER
                        ? "has dropped the leading zeros or the sign of " + number
                        : "has rounded %s to a floating-point number".formatted(number));
    }

    private boolean changes(final String number) {
        return way == Way.NUMBER
                ? number.startsWith("+") || Values.hasLeadingZero(number)
                : !Values.survivesAsFloat(number, way == Way.FLOAT);
    }

    private String key(final String number) {
        return way == Way.NUMBER
                ? number
                : new BigDecimal(number).stripTrailingZeros().toPlainString();
    }

    private double parse(final String number) {
        return way == Way.FLOAT ? Float.parseFloat(number) : Double.parseDouble(number);
    }
}
