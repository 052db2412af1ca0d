package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import io.incremental.nifi.template.Variables;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

public record RunViewPlanner(RunViewSpec spec) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation view = warehouse.resolve(spec.view());
        final Catalog catalog = new Catalog(warehouse, lineage);
        final RunViews views = new RunViews(warehouse, catalog);
        final Relation firstSource = spec.sources().isEmpty()
                ? lineage.source()
                : warehouse.resolve(spec.sources().getFirst());
        final Variables variables = warehouse.variables(view, firstSource);
        final UserTemplate override = spec.override();
        final UserTemplate query = spec.query();
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            warehouse.define(view, () -> {
                if (override != null) {
                    stages(warehouse, override, variables)
                            .forEach(stage -> warehouse.executor().writeForUser(stage, true));
                }
                new Tables(warehouse).dropView(view);
            });
            return Result.of(warehouse, lineage.producing(view, Lineage.Feed.PLAIN));
        }
        if ((override != null || query != null) && spec.sources().size() > 1) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Sources names %d objects, and your own SQL reads only one, as $source."
                            .formatted(spec.sources().size()),
                    "Union them in a RunView before this one, or name the others in the SQL.");
        }
        if (override != null) {
            final Description existing = catalog.lookUp(view);
            final List<UserStage> stages = stages(warehouse, override, variables);
            final Lineage.View made = views.replace(existing, stages);
            return result(
                    warehouse,
                    lineage,
                    made,
                    Sources.feed(
                            warehouse,
                            lineage,
                            view,
                            firstSource,
                            stages.stream().map(UserStage::sql).collect(Collectors.joining("\n"))),
                    () -> existing.exists() ? catalog.describe(view).columns().list() : List.of());
        }
        if (query != null) {
            final String text = query.renderQuery(warehouse.syntax(), variables);
            final String select = warehouse.render("view/query", Map.of("query", text, "empty", deploying(warehouse)));
            final Lineage.View made = views.replace(catalog.lookUp(view), select, Digest.of(select), null);
            return result(
                    warehouse,
                    lineage,
                    made,
                    Sources.feed(warehouse, lineage, view, firstSource, text),
                    () -> catalog.shape(text));
        }
        return union(warehouse, lineage, catalog, view);
    }

    private Result union(final Warehouse warehouse, final Lineage lineage, final Catalog catalog, final Relation view) {
        final List<Relation> sources = spec.sources().isEmpty()
                ? List.of(Sources.resolve(warehouse, lineage, null, "Sources"))
                : spec.sources().stream().map(warehouse::resolve).toList();
        sources.forEach(source -> Sources.requireDifferent(warehouse, view, source));
        final List<Description> found = catalog.describe(sources, view);
        final BranchUnion union = new BranchUnion(warehouse, spec, found.subList(0, sources.size()));
        final String select = union.select(deploying(warehouse));
        final Lineage.View made =
                new RunViews(warehouse, catalog).replace(found.getLast(), select, Digest.of(select), null);
        final List<Lineage.Feed> feeds = sources.stream()
                .map(source -> Sources.feed(warehouse, lineage, source))
                .toList();

        return result(
                warehouse,
                lineage,
                made,
                union.feed(feeds),
                () -> union.columns().list());
    }

    private static Result result(
            final Warehouse warehouse,
            final Lineage lineage,
            final Lineage.View view,
            final Lineage.Feed feed,
            final Supplier<List<Column>> columns) {
        final Lineage made = lineage.producing(view, feed);
        return Result.of(
                warehouse,
                warehouse
                        .executor()
                        .onWritten(() -> made, () -> made.with(new Lineage.Planned(view.name(), columns.get()))));
    }

    private static List<UserStage> stages(
            final Warehouse warehouse, final UserTemplate template, final Variables variables) {
        return template.render(warehouse.syntax(), variables).stream()
                .filter(stage -> stage.runsIn(warehouse.run().phase().label()))
                .toList();
    }

    private static boolean deploying(final Warehouse warehouse) {
        return warehouse.run().phase() == Phase.DEPLOY;
    }
}
