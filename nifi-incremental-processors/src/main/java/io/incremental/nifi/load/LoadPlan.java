package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Constraints;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A load's columns and queries, checked against the source and the table before anything is written. */
public final class LoadPlan {
    private final RunContext context;
    private final LoadRequest request;
    private final LoadTables tables;
    private final SourceRows rows;
    private final Roles roles;
    private final TableSchema schema;
    private final Slice slice;
    private final Batch batch;
    private final Columns joinKey;
    private final List<BookkeepingTable> bookkeeping = new ArrayList<>();
    private final List<ChangeSet> changeSets = new ArrayList<>();
    private final Optional<Reload> reload;
    private @Nullable Merge merge;

    public LoadPlan(
            final RunContext context, final LoadRequest request, final LoadTables tables, final SourceRows rows) {
        this(context, request, tables, rows, Roles.of(request, tables), false);
    }

    LoadPlan(
            final RunContext context,
            final LoadRequest request,
            final LoadTables tables,
            final SourceRows rows,
            final Roles roles,
            final boolean wholeHistory) {
        this.rows = rows;
        this.context = context;
        this.request = request;
        this.tables = tables;
        this.roles = roles;
        schema = new TableSchema(
                context,
                tables.table(),
                request.source(),
                roles.data(),
                roles.system(),
                request.rules().drift(),
                request.rules().loader());
        schema.requireSameOrder(roles.versions().plus(roles.watermark()));
        schema.requireUnrounded(roles.key());
        final BatchQuery query = new BatchQuery(context, request, roles, schema);
        slice = query.nextSlice();
        final Optional<ReloadScope> scope = rows.reloadable() ? query.reload() : Optional.empty();
        batch = query.batch(rows, slice, tables.batches().name(), scope);
        joinKey = query.joinKey();
        if (request.strategy().batches()) {
            final Columns batchKey =
                    BatchLedger.keyOf(batch.columns(), batch.watermark().orElseThrow());
            bookkeeping.add(new BatchLedger(
                    context, tables.batches(), request.table(), batchKey, query.batchCounts(batchKey, slice)));
        }
        reload = scope.map(some -> new Reload(context, request, some, query.whole(rows), batch, key(), isReferenced()));
        if (request.rules().history()) {
            planHistory(wholeHistory);
        } else if (roles.key().isEmpty()) {
            changeSets.add(roles.flag()
                    .map(flag -> changeSet(
                            Append.unflagged(appendQuery(), flag),
                            batch.columns().plus(flag)))
                    .orElseGet(() -> changeSet(appendQuery(), batch.columns())));
        } else {
            planMerge();
        }
    }

    public Batch batch() {
        return batch;
    }

    public Columns key() {
        return schema.asLoaded(roles.key());
    }

    public Columns versions() {
        return roles.dated() ? roles.versions() : schema.asLoaded(roles.versions());
    }

    /** The table's columns once it is defined. */
    public Columns tableColumns() {
        return tables.table().columns().plus(batch.columns()).plus(roles.system());
    }

    Optional<SurrogateKey> surrogateKey() {
        final Columns order = request.rules().history() ? versions() : key().with(List.of());
        return roles.surrogateKey().map(column -> SurrogateKey.of(context, column, key(), order));
    }

    public Optional<Operations> operations() {
        return roles.operations();
    }

    /** Present for a table that has a key and keeps no history. */
    public Optional<Merge> merge() {
        return Optional.ofNullable(merge);
    }

    /** The first classifies the source's rows. With history, a second brings the table in line with the first. */
    public List<ChangeSet> changeSets() {
        return List.copyOf(changeSets);
    }

    /** Creates the table and those that serve it, or makes them fit the source. */
    public void defineTables() {
        if (tables.table().exists()) {
            schema.alter();
        } else {
            schema.create(roles::inSource);
        }
        bookkeeping.forEach(BookkeepingTable::define);
    }

    /** The stages that come before the first change set. */
    public List<Stage> before() {
        return bookkeeping.stream().flatMap(table -> table.before().stream()).toList();
    }

    /** The stages that correct the first change set's actions. */
    List<Stage> review() {
        return bookkeeping.stream()
                .flatMap(table -> table.review(changeSets.getFirst().scratch()).stream())
                .toList();
    }

    /** The stages that come after the first change set's writes, given whether any row has one of some actions. */
    public List<Stage> after(final Predicate<Set<Action>> occurs) {
        return bookkeeping.stream()
                .flatMap(table -> table.after(changeSets.getFirst().scratch(), occurs).stream())
                .toList();
    }

    public void maintainIndexes(final long changedRows) {
        final List<Indexes.Need> needs = new ArrayList<>();
        Stream.of(key(), joinKey).filter(key -> !key.isEmpty()).forEach(key -> needs.add(new Indexes.Need(key, true)));
        batch.watermark()
                .ifPresent(
                        watermark -> needs.add(new Indexes.Need(BatchLedger.keyOf(batch.columns(), watermark), false)));
        if (!needs.isEmpty()) {
            Indexes.of(context, request.table()).maintain(needs, changedRows);
        }
        bookkeeping.forEach(table -> table.maintainIndexes(changedRows));
    }

    /** The columns by which a row is recognised: the key, or else those that the table and the window began with. */
    Columns identity() {
        final Window window = request.window();
        final Columns first = batch.columns().without(schema.late());
        final Columns own = window == null
                ? first
                : Append.identity(window, first)
                        .plus(first.with(batch.suffix().stream().toList()));
        return key().isEmpty() ? own.plus(own.with(batch.watermark().stream().toList())) : key();
    }

    /** The bookkeeping table that knows keys which the table may not show. */
    Optional<Relation> keyMemory() {
        return request.rules().history()
                ? Optional.of(tables.versions().name())
                : merge().flatMap(keyed -> keyed.deletes().tombstones())
                        .map(remembered -> tables.tombstones().name());
    }

    LoadRequest request() {
        return request;
    }

    LoadTables tables() {
        return tables;
    }

    LoadCounts counts() {
        return new LoadCounts(context, request, batch, slice);
    }

    /** All the source's rows with the table's columns, as a query in parentheses. */
    String whole() {
        return new BatchQuery(context, request, roles, schema).whole(rows);
    }

    SourceRows rows() {
        return rows;
    }

    /** Whether a new row with these columns goes into the table unchanged, and leaves no trace in another. */
    boolean takesAsTheyAre(final Columns columns) {
        return batch.columns().equals(columns)
                && batch.suffix().isEmpty()
                && bookkeeping.isEmpty()
                && roles.operations().isEmpty()
                && roles.flag().isEmpty()
                && reload().isEmpty();
    }

    public boolean numbered() {
        return roles.numbered();
    }

    boolean createsTable() {
        return !tables.table().exists();
    }

    Slice slice() {
        return slice;
    }

    Optional<Reload> reload() {
        return reload;
    }

    /** The condition for the rows that the run reloads; FALSE if there are none. */
    String reloaded() {
        return reload.map(some -> some.scope().inRange()).orElse("FALSE");
    }

    private boolean isReferenced() {
        return tables.table().exists() && new Constraints(context, request.table()).isReferenced();
    }

    Optional<Relation> ledger() {
        return request.strategy().batches() ? Optional.of(tables.batches().name()) : Optional.empty();
    }

    /** Removes the rows that a reload replaces, and counts them for each branch. */
    Map<String, Long> makeRoom(final Consumer<String> clearing) {
        return reload.map(some -> some.clear(this, clearing)).orElse(Map.of());
    }

    Optional<Mirror> mirror() {
        return Mirror.serves(request)
                ? Optional.of(new Mirror(
                        context, request.table(), batch, request.hooks().scope()))
                : Optional.empty();
    }

    private String appendQuery() {
        if (mirror().isPresent()) {
            return mirror().orElseThrow().classify();
        }
        if (rows.groups().isPresent()) {
            return rows.groups().orElseThrow().classify(request.table(), batch);
        }
        final Append append = new Append(context, request.table(), batch);
        // A work table takes all that the window of another table's reload holds.
        final String reloaded = reload.isPresent() ? reloaded() : "TRUE";
        final Window window = request.window();
        final Column watermark = batch.watermark().orElse(null);
        return window == null || watermark == null
                ? append.everyRow(Optional.of(identity())
                        .filter(columns -> window == null
                                && tables.source().state() != Description.State.PLANNED
                                && !columns.isEmpty()))
                : append.newRows(window, watermark, request.feed(), schema.late(), identity(), slice, reloaded);
    }

    private void planMerge() {
        final DeleteRules rules = request.rules().deletes();
        final boolean ordered = !versions().isEmpty() && rows.removed().isEmpty();
        final boolean removes = roles.operations().isPresent() && !rules.soft();
        final boolean remembers = ordered && (removes || tables.tombstones().exists());
        Optional<Merge.Remembered> remembered = Optional.empty();
        if (remembers) {
            final boolean startOver = !tables.table().exists();
            // A flagged row's tombstone lasts as long as the row.
            final Optional<Duration> retention =
                    roles.flag().isPresent() && !removes ? Optional.empty() : Optional.of(rules.retention());
            final Tombstones tombstones =
                    new Tombstones(context, tables.tombstones(), key(), versions(), retention, startOver);
            bookkeeping.add(tombstones);
            remembered = Optional.of(tombstones.remembered(
                    request.table(),
                    roles.operations().isPresent(),
                    rows.following().isCurrent(context.syntax(), "b")));
        }
        merge = new Merge(
                context,
                request.table(),
                batch,
                key(),
                new Versions(context.expressions(), versions()),
                new Merge.Deletes(
                        roles.flag(),
                        rules.soft(),
                        ordered,
                        remembered,
                        rules.retain() ? Optional.of(content()) : Optional.empty()),
                Stream.of(
                                reload().map(Reload::replaced).orElse(""),
                                rows.following().isCurrent(context.syntax(), "b", "t"))
                        .filter(condition -> !condition.isEmpty())
                        .collect(Collectors.joining(" OR ")));
        changeSets.add(changeSet(merge.classify(), merge.columns())
                .with(merge.mask())
                .with(surrogateKey())
                .narrowed(Narrowing.pays(request, tables) ? Optional.of(Narrowing.of(merge)) : Optional.empty()));
    }

    private void planHistory(final boolean whole) {
        // Past rows may differ only in a column that the source has since lost.
        final Columns lost = tables.table()
                .columns()
                .filter(tables.versions().columns()::has)
                .without(batch.columns().plus(roles.system()));
        final Columns lostContent = lost.without(roles.describingTheChange()).without(Dating.column(context.syntax()));
        final Batch versioned =
                roles.dated() ? new Dating(context, tables, key(), roles.operations()).date(batch) : batch;
        final Columns tracked = batch.columns().filter(roles.tracked()::has);
        final HistoryQuery query = new HistoryQuery(
                versioned.columns().plus(lost),
                key(),
                new Versions(context.expressions(), versions()),
                request.rules().tracked().isEmpty() ? tracked.plus(lostContent) : tracked,
                request.rules().deletes().retain() ? content().plus(lostContent) : key().with(List.of()),
                roles.flag().isPresent());
        final History history = new History(
                context,
                tables.table(),
                tables.versions(),
                query,
                roles.operations(),
                // A version that the load dates itself is always the newest.
                roles.dated() ? Following.NOTHING : rows.following());
        bookkeeping.add(history);
        changeSets.add(history.versions(versioned, !roles.dated() && Narrowing.pays(request, tables)));
        final boolean everyKeyRead = reload().isPresent()
                || request.rules().loader() == Loader.REPAIR
                || !rows.following().reverting().isEmpty();
        final History.Keys keys = everyKeyRead ? History.Keys.READ : History.Keys.CHANGED;
        changeSets.add(history.rows(roles.flag(), roles.numbered(), whole ? History.Keys.ALL : keys)
                .with(surrogateKey()));
    }

    private Columns content() {
        return batch.columns().without(roles.key()).without(roles.describingTheChange());
    }

    private ChangeSet changeSet(final String query, final Columns columns) {
        return new ChangeSet(
                context,
                request.table(),
                context.scratch(request.table(), "CHANGES"),
                query,
                columns,
                key(),
                roles.numbered());
    }
}
