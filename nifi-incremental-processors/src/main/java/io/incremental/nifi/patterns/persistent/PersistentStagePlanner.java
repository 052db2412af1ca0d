package io.incremental.nifi.patterns.persistent;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public record PersistentStagePlanner(PersistentStageSpec spec) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation table = warehouse.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            final LoadHooks hooks =
                    UserHooks.of(warehouse, spec, warehouse.variables(table, source(warehouse, lineage)));
            warehouse.define(table, () -> {
                hooks.before();
                new Tables(warehouse).undeploy(table, Bookkeeping.all(warehouse.syntax(), table), spec.dropWithRows());
                hooks.after(List.of());
            });
            return Result.of(warehouse, next);
        }
        final Relation source = Sources.resolve(warehouse, lineage, spec.source(), "Source");
        Sources.requireDifferent(warehouse, table, source);
        final LoadHooks hooks = UserHooks.of(warehouse, spec, warehouse.variables(table, source));
        final Lineage.Feed feed = Sources.feed(warehouse, lineage, source);
        final String key = warehouse.workKey(source.toString(), table.toString());
        final Window window = window(warehouse.syntax(), lineage, feed, table, source);
        final Catalog catalog = new Catalog(warehouse, lineage);
        final LoadTables tables = LoadTables.describe(warehouse, catalog, source, table);
        final Origins origins = new Origins(warehouse, catalog, tables, feed);
        final LoadRules rules = origins.keyed(spec.rules(), spec.primaryKey());
        final TableLoad load = new TableLoad(
                warehouse,
                new LoadRequest(table, source, rules, key, feed, window, lineage.views(), hooks),
                tables,
                catalog,
                SourceRows.of(source));
        if (load.plan().numbered()) {
            origins.requireNoForeignSequence();
        }
        final Lineage after = load.lineageAfter(next);
        if (warehouse.run().phase() == Phase.RUN) {
            final List<Load> loads = load.run();
            return window == null
                    ? new Result(warehouse.run(), after, loads)
                    : sliced(warehouse, lineage, after, window, load, loads);
        }
        warehouse.define(table, () -> {
            hooks.before();
            load.deploy();
            hooks.after(List.of());
        });
        return Result.of(warehouse, after);
    }

    /** While slices of a backlog remain, the flow file keeps its lineage, and only the window's cursor moves on. */
    private static Result sliced(
            final Warehouse warehouse,
            final Lineage before,
            final Lineage after,
            final Window window,
            final TableLoad load,
            final List<Load> loads) {
        final Window.Slicing slicing = window.slicing();
        final RowCounts total = slicing.done().plus(Load.total(loads));
        final String cursor = load.nextSliceAfter().orElse(null);
        if (cursor == null) {
            final Window finished = window.with(new Window.Slicing(slicing.rows(), null, RowCounts.ZERO));
            return new Result(warehouse.run(), after.with(finished), loads, total, Optional.empty());
        }
        // The slices in between send the same statements as the first, and would only make the report too large.
        if (slicing.cursor() != null) {
            warehouse.journal().forgetStages();
        }
        return new Result(
                warehouse.run(),
                before.with(window.with(new Window.Slicing(slicing.rows(), cursor, total))),
                loads,
                total,
                Optional.of("%d rows read, up to %s".formatted(total.read(), cursor)));
    }

    private @Nullable Relation source(final Warehouse warehouse, final Lineage lineage) {
        final ObjectName named = spec.source();
        return named == null ? lineage.source() : warehouse.resolve(named);
    }

    /** The source's own window, else the one made for this table, else the one that the source's rows came through. */
    private static @Nullable Window window(
            final Syntax syntax,
            final Lineage lineage,
            final Lineage.Feed feed,
            final Relation table,
            final Relation source) {
        final List<Window> windows = lineage.windows().reversed();

        return Stream.of(
                        windows.stream().filter(candidate -> candidate.view().matches(syntax, source)),
                        windows.stream().filter(candidate -> candidate.table().matches(syntax, table)),
                        windows.stream().filter(candidate -> feed.windowed()))
                .flatMap(Function.identity())
                .findFirst()
                .orElse(null);
    }
}
