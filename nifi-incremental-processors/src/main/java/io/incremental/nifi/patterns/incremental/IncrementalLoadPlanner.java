package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

public record IncrementalLoadPlanner(IncrementalLoadSpec spec) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final Relation view = warehouse.resolve(spec.view());
        final Catalog catalog = new Catalog(warehouse, lineage);
        final RunViews views = new RunViews(warehouse, catalog);
        if (warehouse.run().phase() == Phase.UNDEPLOY) {
            new Tables(warehouse).dropView(view);
            return Result.of(warehouse, lineage.producing(view, Lineage.Feed.PLAIN));
        }
        final Relation source = Sources.resolve(warehouse, lineage, spec.source(), "Source");
        final Relation table = warehouse.resolve(spec.table());
        Sources.requireDifferent(warehouse, view, source);
        Sources.requireDifferent(warehouse, table, source);
        final Supplier<List<Description>> describe = () -> catalog.describe(
                List.of(source, table, Bookkeeping.BATCHES.of(warehouse.syntax(), table)),
                new LoadLog(warehouse, table).name(),
                Bookkeeping.RANGES.of(warehouse.syntax(), table),
                view,
                Bookkeeping.BRANCHES.of(warehouse.syntax(), table));
        final List<Description> before = describe.get();

        final Lineage.Feed feed = Sources.feed(warehouse, lineage, source);
        Sources.requireLabelled(before.getFirst(), feed);
        final boolean relabelled = new Relabelling(warehouse, lineage, spec, before.getFirst(), table, before.getLast())
                .carryOut(view, feed);
        final List<Description> found = (relabelled ? describe.get() : before).subList(0, before.size() - 1);

        final WindowQuery.Planned planned = new WindowQuery(warehouse, spec, found, feed).plan();
        final Window window = planned.window();
        // TableWatermarks stay out of the digest: a view with another run's watermarks still holds every row that the
        // table needs.
        final String digest = Digest.of(
                source.toString(),
                warehouse.run().phase().label(),
                Json.write(window.unbounded()),
                String.valueOf(window.reload()),
                String.valueOf(spec.watermark()) + rereads(warehouse, window));
        final Lineage next = lineage.producing(
                        views.replace(found.getLast(), planned.select(), digest, window), feed.throughWindow(source))
                .with(window);
        final Lineage.Planned unmade =
                new Lineage.Planned(view, found.getFirst().columns().list());
        return Result.of(warehouse, warehouse.executor().onWritten(() -> next, () -> next.with(unmade)));
    }

    /**
     * A load sums its view's old ranges up, and then reads them. Where no transaction keeps the view as it is in
     * between, only a view with the same ranges will do.
     */
    private static String rereads(final Warehouse warehouse, final Window window) {
        return Optional.ofNullable(window.past()).stream()
                .filter(past -> !warehouse.dialect().transactionalDdl())
                .flatMap(past -> past.branches().stream())
                .flatMap(branch -> branch.rereads().stream())
                .map(reread -> reread.range().toString())
                .collect(Collectors.joining());
    }
}
