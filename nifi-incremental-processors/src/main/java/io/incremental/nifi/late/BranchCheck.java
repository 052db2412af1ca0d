package io.incremental.nifi.late;

import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which of one branch's recorded ranges are read again. */
final class BranchCheck {
    /** A run compares whole rows in this many of the newest ranges, and in about as many old ones. */
    private static final int WHOLE_RANGES = 2;
    /** Bounds the size of the window's condition. What is left over is the next run's. */
    private static final int MAX_REREADS = 64;

    private final RangeLedger ledger;
    private final RangeSource source;
    private final RangeLedger.Entry entry;
    private final FeedState state;
    private final boolean partial;
    private final NavigableMap<Long, RecordedRange> whole = new TreeMap<>();
    private final NavigableMap<Long, RecordedRange> light = new TreeMap<>();
    private final NavigableMap<Long, Past.Reread> differing = new TreeMap<>();
    private final List<Past.Hold> holds = new ArrayList<>();
    private List<RecordedRange> held = List.of();
    private Map<String, Past.Seen> seen = Map.of();
    private boolean dense;
    private long sweep;
    private RangeSource.Finding found = new RangeSource.Finding(Map.of(), null, 0);

    /** With {@code partial}, the source may be showing none of this branch's rows. */
    BranchCheck(
            final RangeLedger ledger, final RangeSource source, final RangeLedger.Entry entry, final boolean partial) {
        this.ledger = ledger;
        this.source = source;
        this.entry = entry;
        this.state = entry.state();
        this.partial = partial;
    }

    boolean waits() {
        return !state.holds().isEmpty();
    }

    boolean grows() {
        return found.newest() != null && !found.newest().equals(state.frontier());
    }

    /** The transactions must have been looked at first: the probe then sees the rows of those that have ended. */
    RangeSource.Probe probe(final Optional<OpenTransactions> open) {
        final List<RecordedRange> recent = entry.recentRanges();
        recent.reversed().stream().limit(WHOLE_RANGES).forEach(this::checkWhole);
        chooseSweep();
        release(open).ifPresent(slot -> held = readFrom(slot));
        held.forEach(this::checkWhole);
        recent.stream()
                .filter(range -> !whole.containsKey(range.slot()))
                .forEach(range -> light.put(range.slot(), range));
        return new RangeSource.Probe(
                entry.suffix(), ranges(whole.values()), ranges(light.values()), true, state.frontier());
    }

    void compare(final RangeSource.Finding finding) {
        found = finding;
        final Map<Long, Checksum> now = new HashMap<>();
        long gained = 0;
        for (final RecordedRange range :
                Stream.concat(whole.values().stream(), light.values().stream()).toList()) {
            final Checksum checksum = finding.at(now.size());
            now.put(range.slot(), checksum);
            gained += checksum.rows() - range.checksum().rows();
            final boolean same = whole.containsKey(range.slot())
                    ? checksum.equals(range.checksum())
                    : checksum.hasSameWatermarks(range.checksum());
            if ((!same || (range.adopted() && whole.containsKey(range.slot()))) && !(partial && checksum.rows() == 0)) {
                readAgain(range, checksum);
            }
        }
        if (finding.pastRows() > state.pastRows() + Math.max(0, gained)) {
            findGrowth();
        }
        uncommitted(source, entry.suffix(), held, range -> now.getOrDefault(range.slot(), Checksum.EMPTY))
                .ifPresent(holds::add);
    }

    /**
     * Notes the open transactions to wait for. Call it after the probe: a row below the newest one that is still
     * invisible belongs to one of them. One that is not noted yet began after the frontier was set, so it matters only
     * from there on.
     */
    void await(final OpenTransactions open) {
        final List<String> fresh =
                open.names().stream().filter(name -> !isHeld(holds, name)).toList();
        if (grows() && !fresh.isEmpty()) {
            holds.add(new Past.Hold(state.nextSlot(), fresh));
        }
    }

    /** Compares every range if a table upstream has changed old rows. Call it after {@link #compare}. */
    void follow(final UpstreamCheck upstream) {
        final UpstreamCheck.Verdict verdict = upstream.check(entry, grows() ? found.newest() : state.frontier());
        seen = verdict.seen();
        if (!verdict.compareAll()) {
            return;
        }
        final List<RecordedRange> all = ledger.readWhole(entry, false).ranges();
        final Map<RecordedRange, Checksum> now = new LinkedHashMap<>();
        for (int first = 0; first < all.size(); first += RangeLedger.RANGES_PER_PAGE) {
            final List<RecordedRange> page =
                    all.subList(first, Math.min(all.size(), first + RangeLedger.RANGES_PER_PAGE));
            final RangeSource.Finding finding = source.check(
                            List.of(new RangeSource.Probe(entry.suffix(), ranges(page), List.of(), false, null)))
                    .getFirst();
            IntStream.range(0, page.size()).forEach(index -> now.put(page.get(index), finding.at(index)));
        }
        if (partial && found.newest() == null && now.values().stream().allMatch(checksum -> checksum.rows() == 0)) {
            // The source may be hiding this branch, so the comparison is still to be made.
            seen = state.upstream();
            return;
        }
        now.forEach((range, checksum) -> {
            if (!checksum.equals(range.checksum())) {
                readAgain(range, checksum);
            }
        });
        closeGaps(now);
    }

    /** No change may wait for another run, so the ranges in the smallest gaps are read too until few spans are left. */
    private void closeGaps(final Map<RecordedRange, Checksum> now) {
        final List<Past.Reread> spans = joined();
        if (spans.size() <= MAX_REREADS) {
            return;
        }
        final NavigableMap<Long, RecordedRange> bySlot = new TreeMap<>();
        now.keySet().forEach(range -> bySlot.put(range.slot(), range));
        IntStream.range(1, spans.size())
                .mapToObj(index -> bySlot.subMap(
                                spans.get(index - 1).nextSlot(),
                                spans.get(index).slot())
                        .values())
                .sorted(Comparator.comparingInt(Collection::size))
                .limit(spans.size() - MAX_REREADS / 2)
                .flatMap(Collection::stream)
                .forEach(range -> readAgain(range, now.getOrDefault(range, Checksum.EMPTY)));
        dense = true;
    }

    Past.Branch result(final @Nullable String watermark, final boolean restart, final List<String> unread) {
        final List<Past.Reread> rereads = joined();
        if (rereads.size() > MAX_REREADS) {
            holds.add(new Past.Hold(rereads.get(MAX_REREADS).slot(), List.of()));
        }
        final long pastRows = partial && found.pastRows() == 0 ? state.pastRows() : found.pastRows();
        return new Past.Branch(
                entry.suffix(),
                watermark,
                state.revision(),
                state.identity(),
                restart,
                state.frontier(),
                grows() ? found.newest() : null,
                unread,
                rereads.stream().limit(MAX_REREADS).toList(),
                holds,
                pastRows,
                sweep == entry.sweep() ? null : sweep,
                grows()
                        || !rereads.isEmpty()
                        || !holds.equals(state.holds())
                        || pastRows != state.pastRows()
                        || state.resume() != null
                        || !seen.equals(state.upstream()),
                seen);
    }

    /** Asks for a later check, from the first range in which the source has uncommitted rows. */
    static Optional<Past.Hold> uncommitted(
            final RangeSource source,
            final String suffix,
            final List<RecordedRange> ranges,
            final Function<RecordedRange, Checksum> committed) {
        final List<RecordedRange> newest =
                ranges.subList(Math.max(0, ranges.size() - RangeLedger.RANGES_PER_PAGE), ranges.size());
        return newest.isEmpty()
                ? Optional.empty()
                : source.checkUncommitted(RangeSource.Probe.light(suffix, ranges(newest)))
                        .flatMap(dirty -> IntStream.range(0, newest.size())
                                .filter(index -> !dirty.at(index).hasSameWatermarks(committed.apply(newest.get(index))))
                                .mapToObj(
                                        index -> new Past.Hold(newest.get(index).slot(), List.of()))
                                .findFirst());
    }

    /** The sweep covers the recent ranges too, because otherwise only their watermarks are compared. */
    private void chooseSweep() {
        final List<RecordedRange> ahead = new ArrayList<>(entry.sweepRanges());
        final long reached =
                ahead.isEmpty() ? entry.afterSweep() : ahead.getLast().nextSlot();
        if (reached >= entry.recent()) {
            entry.recentRanges().stream()
                    .filter(range -> range.slot() >= entry.sweep() && !whole.containsKey(range.slot()))
                    .forEach(ahead::add);
        }
        long rows = 0;
        for (final RecordedRange range : ahead) {
            if (rows >= WHOLE_RANGES * source.rangeRows()) {
                sweep = range.slot();
                return;
            }
            checkWhole(range);
            rows += range.checksum().rows();
        }
        sweep = reached >= entry.recent() ? 0 : reached;
    }

    /** Keeps the holds of transactions that are still open, and gives the lowest slot of those that have ended. */
    private OptionalLong release(final Optional<OpenTransactions> open) {
        final List<Long> due = new ArrayList<>();
        for (final Past.Hold hold : state.holds()) {
            final List<String> left = hold.transactions().stream()
                    .filter(name -> open.filter(now -> now.includes(name)).isPresent())
                    .toList();
            if (left.isEmpty() || left.size() < hold.transactions().size()) {
                due.add(hold.slot());
            }
            if (!left.isEmpty()) {
                holds.add(new Past.Hold(hold.slot(), left));
            }
        }
        final OptionalLong lowest = due.stream().mapToLong(Long::longValue).min();
        final List<String> heirs = open.map(OpenTransactions::prepared).orElse(List.of()).stream()
                .filter(name -> !isHeld(state.holds(), name))
                .toList();
        if (lowest.isPresent() && !heirs.isEmpty()) {
            holds.add(new Past.Hold(lowest.getAsLong(), heirs));
        }
        return lowest;
    }

    /** The source has more old rows than the checked ranges explain, so every range is counted. */
    private void findGrowth() {
        ledger.forEachPage(entry, ranges -> {
            final RangeSource.Finding counted = source.check(
                            List.of(RangeSource.Probe.light(entry.suffix(), ranges(ranges))))
                    .getFirst();
            for (int index = 0; index < ranges.size(); index++) {
                if (counted.at(index).rows() > ranges.get(index).checksum().rows()) {
                    readAgain(ranges.get(index), counted.at(index));
                }
            }
        });
    }

    private List<RecordedRange> readFrom(final long slot) {
        final List<RecordedRange> ranges = ledger.readFrom(entry, slot);
        if (ranges.size() == RangeLedger.RANGES_PER_PAGE) {
            holds.add(new Past.Hold(ranges.getLast().nextSlot(), List.of()));
        }
        return ranges;
    }

    private void checkWhole(final RecordedRange range) {
        whole.put(range.slot(), range);
    }

    private void readAgain(final RecordedRange range, final Checksum now) {

        differing.put(
                range.slot(),
                new Past.Reread(
                        range.slot(),
                        range.nextSlot(),
                        range.range(),
                        range.recordedAt(),
                        range.checksum().rows(),
                        now.rows(),
                        range.adopted()));
    }

    /** Neighbours are cut anew together, which joins the ranges that have lost most of their rows. */
    private List<Past.Reread> joined() {
        final List<Past.Reread> joined = new ArrayList<>();
        for (final Past.Reread next : differing.values()) {
            if (joined.isEmpty()
                    || joined.getLast().nextSlot() != next.slot()
                    || (joined.getLast().grown() != next.grown() && !(dense && !next.adopted()))
                    || joined.getLast().adopted() != next.adopted()) {
                joined.add(next);
            } else {
                final Past.Reread first = joined.removeLast();
                joined.add(new Past.Reread(
                        first.slot(),
                        next.nextSlot(),
                        new Window.Range(first.range().from(), next.range().to()),
                        next.recordedAt(),
                        first.recordedRows() + next.recordedRows(),
                        first.rows() + next.rows(),
                        next.adopted()));
            }
        }
        return joined;
    }

    private static boolean isHeld(final List<Past.Hold> among, final String name) {
        return among.stream().anyMatch(hold -> hold.transactions().contains(name));
    }

    private static List<Window.Range> ranges(final Collection<RecordedRange> recorded) {
        return recorded.stream().map(RecordedRange::range).toList();
    }
}
