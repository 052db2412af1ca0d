package io.incremental.nifi.compare;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A way to divide rows into ranges, which every database does alike. It never compares text, so collations play no
 * part. Sizes are powers of two, so each range lies within one range of any coarser cut.
 *
 * @param byNumber whether a range is an interval of a key column's whole numbers, which an index can find. If not, it
 *     is the keys whose hashes leave the same remainder
 * @param size the width of an interval, or the number of remainders
 */
record Cut(boolean byNumber, BigInteger size) {
    private static final BigInteger MOST_REMAINDERS = BigInteger.ONE.shiftLeft(48);
    private static final int MOST_INTERVALS = 64;

    /** The numbers from the first to the last. */
    private record Interval(BigInteger first, BigInteger last) {}

    static Cut byHash(final int remainders) {
        return new Cut(false, BigInteger.valueOf(remainders));
    }

    /** Cuts the numbers of a span into at most about so many intervals, of at least that width. */
    static Cut byNumber(final BigInteger span, final int intervals, final int width) {
        final BigInteger even = BigInteger.ONE.shiftLeft(
                span.divide(BigInteger.valueOf(intervals)).bitLength());
        return new Cut(true, even.max(BigInteger.valueOf(width)));
    }

    /** SQL for a row's range. Databases divide in different ways, and agree on the remainder. */
    String rangeOf(final Side side) {
        return byNumber
                ? "%1$s - %1$s %% %2$s".formatted(side.number().orElseThrow(), size)
                : "%s %% %s".formatted(side.keyHash().orElseThrow(), size);
    }

    /** The range of a number, or of a range of a finer cut. */
    @Nullable
    BigInteger rangeOf(final @Nullable BigInteger value) {
        if (value == null) {
            return null;
        }
        return byNumber ? value.subtract(value.remainder(size)) : value.remainder(size);
    }

    /** The cut that divides each range into up to so many. It is this one if there is no finer. */
    Cut finer(final int parts) {
        final BigInteger factor = BigInteger.valueOf(Integer.highestOneBit(Math.max(1, parts)));
        return new Cut(
                byNumber,
                byNumber
                        ? size.divide(factor).max(BigInteger.ONE)
                        : size.multiply(factor).min(MOST_REMAINDERS));
    }

    Cut coarser() {
        return new Cut(byNumber, byNumber ? size.shiftLeft(1) : size.shiftRight(1));
    }

    /** The rows of at least one range. The ranges are in order. */
    Scope scope(final List<Range> ranges) {
        final List<BigInteger> ids =
                ranges.stream().map(Range::id).filter(Objects::nonNull).toList();
        if (!byNumber) {
            return side -> among(side, ids);
        }
        final Scope nulls = side -> side.number().orElseThrow() + " IS NULL";
        if (ids.isEmpty()) {
            return nulls;
        }
        final List<Interval> exact = joined(ids.stream().map(this::interval).toList(), BigInteger.ONE);
        final Scope numbers = exact.size() <= MOST_INTERVALS
                ? within(exact)
                : within(covering(exact)).and(side -> among(side, ids));
        return ids.size() == ranges.size() ? numbers : Scope.anyOf(List.of(numbers, nulls));
    }

    private String among(final Side side, final List<BigInteger> ids) {
        return ids.stream().map(BigInteger::toString).collect(Collectors.joining(", ", rangeOf(side) + " IN (", ")"));
    }

    /** A remainder has its number's sign, so the range 0 reaches both ways. */
    private Interval interval(final BigInteger id) {
        final BigInteger reach = size.subtract(BigInteger.ONE);
        return new Interval(id.signum() > 0 ? id : id.subtract(reach), id.signum() < 0 ? id : id.add(reach));
    }

    /** Few enough intervals for a planner to look each up, which hold all of these. */
    private static List<Interval> covering(final List<Interval> intervals) {
        final BigInteger distance = IntStream.range(1, intervals.size())
                .mapToObj(index -> intervals
                        .get(index)
                        .first()
                        .subtract(intervals.get(index - 1).last()))
                .sorted(Comparator.reverseOrder())
                .skip(MOST_INTERVALS - 1)
                .findFirst()
                .orElseThrow();
        return joined(intervals, distance);
    }

    /** Joins the intervals that are no further apart than the distance. */
    private static List<Interval> joined(final List<Interval> intervals, final BigInteger distance) {
        final List<Interval> joined = new ArrayList<>();
        for (final Interval next : intervals) {
            final boolean near = !joined.isEmpty()
                    && next.first().subtract(joined.getLast().last()).compareTo(distance) <= 0;
            joined.add(near ? new Interval(joined.removeLast().first(), next.last()) : next);
        }
        return joined;
    }

    private static Scope within(final List<Interval> intervals) {
        return Scope.anyOf(intervals.stream()
                .<Scope>map(interval -> side -> "%s BETWEEN %s AND %s"
                        .formatted(side.number().orElseThrow(), interval.first(), interval.last()))
                .toList());
    }
}
