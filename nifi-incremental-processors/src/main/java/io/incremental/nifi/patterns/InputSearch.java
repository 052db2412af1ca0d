package io.incremental.nifi.patterns;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.UpstreamLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds out what some objects read. Make it before they are described, so that one statement serves both. */
public final class InputSearch {
    private final RunContext context;
    private final Lineage lineage;
    private final List<Relation> readers;
    private final Map<Relation, List<Supplier<Description>>> logs = new HashMap<>();

    public InputSearch(
            final RunContext context, final Catalog catalog, final Lineage lineage, final List<Relation> names) {
        this(context, catalog, lineage, names, List.of());
    }

    /** The readers are the user's own views through which the names were reached. */
    private InputSearch(
            final RunContext context,
            final Catalog catalog,
            final Lineage lineage,
            final List<Relation> names,
            final List<Relation> readers) {
        this.context = context;
        this.lineage = lineage;
        this.readers = readers;
        names.stream()
                .filter(name ->
                        lineage.views().stream().noneMatch(view -> view.name().equals(name)))
                .forEach(name -> logs.put(
                        name,
                        List.of(
                                catalog.lookUpLater(Bookkeeping.LOADS.of(context, name)),
                                catalog.lookUpLater(new BookkeepingSchema(context, name).log()))));
    }

    /** A table that the bundle loads is its own input. A view's stamp names the view's, or else its text does. */
    public Inputs of(final Description object) {
        if (object.state() == Description.State.VIEW && object.stamp().isEmpty()) {
            return ofUsersView(object.name());
        }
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

    /** For a view's query over these objects, in the order in which it names them. */
    public Inputs ofQuery(
            final ViewScope scope, final String sql, final List<Description> named, final boolean rolling) {
        final List<Description> objects =
                named.stream().filter(Description::exists).toList();
        final List<NamedObjects.Mention> mentions = NamedObjects.mentions(sql);
        final List<Inputs> inputs = new ArrayList<>();
        for (final Description object : objects) {
            final List<NamedObjects.Mention> others = mentions.stream()
                    .filter(mention -> scope.meaning(mention.name(), objects)
                            .filter(other -> !other.equals(object))
                            .isPresent())
                    .toList();
            inputs.add(of(object)
                    .queried(!inputs.isEmpty(), rolling, NamedObjects.aliases(context.syntax(), sql, others)));
        }
        return Inputs.union(inputs);
    }

    /** A role may read a view without being allowed to see what is behind it. */
    private Inputs ofUsersView(final Relation view) {
        if (readers.contains(view)) {
            return Inputs.NONE;
        }
        try {
            final Catalog catalog = new Catalog(context, lineage);
            return catalog.viewText(view)
                    .map(text -> behind(catalog, view, text))
                    .orElse(Inputs.NONE);
        } catch (final StageFailure e) {
            if (!UpstreamLog.isForbidden(e)) {
                throw e;
            }
            context.inform(
                    "The objects behind %s are not visible, so it is read like any other source.".formatted(view));
            return Inputs.NONE;
        }
    }

    private Inputs behind(final Catalog catalog, final Relation view, final String sql) {
        final ViewScope scope = new ViewScope(context, view);
        final List<Relation> names = scope.candidatesIn(sql);
        if (names.isEmpty()) {
            return Inputs.NONE;
        }
        final InputSearch search = new InputSearch(
                context,
                catalog,
                lineage,
                names,
                Stream.concat(readers.stream(), Stream.of(view)).toList());
        final List<Description> read = scope.readBy(sql, catalog.lookUp(names, "Look Up")).stream()
                .filter(Description::exists)
                .toList();
        // A second object may be a table of watermarks, so that the view shows only what is new.
        return search.ofQuery(scope, sql, read, read.size() > 1 || NamedObjects.varies(sql));
    }
}
