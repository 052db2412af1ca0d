package io.incremental.nifi.late;

import io.incremental.nifi.plan.Row;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * What a range of a source holds. Hashes are summed, so two ranges add up.
 *
 * @param watermarks over the watermarks alone, which an index can answer
 * @param contents over whole rows
 */
public record Checksum(long rows, BigInteger watermarks, BigInteger contents) {
    public static final Checksum EMPTY = new Checksum(0, BigInteger.ZERO, BigInteger.ZERO);

    /** Reads the three values from a row, starting at the column. */
    static Checksum of(final Row row, final int column) {
        return new Checksum(row.number(column), sum(row, column + 1), sum(row, column + 2));
    }

    public Checksum plus(final Checksum other) {
        return new Checksum(rows + other.rows, watermarks.add(other.watermarks), contents.add(other.contents));
    }

    boolean hasSameWatermarks(final Checksum other) {
        return rows == other.rows && watermarks.equals(other.watermarks);
    }

    /** A checksum that the source's rows cannot match. */
    Checksum spoilt() {
        return new Checksum(rows, watermarks.add(BigInteger.ONE), contents);
    }

    private static BigInteger sum(final Row row, final int column) {
        return row.optional(column) == null ? BigInteger.ZERO : new BigDecimal(row.text(column)).toBigInteger();
    }
}
