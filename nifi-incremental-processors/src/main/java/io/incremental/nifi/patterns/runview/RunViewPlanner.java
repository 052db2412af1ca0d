package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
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
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public record RunViewPlanner(RunViewSpec spec) implements Planner {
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
            final List<Description> found = lookUp(catalog, view, firstSource, text);
            final Description existing = found.getFirst();
            final Lineage.View made = views.replace(existing, stages, logic(lineage, found, override, text));
            return result(
                    context,
                    lineage,
                    made,
                    Sources.feed(context, lineage, view, firstSource, text),
                    () -> existing.exists() ? catalog.describe(view).columns().list() : List.of());
        }
        if (query != null) {
            final String text = query.renderQuery(context.syntax(), variables);
            final String select = context.render("view/query", Map.of("query", text, "empty", deploying(context)));
            final List<Description> found = lookUp(catalog, view, firstSource, text);
            final Lineage.View made = views.replace(
                    found.getFirst(), select, Digest.of(select), null, logic(lineage, found, query, text));
            return result(
                    context,
                    lineage,
                    made,
                    Sources.feed(context, lineage, view, firstSource, text),
                    () -> catalog.shape(text));
        }
        return union(context, lineage, catalog, view);
    }

    private Result union(final RunContext context, final Lineage lineage, final Catalog catalog, final Relation view) {
        final List<Relation> sources = spec.sources().isEmpty()
                ? List.of(Sources.resolve(context, lineage, null, "Sources"))
                : spec.sources().stream().map(context::resolve).toList();
        sources.forEach(source -> Sources.requireDifferent(context, view, source));
        final List<Description> found = catalog.describe(sources, view);
        final BranchUnion union = new BranchUnion(context, spec, found.subList(0, sources.size()));
        final String select = union.select(deploying(context));
        final List<Logic> inputs = found.stream()
                .limit(sources.size())
                .map(source -> Sources.logic(lineage, source))
                .toList();
        final Lineage.View made = new RunViews(context, catalog)
                .replace(found.getLast(), select, Digest.of(select), null, Logic.of(view, Optional.empty(), inputs));
        final List<Lineage.Feed> feeds = sources.stream()
                .map(source -> Sources.feed(context, lineage, source))
                .toList();

        return result(
                context, lineage, made, union.feed(feeds), () -> union.columns().list());
    }

    /** The view, and then its source if the user's SQL reads that. */
    private static List<Description> lookUp(
            final Catalog catalog, final Relation view, final @Nullable Relation source, final String sql) {
        return source != null && !source.equals(view) && source.isNamedIn(sql)
                ? catalog.lookUp(List.of(view, source), "Look Up")
                : List.of(catalog.lookUp(view));
    }

    private static Logic logic(
            final Lineage lineage, final List<Description> found, final UserTemplate template, final String sql) {
        final Relation view = found.getFirst().name();
        final Stream<Logic> named = lineage.views().stream()
                .filter(other -> !other.name().equals(view) && other.name().isNamedIn(sql))
                .map(Lineage.View::logic);
        final Stream<Logic> source = found.stream().skip(1).map(read -> Sources.logic(lineage, read));
        return Logic.of(
                view,
                Optional.of(template.digest()),
                Stream.concat(named, source).toList());
    }

    private static Result result(
            final RunContext context,
            final Lineage lineage,
            final Lineage.View view,
            final Lineage.Feed feed,
            final Supplier<List<Column>> columns) {
        final Lineage made = lineage.producing(view, feed);
        return Result.of(
                context,
                context.onWritten(() -> made, () -> made.with(new Lineage.Planned(view.name(), columns.get()))));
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
