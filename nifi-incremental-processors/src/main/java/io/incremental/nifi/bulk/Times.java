package io.incremental.nifi.bulk;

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

/** Dates and times as text: ISO order, a space before the time, and zoned times in UTC. */
public final class Times {
    public static final String UTC = "+00:00";

    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.(?<fraction>\\d{1,9}))?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern MOMENT = Pattern.compile("(?<year>\\d{4,6})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)"
            + "(?:[ T]" + CLOCK + " ?(?<offset>Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?)?");
    private static final Pattern ISO = Pattern.compile(
            "\\d\\d:\\d\\d:[\\d.]+" + "|(?<date>(?!0000)\\d{4}-\\d\\d-\\d\\d)(?<time>[ T][\\d:.]+(?<zone>.+)?)?");
    private static final Pattern FINER_THAN_MICROSECONDS = Pattern.compile("(?<=\\.\\d{6})\\d+");
    private static final DateTimeFormatter CLOCK_FORMAT = new DateTimeFormatterBuilder()
            .appendPattern("HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    private Times() {}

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

    /** The family of a date or time in ISO form, if every warehouse can hold it. */
    public static Optional<Family> familyOf(final String text) {
        final Matcher parts = ISO.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        final Family family = parts.group("date") == null
                ? Family.TIME
                : parts.group("time") == null
                        ? Family.DATE
                        : parts.group("zone") == null ? Family.TIMESTAMP : Family.TIMESTAMP_TZ;
        try {
            fit(text, ValueType.of(family));
            return Optional.of(family);
        } catch (final Unfit e) {
            return Optional.empty();
        }
    }

    /** Only forms that start with the year are read: 01/02/2024 has two meanings. */
    static String fit(final String text, final ValueType type) {
        final Family family = type.family();
        final Matcher parts = (family == Family.TIME ? TIME : MOMENT).matcher(text);
        if (!parts.matches()) {
            throw new Unfit("is not written like " + example(family));
        }
        try {
            final LocalTime time = clock(parts);
            if (family == Family.DATE && !time.equals(LocalTime.MIDNIGHT)) {
                throw new Unfit("has a time of day");
            }
            if (parts.group("fraction") != null && finerThan(text(time), type.scale())) {
                throw new Unfit("has more than " + type.scale() + " digits of a second");
            }
            return family == Family.TIME ? text(time) : moment(parts, time, family);
        } catch (final DateTimeException e) {
            throw new Unfit("is not on the calendar or the clock");
        }
    }

    private static String moment(final Matcher parts, final LocalTime time, final Family family) {
        final LocalDate date = LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
        final String offset = parts.group("offset");
        if ((offset != null) != (family == Family.TIMESTAMP_TZ)) {
            throw new Unfit(offset == null ? "has no offset, such as Z or +01:00" : "has a time zone");
        }
        if (offset != null) {
            return text(date.atTime(time).toInstant(ZoneOffset.of(offset.replace("UTC", "Z"))));
        }
        return family == Family.DATE ? text(date) : text(date.atTime(time));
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

    private static String example(final Family family) {
        return family == Family.DATE
                ? "2024-12-31"
                : family == Family.TIME ? "23:59:00" : "2024-12-31 23:59:00" + (family == Family.TIMESTAMP ? "" : UTC);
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
