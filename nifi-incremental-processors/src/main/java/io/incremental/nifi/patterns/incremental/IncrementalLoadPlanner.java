package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.load.Renames;
import io.incremental.nifi.patterns.InputSearch;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

public record IncrementalLoadPlanner(IncrementalLoadSpec spec) implements Planner.Routine {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation view = context.resolve(spec.view());
        if (context.run().phase() == Phase.UNDEPLOY) {
            new Tables(context).dropView(view);
            return Result.of(context, lineage.producing(view, Lineage.Feed.PLAIN));
        }
        return UnknownShape.making(List.of(view), () -> define(context, lineage, view));
    }

    @Override
    public List<?> subjects() {
        return List.of(spec);
    }

    private Result define(final RunContext context, final Lineage lineage, final Relation view) {
        final Catalog catalog = new Catalog(context, lineage);
        final Relation source = Sources.resolve(context, lineage, spec.source(), "Source");
        final Relation table = context.resolve(spec.table());
        Sources.requireDifferent(context, view, source);
        Sources.requireDifferent(context, table, source);
        final InputSearch search = new InputSearch(context, catalog, lineage, List.of(source));
        final WindowTables before = WindowTables.describe(context, catalog, source, table, view);

        final Inputs inputs = search.of(before.source());
        final RunViews views = new RunViews(context, catalog).reading(inputs.throughWindow(source));
        final OtherSelections selections = OtherSelections.behind(context, lineage, inputs, List.of(before.source()));
        final Lineage.Feed feed = selections.in(context, Sources.feed(context, lineage, source));
        if (!Branches.areIn(before.source().columns())) {
            selections.requireAll(context, "the watermark of %s would pass rows of the others".formatted(table));
        }
        Sources.requireLabelled(before.source(), feed);
        if (followsRenamedWatermark(context, before, feed)) {
            return define(context, lineage, view);
        }
        final WindowTables found = new Relabelling(context, lineage, spec, before).carryOut(view, feed)
                ? WindowTables.describe(context, catalog, source, table, view)
                : before;

        context.openRelay(view, source);
        final WindowQuery.Planned planned = new WindowQuery(context, spec, found, feed, inputs).plan();
        final Window window = planned.window();
        // Watermarks stay out of the digest: a view with another run's still holds every row that the table needs.
        final String digest =
                digest(source, context.run().phase(), window, rereads(context, window) + corrections(window));
        final Logic logic = Logic.of(view, Optional.empty(), List.of(Sources.logic(lineage, found.source())));
        final Lineage.View made = keptByDeploy(context, catalog, found, window, logic)
                .orElseGet(() -> views.replace(found.view(), planned.select(), digest, window, logic));
        final Lineage next = lineage.producing(made, feed.throughWindow(source)).with(window);
        final Lineage.Planned unmade =
                new Lineage.Planned(view, found.source().columns().list());
        return Result.of(context, context.onWritten(() -> next, () -> next.with(unmade)));
    }

    private boolean followsRenamedWatermark(
            final RunContext context, final WindowTables found, final Lineage.Feed feed) {
        final WatermarkSpec watermark = spec.watermark();
        if (watermark == null
                || watermark.persistentColumn() != null
                || !found.table().exists()
                || !found.log().exists()) {
            return false;
        }
        final Columns source = found.source().sourceColumns("Source");
        final Column column = source.require(
                watermark.column(), "Watermark Column", found.source().name());
        if (found.table().columns().has(column)) {
            return false;
        }
        final List<ColumnIds> origins =
                ColumnIds.read(context, feed.originsOf(found.source().name()));
        return Renames.followWatermark(
                context, found.table(), ColumnIds.through(source.names(), origins), column.name());
    }

    /**
     * A load computes the checksums of its view's old ranges, and then reads them. Where no transaction keeps the view
     * unchanged in between, another run's view serves only if it has the same ranges.
     */
    private static String rereads(final RunContext context, final Window window) {
        return Optional.ofNullable(window.past()).stream()
                .filter(past -> !context.dialect().transactionalDdl())
                .flatMap(past -> past.branches().stream())
                .flatMap(branch -> branch.rereads().stream())
                .map(reread -> reread.range().toString())
                .collect(Collectors.joining());
    }

    /** A view without the corrected rows cannot serve a run that records them as followed. */
    private static String corrections(final Window window) {
        return Optional.ofNullable(window.chain())
                .filter(Past.Chain::changed)
                .map(Json::write)
                .orElse("");
    }

    private String digest(final Relation source, final Phase phase, final Window window, final String rereads) {
        return Digest.of(
                source.toString(),
                phase.label(),
                Json.write(window.unbounded()),
                String.valueOf(window.reload()),
                spec.watermark() + rereads);
    }

    /** Others may read the view, so a deploy that changes nothing about it leaves it the window of the last run. */
    private Optional<Lineage.View> keptByDeploy(
            final RunContext context,
            final Catalog catalog,
            final WindowTables found,
            final Window planned,
            final Logic logic) {
        final Relation view = found.view().name();
        final ViewStamp stamp = found.view().stamp().orElse(null);
        final Window live = stamp == null ? null : stamp.window();
        if (context.run().phase() != Phase.DEPLOY || stamp == null || live == null) {
            return Optional.empty();
        }
        final Window.Strategy strategy = planned.strategy();
        final Window same = new Window(
                planned.view(),
                planned.table(),
                planned.watermark(),
                planned.zone(),
                planned.branched(),
                Map.of(),
                List.of(),
                new Window.Strategy(
                        strategy.sourceWatermark(), live.strategy().range(), strategy.joinKey(), strategy.batches()),
                null,
                Window.Slicing.NONE,
                null);
        final boolean unchanged = stamp.digest().equals(digest(found.source().name(), Phase.RUN, same, ""))
                && (stamp.logic() == null || logic.equals(stamp.logic()))
                && catalog.describe(view).columns().equals(found.source().columns());
        return unchanged
                ? Optional.of(new Lineage.View(view, stamp.digest(), Lineage.Feed.PLAIN, logic))
                : Optional.empty();
    }
}
