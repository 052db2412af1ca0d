package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.sql.Relation;
import java.sql.Connection;
import java.util.function.Supplier;

/** The pool is asked for a connection only when the source is needed, which Undeploy does not. */
public record ExtractPlanner(ExtractSpec spec, Supplier<Connection> sourcePool) implements Planner {
    private static final String KEYS = "KEYS";

    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation named = warehouse.resolve(spec.table());
        final Relation table = spec.keysOnly() ? named.derived(warehouse.syntax(), KEYS) : named;
        final AuditTable audit = new AuditTable(warehouse, spec, table);
        Sources.requireDifferent(warehouse, table, audit.name());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            // Keys are read afresh by every run, so nothing is lost with them.
            final boolean withRows = spec.dropWithRows() || spec.keysOnly();
            new Tables(warehouse).undeploy(table, Bookkeeping.all(warehouse.syntax(), table), withRows);
            audit.undeploy(withRows);
            return Result.of(warehouse, next);
        }
        BulkPath.of(warehouse.dialect());
        final Catalog catalog = new Catalog(warehouse, lineage);
        audit.prepare(catalog.describe(audit.name()));
        final LoadTables tables = LoadTables.describe(warehouse, catalog, table, table);
        try (SourceDatabase source = new SourceDatabase(warehouse, sourcePool.get())) {
            final TableLoad load = new Extraction(warehouse, spec, source, tables, audit).load(catalog);
            final Lineage after = load.lineageAfter(next);
            if (warehouse.run().phase() == Phase.RUN) {
                return new Result(warehouse.run(), after, load.run());
            }
            load.deploy();
            audit.initialize();
            return Result.of(warehouse, after);
        } catch (final Failure e) {
            audit.recordFailure(e);
            throw e;
        } catch (final StageFailure e) {
            audit.recordFailure(e.explain());
            throw e;
        }
    }
}
