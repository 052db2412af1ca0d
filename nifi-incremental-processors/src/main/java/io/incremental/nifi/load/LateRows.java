package io.incremental.nifi.load;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.RangeLedger;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.Recording;
import io.incremental.nifi.late.SummedRanges;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A load's part in finding late rows: it keeps out old rows that are not late, and stores what it has read. */
final class LateRows implements Recall {

    private final RunContext context;
    private final LoadTables tables;
    private final LoadPlan plan;
    private final Window window;
    private final Past past;
    private final Column watermark;
    private final WindowFilter filter;
    private final Erasures erasures;
    private final RangeSource source;
    private final Recording recording;
    private boolean cleared;

    LateRows(
            final RunContext context,
            final LoadPlan plan,
            final Window window,
            final Past past,
            final RangeSource source) {
        this.context = context;
        this.tables = plan.tables();
        this.plan = plan;
        this.window = window;
        this.past = past;
        this.watermark = plan.batch().watermark().orElseThrow();
        this.filter = new WindowFilter(context.dialect(), watermark, window.starts(), false);
        this.erasures = new Erasures(context, plan);
        this.source = source;
        this.recording = new Recording(context, tables.table().name(), source, past);
    }

    @Override
    public void defineTables() {
        if (!tables.ranges().exists()) {
            new RangeLedger(context, tables.table().name()).create();
        }
        erasures.define();
    }

    @Override
    public boolean isIdle() {
        return recording.isIdle()
                && past.branches().stream().noneMatch(this::isUnrecognised)
                && tables.loaded().exists()
                && plan.slice().equals(Slice.WHOLE);
    }

    @Override
    public boolean continuesTable() {
        return past.branches().stream().anyMatch(branch -> branch.mark() != null);
    }

    /** A backlog is summed up with its first slice. */
    @Override
    public void beforeReading() {
        if (plan.slice().after() == null) {
            recording.sumUp();
        }
    }

    @Override
    public void replacing(final String rows) {
        erasures.forget(rows);
    }

    @Override
    public void clearing(final String rows) {
        cleared = true;
        erasures.forget(rows);
    }

    /** Takes the insert away from each row that lies behind the watermark and is not late. */
    @Override
    public void review(final ChangeSet changes) {
        if (Groups.replaceKeylessRows(plan)) {
            return;
        }
        if (!tables.loaded().exists()
                || past.branches().stream().anyMatch(branch -> branch.identity().isEmpty())) {
            erasures.rememberHeld();
        }
        if (plan.slice().after() == null && past.branches().stream().anyMatch(this::isUnrecognised)) {
            erasures.rememberWritten("TRUE");
        }
        if (readsPast()) {
            keepOldRowsOut(changes);
        }
    }

    private void keepOldRowsOut(final ChangeSet changes) {
        final String behind = behind();
        erasures.withholdErased(changes, behind);
        if (plan.key().isEmpty()) {
            erasures.withholdUnlisted(changes, behind);
        }
        if (plan.key().isEmpty() && !past.shared() && !Corrections.apply(plan)) {
            withholdChanged(changes, Erasures.arrivals(behind), behind);
        }
        for (final Past.Branch branch : past.branches()) {
            branch.rereads().stream()
                    .filter(reread -> reread.adopted() || isUnrecognised(branch))
                    .forEach(reread -> keepOldGaps(changes, branch, reread));
        }
        report(changes, behind);
    }

    /** Keyless rows at the frontier are read again by each run, so they are remembered once it has passed them. */
    @Override
    public void remember(final ChangeSet changes, final Tally tally) {
        if (Groups.replaceKeylessRows(plan)) {
            return;
        }
        final boolean keyless = plan.key().isEmpty();
        final String passed = branches(branch ->
                branch.newest() == null ? List.of() : List.of(new Window.Range(branch.frontier(), branch.newest())));
        final boolean passes = keyless && !passed.isEmpty() && tally.count(Action.SKIP::equals) > 0;
        if (passes || tally.count(Erasures.FIRST_SEEN::contains) > 0) {
            erasures.rememberClassified(
                    changes,
                    "INCR_ACTION IN (%s) AND (%s)%s"
                            .formatted(
                                    Action.list(Erasures.FIRST_SEEN),
                                    memorable(),
                                    passes ? " OR INCR_ACTION = 'SKIP' AND (" + passed + ")" : ""));
        }
    }

    @Override
    public void rememberWritten(final String rows) {
        erasures.rememberWritten("%s AND (%s)".formatted(rows, memorable()));
    }

    private String memorable() {
        if (!plan.key().isEmpty()) {
            return "TRUE";
        }
        final String settled = branches(branch -> Optional.ofNullable(branch.newest())
                .or(() -> Optional.ofNullable(branch.frontier()))
                .map(frontier -> List.of(new Window.Range(null, frontier)))
                .orElse(List.of()));
        return settled.isEmpty() ? "FALSE" : settled;
    }

    @Override
    public void store() {
        final Recording.Loaded loaded = new Recording.Loaded(
                watermark.name(), plan.identity().names(), plan.slice().upTo(), cleared);
        context.onWritten(isIdle() && !cleared ? recording::moveSweeps : () -> record(loaded));
    }

    private void record(final Recording.Loaded loaded) {
        recording.store(loaded);
        context.relayOf(window.view())
                .ifPresent(relay -> relay.outdate(
                        SummedRanges.CHECK_STAGE,
                        recording.nextCheck(new WarehouseRanges(
                                context, relay.source().toString(), past.columns(), past.watermark(), window.zone()))));
    }

    /** The key has changed, or a table without one has lost a column. */
    private boolean isUnrecognised(final Past.Branch branch) {
        return branch.remembersOtherThan(plan.identity().names());
    }

    private boolean readsPast() {
        return past.branches().stream()
                .anyMatch(branch -> branch.mark() != null
                        && (!branch.ranges().isEmpty()
                                || !branch.mark().equals(window.starts().get(branch.suffix()))));
    }

    /** The condition for rows behind the watermark. Those in a reload's range don't count: the user asked for them. */
    private String behind() {
        final String behind =
                branches(branch -> branch.mark() == null ? List.of() : List.of(new Window.Range(null, branch.mark())));
        return plan.reload().isEmpty() ? behind : "(%s) AND NOT %s".formatted(behind, plan.reloaded());
    }

    private String branches(final Function<Past.Branch, List<Window.Range>> ranges) {
        return String.join(" OR ", filter.byBranch(past, ranges, window.branched()));
    }

    private void withholdChanged(final ChangeSet changes, final String arrivals, final String behind) {
        final String place = context.ranges().fingerprint(Corrections.place(plan));
        final String unchanged = context.render(
                "loaded/same-count",
                Map.of(
                        "place", place,
                        "changes", changes.scratch(),
                        "table", tables.table().name(),
                        "behind", behind,
                        "inWindow", filter.of(window)));
        final long changed = changes.withhold(
                "Keep Changed Rows Out", "%s AND %s IN (\n%s\n)".formatted(arrivals, place, unchanged));
        if (changed > 0) {
            context.warn(Plural.format(
                    changed,
                    "%d old {row|rows} of %s {has|have} changed in the source. The table has no key,"
                            + " so it keeps {it as it was|them as they were} loaded. Set Business Key to follow"
                            + " updates.",
                    changed,
                    window.table()));
        }
    }

    /**
     * Nothing remembers which rows of these ranges the table was given. Only the number of rows that the source has
     * gained there tells whether those that the table lacks are late or were erased.
     */
    private void keepOldGaps(final ChangeSet changes, final Past.Branch branch, final Past.Reread reread) {
        final String lacking = "%s AND %s"
                .formatted(
                        erasures.unheld(changes, behind()),
                        filter.within(List.of(reread.range()), branch.suffix(), window.branched()));
        final long missing = count("Count Missing Rows", changes, lacking);
        if (missing == 0) {
            return;
        }
        final long gained = Math.max(0, reread.rows() - reread.recordedRows());
        if (source.count(branch.suffix(), reread.range()) > Math.max(reread.rows(), reread.recordedRows())) {
            throw Failure.badData(
                    "The source gained old rows while it was first compared with %s.".formatted(window.table()),
                    "Start the job again.");
        }
        if (gained == 0) {
            erasures.rememberClassified(changes, lacking);
            changes.withhold("Keep Missing Rows Out", lacking);
            context.warn(Plural.format(
                    missing,
                    "%s already lacked %d old {row|rows} of its source when its ranges were first"
                            + " recorded. {It|They} may have been erased, so {it stays|they stay} out. A reload"
                            + " brings {it|them} in.",
                    window.table(),
                    missing));
        } else if (missing > gained) {
            throw Failure.badData(
                    ("%s lacks %d old rows of its source, of which %d came late. The others may have been erased,"
                                    + " and nothing tells which they are.")
                            .formatted(window.table(), missing, gained),
                    ("Run the job once with %sreloadto=%s, which loads them all. Then erase again those that"
                                    + " must stay out.")
                            .formatted(
                                    reread.range().from() == null
                                            ? ""
                                            : "reloadfrom=" + reread.range().from() + " and ",
                                    reread.range().to()));
        }
    }

    private long count(final String stage, final ChangeSet changes, final String condition) {
        final String query = "SELECT 1 AS FOUND FROM %s WHERE %s".formatted(changes.scratch(), condition);
        return context.readBack(stage, "query/count", Map.of("query", query)).stream()
                .mapToLong(row -> row.number(0))
                .sum();
    }

    private void report(final ChangeSet changes, final String behind) {
        final long late =
                count("Count Late Rows", changes, "INCR_ACTION NOT IN ('SKIP', 'WITHHOLD') AND (%s)".formatted(behind));
        if (late > 0) {
            context.inform(Plural.format(
                    late,
                    "%d {row|rows} from behind the watermark {was|were} new to %s, and {is|are} loaded.",
                    late,
                    window.table()));
        }
    }
}
