package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Removal;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Relation;
import java.util.List;

public record ReconcilePlanner(ReconcileSpec spec) implements Planner {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation table = context.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (context.run().phase() == Phase.UNDEPLOY) {
            return Result.of(context, next);
        }
        final Relation source = Sources.resolve(context, lineage, spec.source(), "Source");
        Sources.requireDifferent(context, table, source);
        final Catalog catalog = new Catalog(context, lineage);
        final LoadTables tables = LoadTables.describe(context, catalog, source, table);
        final Lineage.Feed feed = Sources.feed(context, lineage, source);
        final boolean windowed = feed.windowed()
                || tables.source().stamp().map(ViewStamp::window).isPresent();
        if (windowed && !spec.listsDeleted()) {
            throw Failure.invalidSetting(
                    "%s holds only an incremental window, so every older row would count as deleted.".formatted(source),
                    "Set Source to a table or view that has all keys.");
        }
        if (!spec.listsDeleted() && !Branches.areIn(tables.table().columns()) && feed.partial()) {
            throw new Failure(
                    ErrorCode.UNKNOWN_COLUMN,
                    "%s holds only some branches, and %s has no SOURCE_SUFFIX to tell the others' rows by."
                            .formatted(source, table),
                    "Reconcile in a run of all branches, or set Source to a table or view that has all keys.");
        }
        final OtherSelections selections = OtherSelections.behind(
                context,
                lineage,
                tables.source().stamp().map(ViewStamp::inputs).orElse(Inputs.NONE),
                List.of(tables.source()));
        // With the suffix on both sides, only the branches that the list shows are compared.
        if (!spec.listsDeleted()
                && !(Branches.areIn(tables.table().columns())
                        && Branches.areIn(tables.source().columns()))) {
            selections.requireAll(context, "the rows of the others would count as deleted from %s".formatted(table));
        }
        final ComparedKey key = ComparedKey.of(context, spec.key(), tables);
        if (context.run().phase() == Phase.DEPLOY) {
            context.define(
                    table,
                    new Removal(context, tables, key.inTable(), key.last().key(), spec.soft())::addFlag);
            return Result.of(context, next);
        }
        if (key.inTable().isEmpty()) {
            if (tables.table().exists() && new Tables(context).hasRows(table)) {
                throw Failure.invalidSetting(
                        "%s was not loaded by a key, and has no primary key.".formatted(table),
                        "Set Business Key to the columns that identify a row.");
            }
            context.inform("%s has no rows yet, so there is nothing to delete.".formatted(table));
            return Result.of(context, next);
        }
        return new Result(
                context.run(),
                next,
                new Reconciliation(
                                context,
                                catalog,
                                spec,
                                tables,
                                key,
                                selections.watchedBy(lineage).views())
                        .run());
    }
}
