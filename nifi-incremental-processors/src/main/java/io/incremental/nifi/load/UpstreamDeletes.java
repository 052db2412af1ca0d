package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bookkeeping.TableWrite;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Deletes the rows that a load's source has lost because the bundle deleted them from a table upstream. A missing row
 * with no evidence of that stays: the user may have purged it there.
 */
final class UpstreamDeletes implements TableWrite.Steps {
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
    private final Columns key;
    private final Removal removal;
    private final Optional<AbsentKeys> absent;
    private final Optional<ChangeSet> gone;

    /**
     * @param whole the load's source, before any window
     * @param shared whether the table has other feeds
     */
    UpstreamDeletes(
            final RunContext context,
            final LoadRequest request,
            final LoadPlan plan,
            final UpstreamTable upstream,
            final Relation whole,
            final boolean shared) {
        this.context = context;
        this.request = request;
        this.plan = plan;
        this.upstream = upstream;
        this.input = upstream.input();
        this.whole = whole;
        this.shared = shared;
        this.table = request.table();
        this.catalog = new Catalog(context, Lineage.NONE);
        this.tables = LoadTables.describe(context, catalog, whole, table);
        this.columns = tables.table().columns();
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
        final boolean compares =
                !plan.createsTable() && (!evidence.isEmpty() || upstream.onlyCountsDeletes()) && isComparable();
        this.gone = compares ? Optional.of(removal.changes(this::missingRows, plan.versions())) : Optional.empty();
    }

    List<Load> run() {
        // Hidden rows would look deleted, so this waits for a run that shows them.
        if (request.feed().partial()
                && (input.suffix().isEmpty()
                        || !Branches.areIn(tables.source().columns())
                        || !new Tables(context).anyRow("Look For Branch", whole.toString(), inBranch()))) {
            return List.of();
        }
        final String writeKey = Digest.of(request.key(), "upstream", input.id());
        return new TableWrite(context, new LoadLog(context, table), writeKey).once(this);
    }

    @Override
    public List<Load> withTables(final Supplier<List<Load>> work) {
        if (gone.isPresent() && !context.dialect().transactionalDdl()) {
            absent.ifPresent(AbsentKeys::define);
        }
        return work.get();
    }

    @Override
    public void prepare() {
        gone.flatMap(ChangeSet::prepare).ifPresent(context.executor()::write);
    }

    @Override
    public List<Stage> drops() {
        return gone.map(ChangeSet::drop).stream().toList();
    }

    @Override
    public TableWrite.Result write() {
        final long deleted = gone.map(this::delete).orElse(0L);
        upstream.log().noteFollowed(tables.log().name(), whole, upstream.upTo().orElseThrow());
        final List<Load> loads = deleted == 0
                ? List.of()
                : List.of(new Load(table.toString(), input.suffix(), null, null, new RowCounts(0, 0, 0, deleted, 0)));
        return new TableWrite.Result(loads, deleted > 0, Optional.empty(), List.of());
    }

    private long delete(final ChangeSet missing) {
        context.executor().write(missing.classify());
        new RunViews(context, catalog).requireUnchanged(request.views());
        keepNewerRows(missing);
        long deleted = 0;
        long unnamed = evidence.isEmpty() ? upstream.changes().deleted() : 0;
        for (final UpstreamTable.Evidence found : evidence) {
            final Columns named = named(found);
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
            if (context.dialect().transactionalDdl()) {
                absent.ifPresent(AbsentKeys::define);
            }
            // The source has lost the rows, so reading one again shows that it is back, even in a change log.
            final Absence absence = plan.operations().isPresent() ? Absence.RELISTED : Absence.VANISHED;
            removal.remove(missing, absence, absent.isPresent(), deleted);
            if (absent.isPresent()) {
                absent.get().remember(missing.scratch(), absence, deleted);
            }
            context.inform("%d rows of %s follow their deletes in %s.".formatted(deleted, table, input.name()));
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
        final Columns link = link();
        if (!shared
                || link.isEmpty()
                || !upstream.hasTombstones()
                || plan.versions().isEmpty()
                || !plan.versions().without(tombstones.columns()).isEmpty()) {
            return;
        }
        final String newer = "SELECT %s FROM %s AS s INNER JOIN %s AS d ON %s WHERE %s"
                .formatted(
                        link.of("s"),
                        missing.scratch(),
                        tombstones.name(),
                        context.expressions().hashedMatch(link).on("s", "d"),
                        new Versions(context.expressions(), plan.versions()).older("d", "s"));
        missing.withhold(
                "Keep Newer Rows",
                "%1$s IN (SELECT %1$s FROM (%2$s) AS newer)"
                        .formatted(context.ranges().fingerprint(link), newer));
    }

    private void gatherEvidence() {
        // A row that leaves a history is no deleted key, so it must not be counted as one.
        upstream.removed().stream()
                .filter(found -> !upstream.keepsHistory() || !named(found).isEmpty())
                .forEach(evidence::add);
        if (!input.queried()) {
            return;
        }
        if (upstream.changes().deleted() > 0
                || upstream.changes().pruned()
                || DeleteRules.hasFlag(upstream.columns())) {
            evidence.addAll(upstream.ended());
        }
        if (!shared && !input.rolling() && !link().isEmpty()) {
            evidence.addAll(upstream.rewritten(newerThanKept()));
        }
    }

    /** Rows that were kept under an earlier query need not pass this one, until they have a newer version. */
    private String newerThanKept() {
        final Map<String, String> kept =
                request.defined().map(feed -> feed.keptUpTo(context, table)).orElse(Map.of());
        if (kept.isEmpty()) {
            return "";
        }
        return OldRows.order(plan)
                .filter(column -> !named(List.of(column.name())).isEmpty())
                .map(column -> kept.values().stream()
                        .map(highest -> column + " > " + context.dialect().literal(column, highest))
                        .collect(Collectors.joining(" AND ")))
                .orElse("FALSE");
    }

    /** The table's key if the source has it, or else the key upstream, or else all that the two have in common. */
    private Columns comparedKey() {
        final Columns source = tables.source().columns();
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
                                        .formatted(key, request.source(), view))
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
        final Columns all = evidence.stream().map(this::named).reduce(selected.plus(link()), Columns::plus);
        final String present = laterQuery()
                .map(view -> ("(SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s"
                                + " UNION ALL SELECT %1$s FROM %4$s) AS present")
                        .formatted(key, whole, view, request.source()))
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
        return named(upstream.deletedBy().names());
    }

    private Columns named(final UpstreamTable.Evidence found) {
        return named(found.wholeRows() && input.queried() ? List.of() : found.columns());
    }

    /** Values of another kind have other fingerprints. */
    private Columns named(final List<String> names) {
        final List<Column> found = names.stream()
                .flatMap(name -> columns
                        .named(name)
                        .filter(own -> upstream.columns()
                                .named(name)
                                .filter(other -> other.kind() == own.kind())
                                .isPresent())
                        .stream())
                .toList();
        return columns.with(found.size() == names.size() ? found : List.of());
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
