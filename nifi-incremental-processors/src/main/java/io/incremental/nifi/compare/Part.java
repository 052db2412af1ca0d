package io.incremental.nifi.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows that may differ, and that are read and repaired together.
 *
 * @param allNew whether the table has none of them
 */
record Part(Scope scope, boolean allNew) {
    static final Part WHOLE = new Part(Scope.ALL, false);

    /**
     * Divides the ranges into parts of about so many rows.
     *
     * <p>Where two databases write a key differently, it falls into different ranges of hashes, which both differ. So
     * the ranges of hashes in which the table has rows are one part, and come before those in which it has none.
     */
    static List<Part> of(final List<RangeSet> sets, final long rows, final boolean splitsHashes) {
        final List<RangeSet> found = sets.stream().filter(set -> !set.isEmpty()).toList();
        if (found.isEmpty()) {
            return List.of();
        }
        if (found.stream().mapToLong(RangeSet::rows).sum() <= rows) {
            return List.of(of(found));
        }
        final List<RangeSet> held = new ArrayList<>();
        final List<RangeSet> fresh = new ArrayList<>();
        for (final RangeSet set : found) {
            final RangeSet lacking = set.where(range -> range.tableRows() == 0);
            if (set.cut().byNumber()) {
                held.addAll(set.where(range -> range.tableRows() > 0).split(rows));
                fresh.addAll(lacking.split(rows));
            } else if (splitsHashes) {
                held.addAll(set.where(range -> range.tableRows() > 0).split(Long.MAX_VALUE));
                // No index finds a hash, so each part scans the source. Their number grows slower than the table.
                fresh.addAll(lacking.split(Math.max(rows, (long) Math.sqrt((double) rows * lacking.rows()))));
            } else {
                held.add(set);
            }
        }
        return Stream.concat(held.stream(), fresh.stream())
                .map(set -> of(List.of(set)))
                .toList();
    }

    private static Part of(final List<RangeSet> sets) {
        return new Part(
                Scope.anyOf(sets.stream().map(RangeSet::scope).toList()),
                sets.stream().flatMap(set -> set.ranges().stream()).allMatch(range -> range.tableRows() == 0));
    }
}
