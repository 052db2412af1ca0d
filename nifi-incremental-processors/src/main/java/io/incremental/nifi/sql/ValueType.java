package io.incremental.nifi.sql;

/**
 * A column type, independent of how any database spells it.
 *
 * @param size a decimal's precision or a text's length; 0 if it has no limit
 * @param scale the digits after the point, of a decimal or of a second
 */
public record ValueType(Family family, int size, int scale) {
    /** The most digits of a decimal that every warehouse can hold. */
    public static final int MAX_DIGITS = 38;

    public static final int MICROSECONDS = 6;
    public static final int NANOSECONDS = 9;

    private static final int MAX_LENGTH = 10_485_760;

    public static ValueType of(final Family family) {
        return new ValueType(family, 0, family.hasTime() ? MICROSECONDS : 0);
    }

    public static ValueType decimal(final int precision, final int scale) {
        return scale < 0 && precision > 0
                ? new ValueType(Family.DECIMAL, precision - scale, 0)
                : new ValueType(Family.DECIMAL, precision <= 0 ? 0 : Math.max(precision, scale), Math.max(scale, 0));
    }

    public static ValueType text(final int length) {
        return new ValueType(Family.TEXT, length < 0 || length > MAX_LENGTH ? 0 : length, 0);
    }

    /** Whether some value of this type has more digits than the other type. */
    public boolean exceeds(final ValueType other) {
        return family == Family.DECIMAL ? !equals(other) : scale > other.scale;
    }
}
