package io.incremental.nifi.compare;

/**
 * How a table differs from its source, in rows.
 *
 * @param missing those that only the source has
 * @param extra those that only the table has
 * @param changed those whose key both have, with other values
 */
public record Mismatch(long missing, long extra, long changed) {
    public static final Mismatch NONE = new Mismatch(0, 0, 0);

    public boolean isNone() {
        return equals(NONE);
    }

    Mismatch plus(final Mismatch other) {
        return new Mismatch(missing + other.missing, extra + other.extra, changed + other.changed);
    }

    @Override
    public String toString() {
        return "%d missing, %d extra and %d changed rows".formatted(missing, extra, changed);
    }
}
