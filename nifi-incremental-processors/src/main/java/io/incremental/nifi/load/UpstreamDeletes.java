package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Deletes the rows that a load's source has lost because the bundle deleted them from a table upstream. A missing row
 * with no evidence of that stays: the user may have purged it there.
 */
final class UpstreamDeletes {
    private static final String UNDECIDED = "INCR_ACTION = 'SKIP'";

    private final RunContext context;
    private final LoadRequest request;
    private final LoadPlan plan;
    private final UpstreamTable upstream;
    private final Inputs.Table input;
    private final Relation whole;
    private final boolean shared;
    private final Catalog catalog;
    private final LoadTables tables;
    private final Relation table;
    private final Columns columns;
    private final List<UpstreamTable.Evidence> evidence = new ArrayList<>();
    private final Link link;
    private final Columns key;
    private final Removal removal;
    private final Optional<AbsentKeys> absent;
    private final Optional<ChangeSet> gone;

    /**
     * @param whole the load's source, before any window
     * @param role tells its scratch table from the others of the load
     */
    UpstreamDeletes(
            final RunContext context,
            final LoadRequest request,
            final LoadPlan plan,
            final UpstreamTable upstream,
            final Relation whole,
            final String role) {
        this.context = context;
        this.request = request;
        this.plan = plan;
        this.upstream = upstream;
        this.input = upstream.input();
        this.whole = whole;
        this.shared = plan.rows().following().shared();
        this.table = request.table();
        this.catalog = new Catalog(context, Lineage.NONE);
        this.tables = LoadTables.describe(context, catalog, whole, table);
        this.columns = tables.table().columns();
        this.link = new Link(upstream, columns, plan.key());
        gatherEvidence();
        this.key = comparedKey();
        // A flag of the table's own shows that a ReconcileDeletes after the load keeps deleted rows.
        final boolean soft = request.rules().deletes().soft()
                || DeleteRules.hasFlag(columns.without(plan.batch().columns()));
        this.removal = new Removal(context, tables, key, plan.key(), soft);
        final boolean remembers = request.rules().history()
                || key.equals(plan.key())
                || (plan.key().isEmpty() && key.equals(link()));
        this.absent = remembers ? removal.absentKeys(plan.versions()) : Optional.empty();
        final boolean compares = !plan.createsTable()
                && (!evidence.isEmpty() || !rewritten("").isEmpty() || upstream.onlyCountsDeletes())
                && isComparable();
        this.gone =
                compares ? Optional.of(removal.changes(this::missingRows, plan.versions(), role)) : Optional.empty();
    }

    /** Hidden rows would look deleted, so the deletes wait for a run that shows them. */
    boolean isShown() {
        return !request.feed().partial()
                || (!input.suffix().isEmpty()
                        && Branches.areIn(tables.source().columns())
                        && new Tables(context).anyRow("Look For Branch", whole.toString(), inBranch()));
    }

    String suffix() {
        return Branches.areIn(columns) ? input.suffix() : "";
    }

    Optional<ChangeSet> changeSet() {
        return gone;
    }

    void defineTables() {
        if (gone.isPresent() && definesEarly()) {
            absent.ifPresent(AbsentKeys::define);
        }
    }

    /** A new table can wait until a row goes. A warehouse may refuse to alter one that the transaction has written. */
    private boolean definesEarly() {
        return !context.dialect().transactionalDdl() || tables.tombstones().exists();
    }

    /** Returns the number of rows that it has deleted. */
    long write(final Map<String, String> keptUpTo) {
        evidence.addAll(rewritten(newerThanKept(keptUpTo)));
        final long deleted = gone.map(this::delete).orElse(0L);
        upstream.log().noteFollowed(tables.log().name(), whole, upstream.upTo().orElseThrow());
        return deleted;
    }

    private long delete(final ChangeSet missing) {
        context.executor().write(missing.classify());
        new RunViews(context, catalog).requireUnchanged(request.views());
        keepNewerRows(missing);
        long deleted = 0;
        long unnamed = evidence.isEmpty() ? upstream.changes().deleted() : 0;
        for (final UpstreamTable.Evidence found : evidence) {
            final Columns named = link.named(found);
            if (named.isEmpty()) {
                unnamed += count("SELECT DISTINCT * FROM (%s) AS evidence".formatted(found.fingerprints()));
            } else {
                deleted += take(
                        missing,
                        "%s AND %s IN (%s)"
                                .formatted(UNDECIDED, context.ranges().fingerprint(named), found.fingerprints()));
            }
        }
        if (unnamed > 0) {
            deleted += takeByCount(missing, unnamed);
        }
        if (deleted > 0) {
            if (!definesEarly()) {
                absent.ifPresent(AbsentKeys::define);
            }
            // The source has lost the rows, so reading one again shows that it is back, even in a change log.
            final Absence absence = plan.operations().isPresent() ? Absence.RELISTED : Absence.VANISHED;
            removal.remove(missing, absence, absent.isPresent(), deleted);
            if (absent.isPresent()) {
                absent.get().remember(missing.scratch(), absence, deleted);
            }
            context.inform(Plural.format(
                    deleted,
                    "%d {row|rows} of %s {follows its delete|follow their deletes} in %s.",
                    deleted,
                    table,
                    input.name()));
        }
        return deleted;
    }

    /** Where the evidence names no row of this table, the missing rows go only if the deletes explain them all. */
    private long takeByCount(final ChangeSet missing, final long deletes) {
        final long undecided = count("SELECT DISTINCT %s FROM %s WHERE %s"
                .formatted(link().isEmpty() ? key : link(), missing.scratch(), UNDECIDED));
        final boolean alone = !shared && !input.rolling() && (input.suffix().isEmpty() || Branches.areIn(columns));
        if (undecided > 0 && (undecided > deletes || !alone)) {
            warn("nothing tells which of the %d rows that %s lacks they are".formatted(undecided, whole));
            return 0;
        }
        return take(missing, UNDECIDED);
    }

    /** Another feed may have brought a newer version than the one that was deleted. */
    private void keepNewerRows(final ChangeSet missing) {
        final Description tombstones = upstream.tables().tombstones();
        final Columns linked = link();
        if (!shared
                || linked.isEmpty()
                || !upstream.hasTombstones()
                || plan.versions().isEmpty()
                || !plan.versions().without(tombstones.columns()).isEmpty()) {
            return;
        }
        final String newer = "SELECT %s FROM %s AS s INNER JOIN %s AS d ON %s WHERE %s"
                .formatted(
                        linked.of("s"),
                        missing.scratch(),
                        aliased(tombstones.name(), tombstones.columns(), linked),
                        context.expressions().hashedMatch(linked).on("s", "d"),
                        new Versions(context.expressions(), plan.versions()).older("d", "s"));
        missing.withhold(
                "Keep Newer Rows",
                "%1$s IN (SELECT %1$s FROM (%2$s) AS newer)"
                        .formatted(context.ranges().fingerprint(linked), newer));
    }

    private void gatherEvidence() {
        // A row that leaves a history is no deleted key, so it must not be counted as one.
        upstream.removed().stream()
                .filter(found -> !upstream.keepsHistory() || !link.named(found).isEmpty())
                .forEach(evidence::add);
        if (!input.queried()) {
            return;
        }
        if (upstream.changes().deleted() > 0
                || upstream.changes().pruned()
                || DeleteRules.hasFlag(upstream.columns())) {
            evidence.addAll(upstream.ended());
        }
    }

    private List<UpstreamTable.Evidence> rewritten(final String among) {
        return input.queried() && !shared && !input.rolling() && !link().isEmpty()
                ? upstream.rewritten(among)
                : List.of();
    }

    /** Rows that were kept under an earlier query need not pass this one, until they have a newer version. */
    private String newerThanKept(final Map<String, String> kept) {
        if (kept.isEmpty()) {
            return "";
        }
        return OldRows.order(plan)
                .filter(column -> !link.named(List.of(column.name())).isEmpty())
                .map(column -> kept.values().stream()
                        .map(highest -> column + " > " + context.dialect().literal(column, highest))
                        .collect(Collectors.joining(" AND ")))
                .orElse("FALSE");
    }

    /** The table's key if the source has it, or else the key upstream, or else all that the two have in common. */
    private Columns comparedKey() {
        final Columns source = tables.source()
                .columns()
                .plus(link().filter(column ->
                        link.earlier(column, tables.source().columns()).isPresent()));
        if (!plan.key().isEmpty() && plan.key().without(source).isEmpty()) {
            return plan.key();
        }
        final Columns common =
                plan.batch().columns().filter(column -> source.has(column) && column.kind() != Kind.OPAQUE);
        if (link().isEmpty() || !link().without(common).isEmpty()) {
            return plan.key().isEmpty() ? common.filter(plan.identity()::has) : common.with(List.of());
        }
        final Columns row = input.queried() ? link() : link().plus(common.filter(upstream.rowKey()::has));
        return row.plus(
                common.with(SystemColumn.SOURCE_SUFFIX.in(common).stream().toList()));
    }

    /** A query after the window sees only some rows, so the others are compared with its input, by unchanged values. */
    private boolean isComparable() {
        final boolean comparable = !key.isEmpty()
                && laterQuery()
                        .map(view -> count("SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s"
                                        .formatted(key, request.source(), beforeQuery(view)))
                                == 0)
                        .orElse(true);
        if (!comparable && upstream.changes().deleted() > 0) {
            warn("the query after IncrementalLoad changes the columns by which they could be found");
        }
        return comparable;
    }

    /** The window's view, if the load reads it through a query. */
    private Optional<Relation> laterQuery() {
        return Optional.ofNullable(request.window()).map(Window::view).filter(view -> !view.equals(request.source()));
    }

    private String missingRows(final Columns selected) {
        final Columns all = evidence.stream().map(link::named).reduce(selected.plus(link()), Columns::plus);
        final String present = laterQuery()
                .map(view -> ("(SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s"
                                + " UNION ALL SELECT %1$s FROM %4$s) AS present")
                        .formatted(key, beforeQuery(whole), beforeQuery(view), request.source()))
                .orElse(whole.toString());
        return context.render(
                "reconcile/classify",
                Map.of(
                        "columns",
                        all,
                        "table",
                        table,
                        "scope",
                        removal.live() + (Branches.areIn(columns) ? " AND " + inBranch() : ""),
                        "action",
                        "'SKIP'",
                        "sequence",
                        "CAST(NULL AS BIGINT)",
                        "address",
                        context.expressions().rowAddress(columns).orElse("TRUE"),
                        "source",
                        present,
                        "sourceKeys",
                        key,
                        "matches",
                        context.expressions().keyMatches(key),
                        "listsDeleted",
                        false));
    }

    /** The table's columns for the key upstream; none if it lacks any. */
    private Columns link() {
        return link.deletedBy();
    }

    /** The whole source or its window, with the key under the names that a later query gives it. */
    private String beforeQuery(final Relation rows) {
        return aliased(rows, tables.source().columns(), key) + " AS unqueried";
    }

    /** The relation, which has these columns, with the wanted ones that it has under other names. */
    private String aliased(final Relation rows, final Columns own, final Columns wanted) {
        final Columns renamed = wanted.without(own);
        return renamed.isEmpty()
                ? rows.toString()
                : "(SELECT own.*, %s FROM %s AS own)"
                        .formatted(
                                renamed.join(
                                        ", ",
                                        column -> link.earlier(column, own).orElse(column) + " AS " + column),
                                rows);
    }

    private String inBranch() {
        return Following.isOf(
                context.syntax(),
                input.suffix(),
                SystemColumn.SOURCE_SUFFIX.column(context.syntax()).toString());
    }

    private long take(final ChangeSet missing, final String filter) {
        return new TableSql(context, missing.scratch())
                .update("Find Upstream Deletes", "INCR_ACTION = 'DELETE'", filter);
    }

    private long count(final String query) {
        return context.readBack("Count Missing Rows", "query/count", Map.of("query", query))
                .getFirst()
                .number(0);
    }

    private void warn(final String reason) {
        context.warn(("Rows were deleted from %s, and stay in %s, because %s."
                        + " ReconcileDeletes with a list of all keys removes them.")
                .formatted(input.name(), table, reason));
    }
}
