package io.incremental.nifi.compare;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of one cut, in order.
 *
 * @param within the rows that were cut
 */
record RangeSet(Scope within, Cut cut, List<Range> ranges) {
    Scope scope() {
        return within.and(cut.scope(ranges));
    }

    boolean isEmpty() {
        return ranges.isEmpty();
    }

    long rows() {
        return Range.rowsOf(ranges);
    }

    RangeSet where(final Predicate<Range> test) {
        return new RangeSet(within, cut, ranges.stream().filter(test).toList());
    }

    RangeSet coarser() {
        final Cut coarser = cut.coarser();
        final Map<@Nullable BigInteger, Range> joined = new TreeMap<>(Range.ORDER);
        for (final Range range : ranges) {
            final BigInteger id = coarser.rangeOf(range.id());
            joined.merge(id, new Range(id, range.sourceRows(), range.tableRows(), range.differs()), Range::plus);
        }
        return new RangeSet(within, coarser, List.copyOf(joined.values()));
    }

    /** Sets of neighbouring ranges, each with at most so many rows unless one range has more. */
    List<RangeSet> split(final long rows) {
        final List<RangeSet> sets = new ArrayList<>();
        int first = 0;
        long gathered = 0;
        for (int index = 0; index < ranges.size(); index++) {
            if (index > first && gathered + ranges.get(index).rows() > rows) {
                sets.add(new RangeSet(within, cut, ranges.subList(first, index)));
                first = index;
                gathered = 0;
            }
            gathered += ranges.get(index).rows();
        }
        if (first < ranges.size()) {
            sets.add(new RangeSet(within, cut, ranges.subList(first, ranges.size())));
        }
        return sets;
    }
}
