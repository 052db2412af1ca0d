package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Type 2 history. Every version of every key is merged into a bookkeeping table, and the history of the keys that
 * changed is computed again from there. So a late version gives what a clean rebuild gives, even between equal ones.
 */
public final class History implements BookkeepingTable {
    /** The keys whose history is computed again. */
    enum Keys {
        CHANGED,
        READ,
        ALL
    }

    private final RunContext context;
    private final Description table;
    private final Description versionTable;
    private final HistoryQuery query;
    private final Column step;
    private final Column deleted;
    private final String ended;
    private final ChainedVersions chained;

    History(
            final RunContext context,
            final Description table,
            final Description versionTable,
            final HistoryQuery query,
            final Optional<Operations> operations,
            final Following following) {
        this.chained = new ChainedVersions(
                context,
                table.name(),
                versionTable.name(),
                query,
                following,
                operations
                        .filter(some -> DeleteRules.hasFlag(query.key().with(List.of(some.column()))))
                        .isPresent());
        this.context = context;
        this.table = table;
        this.versionTable = versionTable;
        this.query = query;
        this.ended = Absence.endedByReading(operations.isPresent());
        this.step = new Column(context.syntax().fold("INCR_STEP"), "INTEGER", Kind.NUMBER);
        this.deleted = SystemColumn.IS_DELETED
                .column(context.syntax())
                .renamed(context.syntax().fold("INCR_IS_DELETED"));
        final boolean kept = versionTable.exists()
                && SystemColumn.IS_CURRENT.in(table.columns()).isPresent();
        if (table.exists() && !kept && new Tables(context).hasRows(table.name())) {
            throw Failure.invalidSetting(
                    "%s holds rows whose versions are not in %s, so their history cannot be continued."
                            .formatted(table.name(), versionTable.name()),
                    "Keep the history in a new table, or empty this one.");
        }
    }

    /** The first step: the batch into the table of versions. */
    ChangeSet versions(final Batch batch, final boolean narrowed) {
        final Batch stepped = new Batch(
                batch.columns().plus(step),
                "SELECT versions.*, 0 AS %s FROM (%s) AS versions".formatted(step, batch.select()),
                batch.watermark());
        final Merge merge = new Merge(
                context,
                versionTable.name(),
                stepped,
                versionKey(),
                new Versions(context.expressions(), query.key().with(List.of())),
                new Merge.Deletes(Optional.of(deleted), true, true, Optional.of(gaps()), Optional.empty()),
                chained.following().isCurrent(context.syntax(), "b", "t"));
        return new ChangeSet(
                        context,
                        versionTable.name(),
                        scratch("CHANGES"),
                        merge.classify(),
                        merge.columns(),
                        versionKey(),
                        false)
                .narrowed(narrowed ? Optional.of(Narrowing.of(merge)) : Optional.empty());
    }

    /** The second step: the difference between the history that those versions give and the one that is held. */
    ChangeSet rows(final Optional<Column> flag, final boolean numbered, final Keys keys) {
        final Dialect dialect = context.dialect();
        final Columns key = query.key();
        final Columns flags = key.with(flag.stream().toList());
        final Columns history = HistoryQuery.columns(query.versions().columns());
        final Columns columns = query.columns().plus(history).plus(flags);
        final Columns identity = query.versions().columns().without(key).plus(flags);
        final Map<String, Object> model = new HashMap<>();
        final String touched = (keys == Keys.ALL ? versionTable.name() : scratch("CHANGES"))
                + (keys == Keys.CHANGED ? " WHERE INCR_ACTION <> 'SKIP'" : "");
        model.put("touched", touched);
        model.put("table", table.name());
        model.put("versionTable", versionTable.name());
        model.put("within", "");
        model.put("key", key);
        model.put("matches", dialect.expressions().keyMatches(key));
        model.put("data", query.columns());
        model.put("columns", columns);
        model.put("identity", identity);
        model.put("flag", flags.toString());
        model.put("soft", query.soft());
        model.put("history", query.over(context, "INCR_VERSIONS", true));
        model.put("oldestFirst", query.versions().oldestFirst());
        model.put("address", dialect.expressions().rowAddress(columns).orElse("TRUE"));
        final ChangeMask mask = ChangeMask.of(context, columns.without(key));
        model.put("changed", mask.expression(dialect, "w", "t"));
        model.put("differs", query.versions().differ(columns.without(key), "w", "t"));
        model.put(
                "sameStart",
                dialect.expressions()
                        .hashedMatch(key.plus(history.list().getFirst()))
                        .on("w", "t"));
        final Narrowing narrowing = new Narrowing(key, touched, within -> {
            final Map<String, Object> bounded = new HashMap<>(model);
            bounded.put("within", within);
            return context.render("history/classify", bounded);
        });
        return new ChangeSet(
                context,
                table.name(),
                scratch("HISTORY"),
                context.render("history/classify", model),
                columns,
                key,
                numbered,
                identity,
                mask,
                Optional.empty(),
                Optional.of(narrowing).filter(any -> table.exists() && keys != Keys.ALL));
    }

    @Override
    public void define() {
        final Column at = query.versions()
                .columns()
                .list()
                .getFirst()
                .renamed(context.syntax().fold("INCR_AT"));
        final Columns own = query.key().with(List.of(step, deleted, at));
        if (versionTable.exists()) {
            BookkeepingTable.fit(context, versionTable, query.columns().plus(at));
            return;
        }
        new Tables(context)
                .createLike(
                        "Create Bookkeeping Table",
                        versionTable.name(),
                        query.columns().plus(own),
                        query.columns() + ", " + own.asNulls(),
                        table.name().toString());
    }

    /** Forgets the versions if someone has emptied the table. Versions that are all deletes leave it empty too. */
    @Override
    public List<Stage> before() {
        final String emptied =
                "NOT EXISTS (SELECT 1 FROM %s) AND EXISTS (SELECT 1 FROM %s WHERE INCR_STEP >= 0 AND NOT %s)"
                        .formatted(table.name(), versionTable.name(), deleted);
        return List.of(new TableSql(context, versionTable.name()).deleting("Forget Versions If Emptied", emptied));
    }

    @Override
    public List<Stage> review(final Relation changes) {
        return chained.closing(changes);
    }

    @Override
    public List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        return Stream.concat(
                        chained.after(changes, occurs),
                        occurs.test(Set.of(Action.REVIVE)) ? reopening(changes).stream() : Stream.of())
                .toList();
    }

    /** Reopens the versions that came back after ReconcileDeletes closed them, unless a newer one has followed. */
    private List<Stage> reopening(final Relation changes) {
        final Dialect dialect = context.dialect();
        final Columns version = versionKey().without(query.key().with(List.of(step)));
        final Map<String, Object> model = new HashMap<>();
        model.put("table", versionTable.name());
        model.put("changes", changes);
        model.put("ended", ended);
        model.put("past", Absence.codes(Absence.PAST));
        model.put("version", version);
        model.put("sameVersion", KeyMatch.nullSafe(query.versions().columns()));
        model.put("followed", query.versions().older("b", "e"));
        final List<Stage> stages = new ArrayList<>();
        for (final KeyMatch match : dialect.expressions().keyMatches(query.key())) {
            model.put("sameKey", match);
            stages.add(context.stage("Keep Past Gaps", "history/keep-gap", model));
        }
        for (final KeyMatch match : dialect.expressions().keyMatches(version)) {
            model.put("match", match);
            stages.add(context.stage("Reopen Versions", "history/reopen", model));
        }
        return stages;
    }

    @Override
    public void maintainIndexes(final long changedRows) {
        Indexes.of(context, versionTable.name()).maintain(List.of(new Indexes.Need(versionKey(), true)), changedRows);
    }

    private Merge.Remembered gaps() {
        final String rows = "(SELECT %s, 0 AS %s, v.INCR_STEP AS INCR_ABSENCE FROM %s AS v WHERE v.INCR_STEP IN (%s))"
                .formatted(query.key().plus(query.versions().columns()), step, versionTable.name(), ended);
        return new Merge.Remembered(rows, "d.INCR_ABSENCE IS NOT NULL", true);
    }

    private Columns versionKey() {
        return query.key().plus(query.versions().columns()).plus(step);
    }

    private Relation scratch(final String role) {
        return context.scratch(table.name(), role);
    }
}
