package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.InputSearch;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import io.incremental.nifi.template.Variables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

public record RunViewPlanner(RunViewSpec spec) implements Planner.Routine {
    @Override
    public List<?> subjects() {
        return List.of(spec.view(), spec.sources());
    }

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation view = context.resolve(spec.view());
        final Catalog catalog = new Catalog(context, lineage);
        final RunViews views = new RunViews(context, catalog);
        final Relation firstSource = spec.sources().isEmpty()
                ? lineage.source()
                : context.resolve(spec.sources().getFirst());
        final Variables variables = context.variables(view, firstSource);
        final UserTemplate override = spec.override();
        final UserTemplate query = spec.query();
        if (context.run().phase() == Phase.UNDEPLOY) {
            context.define(view, () -> {
                if (override != null) {
                    stages(context, override, variables)
                            .forEach(stage -> context.executor().writeForUser(stage, true));
                }
                new Tables(context).dropView(view);
            });
            return Result.of(context, lineage.producing(view, Lineage.Feed.PLAIN));
        }
        if ((override != null || query != null) && spec.sources().size() > 1) {
            throw Failure.invalidSetting(
                    "Sources names %d objects, and your own SQL reads only one, as $source."
                            .formatted(spec.sources().size()),
                    "Union them in a RunView before this one, or name the others in the SQL.");
        }
        if (override != null) {
            final List<UserStage> stages = stages(context, override, variables);
            final String text = stages.stream().map(UserStage::sql).collect(Collectors.joining("\n"));
            final OwnSql own = OwnSql.read(context, lineage, view, firstSource, override, text);
            return result(
                    context,
                    lineage,
                    views.reading(own.inputs())
                            .derived(own.deriving()
                                    .ofStatements(override.render(context.syntax(), variables), own.varies()))
                            .replace(own.view(), stages, own.logic()),
                    Sources.feed(context, lineage, view, firstSource, text),
                    () -> own.view().exists() ? catalog.describe(view).columns().list() : List.of());
        }
        if (query != null) {
            final String text = query.renderQuery(context.syntax(), variables);
            final OwnSql own = OwnSql.read(context, lineage, view, firstSource, query, text);
            final String select = context.render(
                    "view/query", Map.of("query", text, "empty", deploying(context) && own.selectsBySuffix()));
            final Lineage.View made = deploying(context) && own.isLiveWithOtherValues(Digest.of(select))
                    ? untouched(own.view())
                    : views.reading(own.inputs())
                            .derived(own.deriving().ofQuery(text, own.varies()))
                            .replace(own.view(), select, Digest.of(select), null, own.logic());
            return result(
                    context,
                    lineage,
                    made,
                    Sources.feed(context, lineage, view, firstSource, text),
                    () -> catalog.shape(text));
        }
        return UnknownShape.making(List.of(view), () -> union(context, lineage, catalog, view));
    }

    private Result union(final RunContext context, final Lineage lineage, final Catalog catalog, final Relation view) {
        final List<Relation> sources = spec.sources().isEmpty()
                ? List.of(Sources.resolve(context, lineage, null, "Sources"))
                : spec.sources().stream().map(context::resolve).toList();
        sources.forEach(source -> Sources.requireDifferent(context, view, source));
        sources.forEach(context.journal().trail()::read);
        final InputSearch search = new InputSearch(context, catalog, lineage, sources);
        final List<Description> found = catalog.describe(sources, view);
        final List<Description> read = found.subList(0, sources.size());
        final Description existing = found.getLast();
        final BranchUnion union = new BranchUnion(context, spec, read);

        final List<String> hidden =
                deploying(context) && spec.filter() ? stillHidden(existing, union) : union.unselected();
        final String select = union.select(hidden);
        final Inputs inputs = union.inputs(read.stream().map(search::of).toList());
        final Logic logic = Logic.of(
                view,
                Optional.empty(),
                read.stream().map(source -> Sources.logic(lineage, source)).toList());
        // The stamp of an earlier release does not say which branches its view shows.
        final boolean unknown =
                existing.stamp().filter(stamp -> stamp.inputs() == null).isPresent();
        final Lineage.View made = deploying(context) && spec.filter() && unknown
                ? untouched(existing)
                : new RunViews(context, catalog)
                        .reading(spec.filter() ? inputs.selectedBy(view, hidden) : inputs)
                        .derived(new Deriving(context, view, read).ofUnion(select))
                        .replace(existing, select, Digest.of(select), null, logic);
        final List<Lineage.Feed> feeds = sources.stream()
                .map(source -> Sources.feed(context, lineage, source))
                .toList();

        return result(
                context, lineage, made, union.feed(feeds), () -> union.columns().list());
    }

    /** A deploy selects no branch: a new view shows none, and a live one those that it showed. */
    private static List<String> stillHidden(final Description view, final BranchUnion union) {
        if (!view.exists()) {
            return union.suffixes();
        }
        final List<String> hidden =
                view.stamp().map(ViewStamp::inputs).orElse(Inputs.NONE).hidden();
        return union.suffixes().stream().filter(hidden::contains).toList();
    }

    private static Lineage.View untouched(final Description view) {
        final ViewStamp stamp = view.stamp().orElseThrow();
        return new Lineage.View(
                view.name(),
                stamp.digest(),
                Lineage.Feed.PLAIN,
                Objects.requireNonNullElse(stamp.logic(), Logic.UNKNOWN));
    }

    private static Result result(
            final RunContext context,
            final Lineage lineage,
            final Lineage.View view,
            final Lineage.Feed feed,
            final Supplier<List<Column>> columns) {
        final Lineage made = lineage.producing(view, feed);
        return Result.of(context, context.onWritten(() -> made, () -> made.planning(view.name(), columns.get())));
    }

    private static List<UserStage> stages(
            final RunContext context, final UserTemplate template, final Variables variables) {
        return template.render(context.syntax(), variables).stream()
                .filter(stage -> stage.runsIn(context.run().phase().label()))
                .toList();
    }

    private static boolean deploying(final RunContext context) {
        return context.run().phase() == Phase.DEPLOY;
    }
}
