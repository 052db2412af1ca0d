package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;

/** There are no records under Verify, or in the flow file of a Deploy or Undeploy. */
public record RecordsPlanner(RecordsSpec spec, Optional<Input> input) implements Planner {

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Optional<Events> events = input.flatMap(file -> Events.in(file, spec));
        if (events.isPresent()) {
            return new RecordsPlanner(
                            events.get().spec(), Optional.of(events.get().input()))
                    .carryOut(context, lineage);
        }
        final Relation table = context.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (context.run().phase() == Phase.UNDEPLOY) {
            new Tables(context).undeploy(table, Bookkeeping.all(context, table), spec.dropWithRows());
            return Result.of(context, next);
        }
        BulkPath.of(context.dialect());
        final Catalog catalog = new Catalog(context, lineage);
        final LoadTables tables = LoadTables.describe(context, catalog, TableLoad.stage(context, table), table);
        final Description held = tables.table();
        if (input.isPresent()) {
            if (new ReloadParameters(context, table).reloads()) {
                throw Failure.invalidParameter(
                        "%s is loaded from files, and one file cannot replace its rows.".formatted(table),
                        "Delete all its rows, and send the files again without the reload parameters. To"
                                + " reload the job's other tables, list them in reloadtables.");
            }
            // Each file may have other columns, so only a rename in the table is followed.
            final Feed feed = Feed.outside(context, tables, spec.batchId(), "", new ColumnIds(Map.of()));
            return feed.follow(context, tables, spec.rules())
                    ? carryOut(context, lineage)
                    : new FileLoad(context, catalog, spec, tables, input.get(), feed).carryOut(next);
        }
        if (held.exists()) {
            held.columns().require(spec.rules().key(), "Business Key", table);
        } else {
            context.inform("%s does not exist. The first records will give it its columns.".formatted(table));
        }
        return Result.of(context, next);
    }
}
