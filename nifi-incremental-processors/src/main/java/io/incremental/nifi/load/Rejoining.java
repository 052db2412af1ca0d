package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.query.NotIncremental;
import io.incremental.nifi.query.WindowPartners;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A load's steps when its query joins each row of the window to other tables. After a change in those, the load reads
 * the query again for older rows of the source, and writes what differs.
 */
final class Rejoining implements Recomputation {
    /** In the state, before the names of some branches: their rows are in step with the query, or marked as earlier. */
    private static final String FOLLOWED = "followed:";

    private final RunContext context;
    private final QueryLoad query;
    private final SharedColumns shared;
    /** The shared columns whose values no joined table can change. */
    private final Columns own;

    private final WaitingRows waiting;
    private final BlankedRows blanked;
    private final Relation store;
    /** Whether the table has rows that were loaded while nothing followed the joined tables. */
    private final boolean adopts;

    private final boolean readsBlanked;
    private final boolean startsOver;
    private final boolean leavesWindow;
    private final boolean readsWaiting;
    private Optional<TouchedKeys> touched = Optional.empty();
    private Optional<VanishedRows> vanished = Optional.empty();
    /** The columns in which an old row may differ because of the run alone. */
    private Columns ofRun;

    private boolean droppedRows;
    private boolean hasMarks;

    Rejoining(final QueryLoad query, final Description waitingRows, final Description snapshot) {
        this.context = query.context();
        this.query = query;
        this.shared = SharedColumns.of(query);
        this.waiting = new WaitingRows(context, query, shared, waitingRows);
        this.ofRun = shared.all().with(List.of());
        this.startsOver = !query.tables().table().exists()
                || Window.Range.EVERYTHING.equals(query.window().reload());
        this.blanked = new BlankedRows(query, shared, waitingRows);
        this.store = waitingRows.name();
        this.hasMarks = query.anyJobStored(EarlierRows.MARKED);
        this.adopts = !startsOver
                && !query.anyJobStored(FOLLOWED)
                && query.joined()
                        .branches()
                        .filter(names -> query.anyJobStored(FOLLOWED + names))
                        .isEmpty()
                && query.holdsRows();
        final boolean changed = !startsOver && query.joined().haveChanged();
        // The window of a key join has every row that the table lacks.
        final boolean onlyInserts = query.sourceWatermark().isEmpty()
                && (query.keepsJoinedValues() || query.key().isEmpty());
        this.leavesWindow = changed && !onlyInserts && query.holdsRows();
        this.readsWaiting = changed && waiting.exist();
        this.own = leavesWindow || hasMarks || query.keepsJoinedValues() ? shared.ofWindow() : shared.all();
        this.readsBlanked = mayBlank() && blanked.exist();
        if (leavesWindow) {
            final Optional<String> whyWhole = narrow(snapshot);
            if (whyWhole.isPresent()) {
                query.announce(query.joined().reason() + whyWhole.orElseThrow());
            } else {
                context.inform("The query of %s is computed again for the old rows that are touched, because %s."
                        .formatted(query.request().source(), query.joined().reason()));
            }
        }
    }

    SourceRows rows() {
        if (!readsMore()) {
            return SourceRows.of(query.request().source()).with(query.chain().following());
        }
        final String select = "SELECT %s FROM %s AS given";
        final Columns columns = query.source().columns();
        final String rows = select.formatted(columns, present())
                + (readsWaiting ? "\nUNION ALL\n" + select.formatted(columns, narrowed(waiting.rows())) : "")
                + (readsBlanked
                        ? "\nUNION ALL\n%s WHERE %s"
                                .formatted(
                                        select.formatted(columns, narrowed(blanked.rows())),
                                        blanked.isBeyond(present(), waiting.rows()))
                        : "");
        return new SourceRows("(\n%s\n) AS rejoined".formatted(query.over(rows)), Optional.empty(), true)
                .with(query.chain().following());
    }

    boolean readsMore() {
        return leavesWindow || readsWaiting;
    }

    @Override
    public boolean isIdle() {
        return !readsMore() && !waiting.lackRowsOfWindow();
    }

    @Override
    public void defineTables(final LoadPlan plan) {
        waiting.define();
        touched.ifPresent(keys -> keys.snapshot().define());
        if (!mayBlank() || !query.isExclusive() || query.holdsEarlierQuery()) {
            return;
        }
        final String dropped =
                isInSource(plan) + (adopts || hasMarks ? " AND " + earlier(plan).isUnmarked() : "");
        vanished = context.onWritten(
                () -> Optional.of(new VanishedRows(context, plan, this::narrowed, dropped)), Optional::empty);
    }

    @Override
    public Stream<ChangeSet> changeSets() {
        return touched.stream().flatMap(TouchedKeys::changeSets);
    }

    @Override
    public Stream<ChangeSet> laterChangeSets() {
        return vanished.map(VanishedRows::changeSet).stream();
    }

    @Override
    public void beforeReading(final LoadPlan plan) {
        if (readsBlanked) {
            blanked.forgetUnheld(plan);
        }
        if (hasMarks
                && (!query.holdsRows()
                        || new ChangeParameters(context, plan.request().table()).rebuilds())) {
            earlier(plan).releaseAll();
            hasMarks = false;
        }
        touched.ifPresent(TouchedKeys::find);
        if (startsOver && plan.slice().after() == null) {
            waiting.forgetAll();
            return;
        }
        if (query.changedUpstream() > 0 || query.followsDeletes()) {
            waiting.forgetDeleted();
        }
        waiting.releaseAmong(read(plan));
    }

    @Override
    public void review(final LoadPlan plan) {
        final Optional<String> replayed = readsWaiting ? Optional.of(narrowed(waiting.rows())) : Optional.empty();
        droppedRows = waiting.settle(read(plan), replayed, plan) > 0;
        if (plan.key().isEmpty()) {
            keepKeylessRows(plan);
        } else if (query.keepsJoinedValues()) {
            query.skipUpdates(plan, plan.batch().columns().without(own), "TRUE");
        } else {
            if (leavesWindow) {
                query.skipUpdates(
                        plan, query.constants().plus(ofRun), ofRun.isEmpty() ? "TRUE" : isOutsideWindow(plan));
            }
            keepEarlierRows(plan);
            keepBlankedRows(plan);
        }
    }

    @Override
    public Map<String, Long> removeVanished(final LoadPlan plan) {
        return vanished.map(VanishedRows::remove).orElse(Map.of());
    }

    @Override
    public Map<String, String> state() {
        final Map<String, String> state = lasting();
        state.putAll(query.joined().state());
        touched.map(keys -> keys.snapshot().layout())
                .or(() -> Optional.ofNullable(query.stored().get(TouchedKeys.SNAPSHOT))
                        .filter(layout -> !query.joined().haveChanged()))
                .ifPresent(layout -> state.put(TouchedKeys.SNAPSHOT, layout));
        return state;
    }

    @Override
    public Map<String, String> settle(final boolean changedRows) {
        if (!(changedRows || droppedRows || readsMore()) || query.joined().areSteady()) {
            return state();
        }
        touched.ifPresent(keys -> keys.snapshot().markLateChanges());
        final Map<String, String> state = lasting();
        touched.ifPresent(
                keys -> state.put(TouchedKeys.SNAPSHOT, keys.snapshot().layout()));
        return state;
    }

    /** The part of the state that holds whatever the joined tables do. */
    private Map<String, String> lasting() {
        final Map<String, String> state = new TreeMap<>(query.stored());
        state.keySet().removeIf(name -> !name.startsWith(FOLLOWED));
        if (adopts) {
            query.joined().branches().ifPresent(names -> state.put(FOLLOWED + names, "true"));
        } else if (state.isEmpty()) {
            state.put(FOLLOWED, "true");
        }
        if (hasMarks) {
            state.put(EarlierRows.MARKED, "true");
        }
        return state;
    }

    /** Whether a change in a joined table can take values from a loaded row, and the row's source row can be found. */
    private boolean mayBlank() {
        return leavesWindow
                && !query.key().isEmpty()
                && !query.keepsJoinedValues()
                && !shared.ofHeldRow().isEmpty();
    }

    /** A row whose source row is gone was purged, and stays. If that is still there, the join has dropped it. */
    private String isInSource(final LoadPlan plan) {
        return "%s IN (SELECT %s FROM %s AS given)"
                .formatted(
                        shared.print(shared.ofHeldRow(), plan.batch().columns()),
                        shared.print(shared.ofHeldRow(), query.source().columns()),
                        present());
    }

    private EarlierRows earlier(final LoadPlan plan) {
        return new EarlierRows(context, plan, store, plan.key().plus(plan.versions()));
    }

    private Columns joinedColumns(final LoadPlan plan) {
        return plan.batch()
                .columns()
                .without(own.plus(plan.key()).plus(plan.versions()).plus(query.constants()))
                .without(SystemColumn.LOAD_SEQUENCE.column(context.syntax()));
    }

    private void keepEarlierRows(final LoadPlan plan) {
        final EarlierRows earlier = earlier(plan);
        if (adopts && leavesWindow) {
            final String unasked = "NOT " + plan.reloaded();
            final long marked = earlier.markOverwritten(joinedColumns(plan), unasked)
                    + (mayBlank() ? earlier.markMissing(unasked + " AND " + isInSource(plan)) : 0);
            if (marked > 0) {
                hasMarks = true;
                context.warn(Plural.format(
                        marked,
                        "%d {row|rows} of %s {was|were} loaded with partners that have changed or gone"
                                + " since. {It keeps its|They keep their} values until {its source row"
                                + " changes|their source rows change}, or {its|their} range is reloaded.",
                        marked,
                        plan.request().table()));
            }
        }
        if (hasMarks) {
            earlier.releaseReloaded();
            query.skipUpdates(plan, plan.batch().columns().without(own), earlier.isMarked());
        }
    }

    private void keepBlankedRows(final LoadPlan plan) {
        final Columns joined = joinedColumns(plan);
        if (mayBlank() && !joined.isEmpty()) {
            if (readsBlanked) {
                blanked.releaseFilled(plan, joined);
            }
            blanked.keep(plan, joined, present());
        }
    }

    /** Plans to read only the touched keys. If it cannot, it gives the end of the sentence that says why. */
    private Optional<String> narrow(final Description snapshot) {
        final boolean possible = query.joined().areVisible() && !shared.ofKey().isEmpty() && query.readsAllAlone();
        if (!possible && !query.derivation().varies()) {
            return Optional.of("");
        }
        try {
            final WindowPartners partners = query.partners();
            if (query.derivation().varies()) {
                ofRun = partners.computedFromWindow(query.tables().source().columns());
            }
            if (possible) {
                touched = Optional.of(new TouchedKeys(query, snapshot, partners, shared.ofKey(), candidates()));
            }
            return touched.filter(TouchedKeys::narrows).isPresent() ? Optional.empty() : Optional.of("");
        } catch (final NotIncremental e) {
            return Optional.of(", and " + e.reason());
        }
    }

    private List<String> candidates() {
        return readsBlanked ? List.of(wanted(), waiting.rows(), blanked.rows()) : List.of(wanted(), waiting.rows());
    }

    /** The rows that the load reads from the source, as a relation or a query in parentheses. */
    private String present() {
        return leavesWindow ? narrowed(wanted()) : query.window().view().toString();
    }

    private String read(final LoadPlan plan) {
        return query.sourceWatermark()
                .filter(column -> !plan.slice().equals(Slice.WHOLE))
                .map(column -> "(SELECT * FROM %s AS given WHERE %s)"
                        .formatted(present(), plan.slice().filter(context.dialect(), column)))
                .orElseGet(this::present);
    }

    private String narrowed(final String rows) {
        return touched.map(keys -> keys.among(rows)).orElse(rows);
    }

    /** Where parameters choose the ranges, nobody has asked for rows that neither the window nor the table has. */
    private String wanted() {
        final String all = "SELECT * FROM " + query.source().name();
        final Column watermark = query.sourceWatermark().orElse(null);
        if (watermark == null || query.window().strategy().range() == null || query.reloads()) {
            return "(" + all + ")";
        }
        final Description table = query.tables().table();
        final Columns same = shared.ofVersion();
        return ("(%1$s WHERE %2$s\nUNION ALL\n%1$s WHERE NOT COALESCE(%2$s, FALSE)"
                        + " AND %3$s IN (SELECT %4$s FROM %5$s)%6$s)")
                .formatted(
                        all,
                        inWindow(watermark),
                        watermark,
                        Syntax.quote(Objects.requireNonNull(query.window().watermark())),
                        table.name(),
                        same.isEmpty()
                                ? ""
                                : " AND %s IN (SELECT %s FROM %s)"
                                        .formatted(
                                                shared.print(
                                                        same, query.source().columns()),
                                                shared.print(same, table.columns()),
                                                table.name()));
    }

    private String isOutsideWindow(final LoadPlan plan) {
        return plan.batch()
                .watermark()
                .map(column -> "NOT COALESCE(%s, FALSE)".formatted(inWindow(column)))
                .orElse("TRUE");
    }

    private String inWindow(final Column watermark) {
        return new WindowFilter(context.dialect(), watermark, query.window().starts(), false).of(query.window());
    }

    /** A row that equals a held one in the source's columns is that row, if it is an old one or has its id. */
    private void keepKeylessRows(final LoadPlan plan) {
        final Column watermark = plan.batch().watermark().orElse(null);
        final boolean identified = shared.holdId();
        if (watermark == null || shared.holdWholeRow() || !(readsMore() || identified)) {
            return;
        }
        final String old = "%s < (SELECT %s FROM %s)"
                .formatted(
                        watermark,
                        context.ranges().extreme("MAX", watermark, watermark.toString()),
                        plan.request().table());
        new TableSql(context, plan.changeSets().getFirst().scratch())
                .update(
                        "Keep Loaded Values",
                        "INCR_ACTION = 'SKIP'",
                        "INCR_ACTION = 'UNSURE'" + (identified ? "" : " AND " + old));
    }
}
