package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a load with the definition that its table remembers, and stores the one that holds afterwards. */
final class Redefinition {
    private final RunContext context;
    private final LoadTables tables;
    private final Relation table;
    private final Feed feed;
    private final ChangeParameters parameters;
    private final FeedDefinition now;
    private final FeedDefinition before;
    private final Loader loader;
    private final boolean mirrors;
    private final boolean history;
    private final boolean rebuilds;
    private Map<String, String> keptUpTo;
    private Map<String, String> queryState = Map.of();

    /** Fails, before anything is written, if the table's rows were loaded by another key, version or watermark. */
    Redefinition(
            final RunContext context,
            final LoadRequest request,
            final LoadTables tables,
            final Feed feed,
            final Roles roles) {
        this.context = context;
        this.tables = tables;
        this.table = request.table();
        this.feed = feed;
        this.parameters = new ChangeParameters(context, table);
        this.loader = request.rules().loader();
        this.mirrors = Mirror.serves(request);
        this.history = request.rules().history();
        this.now = new FeedDefinition(
                roles.key().names(),
                roles.key().isEmpty() ? null : keyOrigin(roles.key().names()),
                roles.key().isEmpty() ? List.of() : roles.versions().names(),
                roles.watermark().names(),
                request.rules().tracked().isEmpty()
                        ? List.of()
                        : roles.tracked().names(),
                feed.logic(),
                feed.source(),
                feed.table(tables),
                Map.of(),
                Map.of());
        this.before = feed.stored().filter(stored -> tables.table().exists()).orElse(now);
        this.rebuilds = parameters.rebuilds();
        this.keptUpTo = rebuilds ? Map.of() : before.keptUpTo();
        final Optional<String> change = change(feed.found().feeds());
        // A table that has kept no history cannot begin one, and History says so.
        if (change.isPresent()
                && (!history || tables.versions().exists())
                && tables.table().exists()
                && !feed.isReplay()
                && new Tables(context).hasRows(table)) {
            requireRebuild(change.get());
        }
    }

    /** Whether the load has nothing to do unless rows have changed. */
    boolean isIdle() {
        return feed.stored().equals(Optional.of(now.with(now.table(), keptUpTo).withQueryState(queryState)));
    }

    /** See {@link FeedDefinition}. */
    void queryState(final Map<String, String> state) {
        queryState = state;
    }

    /** See {@link FeedDefinition}. Call it after {@link #review}, which may have taken up a new query. */
    Map<String, String> keptUpTo() {
        return keptUpTo;
    }

    /** Whether the history of every key is computed again from its versions. */
    boolean recomputesHistory() {
        return history && (reordersHistory() || !same(before.tracked(), now.tracked()));
    }

    /** Whether a history's versions get another key or another order. */
    boolean reordersHistory() {
        return history && rebuilds && tables.versions().exists() && conflictsWith(formerOrder());
    }

    /**
     * The columns that told the rows apart, if a rebuild gives them others; otherwise none. A table downstream still
     * knows its copies by them.
     */
    Columns formerIdentity(final Columns columns) {
        final Optional<FeedDefinition> former = reordersHistory()
                ? Optional.of(formerOrder())
                : feed.found().feeds().values().stream()
                        .filter(other -> rebuilds && !same(other.key(), now.key()))
                        .findFirst();
        final Columns held = columns.filter(tables.table().columns()::has);
        return held.with(former.filter(stored -> tables.table().exists())
                .map(stored -> {
                    if (stored.key().isEmpty()) {
                        return held.filter(column -> stored.source().has(context.syntax(), column.name()))
                                .list();
                    }
                    return Stream.concat(
                                    stored.key().stream().flatMap(name -> held.named(name).stream()),
                                    SystemColumn.START_TIME.in(held).filter(start -> history).stream())
                            .toList();
                })
                .orElse(List.of()));
    }

    /** The definition by which a history's versions are kept. It is another feed's if this one is new. */
    FeedDefinition formerOrder() {
        return feed.stored().isPresent() || !tables.table().exists()
                ? before
                : feed.found().feeds().values().stream()
                        .filter(other -> !other.versions().isEmpty() && conflictsWith(other))
                        .findFirst()
                        .orElse(before);
    }

    /** The key is the table's, and so is the order of a history. */
    private boolean conflictsWith(final FeedDefinition other) {
        return !same(other.key(), now.key())
                || (history && !canonical(other.versions()).equals(canonical(now.versions())));
    }

    void requireCurrent(final Map<String, FeedDefinition> underLock) {
        final FeedDefinition latest = underLock.getOrDefault(feed.name(), before);
        if (!underLock.isEmpty()
                && !underLock.equals(feed.found().feeds())
                && (change(underLock).isPresent()
                        || !now.logic().changedSince(latest.logic()).isEmpty()
                        || !latest.keptUpTo().equals(before.keptUpTo()))) {
            throw new Busy("a new look at %s, whose definition has just changed".formatted(table));
        }
    }

    /**
     * Keeps the rows of an earlier query as they are. Call it once the rows are classified.
     *
     * @return whether that settles which of the source's rows are new
     */
    boolean review(final LoadPlan plan, final ChangeSet changes) {
        final OldRows old = new OldRows(context, plan, changes);
        final List<String> views = now.logic().changedSince(before.logic());
        final boolean accepting =
                !views.isEmpty() && !rebuilds && tables.table().exists();
        if (recomputesHistory()) {
            context.inform(
                    "The definition of %s has changed, so its whole history is computed again.".formatted(table));
        }
        if (!views.isEmpty()) {
            context.inform((rebuilds
                            ? "The query of %s has changed, and %s is rebuilt."
                            : "The changed query of %s applies to the new rows of %s.")
                    .formatted(String.join(" and ", views), table));
        }
        // A group that changes is computed whole, so nothing of the earlier query can stay in it.
        if (plan.rows().groups().isPresent()) {
            return false;
        }
        if (accepting) {
            keptUpTo = old.highest();
        } else if (!keptUpTo.isEmpty() && !new Tables(context).hasRows(table)) {
            keptUpTo = Map.of();
        }
        if (accepting && plan.key().isEmpty() && plan.batch().watermark().isEmpty()) {
            old.pairWithWholeSource(ownRows(plan).orElseGet(table::toString));
            return true;
        }
        if (plan.reload().filter(reload -> reload.scope().isFull()).isEmpty()) {
            old.keep(keptUpTo);
        }
        return false;
    }

    /** In a table with other feeds, the rows of this one's last delivery. The query may have had other columns then. */
    private Optional<String> ownRows(final LoadPlan plan) {
        if (!feed.hasOthers() || !tables.delivered().exists()) {
            return Optional.empty();
        }
        final Columns held = tables.table().columns();
        final Columns former = held.with(before.source().byName().keySet().stream()
                        .flatMap(name -> held.named(name).stream())
                        .toList())
                .without(SystemColumn.LOAD_SEQUENCE.column(context.syntax()));
        return Stream.of(former, former.without(TableSchema.late(held)))
                .filter(identity -> !identity.isEmpty())
                .distinct()
                .flatMap(identity -> new Deliveries(context, plan).stillHeld(identity).stream())
                .findFirst();
    }

    void store(final LoadLog log, final Columns tableColumns) {
        if (isIdle()) {
            return;
        }
        final ColumnIds ids =
                context.onWritten(() -> ColumnIds.read(context, List.of(table)).getFirst(), now::table);
        // With another key or order, the other feeds' definitions no longer describe any row.
        log.define(
                Map.of(
                        feed.name(),
                        now.with(ColumnIds.of(tableColumns.names(), ids::id), keptUpTo)
                                .withQueryState(queryState)),
                !tables.table().exists()
                        || feed.found().feeds().values().stream().anyMatch(this::conflictsWith));
    }

    /**
     * A rebuild asks about no rename, and so leaves the old column empty beside the new one. Call it once the load has
     * committed: a rebuild that fails must keep the values.
     */
    void dropReplacedColumns(final Columns loaded) {
        final Syntax syntax = context.syntax();
        if (!rebuilds
                || history
                || !tables.table().exists()
                || !now.source()
                        .without(syntax, ColumnIds.of(loaded.names(), name -> ""))
                        .isEmpty()) {
            return;
        }
        final Tables ddl = new Tables(context);
        feed.search(context, tables, before, false).unexplained().stream()
                .filter(name -> feed.found().feeds().entrySet().stream()
                        .noneMatch(other -> !other.getKey().equals(feed.name())
                                && other.getValue().source().has(syntax, name)))
                .flatMap(name -> tables.table().columns().named(name).stream())
                .filter(column -> !ddl.anyRowOnceWritten("Look For Values", table.toString(), column + " IS NOT NULL"))
                .forEach(this::drop);
    }

    private void drop(final Column column) {
        try {
            context.define(table, () -> new Tables(context).dropColumn(table, column));
            context.inform("The rebuilt %s has no use for the column %s, which is dropped.".formatted(table, column));
        } catch (final StageFailure e) {
            context.warn(RunError.tidy("%s is rebuilt, but its empty column %s could not be dropped: %s"
                    .formatted(table, column, e.getMessage())));
        }
    }

    /** Typing the key that was inferred changes nothing, so it may be cleared again. */
    private @Nullable String keyOrigin(final List<String> key) {
        return Optional.ofNullable(feed.keyOrigin())
                .or(() ->
                        feed.stored().filter(stored -> same(stored.key(), key)).map(FeedDefinition::keyOrigin))
                .orElse(null);
    }

    /** Any feed's key counts, and in a history its versions too. The rest is each feed's own. */
    private Optional<String> change(final Map<String, FeedDefinition> feeds) {
        final Optional<FeedDefinition> own = Optional.ofNullable(feeds.get(feed.name()));
        return own.or(() -> feeds.values().stream()
                        .filter(other -> !same(other.key(), now.key()))
                        .findFirst())
                .filter(stored -> !same(stored.key(), now.key()))
                .map(stored -> describe("key", stored.key(), now.key()))
                .or(() -> own.filter(stored -> !stored.watermark().isEmpty()
                                && !now.watermark().isEmpty()
                                && !same(stored.watermark(), now.watermark()))
                        .map(stored -> describe("watermark column", stored.watermark(), now.watermark())))
                .or(() -> own.or(() -> feeds.values().stream()
                                .filter(this::conflictsWith)
                                .findFirst())
                        .filter(stored -> !canonical(stored.versions()).equals(canonical(now.versions())))
                        .map(stored -> describe("version columns", stored.versions(), now.versions())))
                .or(() -> mirrors ? rowsOfOtherLoads(feeds) : Optional.empty());
    }

    private void requireRebuild(final String change) {
        // No run has all the files, so no run can rebuild their table.
        if (loader == Loader.LOAD_RECORDS) {
            parameters.stop(change, "Restore the setting, or delete all rows of the table and send its files again.");
            return;
        }
        if (rebuilds) {
            context.inform(change + " It is rebuilt.");
            return;
        }
        final long rows = new Tables(context).count(table.toString());
        parameters.stop(
                change + Plural.format(rows, " It holds %d {row|rows}.", rows),
                "Restore the setting, or run the job once, for all branches, with the job parameter"
                        + " fullreload=true. That "
                        + (history
                                ? "computes the history again from the kept versions and the source."
                                : "replaces the table's rows with the source's."));
    }

    private String describe(final String what, final List<String> then, final List<String> present) {
        return "%s was loaded with %s, and this load has %s.".formatted(table, named(what, then), named(what, present));
    }

    private static String named(final String what, final List<String> columns) {
        return columns.isEmpty()
                ? "no " + what
                : columns.stream().map(Syntax::quote).collect(Collectors.joining(", ", "the " + what + " ", ""));
    }

    private boolean same(final List<String> left, final List<String> right) {
        return Set.copyOf(canonical(left)).equals(Set.copyOf(canonical(right)));
    }

    private List<String> canonical(final List<String> names) {
        return names.stream().map(context.syntax()::canonical).toList();
    }

    /** A table that is kept equal to its source would lose the rows that it has collected in another way. */
    private Optional<String> rowsOfOtherLoads(final Map<String, FeedDefinition> feeds) {
        final FeedDefinition own = feeds.get(feed.name());
        final boolean collected = feeds.size() > (own == null ? 0 : 1)
                || (own == null ? tables.ranges().exists() : !own.watermark().isEmpty());
        return Optional.of(("%s was loaded by a watermark or from another source. With neither key nor"
                                + " watermark, this load would delete every row that its source lacks.")
                        .formatted(table))
                .filter(text -> collected);
    }
}
