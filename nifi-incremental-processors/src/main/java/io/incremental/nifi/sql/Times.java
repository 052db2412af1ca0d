package io.incremental.nifi.sql;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes dates and times as text. It reads only forms that start with the year, because 01/02/2024 has two
 * meanings. It writes ISO order, a space before the time, and zoned times in UTC.
 */
public final class Times {
    public static final String UTC = "+00:00";

    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.(?<fraction>\\d{1,9}))?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern MOMENT = Pattern.compile("(?<year>\\d{4,6})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)"
            + "(?:[ T]" + CLOCK + ")? ?(?<offset>Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?");
    private static final Pattern FINER_THAN_MICROSECONDS = Pattern.compile("(?<=\\.\\d{6})\\d+");
    private static final DateTimeFormatter CLOCK_FORMAT = new DateTimeFormatterBuilder()
            .appendPattern("HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    /** A date, at midnight unless the text had a time of day. */
    public record Moment(
            LocalDateTime local, boolean timed, @Nullable ZoneOffset offset) {}

    private Times() {}

    /** Empty if the text has another form. Throws {@link DateTimeException} if there is no such day or time. */
    public static Optional<Moment> moment(final String text) {
        final Matcher parts = MOMENT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        final LocalDate date = LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
        final String offset = parts.group("offset");
        return Optional.of(new Moment(
                date.atTime(clock(parts)),
                parts.group("hour") != null,
                offset == null ? null : ZoneOffset.of(offset.replace("UTC", "Z"))));
    }

    /** Like {@link #moment}, for a time of day alone. */
    public static Optional<LocalTime> timeOfDay(final String text) {
        return Optional.of(TIME.matcher(text)).filter(Matcher::matches).map(Times::clock);
    }

    public static String text(final LocalDate date) {
        return day(date) + era(date);
    }

    public static String text(final LocalTime time) {
        return CLOCK_FORMAT.format(time);
    }

    public static String text(final LocalDateTime time) {
        return text(time, "");
    }

    public static String text(final Instant instant) {
        return text(LocalDateTime.ofInstant(instant, ZoneOffset.UTC), UTC);
    }

    public static String toMicroseconds(final String text) {
        return FINER_THAN_MICROSECONDS.matcher(text).replaceFirst("");
    }

    /** Whether the time has a digit other than zero after so many digits of a second. */
    public static boolean finerThan(final String text, final int digits) {
        final int point = text.indexOf('.');
        for (int index = point + 1;
                point >= 0 && index < text.length() && Character.isDigit(text.charAt(index));
                index++) {
            if (index - point > digits && text.charAt(index) != '0') {
                return true;
            }
        }
        return false;
    }

    private static LocalTime clock(final Matcher parts) {
        final String fraction = parts.group("fraction");
        return LocalTime.of(
                number(parts, "hour"),
                number(parts, "minute"),
                number(parts, "second"),
                fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
    }

    private static int number(final Matcher parts, final String name) {
        final String digits = parts.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static String text(final LocalDateTime time, final String offset) {
        return day(time.toLocalDate()) + " " + text(time.toLocalTime()) + offset + era(time.toLocalDate());
    }

    private static String day(final LocalDate date) {
        final String text = (date.getYear() > 0 ? date : date.withYear(1 - date.getYear())).toString();
        return text.startsWith("+") ? text.substring(1) : text;
    }

    private static String era(final LocalDate date) {
        return date.getYear() > 0 ? "" : " BC";
    }
}
