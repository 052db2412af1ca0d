package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.ChosenTypes;
import io.incremental.nifi.bookkeeping.FileLog;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** There are no records under Verify, or in the flow file of a Deploy or Undeploy. */
public record RecordsPlanner(RecordsSpec spec, Optional<Input> input) implements Planner {

    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation table = warehouse.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            final Stream<Relation> own =
                    Stream.of(new FileLog(warehouse, table).name(), new ChosenTypes(warehouse, table).name());
            final List<Relation> bookkeeping = Stream.concat(Bookkeeping.all(warehouse.syntax(), table).stream(), own)
                    .toList();
            new Tables(warehouse).undeploy(table, bookkeeping, spec.dropWithRows());
            return Result.of(warehouse, next);
        }
        BulkPath.of(warehouse.dialect());
        final Catalog catalog = new Catalog(warehouse, lineage);
        final LoadTables tables = LoadTables.describe(warehouse, catalog, TableLoad.stage(warehouse, table), table);
        final Description held = tables.table();
        if (input.isPresent()) {
            return new FileLoad(warehouse, catalog, spec, tables, input.get()).carryOut(next);
        }
        if (held.exists()) {
            held.columns().require(spec.rules().key(), "Business Key", table);
        } else {
            warehouse
                    .journal()
                    .inform("%s does not exist. The first records will give it its columns.".formatted(table));
        }
        return Result.of(warehouse, next);
    }
}
