package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.RemovedRows;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bookkeeping.UpstreamLog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A table without a key cannot update the copy of a row that a table upstream has changed, so it replaces the copy.
 * The source's side of each comparison is the load's classified rows.
 */
final class Corrections {
    private static final String INSERT = "INCR_ACTION = 'INSERT'";

    private final RunContext context;
    private final LoadPlan plan;
    private final ChangeSet changes;
    private final Relation table;
    private final Columns columns;
    private final Following following;
    private final Optional<Window> window;

    /** Conditions for the table's rows that go, in the order in which they must be applied. */
    private final List<String> outdated = new ArrayList<>();

    Corrections(final RunContext context, final LoadPlan plan) {
        this.context = context;
        this.plan = plan;
        this.changes = plan.changeSets().getFirst();
        this.table = plan.request().table();
        this.columns = plan.batch().columns();
        this.following = plan.rows().following();
        this.window = Optional.ofNullable(plan.request().window());
    }

    /** Other feeds may have brought rows like these, and a source that is refilled adds them on purpose. */
    static boolean apply(final LoadPlan plan) {
        final Following following = plan.rows().following();
        final Window window = plan.request().window();
        final Past past = window == null ? null : window.past();
        return plan.key().isEmpty()
                && following.corrected()
                && !(past == null ? following.shared() : past.shared())
                && (window != null || plan.request().rules().sourceChange() != SourceChange.REFILLED);
    }

    /** Gives the rows that replace held ones the action INSERT. The table has not been written to yet. */
    void review() {
        if (!apply(plan)) {
            return;
        }
        window.filter(some -> some.past() == null).ifPresent(some -> addRowsOutsideWindow());
        final List<Link> links = following.changed().stream()
                .filter(upstream -> !following.shared() && !plan.createsTable())
                .map(upstream -> new Link(upstream, columns, plan.key()))
                .toList();
        links.forEach(this::findRebuilt);
        window.ifPresent(this::findCorrected);
        links.forEach(this::findSurplus);
        links.forEach(this::findMerged);
    }

    /** Removes the outdated rows, and says how many there were in each branch. The listener is told first. */
    Map<String, Long> remove(final Tally read, final Consumer<String> leaving) {
        final Map<String, Long> removed = new TreeMap<>();
        final TableSql sql = new TableSql(context, table);
        for (final String rows : outdated) {
            leaving.accept(rows);
            new RemovedRows(context, plan.tables().log().name()).note(columns, table + " WHERE " + rows, "");
            // The empty name comes last, and stands for whatever is left.
            Stream.concat(
                            read.lines().stream()
                                    .map(Tally.Line::suffix)
                                    .filter(suffix -> !suffix.isEmpty())
                                    .distinct(),
                            Stream.of(""))
                    .forEach(suffix -> removed.merge(
                            suffix,
                            sql.delete(
                                    "Remove Corrected Rows",
                                    suffix.isEmpty() ? rows : rows + " AND " + Branches.is(context.syntax(), suffix)),
                            Long::sum));
        }
        removed.values().removeIf(count -> count == 0);
        return removed;
    }

    /** The view has the corrected rows too, but an append classifies only those that its strategy asks for. */
    private void addRowsOutsideWindow() {
        final Column action = new Column(context.syntax().fold("INCR_ACTION"), "VARCHAR", Kind.TEXT);
        final String rows = ("SELECT %1$s, 'SKIP' FROM %2$s AS whole WHERE %3$s"
                        + " AND %4$s IN (SELECT %4$s FROM %2$s AS whole EXCEPT SELECT %4$s FROM %5$s)")
                .formatted(
                        changes.columns().join(", ", column -> columns.has(column) ? column.toString() : "FALSE"),
                        plan.whole(),
                        inSlice(),
                        fingerprint(columns),
                        changes.scratch());
        context.executor()
                .write(new TableSql(context, changes.scratch())
                        .inserting("Add Corrected Rows", changes.columns().plus(action), rows));
    }

    /**
     * A reload upstream may give a row another watermark. The copy that stood for that row goes, and the copies of its
     * earlier updates stay.
     */
    private void findRebuilt(final Link link) {
        final UpstreamTable upstream = link.upstream();
        final Optional<Column> watermark = plan.batch().watermark();
        if (!upstream.changes().reloaded()
                || link.rowKey().isEmpty()
                || !isOneToOne(upstream)
                || (window.isPresent() && watermark.isEmpty())) {
            return;
        }
        final Columns key = link.rowKey().plus(suffix());
        final String version = fingerprint(watermark.map(key::plus).orElse(plan.identity()));
        final String replaced = context.render(
                "upstream/replaced",
                Map.of(
                        "table", table,
                        "changes", changes.scratch(),
                        "key", fingerprint(key),
                        "version", version,
                        "rebuilt",
                                "%s AND %s IN (%s)"
                                        .formatted(link.inBranch(), fingerprint(link.rowKey()), upstream.rebuilt()),
                        "order",
                                watermark
                                        .or(() -> SystemColumn.LOAD_SEQUENCE.in(plan.tableColumns()))
                                        .map(Column::toString)
                                        .orElse(fingerprint(key))));
        final String rows = "%s IN (\n%s\n)".formatted(version, replaced);
        if (addIfAny(rows) && window.filter(some -> some.past() == null).isPresent()) {
            take(("INCR_ACTION = 'SKIP' AND %1$s IN (SELECT %1$s FROM %2$s WHERE %3$s)"
                            + " AND %4$s IN (SELECT %4$s FROM %5$s EXCEPT SELECT %4$s FROM %2$s)")
                    .formatted(fingerprint(key), table, rows, version, changes.scratch()));
        }
    }

    /** Where the source and the table have equally many rows in one place, but other values. */
    private void findCorrected(final Window given) {
        final String place = fingerprint(place(plan));
        final String places = context.render(
                "upstream/changed-places",
                Map.of(
                        "place", place,
                        "values", fingerprint(Append.identity(given, columns).plus(place(plan))),
                        "changes", changes.scratch(),
                        "table", table,
                        "inWindow", inWindow()));
        replace("%s IN (\n%s\n)".formatted(place, places));
    }

    /** Identical rows cannot be told apart, so all of them are replaced if the source has fewer. */
    private void findSurplus(final Link link) {
        final UpstreamLog.Changes upstream = link.upstream().changes();
        if (upstream.deleted() == 0
                || link.upstream().input().rolling()
                || (!link.rowKey().isEmpty() && !upstream.reloaded())) {
            return;
        }
        final String surplus = context.render(
                "upstream/surplus",
                Map.of(
                        "fingerprint",
                        fingerprint(columns),
                        "changes",
                        changes.scratch(),
                        "table",
                        table,
                        "inWindow",
                        inWindow() + " AND " + link.inBranch()));
        final String lost = "(SELECT SUM(INCR_ROWS) AS INCR_ROWS FROM (\n%s\n) AS surplus) AS lost".formatted(surplus);
        // More than were deleted means that the user has purged some, and those stay.
        if (!link.upstream().input().joined()
                && new Tables(context)
                        .anyRowOnceWritten("Look For Purged Rows", lost, "INCR_ROWS > " + upstream.deleted())) {
            context.warn(("%s has more identical rows than its source, and more than the deletes in %s explain."
                            + " They stay until it is reloaded.")
                    .formatted(table, link.upstream().input().name()));
            return;
        }
        replace("%s IN (SELECT INCR_PRINT FROM (\n%s\n) AS surplus)".formatted(fingerprint(columns), surplus));
    }

    /** Rows that left the table upstream while their key stayed, as when a narrower key makes two rows one. */
    private void findMerged(final Link link) {
        final UpstreamTable upstream = link.upstream();
        if (link.deletedBy().isEmpty()
                || !isOneToOne(upstream)
                || (upstream.changes().deleted() == 0 && !upstream.changes().reloaded())) {
            return;
        }
        for (final UpstreamTable.Evidence evidence : upstream.removed()) {
            final Columns former = link.named(evidence);
            if (!former.without(link.deletedBy()).isEmpty()) {
                final Columns there = upstream.columns()
                        .with(evidence.columns().stream()
                                .flatMap(name -> upstream.columns().named(name).stream())
                                .toList());
                addIfAny("%1$s AND %2$s IN (%3$s EXCEPT SELECT %4$s FROM %5$s) AND %6$s IN (SELECT %7$s FROM %5$s)"
                        .formatted(
                                link.inBranch(),
                                fingerprint(former),
                                evidence.fingerprints(),
                                fingerprint(there),
                                upstream.input().name(),
                                fingerprint(link.deletedBy()),
                                fingerprint(upstream.deletedBy())));
            }
        }
    }

    /** Whether the load's rows with one key of that table stand for one of its rows, and say that they are from it. */
    private boolean isOneToOne(final UpstreamTable upstream) {
        final Inputs.Table input = upstream.input();
        return !input.joined() && !input.rolling() && (input.suffix().isEmpty() || !suffix().isEmpty());
    }

    /** The columns that an update presumably leaves alone: branch, watermark, and upstream key or first other. */
    static Columns place(final LoadPlan plan) {
        final Columns columns = plan.batch().columns();
        final Column watermark = plan.batch().watermark().orElse(null);
        if (watermark == null) {
            return columns.filter(column -> plan.request().strategy().joinKey().stream()
                    .anyMatch(name -> columns.syntax().sameName(name, column.name())));
        }
        final Columns stamp = BatchLedger.keyOf(columns, watermark);
        final List<String> upstream = plan.rows().following().key();
        final Columns key = columns.filter(column -> upstream.contains(column.name()));
        if (!key.isEmpty() && key.list().size() == upstream.size()) {
            return stamp.plus(key);
        }
        return stamp.plus(stamp.with(
                plan.identity().without(stamp).list().stream().limit(1).toList()));
    }

    private void replace(final String rows) {
        if (take(rows) > 0) {
            outdated.add(inWindow() + " AND " + rows);
        }
    }

    private long take(final String rows) {
        return new TableSql(context, changes.scratch())
                .update(
                        "Take Corrected Rows",
                        plan.batch().watermark().isPresent() ? INSERT + ", INCR_NTH = NULL" : INSERT,
                        rows);
    }

    private boolean addIfAny(final String rows) {
        return new Tables(context).anyRowOnceWritten("Look For Outdated Rows", table.toString(), rows)
                && outdated.add(rows);
    }

    /** Only the default strategy's window says where the corrected rows are. */
    private String inWindow() {
        return window.filter(some -> some.past() != null)
                .map(some -> "(%s) AND %s"
                        .formatted(
                                new WindowFilter(
                                                context.dialect(),
                                                plan.batch().watermark().orElseThrow(),
                                                some.starts(),
                                                false)
                                        .of(some),
                                inSlice()))
                .orElse("TRUE");
    }

    private String inSlice() {
        return plan.slice().equals(Slice.WHOLE)
                ? "TRUE"
                : plan.slice()
                        .filter(context.dialect(), plan.batch().watermark().orElseThrow());
    }

    private Columns suffix() {
        return columns.with(plan.batch().suffix().stream().toList());
    }

    private String fingerprint(final Columns some) {
        return context.ranges().fingerprint(some);
    }
}
