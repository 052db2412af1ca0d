package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;

/** What must hold between counting a load's rows and writing them. */
record LoadChecks(RunContext context, Catalog catalog, LoadRequest request, LoadPlan plan) {
    /**
     * Without a key, only the batch id shows what is loaded, and ids from before there were branches have no branch.
     */
    void requireKnownBatches(final Description table) {
        final boolean gainsBranches =
                table.exists() && plan.batch().suffix().isPresent() && !Branches.areIn(table.columns());
        if (gainsBranches
                && plan.ledger().isPresent()
                && plan.key().isEmpty()
                && plan.reload().filter(Reload::isOfWholeTable).isEmpty()
                && new Tables(context).hasRows(table.name())) {
            throw Failure.columnMismatch(
                    "%s now has branches, and the batches in %s belong to none, so they would load again."
                            .formatted(request.source(), table.name()),
                    "Run all branches once with fullreload, or add and fill SOURCE_SUFFIX in the table"
                            + " and its batches.");
        }
    }

    /**
     * A window holds what its own table needs, so any other table would miss rows. Only a work table that Pre-SQL
     * empties is meant to hold just the window.
     */
    void requireOwnWindow(final boolean afterHooks) {
        final Window window = request.window();
        if (window == null || request.ownWindow(context.syntax()).isPresent()) {
            return;
        }

        if (afterHooks
                ? new Tables(context)
                        .anyRowOnceWritten("Look For Rows", request.table().toString(), "TRUE")
                : !request.hasHooks() && context.run().phase() == Phase.RUN) {
            throw Failure.invalidSetting(
                    "%s holds the rows that %s needs, so %s would miss some."
                            .formatted(window.view(), window.table(), request.table()),
                    ("Set IncrementalLoad's Persistent Table to %s, or give that table an"
                                    + " IncrementalLoad of its own.%s")
                            .formatted(request.table(), aboutPreSql("If it is a work table, empty it in Pre-SQL.")));
        }
    }

    /** Until a table has a log, its window has only the range's rows, and not those that have moved out of it. */
    void requireWholeSourceForRange() {
        final boolean narrow = request.window() != null
                && !plan.tables().log().exists()
                && plan.tables().table().exists();
        if (narrow
                && plan.merge().isPresent()
                && plan.reload().filter(reload -> !reload.scope().isFull()).isPresent()
                && new Tables(context).hasRows(request.table())) {
            throw Failure.invalidParameter(
                    "%s has not been loaded here yet, so it cannot reload a range.".formatted(request.table()),
                    "Run the job once without the reload parameters, or with fullreload=true.");
        }
    }

    /** Rows that share an inferred key may be different rows, and a merge would keep only one. */
    void requireUniqueKey(final ChangeSet changes) {
        if (request.rules().keyInDoubt() && new Tables(context).repeats(changes.scratch(), plan.key())) {
            throw Failure.badData(
                    "%s is merged by its source's primary key %s, which these rows repeat."
                            .formatted(request.table(), plan.key()),
                    "Set Business Key to the columns that identify a row, or Use Primary Key to false to append.");
        }
    }

    void require(final Tally tally) {
        new RunViews(context, catalog).requireUnchanged(request.views());
        if (tally.count(action -> action == Action.UNKNOWN) > 0) {
            throw plan.operations()
                    .orElseThrow()
                    .unknown(context, request.source(), plan.rows().from());
        }
        final Window window = request.window();
        final long unsure = tally.count(action -> action == Action.UNSURE);
        if (window == null) {
            requireKnownChange(unsure);
            return;
        }
        requireWatermarksHold(tally, window);
        if (unsure > 0) {
            throw Failure.badData(
                    Plural.format(
                            unsure,
                            "%d {row|rows} of %s {differs|differ} from rows of %s only in columns that the"
                                    + " query adds, so {it may be a new row or a changed one|they may be new rows or"
                                    + " changed ones}.",
                            unsure,
                            request.source(),
                            request.table()),
                    "Set Business Key, or select every column of %s in the query.".formatted(window.view()));
        }
        warnOfFutureRows(tally);
    }

    void warnOfFutureRows(final Tally tally) {
        final Window window = request.window();
        final long future = tally.lines().stream()
                .filter(line -> line.action() != Action.SKIP)
                .mapToLong(Tally.Line::future)
                .sum();
        if (window != null && future > 0) {
            context.warn(Plural.format(
                    future,
                    "%d {row|rows} for %s {has|have} a future %s. {It is|They are} loaded, but"
                            + " {does|do} not move the watermark. If the column is not in %s, set Watermark"
                            + " Time Zone.",
                    future,
                    request.table(),
                    plan.batch().watermark().orElseThrow(),
                    window.zone()));
        }
    }

    private void requireKnownChange(final long unsure) {
        if (unsure > 0) {
            throw Failure.badData(
                    Plural.format(
                            unsure,
                            "%s has lost rows, values or columns since the last load, and still has %d {row"
                                    + " that equals a loaded one|rows that equal loaded ones}. Nothing shows whether"
                                    + " {it is that row|they are those rows} or a new delivery.",
                            request.source(),
                            unsure),
                    "Set Source Is Refilled: true if it is emptied and filled again, false to append only new and"
                            + " changed rows. To update rows instead, set Business Key.");
        }
    }

    /** Once a slice is in, or a reload has cleared its range, an empty table proves nothing. */
    private void requireWatermarksHold(final Tally tally, final Window window) {
        final boolean bounded = !window.starts().isEmpty()
                && window.reload() == null
                && plan.slice().after() == null
                && request.ownWindow(context.syntax()).isPresent();
        if (bounded && tally.tableEmpty()) {
            throw Failure.badData(
                    "%s was emptied after its watermarks were read, so this load would leave out the older rows."
                            .formatted(request.table()),
                    "Start a new run, which loads everything." + aboutPreSql("Do not empty the table in Pre-SQL."));
        }
    }

    private String aboutPreSql(final String advice) {
        return request.rules().loader().hasPreSql() ? " " + advice : "";
    }
}
