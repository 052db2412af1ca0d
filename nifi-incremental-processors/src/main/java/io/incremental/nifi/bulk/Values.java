package io.incremental.nifi.bulk;

import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns text into the form that a bulk path takes. It refuses what a warehouse would silently round or guess. */
public final class Values {
    private static final int MAX_NUMBER_LENGTH = 1000;
    private static final int FLOAT_DIGITS = 6;
    private static final int DOUBLE_DIGITS = 15;
    private static final Pattern FLOATING =
            Pattern.compile("(?i)[+-]?(?:(?:\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d{1,3})?|inf|infinity|nan)");

    private static final Pattern ISO = Pattern.compile(
            "\\d\\d:\\d\\d:[\\d.]+|(?<date>(?!0000)\\d{4}-\\d\\d-\\d\\d)(?<time>[ T][\\d:.]+(?<zone>.+)?)?");

    private Values() {}

    /** The text, as a column of the type takes it. Blank text is NULL, except in a text column. */
    public static @Nullable String fit(final String text, final ValueType type) {
        if (type.family() == Family.TEXT) {
            return text;
        }
        final String value = plain(text);
        if (value.isEmpty()) {
            return null;
        }
        return switch (type.family()) {
            case BOOLEAN -> flag(value);
            case SMALLINT, INTEGER, BIGINT, DECIMAL -> number(value, type);
            case REAL, DOUBLE -> floating(value, type.family() == Family.REAL);
            case DATE, TIME, TIMESTAMP, TIMESTAMP_TZ -> time(value, type);
            case BINARY -> {
                if (!value.startsWith("\\x")) {
                    throw new Unfit("is neither bytes nor hexadecimal digits after \\x");
                }
                yield value;
            }
            case UUID -> value;
            case TEXT, JSON -> text;
        };
    }

    public static String binary(final byte[] bytes) {
        return "\\x" + HexFormat.of().formatHex(bytes);
    }

    /** Without the spaces around it, and with a keyboard's minus sign. */
    public static String plain(final String text) {
        return text.replace('\u00a0', ' ').replace('\u2212', '-').strip();
    }

    public static boolean hasLeadingZero(final String number) {
        final int first = number.startsWith("-") || number.startsWith("+") ? 1 : 0;
        return number.startsWith("0", first)
                && number.length() > first + 1
                && Character.isDigit(number.charAt(first + 1));
    }

    /** Whether a float of single or double precision prints as the same number. */
    public static boolean survivesAsFloat(final String number, final boolean single) {
        if (number.length() <= (single ? FLOAT_DIGITS : DOUBLE_DIGITS)
                && number.indexOf('e') < 0
                && number.indexOf('E') < 0) {
            return true;
        }
        final String printed =
                single ? Float.toString(Float.parseFloat(number)) : Double.toString(Double.parseDouble(number));
        return !printed.endsWith("Infinity") && new BigDecimal(printed).compareTo(new BigDecimal(number)) == 0;
    }

    /** The family of a date or time in ISO form, if every warehouse can hold it. */
    public static Optional<Family> timeFamily(final String text) {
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
            time(text, ValueType.of(family));
            return Optional.of(family);
        } catch (final Unfit e) {
            return Optional.empty();
        }
    }

    private static String time(final String text, final ValueType type) {
        try {
            final String value = type.family() == Family.TIME
                    ? Times.text(Times.timeOfDay(text).orElseThrow(() -> new Unfit("is not written like 23:59:00")))
                    : moment(text, type.family());
            if (Times.finerThan(value, type.scale())) {
                throw new Unfit("has more than " + type.scale() + " digits of a second");
            }
            return value;
        } catch (final DateTimeException e) {
            throw new Unfit("is not on the calendar or the clock");
        }
    }

    private static String moment(final String text, final Family family) {
        final boolean zoned = family == Family.TIMESTAMP_TZ;
        // The end of 2024-01-31-05 may be an hour as well as an offset.
        final Times.Moment moment = Times.moment(text)
                .filter(found -> found.timed() || found.offset() == null)
                .orElseThrow(() -> new Unfit("is not written like 2024-12-31"
                        + (family == Family.DATE ? "" : " 23:59:00") + (zoned ? Times.UTC : "")));
        final LocalDateTime local = moment.local();
        final ZoneOffset offset = moment.offset();
        if (family == Family.DATE && !local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new Unfit("has a time of day");
        }
        if ((offset != null) != zoned) {
            throw new Unfit(zoned ? "has no offset, such as Z or +01:00" : "has a time zone");
        }
        if (offset != null) {
            return Times.text(local.toInstant(offset));
        }
        return family == Family.DATE ? Times.text(local.toLocalDate()) : Times.text(local);
    }

    private static String flag(final String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> "t";
            case "false", "f", "no", "n", "0" -> "f";
            default -> throw new Unfit("is neither true nor false");
        };
    }

    private static String floating(final String value, final boolean single) {
        if (value.length() > MAX_NUMBER_LENGTH || !FLOATING.matcher(value).matches()) {
            throw notANumber();
        }
        if (Character.isLetter(value.charAt(value.length() - 1)) || survivesAsFloat(value, single)) {
            return value;
        }
        // Some programs print more of a float's digits than it takes to tell it from the next.
        final double nearest = single ? Float.parseFloat(value) : Double.parseDouble(value);
        final BigDecimal written = new BigDecimal(value);
        if (Double.isInfinite(nearest)
                || new BigDecimal(nearest)
                                .subtract(written)
                                .abs()
                                .multiply(BigDecimal.TWO)
                                .compareTo(written.ulp())
                        > 0) {
            throw new Unfit("has more digits than a floating-point number keeps");
        }
        return value;
    }

    private static String number(final String value, final ValueType type) {
        if (value.length() > MAX_NUMBER_LENGTH) {
            throw new Unfit("has too many digits");
        }
        final BigDecimal number;
        try {
            number = new BigDecimal(value);
        } catch (final NumberFormatException e) {
            throw notANumber();
        }
        if (Math.abs((long) number.scale()) > MAX_NUMBER_LENGTH) {
            throw new Unfit("has too many digits");
        }
        if (type.family() == Family.DECIMAL && type.size() == 0) {
            return number.toPlainString();
        }
        final BigDecimal shortest = number.scale() > type.scale() ? number.stripTrailingZeros() : number;
        if (shortest.scale() > type.scale()) {
            throw new Unfit(
                    type.scale() == 0 ? "is not a whole number" : "has more than " + type.scale() + " decimals");
        }
        if (type.size() > 0
                && shortest.signum() != 0
                && shortest.precision() - shortest.scale() > type.size() - type.scale()) {
            throw new Unfit("is too large");
        }
        return shortest.toPlainString();
    }

    private static Unfit notANumber() {
        return new Unfit("is not a plain number such as -1234.5");
    }
}
