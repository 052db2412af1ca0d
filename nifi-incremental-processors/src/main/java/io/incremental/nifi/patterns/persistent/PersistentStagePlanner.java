package io.incremental.nifi.patterns.persistent;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.Chain;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.QueryLoad;
import io.incremental.nifi.load.Recomputation;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.InputSearch;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.Relay;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public record PersistentStagePlanner(PersistentStageSpec spec) implements Planner.Routine {

    /** A load as it is planned. The other runs' selections are looked up only if they are needed. */
    private record Planned(
            LoadRequest request, LoadTables tables, Inputs inputs, Origins origins, Supplier<OtherSelections> others) {}

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation table = context.resolve(spec.table());
        if (context.run().phase() == Phase.UNDEPLOY) {
            final LoadHooks hooks = UserHooks.of(context, spec, context.variables(table, source(context, lineage)));
            define(
                    context,
                    table,
                    hooks,
                    () -> new Tables(context).undeploy(table, Bookkeeping.all(context, table), spec.dropWithRows()));
            return Result.of(context, lineage.producing(table, Lineage.Feed.PLAIN));
        }
        return UnknownShape.making(List.of(table), () -> {
            foresee(context, lineage, table);
            return load(context, lineage, plan(context, lineage, table));
        });
    }

    @Override
    public List<?> subjects() {
        return List.of(spec.table(), Optional.ofNullable(spec.source()), spec.rules());
    }

    /** The count of changes joins the table, so it is read ahead only if the run is known to look idle. */
    private void foresee(final RunContext context, final Lineage lineage, final Relation table) {
        final Relation source = Sources.resolve(context, lineage, spec.source(), "Source");
        final Window window = window(context.syntax(), lineage, Sources.feed(context, lineage, source), table, source);
        if (window != null) {
            new TreeMap<>(window.starts()).forEach((branch, start) -> context.willUse("start of " + branch, start));
            context.changeHint()
                    .see(context.relayOf(window.view()).map(Relay::token).orElse(null));
        }
        if (window == null
                || context.changeHint().expectsChanges()
                || (window.past() != null && window.past().branches().stream().anyMatch(Past.Branch::changed))) {
            context.willSkip("Count Changes");
        }
    }

    private Planned plan(final RunContext context, final Lineage lineage, final Relation table) {
        final Relation source = Sources.resolve(context, lineage, spec.source(), "Source");
        Sources.requireDifferent(context, table, source);
        final LoadHooks hooks = UserHooks.of(context, spec, context.variables(table, source));
        final Lineage.Feed known = Sources.feed(context, lineage, source);
        final String key = context.workKey(source.toString(), table.toString());
        final Window window = window(context.syntax(), lineage, known, table, source);
        final Catalog catalog = new Catalog(context, lineage);
        final InputSearch search = new InputSearch(context, catalog, lineage, List.of(source));
        final LoadTables tables = LoadTables.describe(context, catalog, source, table);
        final Inputs inputs = search.of(tables.source());
        final Supplier<OtherSelections> others =
                () -> OtherSelections.behind(context, lineage, inputs, List.of(tables.source()));
        final boolean reloads = !inputs.selecting().isEmpty() && new ReloadParameters(context, table).apply();
        // IncrementalLoad has looked at them for its window.
        final OtherSelections selections = window == null || reloads ? others.get() : OtherSelections.NONE;
        final Lineage.Feed feed = selections.in(context, known);
        final Origins origins = new Origins(context, catalog, tables, feed);
        final Feed defined = origins.defined(key, Sources.logic(lineage, tables.source()), window);
        if (defined.follow(context, tables, spec.rules())) {
            return plan(context, lineage, table);
        }
        final LoadRules rules = origins.keyed(spec.rules(), spec.primaryKey(), defined);
        final Feed keyed = spec.rules().key().isEmpty() ? defined.keyedBy(origins.keyOrigin()) : defined;
        final boolean remembersSource = window == null && rules.key().isEmpty();

        if (reloads || (remembersSource && !Branches.areIn(tables.source().columns()))) {
            selections.requireAll(context, "%s would take the rows of the others for gone".formatted(table));
        }
        final List<Lineage.View> views = (reloads || remembersSource ? selections.watchedBy(lineage) : lineage).views();

        return new Planned(
                new LoadRequest(table, source, rules, key, feed, window, views, hooks, Optional.of(keyed)),
                tables,
                inputs,
                origins,
                others);
    }

    private Result load(final RunContext context, final Lineage lineage, final Planned planned) {
        final LoadRequest request = planned.request();
        final Chain chain = new Chain(context, request, planned.tables(), planned.inputs());
        final Catalog catalog = planned.origins().catalog();
        final QueryLoad.Planned reading = new QueryAfterWindow(context, lineage, catalog, request, planned.tables())
                .plan(chain, planned.inputs(), spec.keepJoinedValues())
                .orElseGet(() -> new QueryLoad.Planned(
                        request, SourceRows.of(request.source()).with(chain.following()), Recomputation.NONE));
        final TableLoad load = new TableLoad(context, reading.request(), planned.tables(), catalog, reading.rows())
                .recomputing(reading.steps());
        if (load.plan().numbered()) {
            planned.origins().requireNoForeignSequence();
        }
        final Lineage after = load.lineageAfter(lineage.producing(request.table(), Lineage.Feed.PLAIN));
        if (context.run().phase() != Phase.RUN) {
            define(context, request.table(), request.hooks(), load::deploy);
            return Result.of(context, after);
        }
        if (request.window() == null) {
            context.changeHint().see(context.changeToken(request.source()));
        }
        final List<Load> loads = load.following(chain.deletes(
                        load.plan(),
                        () -> watching(
                                context, lineage, request, planned.others().get())))
                .run(spec.tests(), lineage);
        final Window window = request.window();
        return window == null
                ? new Result(context.run(), after, loads)
                : sliced(context, lineage, after, window, load, loads);
    }

    private static void define(
            final RunContext context, final Relation table, final LoadHooks hooks, final Runnable ddl) {
        context.define(table, () -> {
            hooks.before();
            ddl.run();
            hooks.after(List.of());
        });
    }

    private static LoadRequest watching(
            final RunContext context,
            final Lineage lineage,
            final LoadRequest request,
            final OtherSelections selections) {
        return request.reading(
                selections.in(context, request.feed()),
                selections.watchedBy(lineage).views());
    }

    /** While slices of a backlog remain, the flow file keeps its lineage, and only the window's cursor moves on. */
    private static Result sliced(
            final RunContext context,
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
            return new Result(context.run(), after.with(finished), loads, total, Optional.empty());
        }
        // The slices in between send the same statements as the first, and would only make the report too large.
        if (slicing.cursor() != null) {
            context.journal().forgetStages();
        }
        return new Result(
                context.run(),
                before.with(window.with(new Window.Slicing(slicing.rows(), cursor, total))),
                loads,
                total,
                Optional.of("%d rows read, up to %s".formatted(total.read(), cursor)));
    }

    private @Nullable Relation source(final RunContext context, final Lineage lineage) {
        final ObjectName named = spec.source();
        return named == null ? lineage.source() : context.resolve(named);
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
