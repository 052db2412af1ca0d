package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What all the values of one field have in common. */
final class Profile {
    private static final int LONG_DIGITS = 18;
    private static final int DOUBLE_DIGITS = 15;
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:\\d{1,400}(?:[.,]\\d{1,400})?|\\.\\d{1,400})(?:[eE][+-]?\\d{1,3})?");

    /** 1.234 and 1,234 may have a separator of thousands, depending on the country. */
    private static final Pattern GROUPED = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");

    /** 12E3 is more often a part's name than a number. */
    private static final Pattern PART_NAME = Pattern.compile("\\d+[eE]\\d+");

    private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?[-/. ](?:\\d\\d?|\\p{L}{3,9})[-/. ]\\d{4}\\b");

    private final Records.Format format;
    private final Set<Family> families = EnumSet.noneOf(Family.class);
    private final Set<Sign> signs = EnumSet.noneOf(Sign.class);
    private int digits;
    private int writtenScale;
    private int neededScale;
    private int length = -1;

    /** Something that at least one value has shown. */
    enum Sign {
        NO_NUMBER,
        /** Digits that a number would not keep, as in 007 or +49. */
        CODE,
        FRACTION,
        BEYOND_BIGINT,
        BEYOND_DOUBLE,
        MANY_DIGITS,
        DECIMAL_POINT,
        DECIMAL_COMMA,
        POINT_OR_GROUP,
        YEAR_LAST,
        UNEVEN_LENGTH
    }

    Profile(final Records.Format format) {
        this.format = format;
    }

    void add(final Object value) {
        switch (value) {
            case String text -> text(text);
            case Records.Numeral number -> families.add(number(number.text()));
            case Number number -> families.add(number(number.toString()));
            case Boolean flag -> families.add(Family.BOOLEAN);
            case Records.Nested nested -> families.add(Family.JSON);
            default -> families.add(Family.TEXT);
        }
    }

    boolean shows(final Sign sign) {
        return signs.contains(sign);
    }

    /** The length of every value, if all are numbers. */
    Optional<Integer> lengthOfNumbers() {
        return length < 0 || shows(Sign.NO_NUMBER) ? Optional.empty() : Optional.of(length);
    }

    /** The type of a new column: text, unless another changes no value. */
    ValueType type(final Types types) {
        if (families.equals(Set.of(Family.DATE, Family.TIMESTAMP))) {
            return ValueType.of(Family.TIMESTAMP);
        }
        final Family family = families.size() == 1 ? families.iterator().next() : Family.TEXT;
        if (family != Family.DECIMAL) {
            return ValueType.of(family);
        }
        if (writtenScale == 0 && !shows(Sign.BEYOND_BIGINT)) {
            return ValueType.of(Family.BIGINT);
        }
        final boolean fits = fits(writtenScale, types);
        if (!shows(Sign.BEYOND_DOUBLE) && (!fits || (writtenScale > 0 && shows(Sign.MANY_DIGITS)))) {
            return ValueType.of(Family.DOUBLE);
        }
        return fits ? types.withRoomFor(digits, writtenScale) : ValueType.text(0);
    }

    private boolean fits(final int scale, final Types types) {
        return digits + scale <= ValueType.MAX_DIGITS
                && types.nearest(ValueType.decimal(ValueType.MAX_DIGITS, scale)).scale() == scale;
    }

    /** A wider type of the same sort, if the held one is too narrow for some value. */
    Optional<ValueType> beyond(final ValueType held, final Types types) {
        if (held.family() == Family.DATE && families.contains(Family.TIMESTAMP)) {
            return Optional.of(ValueType.of(Family.TIMESTAMP));
        }
        final boolean narrow = held.family() == Family.BIGINT
                ? neededScale > 0 || shows(Sign.BEYOND_BIGINT)
                : held.family() == Family.DECIMAL
                        && held.size() > 0
                        && (neededScale > held.scale() || digits > held.size() - held.scale());
        return narrow && fits(neededScale, types)
                ? Optional.of(types.withRoomFor(digits, neededScale))
                : Optional.empty();
    }

    private void text(final String text) {
        final String value = Values.plain(text);
        if (value.isEmpty()) {
            // JSON writes a missing value as null, so an empty string is text.
            if (format == Records.Format.JSON) {
                families.add(Family.TEXT);
            }
            return;
        }
        final Family family = number(value);
        if (family == Family.DECIMAL) {
            final boolean named = value.length() > 2 && PART_NAME.matcher(value).matches();
            families.add(format == Records.Format.JSON || named ? Family.TEXT : family);
        } else if (format != Records.Format.JSON
                && (value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false"))) {
            families.add(Family.BOOLEAN);
        } else if (!families.contains(Family.TEXT)) {
            families.add(Values.timeFamily(value).orElse(Family.TEXT));
            note(Sign.YEAR_LAST, YEAR_LAST.matcher(value).lookingAt());
        }
    }

    /** DECIMAL, if it is a number that a column would keep as it is; else TEXT. */
    private Family number(final String text) {
        if (text.charAt(0) > '9' || !NUMBER.matcher(text).matches()) {
            signs.add(Sign.NO_NUMBER);
            return Family.TEXT;
        }
        note(Sign.UNEVEN_LENGTH, length >= 0 && length != text.length());
        length = text.length();
        final boolean comma = text.indexOf(',') >= 0;
        final String plain = text.replace(',', '.');
        final BigDecimal number = new BigDecimal(plain);
        if (plain.indexOf('.') >= 0) {
            final boolean grouped = number.scale() == 3 && GROUPED.matcher(text).matches();
            note(comma ? Sign.DECIMAL_COMMA : Sign.DECIMAL_POINT, !grouped);
            note(Sign.POINT_OR_GROUP, grouped && !comma);
        }
        final int whole = number.precision() - number.scale();
        digits = Math.max(digits, whole);
        writtenScale = Math.max(writtenScale, number.scale());
        if (number.scale() > neededScale && (!comma || format == Records.Format.SEMICOLONS)) {
            neededScale = Math.max(neededScale, number.stripTrailingZeros().scale());
        }
        note(Sign.FRACTION, neededScale > 0);
        note(Sign.BEYOND_BIGINT, whole > LONG_DIGITS && number.toBigInteger().bitLength() >= Long.SIZE);
        note(Sign.MANY_DIGITS, number.precision() > DOUBLE_DIGITS && number.scale() > whole);
        note(Sign.BEYOND_DOUBLE, !shows(Sign.BEYOND_DOUBLE) && !Values.survivesAsFloat(plain, false));
        final boolean code = text.charAt(0) == '+' || Values.hasLeadingZero(text);
        note(Sign.CODE, code && number.scale() == 0);
        return code || comma ? Family.TEXT : Family.DECIMAL;
    }

    private void note(final Sign sign, final boolean shown) {
        if (shown) {
            signs.add(sign);
        }
    }
}
