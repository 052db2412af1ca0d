package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RemovedRows;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.bookkeeping.TableWrite;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Times;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries a load out: the rows, the table's log and the run's sequence rows change in one transaction. */
public final class TableLoad implements TableWrite.Steps {
    private final RunContext context;
    private final LoadRequest request;
    private final LoadTables tables;
    private final LoadLog log;
    private final LoadPlan plan;
    private final LoadChecks checks;
    private final LoadCounts counts;
    private final Optional<Intake> intake;
    private final Recall recall;
    private final Respelling respelling;
    private boolean seemsIdle;
    private final Optional<Redefinition> definition;
    private final Optional<Reordering> reordering;
    private final Optional<SurrogateUpkeep> surrogate;
    private ChainedDeletes deletes = ChainedDeletes.none();
    private Recomputation recomputation = Recomputation.NONE;

    /** With a supply, the request's source must be the table's {@link #stage}, which this load creates and fills. */
    public TableLoad(
            final RunContext context,
            final Catalog catalog,
            final LoadRequest given,
            final LoadTables tables,
            final Supply supply) {
        this(
                context,
                given,
                tables,
                catalog,
                new SourceRows(
                        given.source().toString(),
                        Optional.empty(),
                        given.defined().isPresent()),
                supply);
    }

    public TableLoad(
            final RunContext context,
            final LoadRequest given,
            final LoadTables tables,
            final Catalog catalog,
            final SourceRows rows) {
        this(context, given, tables, catalog, rows, null);
    }

    private TableLoad(
            final RunContext context,
            final LoadRequest given,
            final LoadTables found,
            final Catalog catalog,
            final SourceRows rows,
            final @Nullable Supply supply) {
        this.context = context;
        this.log = new LoadLog(context, given.table());
        final LoadTables described = supply == null ? found : found.withSource(given.source(), supply.columns());
        this.request = given.orWindowOf(described.source());
        final Roles roles = Roles.of(request, described);
        this.definition = request.defined().map(feed -> new Redefinition(context, request, described, feed, roles));
        this.reordering = definition
                .filter(change -> change.reordersHistory() && context.run().phase() == Phase.RUN)
                .map(change -> new Reordering(context, described, change.formerOrder(), roles.key(), roles.versions()));
        this.tables = reordering.map(Reordering::planned).orElse(described);
        this.plan = new LoadPlan(
                context,
                request,
                tables,
                rows,
                roles,
                definition.filter(Redefinition::recomputesHistory).isPresent());
        this.surrogate = plan.surrogateKey().map(key -> new SurrogateUpkeep(key, tables.table(), plan.tableColumns()));
        this.counts = plan.counts();
        this.checks = new LoadChecks(context, catalog, request, plan);
        checks.requireOwnWindow(false);
        checks.requireKnownBatches(tables.table());
        checks.requireWholeSourceForRange();
        this.intake = Optional.ofNullable(supply).map(supplied -> new Intake(context, request, plan, supplied));
        this.recall = recall(supply);
        this.respelling = new Respelling(context, tables, plan, Optional.ofNullable(supply));
    }

    /** The scratch table in which rows from outside the warehouse wait to be compared with the table. */
    public static Relation stage(final RunContext context, final Relation table) {
        return context.scratch(table, "SOURCE_ROWS");
    }

    public LoadPlan plan() {
        return plan;
    }

    public Columns columns() {
        return plan.tableColumns();
    }

    /** A dry run creates no table, so it tells later processors which columns the table would have. */
    public Lineage lineageAfter(final Lineage next) {
        final Lineage.Planned table =
                new Lineage.Planned(request.table(), columns().list());
        return context.onWritten(() -> next, () -> next.with(table));
    }

    /** Where the next slice of a backlog starts, if this load takes only a part of it. */
    public Optional<String> nextSliceAfter() {
        return Optional.ofNullable(plan.slice().upTo());
    }

    public void deploy() {
        createLog();
        context.define(
                request.table(),
                () -> withTables(() -> {
                    plan.maintainIndexes(0);
                    return List.of();
                }));
    }

    public List<Load> run() {
        return run(TestSuite.NONE, Lineage.NONE);
    }

    /** Lets the load follow the deletes of its tables upstream. */
    public TableLoad following(final ChainedDeletes chained) {
        deletes = chained;
        return this;
    }

    /** For a load whose rows a query computes again from more than the window. */
    public TableLoad recomputing(final Recomputation steps) {
        recomputation = steps;
        definition.ifPresent(change -> change.queryState(steps.state()));
        return this;
    }

    /** If rows change, the table must pass the tests before the load commits. */
    public List<Load> run(final TestSuite tests, final Lineage lineage) {
        final Runnable test = tests.beforeCommit(context, lineage, request.table(), columns());
        createLog();
        final Supplier<List<Load>> write = () -> new TableWrite(context, log, key()).once(this, loads -> {
            if (context.onWritten(
                    () -> Load.total(loads).changed() > 0 || request.hooks().mayChangeRows(), () -> true)) {
                test.run();
            }
        });
        final List<Load> done = intake.filter(Intake::wouldHoldWriter)
                .map(rows -> replayed().orElseGet(() -> {
                    context.onWritten(recall::beforeReading);
                    return rows.withRowsAhead(write);
                }))
                .orElseGet(write);
        definition.ifPresent(change -> change.dropReplacedColumns(columns()));
        return done;
    }

    @Override
    public void prepare() {
        if (intake.filter(Intake::wouldHoldWriter).isEmpty()) {
            context.onWritten(recall::beforeReading);
        }
        intake.ifPresent(Intake::copyAhead);
        changeSets().forEach(changes -> changes.prepare().ifPresent(context.executor()::write));
    }

    @Override
    public List<Stage> drops() {
        return changeSets().map(ChangeSet::drop).toList();
    }

    private Stream<ChangeSet> changeSets() {
        return Stream.of(
                        intake.flatMap(Intake::heldRows).stream(),
                        recomputation.changeSets(),
                        plan.changeSets().stream(),
                        recomputation.laterChangeSets(),
                        deletes.changeSets())
                .flatMap(Function.identity());
    }

    @Override
    public List<Load> withTables(final Supplier<List<Load>> work) {
        final Supplier<List<Load>> defined = () -> {
            reordering.ifPresent(Reordering::dropTimes);
            plan.defineTables();
            recall.defineTables();
            deletes.defineTables();
            recomputation.defineTables(plan);
            return work.get();
        };
        return intake.map(rows -> rows.withScratch(defined)).orElseGet(defined);
    }

    private Recall recall(final @Nullable Supply supply) {
        final Window window = request.window();
        if (window == null) {
            final boolean keyless = plan.key().isEmpty() && !plan.identity().isEmpty();
            return keyless && supply == null && tables.source().exists() ? new Deliveries(context, plan) : Recall.NONE;
        }
        final Past past = window.past();
        if (past != null && request.ownWindow(context.syntax()).isPresent()) {
            final RangeSource source = Optional.ofNullable(supply)
                    .flatMap(Supply::ranges)
                    .orElseGet(() -> new WarehouseRanges(
                            context, window.view().toString(), past.columns(), past.watermark(), window.zone()));
            return new LateRows(context, plan, window, past, source);
        }
        return window.strategy().batches() && !Groups.replaceKeylessRows(plan)
                ? new GrownBatches(context, plan, new Erasures(context, plan))
                : Recall.NONE;
    }

    private void createLog() {
        if (!tables.log().exists()) {
            log.create();
        }
    }

    private String key() {
        return plan.slice().equals(Slice.WHOLE) ? request.key() : Digest.of(request.key(), Json.write(plan.slice()));
    }

    @Override
    public Optional<LoadLog.Setup> setup() {
        return Optional.of(new LoadLog.Setup(
                plan.key().names(),
                request.feed().originsOf(request.source()).stream()
                        .map(Relation::identity)
                        .toList(),
                plan.surrogateKey().map(key -> key.column().name()).orElse(null)));
    }

    /** Most runs find nothing new. One query shows that, and saves the scratch table, the lock and the transaction. */
    @Override
    public Optional<List<Load>> withoutLock() {
        return intake.isPresent() ? replayed() : context.onWritten(this::ifIdle, Optional::empty);
    }

    @Override
    public void requireDefinitions(final Map<String, FeedDefinition> underLock) {
        definition.ifPresent(change -> change.requireCurrent(underLock));
    }

    /** The feed has read the log already, but not for a slice's key. */
    private Optional<List<Load>> replayed() {
        return log.replayed(request.defined()
                .filter(feed -> key().equals(request.key()))
                .map(Feed::found)
                .orElseGet(() -> log.readBack(key())));
    }

    private boolean isDefined() {
        return definition.map(Redefinition::isIdle).orElse(true);
    }

    private Optional<List<Load>> ifIdle() {
        if (!tables.table().exists()
                || request.hasHooks()
                || plan.reload().isPresent()
                || !recall.isIdle()
                || !recomputation.isIdle()
                || !plan.rows().following().changed().isEmpty()
                || !isDefined()
                || surrogate.filter(SurrogateUpkeep::isNeeded).isPresent()) {
            return Optional.empty();
        }
        // What a bookkeeping table remembers no longer counts once the table has been emptied.
        if (!plan.before().isEmpty() && !new Tables(context).hasRows(request.table())) {
            return Optional.empty();
        }
        seemsIdle = true;
        return replayed().or(() -> {
            // The query joins the table, and is wasted if it finds a change.
            if (context.changeHint().expectsChanges()) {
                return Optional.empty();
            }
            final Tally tally = counts.tally(plan.changeSets().getFirst(), false);
            if (RowWriter.leavesATrace(plan, tally)) {
                return Optional.empty();
            }
            checks.require(tally);
            recall.store();
            final List<Load> loads = counts.loads(tally, tally, Map.of());
            SequenceTable.recordIfNumbered(context, key(), loads);
            return Optional.of(loads);
        });
    }

    @Override
    public TableWrite.Result write() {
        if (context.offers("index/favour")) {
            context.write("Favour Indexes", "index/favour", Map.of());
        }
        request.hooks().before();
        checks.requireOwnWindow(true);
        intake.ifPresent(Intake::copyUncertain);
        intake.ifPresent(Intake::complete);
        final RemovedRows gone = new RemovedRows(context, log.name());
        final Optional<Columns> former = definition.map(change -> change.formerIdentity(columns()));
        former.ifPresent(identity -> gone.note(identity, request.table().toString(), ""));

        final RowWriter writer = new RowWriter(context, plan, checks, recall, intake);
        recomputation.beforeReading(plan);
        writer.makeRoom();
        context.onWritten(respelling::carryOut);
        plan.before().forEach(context.executor()::write);
        reordering.ifPresent(Reordering::carryOut);
        writer.write(log, definition, recomputation);
        former.ifPresent(identity -> gone.forgetHeld(identity, request.table()));
        plan.reload().ifPresent(Reload::finish);
        // The deletes mark ranges to be read again, so the ranges are stored first.
        recall.store();
        final Map<String, Long> followed = new TreeMap<>(
                deletes.write(definition.map(Redefinition::keptUpTo).orElse(Map.of())));
        recomputation.removeVanished(plan).forEach((suffix, count) -> followed.merge(suffix, count, Long::sum));
        writer.removed(followed);
        surrogate.ifPresent(keys -> keys.carryOut(
                !isDefined(), writer.loads(), followed.values().stream().anyMatch(count -> count > 0)));

        final List<Load> loads = request.hooks().reported(writer.loads());
        request.hooks().after(loads);
        recall.afterHooks();
        definition.ifPresent(change -> {
            change.queryState(recomputation.settle(Load.total(loads).changed() > 0));
            change.store(log, columns());
        });
        if (seemsIdle) {
            context.changeHint().learn(writer.leftATrace());
        }
        final boolean logged = writer.leftATrace()
                || request.hasHooks()
                || intake.isPresent()
                || plan.reload().isPresent();
        return new TableWrite.Result(
                loads, logged, completeUntil(), plan.versions().list());
    }

    /** The instant, as SQL, up to which this load has seen every source row. */
    private Optional<String> completeUntil() {
        final Window window = request.window();
        final String upTo = plan.slice().upTo();
        if (window != null && window.strategy().range() != null) {
            return Optional.empty();
        }
        if (window == null || upTo == null) {
            return Optional.of(intake.flatMap(Intake::readAt).orElseGet(log::lockedAt));
        }
        return Bounds.instant(upTo, window.zone())
                .map(Times::text)
                .map(end -> "LEAST(%s, CAST(%s AS TIMESTAMP WITH TIME ZONE))"
                        .formatted(log.lockedAt(), context.literal(end)));
    }
}
