package io.incremental.nifi.compare;

import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One range of keys, as both tables have it.
 *
 * @param id what {@link Cut#rangeOf} gives for its rows; null for those whose key is NULL
 * @param differs false only if both tables are known to have the same rows there
 */
record Range(@Nullable BigInteger id, long sourceRows, long tableRows, boolean differs) {
    static final Comparator<@Nullable BigInteger> ORDER = Comparator.nullsFirst(Comparator.naturalOrder());

    long rows() {
        return Math.max(sourceRows, tableRows);
    }

    /** Whether both tables have rows in it, so that some of them may be equal. */
    boolean isShared() {
        return sourceRows > 0 && tableRows > 0;
    }

    Range plus(final Range other) {
        return new Range(id, sourceRows + other.sourceRows, tableRows + other.tableRows, differs || other.differs);
    }

    static long rowsOf(final List<Range> ranges) {
        return ranges.stream().mapToLong(Range::rows).sum();
    }
}
