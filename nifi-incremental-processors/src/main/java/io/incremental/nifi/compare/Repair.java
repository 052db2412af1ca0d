package io.incremental.nifi.compare;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.DeleteRules;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadPlan;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Loader;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Makes a table equal to its source: gives it the source's columns, compares the two, and loads each part that differs.
 * Every part commits by itself. So a repair that was interrupted goes on where it stopped, with no state of its own.
 */
public final class Repair {
    private final RunContext context;
    private final Original original;
    private final Relation table;
    private final LoadRules rules;
    private LoadTables tables;

    /** How the table keeps the rows that the source has lost or changed. Both need a key. */
    public record Keeping(boolean softDelete, boolean history) {}

    public Repair(final RunContext context, final Original original, final LoadTables tables, final Keeping keeping) {
        this.context = context;
        this.original = original;
        this.table = tables.table().name();
        this.tables = tables;
        final boolean keyed = !original.key().isEmpty();
        if (!keyed && (keeping.softDelete() || keeping.history())) {
            context.inform(
                    "%s has no key, so %s keeps neither deleted rows nor history.".formatted(original.label(), table));
        }
        final DeleteRules deletes = new DeleteRules(
                null,
                List.of(),
                List.of(),
                List.of(),
                keyed && keeping.softDelete(),
                false,
                DeleteRules.NONE.retention());
        final List<Identifier> key =
                original.key().names().stream().map(Identifier::exact).toList();
        this.rules = new LoadRules(
                        key, List.of(), DriftPolicy.ADD_AND_WIDEN, deletes, keyed && keeping.history(), List.of())
                .with(Loader.REPAIR);
        final Copy copy = new Copy(keeping.softDelete() ? tables.table() : compared(), original.columns());
        if (!keyed && (copy.flagsDeletes() || copy.keepsHistory())) {
            throw Failure.invalidSetting(
                    "%s keeps deleted or past rows, which needs a key, and %s has none."
                            .formatted(table, original.label()),
                    "Give the source its primary key again, or drop the table so that it is copied without them.");
        }
    }

    /** Creates the table, or gives it the source's new columns and wider types. It gets its indexes with its rows. */
    public void define() {
        final Staging staging = Staging.of(context, original, table);
        if (feed("").filter(feed -> feed.follow(context, tables, rules)).isPresent()) {
            describeAgain();
        }
        final LoadPlan plan =
                load("", SourceRows.of(staging.name()), LoadHooks.NONE).plan();
        final boolean fits = tables.table().exists()
                && tables.log().exists()
                && plan.tableColumns().without(tables.table().columns()).isEmpty()
                && new Copy(tables.table(), original.columns()).hasSourceTypes();
        if (fits) {
            return;
        }
        if (!tables.log().exists()) {
            new LoadLog(context, table).create();
        }
        staging.withNoRows(() -> {
            context.define(table, plan::defineTables);
            return table;
        });
        tables = context.onWritten(this::describeAgain, () -> asPlanned(plan));
    }

    /** The listener gets the counts of each part as it commits. */
    public Comparison.Findings run(final Comparison.Options options, final Consumer<RowCounts> listener) {
        define();
        // Rows that go straight in store no definition, so an empty load does.
        if (!rules.history() && feed("").filter(feed -> feed.stored().isEmpty()).isPresent()) {
            final Staging staging = Staging.of(context, original, table);
            staging.withNoRows(() -> load(UUID.randomUUID().toString(), SourceRows.of(staging.name()), LoadHooks.NONE)
                    .run());
        }
        final OtherLoads others = new OtherLoads(context, table, tables.log().name());
        final Comparison comparison = new Comparison(context, original, compared(), options);
        // A definition changes only with a load of all rows at once.
        final boolean rebuilds = hasDefinition() && new ReloadParameters(context, table).fullReload();
        final boolean reportsRows = options.sampleSize() > 0;
        final List<Part> parts = rebuilds ? List.of(Part.WHOLE) : comparison.parts(!reportsRows);
        final boolean straight = !reportsRows
                && parts.stream().anyMatch(Part::allNew)
                && NewRows.suit(context, original, comparison.copy());
        final Iterator<Part> each = parts.iterator();
        while (each.hasNext()) {
            final Part part = each.next();
            listener.accept(
                    straight && part.allNew()
                            ? add(comparison, part, others, !each.hasNext())
                            : comparison.withRows(part, (found, count) -> {
                                final boolean equal = context.onWritten(() -> found.isNone() && !rebuilds, () -> false);
                                return equal ? new RowCounts(count, 0, 0, 0, count) : mend(comparison, part, others);
                            }));
        }
        return comparison.findings();
    }

    /** Loads the changes in one transaction. Empty if the table lacks a column or type, and so has to be compared. */
    public Optional<RowCounts> apply(final KnownChanges changes) {
        final Copy copy = new Copy(compared(), original.columns());
        final boolean fits = tables.log().exists()
                && copy.shared().equals(original.columns())
                && original.key().list().stream()
                        .allMatch(part -> copy.held(part).kind() == part.kind());
        if (!fits) {
            return Optional.empty();
        }
        return Optional.of(changes.staged(
                Staging.of(context, original, table),
                copy,
                (rows, hooks) -> Load.total(
                        load(UUID.randomUUID().toString(), rows, hooks).run())));
    }

    /**
     * The table, without an IS_DELETED that no load has kept up. That one is a column which the source has dropped, and
     * rows that it flags must go like any others.
     */
    private Description compared() {
        final Description held = tables.table();
        final boolean dropped = !hasDefinition()
                && new Copy(held, original.columns()).flagsDeletes()
                && tables.log().exists()
                && new LoadLog(context, table).read("").feeds().isEmpty();
        final Columns flag = held.columns()
                .with(SystemColumn.IS_DELETED.in(held.columns()).stream().toList());
        return dropped ? new Description(table, held.state(), held.columns().without(flag), held.stamp()) : held;
    }

    /** Building an index once is quicker than keeping it up through every part. */
    private RowCounts add(final Comparison comparison, final Part part, final OtherLoads others, final boolean last) {
        final long earlier = comparison.findings().mismatch().missing();
        final NewRows rows = new NewRows(context, comparison.staging(), comparison.copy(), others, count -> {
            if (last && !original.key().isEmpty()) {
                Indexes.of(context, table).maintain(List.of(new Indexes.Need(original.key(), true)), earlier + count);
            }
        });
        final RowCounts counts =
                Load.total(rows.load(comparison.sides().source().filter(part.scope())));
        comparison.addMissing(counts.inserted());
        return counts;
    }

    private RowCounts mend(final Comparison comparison, final Part part, final OtherLoads others) {
        final PartLoad hooks = new PartLoad(
                context,
                comparison.staging(),
                comparison.copy(),
                others,
                comparison.sides().table(),
                part);
        return Load.total(load(others.nextKey(), hooks.rows(), hooks).run());
    }

    private TableLoad load(final String key, final SourceRows rows, final LoadHooks hooks) {
        final Relation staged = TableLoad.stage(context, table);
        final LoadRequest request =
                new LoadRequest(table, staged, rules, key, Lineage.Feed.PLAIN, null, List.of(), hooks, feed(key));
        return new TableLoad(
                context,
                request,
                tables.withSource(staged, original.columns()),
                new Catalog(context, Lineage.NONE),
                new SourceRows(rows.from(), rows.removed()));
    }

    /** Deleted and past rows depend on the key and the names that they were loaded by. Others are just compared. */
    private boolean hasDefinition() {
        return rules.history() || rules.deletes().soft();
    }

    private Optional<Feed> feed(final String key) {
        return hasDefinition()
                ? Optional.of(Feed.outside(context, tables, key, original.id(), original.columnIds()))
                : Optional.empty();
    }

    private LoadTables describeAgain() {
        tables = LoadTables.describe(context, new Catalog(context, Lineage.NONE), table, table);
        return tables;
    }

    /** A dry run has changed no table, and goes on with the columns that it would have. */
    private LoadTables asPlanned(final LoadPlan plan) {
        final Description.State state = tables.table().exists() ? Description.State.TABLE : Description.State.MISSING;
        return tables.withTable(new Description(table, state, plan.tableColumns(), Optional.empty()));
    }
}
