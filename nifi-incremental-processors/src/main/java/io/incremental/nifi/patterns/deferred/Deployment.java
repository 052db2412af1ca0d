package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.ChangeStream.Backlog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadPlan;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.patterns.deferred.DeferredMergeSpec.Redeployment;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The stream, the table and the hybrid view as they were found, and the stages that make them fit the settings. */
final class Deployment implements ScheduledTask.Deployable {

    /** Ends the digest of a view that leaves the pending rows out. */
    private static final String TABLE_ONLY = "+table";

    private final Target target;
    private final RunContext context;
    private final Journal journal;
    private final DeferredMergeSpec spec;
    private final ChangeStream stream;
    private final ChangeStream.Status status;
    private final Description view;
    private final boolean broken;
    private final String extras;
    private final List<Load> loads = new ArrayList<>();
    private LoadTables tables;
    private boolean tableOnly;

    /** Fails on a broken stream that may not be recovered. The extras are a digest of the task's settings. */
    Deployment(final Target target, final LoadTables tables, final ChangeStream stream, final String extras) {
        this.target = target;
        this.context = target.context();
        this.journal = context.journal();
        this.spec = target.spec();
        this.tables = tables;
        this.stream = stream;
        this.extras = extras;
        this.status = stream.status();
        this.view = target.catalog().describe(List.of(), target.view()).getFirst();
        view.requireNot(Description.State.TABLE, "Hybrid View Name");
        final boolean dropped =
                !status.exists() && view.stamp().isPresent() && tables.table().exists();
        final Optional<String> fault = (dropped ? Optional.of("is missing") : status.fault())
                .map(text -> "The stream %s %s.".formatted(target.changes(), text));
        this.broken = fault.isPresent();
        if (broken && !spec.recover()) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    "%s Changes may be missing from %s.".formatted(fault.orElseThrow(), target.table()),
                    "Set On Broken Stream to Re-Read Source, and run again.");
        }
        fault.ifPresent(text -> journal.warn(text + " Recovery makes it anew, and reads the source again."));
    }

    @Override
    public ChangeStream stream() {
        return stream;
    }

    @Override
    public boolean changesStream() {
        return !status.fits();
    }

    @Override
    public boolean isCurrent() {
        final String digest = digest();
        return !broken
                && status.fits()
                && status.backlog() == Backlog.NONE
                && view.stamp()
                        .filter(stamp -> stamp.digest().replace(TABLE_ONLY, "").equals(digest))
                        .isPresent();
    }

    Description view() {
        return view;
    }

    /** Says whether the view must leave out the pending rows, because the table's policies would not cover them. */
    void hidePending(final boolean hidden) {
        tableOnly = hidden;
    }

    /** Whether the view alone has to change, to hide the pending rows or to show them again. */
    boolean viewNeedsChange() {
        return isCurrent()
                && view.stamp()
                        .filter(stamp -> stamp.digest().endsWith(TABLE_ONLY) != tableOnly)
                        .isPresent();
    }

    @Override
    public String digest() {
        return new KeyGuard(target, tables).prefix()
                + Digest.of(
                        HybridView.query(target, tables, stream),
                        tables.source().columns().join(",", Column::type),
                        Stream.of(tables.table(), tables.tombstones(), tables.log())
                                .map(Description::exists)
                                .toList()
                                .toString(),
                        spec.redeployment().name(),
                        String.valueOf(spec.showInitialRows()),
                        extras);
    }

    LoadPlan plan() {
        return target.plan(tables, target.pending(tables, stream.pending()));
    }

    @Override
    public void requireSameKey() {
        new KeyGuard(target, tables).check(view);
    }

    /** Whether the stream should be made in a transaction of its own, so that no writer waits for the load. */
    boolean startsStreamAhead() {
        return stream.blocksWriters()
                && !status.fits()
                && behavior() == Redeployment.IF_NOT_EXISTS
                && (tables.table().exists() || !view.exists());
    }

    /** Creates the stream, and leaves its backlog to the next deployment. */
    void startStream() {
        if (!startsStreamAhead()) {
            return;
        }
        stream.recordBacklog(fitStream());
        // The new stream has emptied the view that read the old one.
        if (view.exists()) {
            defineTable();
            defineView();
        }
    }

    @Override
    public void carryOut() {
        fill(fitStream(), status.exists() && behavior() != Redeployment.REPLACE);
        defineView();
    }

    @Override
    public ScheduledTask.Script script(final List<Stage> take) {
        return new MergeScript(target, tables, stream).with(take);
    }

    void mergePending() {
        loads.addAll(target.merge("pending", tables, stream));
    }

    void reloadIfAsked() {
        if (new ReloadParameters(context, target.table()).reloads()) {
            loads.addAll(target.reload(stream));
        }
    }

    /** The loads that have been made so far. */
    List<Load> loads() {
        return List.copyOf(loads);
    }

    /** A Run never discards changes, whatever a Deploy would do. */
    private Redeployment behavior() {
        return context.run().phase() == Phase.DEPLOY ? spec.redeployment() : Redeployment.IF_NOT_EXISTS;
    }

    private Backlog fitStream() {
        final Redeployment behavior = behavior();
        final boolean fresh = !status.exists() || behavior == Redeployment.REPLACE;
        final Backlog backlog = hasMissedDeletes() ? Backlog.RECOVERY : backlog(fresh);
        if (backlog == Backlog.RECOVERY) {
            requireRowsToRecover();
        }
        if (backlog == Backlog.RECOVERY && !broken && spec.appendOnly()) {
            journal.warn("The stream missed changes, so %s is read again. Rows that have left it meanwhile are lost."
                    .formatted(target.source()));
        }
        if (fresh || broken || !status.fits() || behavior == Redeployment.AT_EXISTING_OFFSET) {
            ViewDdl.of(context.dialect()).release(context, target.changes(), target.view());
            stream.create(!fresh, backlog);
        } else if (backlog != Backlog.NONE) {
            stream.recordBacklog(backlog);
        }
        if (fresh && status.exists() && (backlog == Backlog.NONE || target.lacksOrder(tables))) {
            journal.warn("Redeployment Behavior is Create Or Replace, so the changes pending for %s were discarded."
                    .formatted(target.table()));
        }
        return backlog;
    }

    private void defineTable() {
        target.load("", tables, target.everything(tables, stream, false), LoadHooks.NONE)
                .deploy();
    }

    void defineView() {
        tables = target.describe();
        // Replacing the stream or widening a column may have redefined the view.
        final Description existing = view.exists() ? target.catalog().lookUp(target.view()) : view;
        final String query = tableOnly
                ? "SELECT %s FROM %s".formatted(plan().tableColumns(), target.table())
                : HybridView.query(target, tables, stream);
        final String digest = digest() + (tableOnly ? TABLE_ONLY : "");
        final RunViews views = new RunViews(context, target.catalog());
        final Map<String, String> names = Map.of("Create View", "Create Hybrid View");
        context.executor().renaming(names, () -> views.replace(existing, query, digest, null, Logic.UNKNOWN));
    }

    /** Whether keys of the table left the source before its standard stream began. Fails if most of them did. */
    private boolean hasMissedDeletes() {
        if (broken || status.fits() || !canLoseKeys()) {
            return false;
        }
        final long gone = target.countRemovedKeys(tables);
        if (gone == 0) {
            return false;
        }
        final long held = target.countLiveRows(tables);
        final String text = Plural.format(
                gone,
                "%d of the %d keys in %s {is|are} no longer in %s, so a standard stream deletes {it|them}.",
                gone,
                held,
                target.table(),
                target.source());
        if (gone * 2 > held && !spec.recover()) {
            throw Failure.limitExceeded(
                    text,
                    "If they should go, set On Broken Stream to Re-Read Source. If the source is a log that is purged,"
                            + " set Stream Type to Append Only.");
        }
        journal.inform(text);
        return true;
    }

    private Backlog backlog(final boolean fresh) {
        final Backlog left = broken ? Backlog.RECOVERY : status.backlog();
        if (fresh && spec.showInitialRows() && left != Backlog.RECOVERY) {
            return stream.deliversInitialRows() && !target.lacksOrder(tables) ? Backlog.INITIAL_ROWS : Backlog.SOURCE;
        }
        // Rows that were merged after the source gained a column, and before this moment, lack its values.
        final boolean lacksColumns =
                !plan().batch().columns().without(tables.table().columns()).isEmpty();
        return !status.exists() || lacksColumns || left != Backlog.NONE ? left.and(Backlog.SOURCE) : Backlog.NONE;
    }

    private void requireRowsToRecover() {
        final Tables all = new Tables(context);
        if (canLoseKeys() && !all.hasRows(target.source()) && all.hasRows(target.table())) {
            throw Failure.badData(
                    "%s is empty, so reading it again would delete every row of %s."
                            .formatted(target.source(), target.table()),
                    "Fill the source first. If the rows really must go, delete them yourself.");
        }
    }

    /** Whether reading the source again deletes the keys that it lacks. */
    private boolean canLoseKeys() {
        return !spec.appendOnly() && tables.table().exists() && tables.source().exists();
    }

    private void fill(final Backlog backlog, final boolean keptPending) {

        if (backlog == Backlog.NONE) {
            defineTable();
            return;
        }
        // The pending rows go first. They may lack new columns, and of two equal versions the later load wins.
        if (keptPending && tables.table().exists()) {
            loads.addAll(target.merge("kept", tables, stream));
            tables = target.describe();
        }
        final String stage =
                status.exists() && tables.table().exists() ? "Re-Read Source" : "Target Table Initial Load";
        final Supplier<List<Load>> load =
                () -> backlog == Backlog.INITIAL_ROWS ? target.merge("initial", tables, stream) : readSource(backlog);
        final Map<String, String> names = Map.of("Create Table", "Create Target Table", "Classify Rows", stage);
        loads.addAll(context.executor().renaming(names, load));
        stream.recordBacklog(Backlog.NONE);
    }

    /** With hooks of its own, the load has a stage in the report even if the source is empty. */
    private List<Load> readSource(final Backlog backlog) {
        if (target.lacksOrder(tables)) {
            journal.warn("Without Version Columns, reading %s again adds only the keys that %s lacks."
                    .formatted(target.source(), target.table()));
        }
        final SourceRows rows = target.everything(tables, stream, backlog == Backlog.RECOVERY);
        return target.load("source", tables, rows, new LoadHooks() {}).run();
    }
}
