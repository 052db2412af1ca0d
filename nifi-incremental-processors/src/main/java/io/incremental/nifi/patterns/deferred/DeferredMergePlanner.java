package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

public record DeferredMergePlanner(DeferredMergeSpec spec) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation table = warehouse.resolve(spec.table());
        final ObjectName named = spec.view();
        final Relation view = named == null ? table.companion(warehouse.syntax(), "HYBRID") : warehouse.resolve(named);
        final Lineage next = lineage.producing(view, Lineage.Feed.PLAIN);
        final Catalog catalog = new Catalog(warehouse, lineage);
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            final ObjectName given = spec.source();
            final Relation source = given == null ? lineage.source() : warehouse.resolve(given);
            return new Result(
                    warehouse.run(), next, new Undeployment(warehouse, catalog, spec, table, view).carryOut(source));
        }
        final Relation source = Sources.resolve(warehouse, lineage, spec.source(), "Source");
        Sources.requireDifferent(warehouse, table, source);
        Sources.requireDifferent(warehouse, view, source);
        Sources.requireDifferent(warehouse, view, table);
        final Target target = new Target(warehouse, catalog, spec, source, table, view);
        final List<Load> loads = new ArrayList<>();
        final Deployment deployment;
        if (warehouse.syntax() == Syntax.SNOWFLAKE) {
            final SnowflakeDeployment snowflake = new SnowflakeDeployment(target);
            loads.addAll(snowflake.carryOut());
            deployment = snowflake.objects();
        } else {
            deployment = withCapture(target, loads);
        }
        if (!warehouse.run().dryRun()) {
            return new Result(warehouse.run(), next, loads);
        }
        final List<Column> columns = deployment.plan().tableColumns().list();
        return new Result(
                warehouse.run(),
                next.with(new Lineage.Planned(table, columns)).with(new Lineage.Planned(view, columns)),
                loads);
    }

    /** NiFi's schedule is the task here, so each Run merges. */
    private Deployment withCapture(final Target target, final List<Load> loads) {
        final Warehouse warehouse = target.warehouse();
        final Deployment found = inspect(target);
        new CapturedStream(target, found.tables(), spec.duckDbTriggers()).requireNothingMissed();
        if (found.startsStreamAhead()) {
            inTurn(target, latest -> {
                if (latest.startsStreamAhead()) {
                    latest.startStream();
                }
            });
        }
        final Deployment current =
                found.isCurrent() ? found : inTurn(target, latest -> loads.addAll(latest.carryOut()));
        if (warehouse.run().phase() == Phase.RUN) {
            loads.addAll(target.merge("pending", current.tables(), current.stream()));
        }
        return current;
    }

    /** Takes the table's turn, and changes the deployment unless another run has done so while this one waited. */
    private Deployment inTurn(final Target target, final Consumer<Deployment> change) {
        return target.warehouse().inTransaction(() -> {
            final LoadLog log = new LoadLog(target.warehouse(), target.table());
            log.create();
            return log.locked(() -> {
                final Deployment latest = inspect(target);
                if (!latest.isCurrent()) {
                    latest.requireSameKey();
                    change.accept(latest);
                }
                return latest;
            });
        });
    }

    private Deployment inspect(final Target target) {
        if (!spec.snowflakeOptions().isEmpty()) {
            throw new Failure(
                    ErrorCode.UNSUPPORTED,
                    "Only Snowflake has %s.".formatted(String.join(" and ", spec.snowflakeOptions())),
                    "Restore the default. Here each run merges, so schedule StartJob instead.");
        }
        final LoadTables tables = target.describe();
        if (tables.source().state() == Description.State.VIEW) {
            throw new Failure(
                    ErrorCode.UNSUPPORTED,
                    "Source names the view %s, and only Snowflake has streams on views.".formatted(target.source()),
                    "Name a table, or load the view's rows into one with PersistentStage.");
        }
        return new Deployment(target, tables, new CapturedStream(target, tables, spec.duckDbTriggers()), "");
    }
}
