package io.incremental.nifi.compare;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the ranges of keys in which two tables may differ. Each database sums up its rows' hashes by range. The ranges
 * whose sums differ are cut finer and summed up again, until reading their rows is cheaper than that.
 */
final class RangeSearch {
    private static final int FIRST_INTERVALS = 8192;
    private static final int FIRST_WIDTH = 256;
    private static final int FIRST_REMAINDERS = 4096;
    /** For rows that are only counted. Each is a whole number of the first ranges of a later search. */
    private static final int EVEN_RANGES = 256;

    private static final int MOST_SUMS = 32_768;
    /** A query lists them, and databases limit the length of a list. */
    private static final int MOST_RANGES = 10_000;

    /** Reading so many rows, or this share of the table, costs less than another round of sums. */
    private static final long FEW_ROWS = 1000;

    private static final long SMALL_SHARE = 200;
    private static final long FEW_ROWS_PER_RANGE = 4;

    private final Sums sums;
    private final long partRows;
    private final List<RangeSet> found = new ArrayList<>();
    private boolean hashed;
    private boolean someEqual;
    private long sourceRows = -1;

    /** Unless it trusts checksums, every row counts as one that may differ. */
    RangeSearch(final Sums sums, final long partRows, final boolean trustsChecksums) {
        this.sums = sums;
        this.partRows = partRows;
        this.hashed = trustsChecksums && sums.sides().source().rowHash().isPresent();
    }

    /** See {@link Part#of}. */
    List<Part> parts(final boolean splitsHashes) {
        final Optional<Sums.Span> span = sums.span();
        final boolean empty = span.filter(Sums.Span::tableHasNumbers).isEmpty() && !sums.tableHasRows();
        hashed = hashed && !empty;
        final boolean canHashKeys = sums.sides().source().keyHash().isPresent();
        if (span.isPresent() && canHashKeys) {
            narrow(Cut.byNumber(span.get().high().subtract(span.get().low()), FIRST_INTERVALS, FIRST_WIDTH));
        } else if (hashed) {
            narrow(Cut.byHash(FIRST_REMAINDERS));
        } else if (span.isPresent() || (canHashKeys && empty)) {
            found.add(evenRanges(span));
        } else {
            return List.of(new Part(Scope.ALL, empty));
        }
        final List<Part> parts = Part.of(found, partRows, splitsHashes);
        return parts.size() == 1 && !someEqual ? List.of(new Part(Scope.ALL, empty)) : parts;
    }

    /** Empty if the search had no need to count them. */
    OptionalLong sourceRows() {
        return sourceRows < 0 ? OptionalLong.empty() : OptionalLong.of(sourceRows);
    }

    private void narrow(final Cut first) {
        final RangeSet all = sums.ranges(Scope.ALL, first, Scope.ALL, hashed);
        sourceRows = all.ranges().stream().mapToLong(Range::sourceRows).sum();
        final long few = Math.max(FEW_ROWS, all.rows() / SMALL_SHARE);
        RangeSet open = differing(all);
        boolean dense = false;
        while (!open.isEmpty()) {
            final RangeSet shared = open.where(Range::isShared);
            final boolean seeks = hashed
                    && !dense
                    && shared.rows()
                            > Math.max(few, FEW_ROWS_PER_RANGE * shared.ranges().size());
            if (open.cut().byNumber()) {
                final Predicate<Range> goesOn = range -> range.rows() > partRows || (seeks && range.isShared());
                found.add(open.where(goesOn.negate()));
                open = open.where(goesOn);
            } else if (!seeks) {
                break;
            }
            final Optional<RangeSet> finer = finer(open, seeks);
            if (finer.isEmpty()) {
                break;
            }
            // Where nearly every new range differs too, finer ones would spare few rows.
            final RangeSet next = finer.get().where(Range::isShared);
            dense = dense || (next.ranges().size() > shared.ranges().size() && next.rows() * 4 > shared.rows() * 3);
            open = finer.get();
        }
        found.add(open);
    }

    /** Empty if the ranges cannot be cut finer. Rows with the same number are told apart by the rest of their key. */
    private Optional<RangeSet> finer(final RangeSet open, final boolean seeks) {
        if (open.isEmpty()) {
            return Optional.empty();
        }
        final Cut cut = open.cut().finer(MOST_SUMS / open.ranges().size());
        if (!cut.equals(open.cut())) {
            return Optional.of(differing(sums.ranges(open.within(), cut, open.scope(), hashed)))
                    .filter(next -> !next.cut().equals(open.cut()));
        }
        return seeks && cut.byNumber()
                ? Optional.of(differing(sums.ranges(open.scope(), Cut.byHash(FIRST_REMAINDERS), open.scope(), true)))
                : Optional.empty();
    }

    private RangeSet differing(final RangeSet summed) {
        RangeSet ranges = summed;
        while (ranges.where(Range::differs).ranges().size() > MOST_RANGES) {
            ranges = ranges.coarser();
        }
        someEqual = someEqual || !ranges.ranges().stream().allMatch(Range::differs);
        return ranges.where(Range::differs);
    }

    /** Ranges that are taken to have equal shares of the rows, where summing them up is impossible or no use. */
    private RangeSet evenRanges(final Optional<Sums.Span> span) {
        final Range all = sums.count();
        sourceRows = all.sourceRows();
        final Cut cut = span.map(keys -> Cut.byNumber(keys.high().subtract(keys.low()), EVEN_RANGES, 1))
                .orElse(Cut.byHash(EVEN_RANGES));
        final List<BigInteger> ids = span.map(keys -> Stream.concat(
                                Stream.iterate(keys.low(), key -> key.compareTo(keys.high()) < 0, cut.size()::add),
                                Stream.of(keys.high()))
                        .map(key -> Objects.requireNonNull(cut.rangeOf(key))))
                .orElseGet(() -> IntStream.range(0, EVEN_RANGES).mapToObj(BigInteger::valueOf))
                .distinct()
                .sorted()
                .toList();
        final long inSource = Math.ceilDiv(all.sourceRows(), ids.size());
        final long inTable = Math.ceilDiv(all.tableRows(), ids.size());
        final List<Range> ranges = new ArrayList<>();
        span.ifPresent(keys -> ranges.add(new Range(null, 0, Math.min(1, inTable), true)));
        ids.forEach(id -> ranges.add(new Range(id, inSource, inTable, true)));
        return new RangeSet(Scope.ALL, cut, all.rows() == 0 ? List.of() : ranges);
    }
}
