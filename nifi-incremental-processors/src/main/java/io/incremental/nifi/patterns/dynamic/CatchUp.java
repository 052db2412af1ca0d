package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Analysis;
import io.incremental.nifi.query.Divider;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Relation;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Brings a table that was right as of its cursors up to date, in the cheapest way that its changes allow.
 *
 * @param positions where each source's log ended when the refresh began
 * @param watch looks out for others' writes to the table
 * @param full computes every row
 */
record CatchUp(
        Difference difference,
        Analysis analysis,
        QueryProgress before,
        Map<Relation, SharedCapture.Position> positions,
        ChangeCapture watch,
        Supplier<RowCounts> full) {
    /** An update is two changes, so a full refresh takes over when about a fifth of a source is updated. */
    private static final double LARGE_SHARE = 2.5;

    private static final Refresh.Outcome UNCHANGED = new Refresh.Outcome(RowCounts.ZERO, Optional.empty());

    static String muchChanged(final Relation source) {
        return "so much of %s changed that this is cheaper".formatted(source);
    }

    /** @param divider empty only for a query that has totals */
    Refresh.Outcome refresh(final Optional<Divider> divider) {
        final Optional<RunningTotals> totals =
                analysis.totals().map(found -> new RunningTotals(difference, found, capture(found.source())));
        return totals.filter(RunningTotals::exist).map(this::advance).orElseGet(() -> recompute(divider, totals));
    }

    private Refresh.Outcome advance(final RunningTotals totals) {
        final Relation source = totals.totals().source();
        final long batches = head(source).batch() - cursor(source).batch();
        if (batches == 0) {
            return UNCHANGED;
        }
        // No single batch is large, or it would have been passed over.
        if (batches > 1 && isLargeShare(source, new Tables(warehouse()).count(changesAsItem(source)))) {
            return inFull(muchChanged(source));
        }
        return followed(totals.advance(cursor(source), head(source), () -> missedNothing(Set.of())), Optional.empty());
    }

    private Refresh.Outcome recompute(final Optional<Divider> divider, final Optional<RunningTotals> totals) {
        final Map<Relation, String> changes = new LinkedHashMap<>();
        long total = 0;
        for (final Relation source : analysis.sources()) {
            final OptionalLong counted = countChanges(source);
            final long count = counted.orElse(Long.MAX_VALUE);
            if (count > 0
                    && divider.filter(by -> by.unbounded().contains(source)).isPresent()) {
                return inFull("a change to %s can touch any of its rows".formatted(source));
            }
            if (counted.isEmpty() || isLargeShare(source, count)) {
                return inFull(muchChanged(source));
            }
            if (count > 0 || !seesOneSnapshot()) {
                changes.put(source, changes(source));
            }
            total += count;
        }
        if (total == 0) {
            return UNCHANGED;
        }
        final Optional<TouchedRows> touched = divider.map(by -> new TouchedRows(difference, by, changes))
                .filter(rows -> !rows.areTooMany(analysis.sources()));
        if (touched.isPresent()) {
            return followed(
                    touched.get()
                            .refresh(() -> missedNothing(divider.orElseThrow().unbounded()), watch),
                    Optional.empty());
        }
        return totals.filter(RunningTotals::wouldPay)
                .map(started -> followed(
                        started.start(head(started.totals().source()), () -> missedNothing(Set.of())),
                        Optional.of("it starts the running totals that later changes are added to")))
                .orElseGet(() -> inFull("the changes touch so many of its rows that this is cheaper"));
    }

    private boolean isLargeShare(final Relation source, final long changes) {
        return changes > TouchedRows.FEW_ROWS
                && !RowLimits.reaches(warehouse(), source, (long) (changes * LARGE_SHARE));
    }

    private Refresh.Outcome followed(final Optional<RowCounts> rows, final Optional<String> whyFull) {
        return rows.map(counts -> new Refresh.Outcome(counts, whyFull))
                .orElseGet(() -> inFull("a source changed in a way that cannot be followed"));
    }

    private Refresh.Outcome inFull(final String reason) {
        return new Refresh.Outcome(full.get(), Optional.of(reason));
    }

    /**
     * Asked after the rows were computed, so it covers all that their statement saw.
     *
     * @param unbounded the sources that must not have changed at all
     */
    private boolean missedNothing(final Set<Relation> unbounded) {
        return analysis.schema().viewsAreUnchanged()
                && (seesOneSnapshot()
                        || analysis.sources().stream()
                                .allMatch(source -> capture(source).isIntact(analysis, source)
                                        && (!unbounded.contains(source)
                                                || countChanges(source).equals(OptionalLong.of(0)))
                                        && capture(source)
                                                .position(before.cursor(source))
                                                .complete()));
    }

    /** Changes that a scan has found are paid for already, so they are never too many to count. */
    private OptionalLong countChanges(final Relation source) {
        final String changes = changesAsItem(source);
        return seesOneSnapshot()
                ? OptionalLong.of(new Tables(warehouse()).count(changes))
                : RefreshCost.countIfCheap(
                        warehouse(),
                        changes,
                        () -> RefreshCost.of(warehouse(), analysis.sources(), difference.table()));
    }

    private String changesAsItem(final Relation source) {
        return "(\n%s\n) AS changes".formatted(changes(source));
    }

    private String changes(final Relation source) {
        return capture(source).changes(analysis.needed(source), cursor(source));
    }

    private Cursor cursor(final Relation source) {
        return before.cursor(source).orElseThrow();
    }

    private Cursor head(final Relation source) {
        return Objects.requireNonNull(positions.get(source)).head();
    }

    private SharedCapture capture(final Relation source) {
        return new SharedCapture(warehouse(), difference.table(), source.identity());
    }

    private boolean seesOneSnapshot() {
        return Captures.of(warehouse().dialect()).seesOneSnapshot();
    }

    private Warehouse warehouse() {
        return difference.warehouse();
    }
}
