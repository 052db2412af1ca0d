package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RemovedRows;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes room for rows that are loaded again. It shares the load's transaction, so readers never see the gap. History
 * is never discarded. For a range of a merged table, and wherever other tables refer to the rows, only the keys that
 * the source lacks are removed, and the merge replaces the rest.
 *
 * @param whole all the source's rows with the table's columns, as a query in parentheses
 */
record Reload(
        RunContext context,
        LoadRequest request,
        ReloadScope scope,
        String whole,
        Batch batch,
        Columns key,
        boolean referenced) {
    /** In the batch of a range, this column is 1 for the keys that are reloaded, and 0 for the rest of the window. */
    static final String RELOADED = "INCR_RELOADED";

    /** Whether no row and no branch is left out. */
    boolean isOfWholeTable() {
        return scope.isFull() && scope.hasEveryBranch();
    }

    /** Returns the number of rows removed from each branch. The listener gets their condition before they go. */
    Map<String, Long> clear(final LoadPlan plan, final Consumer<String> clearing) {
        // Another source of the table has been reloaded in this run, and its rows must stay.
        if (new Tables(context)
                .anyRowOnceWritten("Look For A Reload", log().name().toString(), log().noted(scope.digest()))) {
            return Map.of();
        }
        final Map<String, Long> removed = new TreeMap<>();
        for (final String suffix : branches()) {
            final String branch = suffix.isEmpty() ? "" : Branches.is(context.syntax(), suffix) + " AND ";
            final String filter = branch + scope.inRange();
            plan.ledger()
                    .filter(name -> scope.isFull() || batch.watermark().equals(Optional.ofNullable(scope.column())))
                    .ifPresent(name -> new TableSql(context, name).delete("Forget Batches", filter));
            if (!request.rules().history()) {
                final String leaving = isInPlace() ? filter + " AND " + isMissing(filter) : filter;
                clearing.accept(leaving);
                noteRemoved(plan, request.table() + " WHERE " + filter);
                removed.put(suffix, new TableSql(context, request.table()).delete("Remove Rows To Reload", leaving));
            }
        }
        removed.values().removeIf(count -> count == 0);
        removed.forEach(this::requireSourceRows);
        if (!request.rules().history()) {
            forgetDeletes(plan);
            context.onWritten(this::requireOneRowPerKey);
        }
        return removed;
    }

    void finish() {
        log().note(scope.digest());
    }

    /** The condition that t, in the table, gives way to b, in the batch, whatever its version; empty for none. */
    String replaced() {
        return isInPlace()
                ? "%s%s AND %s"
                        .formatted(
                                scope.isFull() ? "" : "b." + RELOADED + " = 1 AND ",
                                isOfSelectedBranch(),
                                TableSql.givesNoRow(log().name() + " WHERE " + log().noted(scope.digest())))
                : "";
    }

    /** The labels are literals, because Snowflake supports IN with a subquery only in WHERE. */
    private String isOfSelectedBranch() {
        if (scope.hasEveryBranch()) {
            return "TRUE";
        }
        final String labels = branches().stream().map(context::literal).collect(Collectors.joining(", "));
        return labels.isEmpty()
                ? "FALSE"
                : "%s IN (%s)".formatted(scope.suffix().orElseThrow().of("t"), labels);
    }

    private boolean isInPlace() {
        return referenced || (!scope.isFull() && !key.isEmpty());
    }

    private String isMissing(final String filter) {
        if (key.isEmpty()) {
            throw Failure.invalidSetting(
                    "Other tables refer to %s, and without a key a reload would delete the rows that they refer to."
                            .formatted(request.table()),
                    "Set Business Key to the columns that they refer to.");
        }
        final String held = "(SELECT %s FROM %s WHERE %s)".formatted(key, request.table(), filter);
        return "%1$s IN (SELECT %1$s FROM (\n%2$s\n) AS missing)"
                .formatted(
                        context.ranges().fingerprint(key),
                        AntiJoin.select(context, held, key, "(" + batch.select() + ")", key));
    }

    /** For the tables downstream: those of the rows that will not come back. */
    private void noteRemoved(final LoadPlan plan, final String rows) {
        if (!plan.createsTable()) {
            final Columns identity = key.isEmpty() ? batch.columns() : key;
            final String live = key.isEmpty() ? "" : " WHERE INCR_DELETED = 0";
            new RemovedRows(context, log().name())
                    .note(identity, rows, "(%s) AS batch%s".formatted(batch.select(), live));
        }
    }

    /** A remembered delete would keep a restored row out. A change log that still has the delete brings it again. */
    private void forgetDeletes(final LoadPlan plan) {
        final Description tombstones = plan.tables().tombstones();
        if (!tombstones.exists()) {
            return;
        }
        if (isOfWholeTable()) {
            if (!key.isEmpty() && key.without(tombstones.columns()).isEmpty()) {
                noteRemoved(plan, tombstones.name().toString());
            }
            new TableSql(context, tombstones.name()).delete("Forget Deletes", "TRUE");
            return;
        }
        // The delete may be from a branch that this run does not read.
        final boolean ofOtherBranch =
                !scope.hasEveryBranch() && plan.operations().isPresent() && !Branches.areIn(key);
        if (key.isEmpty() || !key.without(tombstones.columns()).isEmpty() || ofOtherBranch) {
            return;
        }
        final String restored = "(SELECT %s, 'INSERT' AS INCR_ACTION FROM (%s) AS batch%s)"
                .formatted(key, batch.select(), scope.isFull() ? "" : " WHERE " + RELOADED + " = 1");
        for (final KeyMatch match : context.expressions().keyMatches(key)) {
            context.write(
                    "Forget Deletes",
                    "tombstone/supersede",
                    Map.of("table", tombstones.name(), "changes", restored, "actions", "'INSERT'", "match", match));
        }
    }

    /** Under a narrower key, the merge would turn each of a key's rows into a copy of the newest. */
    private void requireOneRowPerKey() {
        if (referenced && scope.isFull() && new Tables(context).repeats(request.table(), key)) {
            throw Failure.badData(
                    "Other tables refer to %s, which has several rows for a value of %s."
                            .formatted(request.table(), key),
                    "Delete the surplus rows yourself, or correct Business Key.");
        }
    }

    /** A source with no row in the range or before it has probably been purged, and the table has the only copy. */
    private void requireSourceRows(final String suffix, final long removed) {
        // After UNION, a branch's rows may come back under another's label.
        final String branch =
                suffix.isEmpty() || request.feed().distinct() ? "" : Branches.is(context.syntax(), suffix) + " AND ";
        if (!new Tables(context).anyRow("Look For Replacements", whole + " AS whole", branch + scope.upToEnd())) {
            throw Failure.badData(
                    Plural.format(
                            removed,
                            "The reload would remove %d {row|rows}%s from %s, and its source has none to put"
                                    + " in {its|their} place.",
                            removed,
                            suffix.isEmpty() ? "" : " of branch " + suffix,
                            request.table()),
                    "Check the source. If the rows really must go, delete them yourself.");
        }
    }

    /** The empty name comes last, and stands for whatever is left. */
    private List<String> branches() {
        if (batch.suffix().isEmpty()) {
            return List.of("");
        }
        final Stream<String> selected = request.feed().branches().isEmpty()
                ? context
                        .executor()
                        .readBack(Branches.listing(context, request.source().toString()))
                        .stream()
                        .map(row -> row.text(0))
                        .filter(name -> !name.isEmpty())
                : request.feed().branches().stream();
        return Stream.concat(selected, scope.hasEveryBranch() ? Stream.of("") : Stream.empty())
                .toList();
    }

    private LoadLog log() {
        return new LoadLog(context, request.table());
    }
}
