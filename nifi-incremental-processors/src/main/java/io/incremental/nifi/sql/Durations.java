package io.incremental.nifi.sql;

import io.incremental.nifi.error.Failure;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people type them: {@code 5 min}, {@code 1.5 hours}, {@code 1d 12h}, {@code PT5M}. */
public final class Durations {
    private static final Pattern TERM = Pattern.compile("\\G[\\s,]*(\\d{1,12}(?:\\.\\d{1,9})?)\\s*([a-z]+)");
    private static final Pattern ISO = Pattern.compile("p(?:(\\d+d))?(?:t(.+))?");
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Durations() {}

    public static Optional<Duration> parse(final String typed) {
        final String plain = typed.replaceAll("\\h", " ").strip().toLowerCase(Locale.ROOT);
        final String text = ISO.matcher(plain).matches() ? ISO.matcher(plain).replaceFirst("$1$2") : plain;
        final Matcher term = TERM.matcher(text);
        double millis = 0;
        int end = 0;
        while (term.find()) {
            millis += Double.parseDouble(term.group(1)) * unitMillis(term.group(2));
            end = term.end();
        }
        return end > 0 && end == text.length() && millis <= LONGEST.toMillis()
                ? Optional.of(Duration.ofMillis((long) Math.ceil(millis)))
                : Optional.empty();
    }

    public static Duration require(final String typed) {
        return parse(typed)
                .filter(length -> length.toSeconds() >= 1)
                .orElseThrow(() -> Failure.invalidSetting(
                        Failure.excerpt(typed) + " is not a length of time between a second and 100 years.",
                        "Write a number and a unit, such as 30 sec, 5 min, 2 hours or 1 day."));
    }

    private static double unitMillis(final String unit) {
        return switch (unit) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            case "w", "wk", "wks", "week", "weeks" -> 604_800_000;
            default -> Double.NaN;
        };
    }
}
