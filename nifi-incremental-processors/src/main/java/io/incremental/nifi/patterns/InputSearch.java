package io.incremental.nifi.patterns;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Finds out what some objects read. Make it before they are described, so that one statement serves both. */
public final class InputSearch {
    private final Map<Relation, List<Supplier<Description>>> logs = new HashMap<>();

    public InputSearch(
            final RunContext context, final Catalog catalog, final Lineage lineage, final List<Relation> names) {
        names.stream()
                .filter(name ->
                        lineage.views().stream().noneMatch(view -> view.name().equals(name)))
                .forEach(name -> logs.put(
                        name,
                        List.of(
                                catalog.lookUpLater(Bookkeeping.LOADS.of(context, name)),
                                catalog.lookUpLater(new BookkeepingSchema(context, name).log()))));
    }

    /** A table that the bundle loads is its own input, and a view's stamp names the view's. */
    public Inputs of(final Description object) {
        if (object.state() != Description.State.TABLE) {
            return object.stamp().map(ViewStamp::inputs).orElse(Inputs.NONE);
        }
        return logs.getOrDefault(object.name(), List.of()).stream()
                .map(Supplier::get)
                .filter(Description::exists)
                .findFirst()
                .map(log -> Inputs.of(object.name(), log.name()))
                .orElse(Inputs.NONE);
    }

    /** For a query of the user's over these objects, in the order in which it names them. */
    public Inputs ofQuery(final List<Description> named, final boolean rolling) {
        final List<Description> objects =
                named.stream().filter(Description::exists).toList();
        return Inputs.union(IntStream.range(0, objects.size())
                .mapToObj(index -> of(objects.get(index)).queried(index > 0, rolling))
                .toList());
    }
}
