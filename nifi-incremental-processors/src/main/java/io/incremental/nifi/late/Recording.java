package io.incremental.nifi.late;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stores the checksums of the ranges that a load has read. They are computed before the load reads the rows, so a row
 * that arrives in between makes its range differ again, and none is counted without being read.
 */
public final class Recording {
    private static final Duration IDLE_FEED = Duration.ofDays(90);

    private final RunContext context;
    private final RangeSource source;
    private final Past past;
    private final RangeLedger ledger;
    private final Map<String, Survey> surveys = new HashMap<>();
    /** Each branch as the next run will find it, with its recent ranges. */
    private final Map<String, RangeLedger.Entry> left = new HashMap<>();

    private record Survey(List<RecordedRange> reread, List<RangeSource.Piece> fresh, List<Past.Hold> holds) {}

    /**
     * The load that is stored.
     *
     * @param watermark the watermark's name in the table
     * @param identity the columns by which the table's rows are remembered
     * @param sliceEnd where the load stops, if more slices follow
     * @param cleared whether a reload has removed rows
     */
    public record Loaded(
            String watermark,
            List<String> identity,
            @Nullable String sliceEnd,
            boolean cleared) {}

    public Recording(final RunContext context, final Relation table, final RangeSource source, final Past past) {
        this.context = context;
        this.source = source;
        this.past = past;
        this.ledger = new RangeLedger(context, table);
    }

    public boolean isIdle() {
        return past.branches().stream().noneMatch(Past.Branch::changed);
    }

    public void sumUp() {
        for (final Past.Branch branch : past.branches()) {
            final List<RecordedRange> reread = branch.rereads().stream()
                    .flatMap(span -> RecordedRange.of(source.cut(branch.suffix(), span.range()), span, false).stream())
                    .toList();
            final List<RangeSource.Piece> fresh =
                    branch.newest() == null ? List.of() : source.cut(branch.suffix(), fresh(branch));
            // These slots count from the frontier, which is read under the table's lock.
            final List<Past.Hold> holds = branch.newest() == null
                    ? List.of()
                    : BranchCheck.uncommitted(
                                    source,
                                    branch.suffix(),
                                    RecordedRange.after(0, fresh, fresh(branch), 0, false),
                                    RecordedRange::checksum)
                            .stream()
                            .toList();
            surveys.put(branch.suffix(), new Survey(reread, fresh, holds));
        }
    }

    /** All that an idle run has to store. */
    public void moveSweeps() {
        past.branches().forEach(this::moveSweep);
    }

    /** Call it in the load's transaction. A state that another run has changed meanwhile is left to the next check. */
    public void store(final Loaded load) {
        final List<RangeLedger.Entry> stored = ledger.read(past.feed());
        ledger.forget(stored.stream().filter(entry -> isOutdated(entry, load)).toList());
        for (final Past.Branch branch : past.branches()) {
            final Optional<RangeLedger.Entry> entry = stored.stream()
                    .filter(found ->
                            found.feed().equals(past.feed()) && found.suffix().equals(branch.suffix()))
                    .findFirst();
            entry.ifPresent(found -> left.put(branch.suffix(), found));
            final String revision = entry.map(found -> found.state().revision()).orElse("");
            final Survey survey = surveys.get(branch.suffix());
            if (survey == null) {
                entry.filter(found -> revision.equals(revision(branch)))
                        .ifPresent(found -> ledger.write(found.resumingAt(load.sliceEnd()), false));
            } else if (!branch.changed() && load.sliceEnd() == null && !branch.remembersOtherThan(load.identity())) {
                moveSweep(branch);
            } else if (branch.restart() || (entry.isPresent() && revision.equals(branch.revision()))) {
                store(
                        branch,
                        entry.filter(found -> !branch.restart()).map(found -> carryOver(found, branch, load)),
                        survey,
                        load);
            }
        }
    }

    private void store(
            final Past.Branch branch,
            final Optional<RangeLedger.Entry> stored,
            final Survey survey,
            final Loaded load) {
        final NavigableMap<Long, RecordedRange> written = new TreeMap<>();
        survey.reread().forEach(range -> written.put(range.slot(), range));
        final NavigableMap<Long, RecordedRange> recent = new TreeMap<>();
        stored.ifPresent(entry -> entry.recentRanges().forEach(range -> recent.put(range.slot(), range)));
        branch.rereads()
                .forEach(span -> recent.subMap(span.slot(), span.nextSlot()).clear());
        final long recentSlot = stored.map(RangeLedger.Entry::recent).orElse(0L);
        survey.reread().stream()
                .filter(range -> range.nextSlot() > recentSlot)
                .forEach(range -> recent.put(range.slot(), range));

        final long end = stored.map(entry -> entry.state().nextSlot()).orElse(0L);
        for (final RecordedRange range : grown(branch, end, survey.fresh(), recent)) {
            written.put(range.slot(), range);
            recent.put(range.slot(), range);
        }
        final long freshRows = survey.fresh().stream()
                .mapToLong(piece -> piece.checksum().rows())
                .sum();
        final FeedState state = new FeedState(
                revision(branch),
                past.watermark(),
                load.watermark(),
                past.adopted(),
                branch.newest() == null ? branch.frontier() : branch.newest(),
                recent.isEmpty() ? end : recent.lastEntry().getValue().nextSlot(),
                load.sliceEnd(),
                holds(branch, survey, end, load),
                source.countsCheaply() ? branch.pastRows() + freshRows : 0,
                load.identity(),
                Instant.now().getEpochSecond(),
                branch.upstream());
        final RangeLedger.Entry entry = new RangeLedger.Entry(
                past.feed(),
                branch.suffix(),
                state,
                new WatermarkOrder(past.watermark().kind()).recentSlot(List.copyOf(recent.values())),
                Objects.requireNonNullElse(
                        branch.sweep(), stored.map(RangeLedger.Entry::sweep).orElse(0L)),
                List.copyOf(written.values()));
        ledger.write(entry, branch.restart());
        left.put(branch.suffix(), entry.with(state, List.copyOf(recent.values())));
    }

    /** After {@link #store}: the SQL with which the next run will check the source, unless it sweeps older ranges. */
    public Optional<String> nextCheck(final WarehouseRanges checked) {
        final List<RangeSource.Probe> probes = new ArrayList<>();
        for (final Past.Branch branch : past.branches()) {
            final RangeLedger.Entry entry = left.get(branch.suffix());
            if (entry == null || entry.recent() > 0 || !entry.state().holds().isEmpty()) {
                return Optional.empty();
            }
            probes.add(new BranchCheck(ledger, checked, entry, false).probe(Optional.empty()));
        }
        return Optional.of(context.render(SummedRanges.CHECK_TEMPLATE, checked.checkModel(probes)));
    }

    private static List<Past.Hold> holds(
            final Past.Branch branch, final Survey survey, final long end, final Loaded load) {
        final List<Past.Hold> holds = new ArrayList<>(branch.holds());
        survey.holds().forEach(hold -> holds.add(new Past.Hold(end + hold.slot(), List.of())));
        if (branch.remembersOtherThan(load.identity())) {
            holds.add(Past.Hold.AT_ONCE);
        }
        return holds;
    }

    private RangeLedger.Entry carryOver(final RangeLedger.Entry entry, final Past.Branch branch, final Loaded load) {
        if (!branch.remembersOtherThan(load.identity())) {
            return entry;
        }
        final RangeLedger.Entry adopted = ledger.readWhole(entry, true);
        ledger.write(adopted, true);
        return adopted;
    }

    /** Another feed starts over if its rows have left the table, or it has brought none for months. */
    private boolean isOutdated(final RangeLedger.Entry entry, final Loaded load) {
        return !entry.feed().equals(past.feed())
                && (entry.state().storedAt() < Instant.now().minus(IDLE_FEED).getEpochSecond()
                        || past.branches().stream()
                                .anyMatch(branch -> branch.suffix().equals(entry.suffix())
                                        && (branch.mark() == null || load.cleared())));
    }

    /** The ranges past the frontier. The first joins the last one before it while that is small. */
    private List<RecordedRange> grown(
            final Past.Branch branch,
            final long end,
            final List<RangeSource.Piece> pieces,
            final NavigableMap<Long, RecordedRange> before) {
        if (branch.newest() == null) {
            return List.of();
        }
        final long now = branch.restart() || past.watermark().kind().isTemporal()
                ? 0
                : Instant.now().getEpochSecond();
        final List<RecordedRange> ranges = new ArrayList<>(RecordedRange.after(end, pieces, fresh(branch), now, false));
        final RecordedRange last = before.isEmpty() ? null : before.lastEntry().getValue();
        if (last != null && !last.adopted() && last.checksum().rows() < source.rangeRows()) {
            ranges.set(0, last.followedBy(ranges.getFirst()));
        }
        return ranges;
    }

    private void moveSweep(final Past.Branch branch) {
        final Long slot = branch.sweep();
        if (slot != null) {
            ledger.moveSweep(past.feed(), branch.suffix(), slot);
        }
    }

    private String revision(final Past.Branch branch) {
        final String last = branch.revision();
        final long count = last.isEmpty() ? 0 : Long.parseLong(last.substring(last.lastIndexOf('/') + 1));
        return context.run().id() + "/" + (count + 1);
    }

    private static Window.Range fresh(final Past.Branch branch) {
        return new Window.Range(branch.frontier(), branch.newest());
    }
}
