package io.incremental.nifi.late;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares a source's past with what one feed of a table has read of it. */
public record PastCheck(RunContext context, RangeSource source, Feed feed, UpstreamCheck upstream) {
    public PastCheck(final RunContext context, final RangeSource source, final Feed feed) {
        this(context, source, feed, UpstreamCheck.none(context, feed.log()));
    }
    /**
     * What loads a table.
     *
     * @param name tells it from the table's other feeds
     * @param ledger the table's ledger of ranges
     * @param log the table's log
     * @param watermark the source's column
     * @param columns the columns of the window's view
     * @param partial whether the source may be leaving some branches out
     * @param ranBefore whether the feed may have loaded the table before it had a ledger
     */
    public record Feed(
            String name,
            Relation table,
            Description ledger,
            Description log,
            Column watermark,
            List<Column> columns,
            boolean partial,
            boolean ranBefore) {
        boolean hasLoads(final RunContext context, final String filter) {
            return log.exists() && new TableSql(context, log.name()).anyRow("Look For Loads", filter);
        }
    }

    /** Where each branch's window starts for this feed, and what it holds from before. */
    public record Result(Map<String, String> starts, Past past) {}

    /** The watermarks are the table's, in the source's form. A branch that has none is read whole. */
    public Result run(final List<String> suffixes, final Map<String, String> watermarks) {
        return run(suffixes, watermarks, stored());
    }

    /** Empty for a table that the user's own SQL fills from the view: only a load records ranges and erasures. */
    public Optional<Result> runIfLoaded(final List<String> suffixes, final Map<String, String> watermarks) {
        final List<RangeLedger.Entry> stored = stored();
        final boolean filledOtherwise = feed.ranBefore()
                && !watermarks.isEmpty()
                && stored.stream().allMatch(entry -> entry.state().identity().isEmpty())
                && !feed.hasLoads(context, "ROWS_INSERTED > 0 OR WINDOW_END IS NOT NULL");
        return filledOtherwise ? Optional.empty() : Optional.of(run(suffixes, watermarks, stored));
    }

    private List<RangeLedger.Entry> stored() {
        return feed.ledger().exists() ? upstream.readWith(new RangeLedger(context, feed.table()), feed) : List.of();
    }

    private Result run(
            final List<String> suffixes, final Map<String, String> watermarks, final List<RangeLedger.Entry> stored) {
        final RangeLedger ledger = new RangeLedger(context, feed.table());
        final Adoption adoption = new Adoption(context, source, feed, stored);
        final List<RangeLedger.Entry> entries = suffixes.stream()
                .map(suffix -> adoption.entry(suffix, Optional.ofNullable(watermarks.get(suffix))))
                .toList();
        final List<BranchCheck> checks = entries.stream()
                .map(entry -> new BranchCheck(ledger, source, entry, feed.partial()))
                .toList();
        check(checks);

        final Map<String, String> starts = new TreeMap<>();
        final List<Past.Branch> branches = new ArrayList<>();
        for (int index = 0; index < entries.size(); index++) {
            final RangeLedger.Entry entry = entries.get(index);
            final String watermark = watermarks.get(entry.suffix());
            final String frontier = entry.state().frontier();
            final List<String> unread = new ArrayList<>();
            if (watermark != null && frontier != null) {
                starts.put(entry.suffix(), watermark);
                Stream.concat(
                                Stream.of(frontier),
                                Stream.ofNullable(entry.state().resume()))
                        .forEach(from -> startBy(from, entry.suffix(), starts, unread));
            }
            checks.get(index).follow(upstream);
            branches.add(checks.get(index).result(watermark, frontier == null, unread));
        }
        branches.forEach(this::report);
        final boolean shared = stored.stream().anyMatch(entry -> !entry.feed().equals(feed.name()));
        return new Result(
                starts,
                new Past(
                        feed.name(),
                        feed.watermark(),
                        feed.columns(),
                        shared,
                        adoption.continues(),
                        branches,
                        upstream.result()));
    }

    private void check(final List<BranchCheck> checks) {
        if (checks.isEmpty()) {
            return;
        }
        final Optional<OpenTransactions> before =
                checks.stream().anyMatch(BranchCheck::waits) ? source.openTransactions() : Optional.empty();
        final List<RangeSource.Finding> findings =
                source.check(checks.stream().map(check -> check.probe(before)).toList());
        IntStream.range(0, checks.size()).forEach(index -> checks.get(index).compare(findings.get(index)));
        if (checks.stream().anyMatch(BranchCheck::grows)) {
            source.openTransactions().ifPresent(open -> checks.forEach(check -> check.await(open)));
        }
    }

    /** Another feed may have taken the table's watermark past the rows that this one has read. */
    private void startBy(
            final String from, final String suffix, final Map<String, String> starts, final List<String> unread) {
        final WatermarkOrder order = new WatermarkOrder(feed.watermark().kind());
        final String start = starts.getOrDefault(suffix, from);
        if (order.isAtLeast(from, start)) {
            return;
        }
        if (order.isAtLeast(start, from)) {
            starts.put(suffix, from);
        } else {
            unread.add(from);
        }
    }

    private void report(final Past.Branch branch) {
        final List<Past.Reread> changed =
                branch.rereads().stream().filter(reread -> !reread.passive()).toList();
        if (!changed.isEmpty()) {
            final String from = changed.getFirst().range().from();
            context.inform(Plural.format(
                    changed.size(),
                    "The source has changed behind the watermark%s. It is read again in %d {range|ranges},"
                            + " from %s to %s.",
                    branch.suffix().isEmpty() ? "" : " of branch " + branch.suffix(),
                    changed.size(),
                    from == null ? "its start" : from,
                    Objects.requireNonNullElse(changed.getLast().range().to(), "its end")));
        }
    }
}
