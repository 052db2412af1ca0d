package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes room for rows that are loaded again. It shares the load's transaction, so readers never see the gap.
 * A merge corrects a range in place and history is never discarded, so those remove nothing. Where other
 * tables refer to the rows, only those that will not come back are removed, and the merge replaces the rest.
 */
record Reload(
        RunContext context, LoadRequest request, Window.Range range, Batch batch, Columns key, boolean referenced) {
    boolean isFull() {
        return range.equals(Window.Range.EVERYTHING);
    }

    /** Whether no branch is left out. */
    boolean isOfWholeTable() {
        return isFull()
                && (batch.suffix().isEmpty()
                        || context.run().parameters().selection().suffixes().isEmpty());
    }

    /** Returns the number of rows removed from each branch. The listener gets their condition before they go. */
    Map<String, Long> clear(final Optional<Relation> ledger, final Consumer<String> clearing) {
        final LoadRules rules = request.rules();
        final boolean removesRows = !rules.history() && (isFull() || rules.key().isEmpty());
        final Map<String, Long> removed = new TreeMap<>();
        for (final String suffix : branches()) {
            final String filter = filter(suffix);
            ledger.ifPresent(name -> new TableSql(context, name).delete("Forget Batches", filter));
            if (removesRows) {
                final String leaving = referenced ? filter + " AND " + isMissing() : filter;
                clearing.accept(leaving);
                removed.put(suffix, new TableSql(context, request.table()).delete("Remove Rows To Reload", leaving));
            }
        }
        removed.values().removeIf(count -> count == 0);
        removed.forEach(this::requireReplacement);
        return removed;
    }

    /** The condition that t, in the table, is a row which the merge replaces whatever its version; empty for none. */
    String replaced() {
        if (!referenced || !isFull()) {
            return "";
        }
        return isOfWholeTable()
                ? "TRUE"
                : "%s IN (SELECT %s FROM (%s) AS batch)"
                        .formatted(
                                batch.suffix().orElseThrow().of("t"),
                                batch.suffix().orElseThrow(),
                                batch.select());
    }

    private String isMissing() {
        if (key.isEmpty()) {
            throw Failure.invalidSetting(
                    "Other tables refer to %s, and without a key a reload would delete the rows that they refer to."
                            .formatted(request.table()),
                    "Set Business Key to the columns that they refer to.");
        }
        return "NOT EXISTS (SELECT 1 FROM (%s) AS b WHERE %s)"
                .formatted(
                        batch.select(),
                        context.expressions()
                                .hashedMatch(key)
                                .on("b", request.table().toString()));
    }

    private String filter(final String suffix) {
        final String inRange = batch.watermark()
                .map(watermark -> new WindowFilter(context.dialect(), watermark, Map.of(), false).within(range))
                .orElse("TRUE");
        return suffix.isEmpty() ? inRange : Branches.is(context.syntax(), suffix) + " AND " + inRange;
    }

    /** After UNION, a branch's rows may come back under another's label. */
    private void requireReplacement(final String suffix, final long removed) {
        final String rows = "(%s) AS batch".formatted(batch.select());
        if (!new Tables(context)
                .anyRow("Look For Replacements", rows, filter(request.feed().distinct() ? "" : suffix))) {
            throw Failure.badData(
                    "The reload would remove %d rows%s from %s, and %s has none to put in their place."
                            .formatted(
                                    removed,
                                    suffix.isEmpty() ? "" : " of branch " + suffix,
                                    request.table(),
                                    request.source()),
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
        return Stream.concat(selected, isOfWholeTable() ? Stream.of("") : Stream.empty())
                .toList();
    }
}
