package io.incremental.nifi.late;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the state from which a feed goes on. A table that was loaded before its ranges were recorded is adopted: it
 * goes on at its watermark. The older rows that it lacks may have been erased on purpose, so they stay out.
 */
final class Adoption {
    private final RunContext context;
    private final RangeSource source;
    private final PastCheck.Feed feed;
    private final List<RangeLedger.Entry> own;
    private final RangeLedger ledger;
    private boolean created;
    private @Nullable Boolean continues;

    Adoption(
            final RunContext context,
            final RangeSource source,
            final PastCheck.Feed feed,
            final List<RangeLedger.Entry> stored) {
        this.context = context;
        this.source = source;
        this.feed = feed;
        this.own = stored.stream()
                .filter(entry -> entry.feed().equals(feed.name()))
                .toList();
        this.ledger = new RangeLedger(context, feed.table());
        this.created = feed.ledger().exists();
    }

    /** Whether the feed's branches that have a watermark and no state are adopted. Otherwise they are read whole. */
    boolean continues() {
        return Boolean.TRUE.equals(continues)
                || own.stream().anyMatch(entry -> entry.state().adopted());
    }

    /** An entry with no frontier stands for a branch that is read whole. */
    RangeLedger.Entry entry(final String suffix, final Optional<String> watermark) {
        final Optional<RangeLedger.Entry> stored =
                own.stream().filter(entry -> entry.suffix().equals(suffix)).findFirst();
        if (watermark.isPresent()
                && stored.filter(entry -> entry.state().follows(feed.watermark()))
                        .isPresent()) {
            return stored.get();
        }
        if (watermark.isPresent() && continues == null) {
            continues = !feed.ledger().exists() && !loadedByOthers();
        }
        final String revision = stored.map(entry -> entry.state().revision()).orElse("");
        // Ranges of another column say nothing about this one, and stay as they are until a load has committed.
        final boolean adopts = stored.map(entry ->
                        entry.state().watermark().name().equals(feed.watermark().name()))
                .orElseGet(this::continues);
        return watermark.isPresent() && adopts
                ? adopt(suffix, revision, watermark.get())
                : entry(suffix, revision, List.of(), List.of());
    }

    /** Another job's rows say nothing about this feed's. */
    private boolean loadedByOthers() {
        return feed.hasLoads(context, "ROWS_INSERTED > 0")
                && !(feed.ranBefore() && feed.hasLoads(context, "WINDOW_END IS NOT NULL"));
    }

    private RangeLedger.Entry adopt(final String suffix, final String revision, final String watermark) {
        final WatermarkOrder order = new WatermarkOrder(feed.watermark().kind());
        final Window.Range old = new Window.Range(null, order.shortlyBefore(watermark));
        final List<Past.Hold> holds = new ArrayList<>(List.of(Past.Hold.AT_ONCE));
        source.openTransactions()
                .filter(open -> !open.names().isEmpty())
                .ifPresent(open -> holds.add(new Past.Hold(0, open.names())));
        final List<RecordedRange> ranges = RecordedRange.after(0, source.cut(suffix, old), old, 0, true);
        BranchCheck.uncommitted(source, suffix, ranges, RecordedRange::checksum).ifPresent(holds::add);
        return context.onWritten(
                () -> store(entry(suffix, revision, ranges, holds)), () -> entry(suffix, revision, ranges, List.of()));
    }

    private RangeLedger.Entry store(final RangeLedger.Entry adopted) {

        final LoadLog log = new LoadLog(context, feed.table());
        if (!feed.log().exists()) {
            log.create();
        }
        context.define(feed.ledger().name(), () -> {
            if (!created) {
                ledger.create();
            }
            log.locked(() -> {
                ledger.write(adopted, true);
                return adopted;
            });
        });
        created = true;
        return ledger.read(feed.name()).stream()
                .filter(entry ->
                        entry.feed().equals(feed.name()) && entry.suffix().equals(adopted.suffix()))
                .findFirst()
                .orElse(adopted);
    }

    private RangeLedger.Entry entry(
            final String suffix, final String revision, final List<RecordedRange> ranges, final List<Past.Hold> holds) {
        final long rows =
                ranges.stream().mapToLong(range -> range.checksum().rows()).sum();
        final FeedState state = new FeedState(
                revision,
                feed.watermark(),
                feed.watermark().name(),
                continues(),
                ranges.isEmpty() ? null : ranges.getLast().high(),
                ranges.isEmpty() ? 0 : ranges.getLast().nextSlot(),
                null,
                holds,
                source.countsCheaply() ? rows : 0,
                List.of(),
                Instant.now().getEpochSecond(),
                Map.of());
        return new RangeLedger.Entry(
                feed.name(), suffix, state, new WatermarkOrder(feed.watermark().kind()).recentSlot(ranges), 0, ranges);
    }
}
