package io.incremental.nifi.schedule;

import io.incremental.nifi.error.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** A task's cron schedule: five fields and a time zone. */
public final class Cron {
    private static final List<Field> FIELDS = List.of(
            new Field("minute", 0, 59, ""),
            new Field("hour", 0, 23, ""),
            new Field("day of the month", 1, 31, "L"),
            new Field("month", 1, 12, "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"),
            new Field("day of the week", 0, 6, "[0-6]?L|(?:SUN|MON|TUE|WED|THU|FRI|SAT)L?"));

    private record Field(String name, int lowest, int highest, String words) {
        boolean accepts(final String text) {
            return Arrays.stream(text.split(",", -1))
                    .map(item -> item.replaceFirst("/[1-9]\\d?$", ""))
                    .allMatch(range -> range.equals("*")
                            || Arrays.stream(range.split("-", 2)).allMatch(this::isValue));
        }

        private boolean isValue(final String text) {
            return text.matches("\\d{1,2}")
                    ? Integer.parseInt(text) >= lowest && Integer.parseInt(text) <= highest
                    : !text.isEmpty() && text.matches(words);
        }
    }

    private Cron() {}

    /** The operator checks a time zone's name, and spells it. */
    public static TaskSchedule.Timed parse(final String typed, final UnaryOperator<String> zone) {
        final String[] parts = typed.strip()
                .replaceFirst("^'(.*)'$", "$1")
                .replaceFirst("(?i)^USING\\s+CRON\\s+", "")
                .replaceAll("\\s*,\\s*", ",")
                .toUpperCase(Locale.ROOT)
                .split("\\s+", FIELDS.size() + 1);
        if (parts.length <= FIELDS.size() || !Character.isLetter(parts[FIELDS.size()].charAt(0))) {
            throw invalid(Failure.excerpt(typed) + " is not five cron fields and a time zone.");
        }
        for (int index = 0; index < FIELDS.size(); index++) {
            final Field field = FIELDS.get(index);
            if (!field.accepts(parts[index])) {
                throw invalid("%s is not a %s, from %d to %d."
                        .formatted(Failure.excerpt(parts[index]), field.name(), field.lowest(), field.highest()));
            }
        }
        parts[FIELDS.size()] = zone.apply(parts[FIELDS.size()]);
        return new TaskSchedule.Timed("USING CRON " + String.join(" ", parts));
    }

    private static Failure invalid(final String problem) {
        return Failure.invalidSetting(
                problem,
                "Write the minute, hour, day, month, weekday and zone, as in 0 2 * * MON-FRI America/New_York.");
    }
}
