package io.incremental.nifi.patterns;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what the names in a view's query stand for. Some warehouses look in the view's own schema first. */
public record ViewScope(Warehouse warehouse, Relation view) {

    /** Every object that a name in the query may stand for. */
    public List<Relation> candidatesIn(final String sql) {
        return NamedObjects.mentions(sql).stream()
                .flatMap(mention -> candidates(mention.name()).stream())
                .distinct()
                .toList();
    }

    /** Of some objects, those that the query reads or lacks, in the order in which it names them. */
    public List<Description> readBy(final String sql, final List<Description> found) {
        return NamedObjects.mentions(sql).stream()
                .flatMap(mention -> meaning(mention.name(), found).stream())
                .distinct()
                .toList();
    }

    /** The one of some objects that the name stands for. It may be missing, as for the name of a subquery. */
    public Optional<Description> meaning(final String name, final List<Description> found) {
        return candidates(name).stream()
                .flatMap(candidate ->
                        found.stream().filter(object -> object.name().equals(candidate)))
                .reduce((first, next) -> first.state() == Description.State.MISSING ? next : first);
    }

    /** For a query that is checked in the session, and then kept where its names may mean other objects. */
    public void requireSessionsMeaning(final Catalog catalog, final String sql) {
        final List<String> names = NamedObjects.mentions(sql).stream()
                .map(NamedObjects.Mention::name)
                .toList();
        final Optional<Relation> other =
                foundBeside(catalog, names).values().stream().findFirst();
        if (other.isPresent()) {
            throw Failure.invalidSetting(
                    "A name in the query of %s could mean %s, or an object in the connection's schema."
                            .formatted(view, other.get()),
                    "Write that name in full.");
        }
    }

    /** The names that the view finds in its own schema, where another statement would not look. */
    public Map<String, Relation> foundBeside(final Catalog catalog, final List<String> names) {
        final Map<String, Relation> found = new LinkedHashMap<>();
        names.forEach(name -> beside(name).ifPresent(object -> found.put(name, object)));
        if (!found.isEmpty()) {
            catalog.lookUp(found.values().stream().distinct().toList(), "Look Up").stream()
                    .filter(object -> !object.exists())
                    .forEach(object -> found.values().removeIf(object.name()::equals));
        }
        return found;
    }

    /** The object near the view that it tries first, unless the name means the same in any other statement. */
    private Optional<Relation> beside(final String name) {
        return Optional.of(name)
                .filter(any -> warehouse.dialect().viewsLookInOwnSchema())
                .flatMap(any -> NamedObjects.resolve(warehouse, qualified(name)))
                .filter(found -> !found.equals(view))
                .filter(found -> !NamedObjects.resolve(warehouse, name).equals(Optional.of(found)));
    }

    /** In the order in which the warehouse tries them. A session without a default schema has none of its own. */
    private List<Relation> candidates(final String name) {
        return Stream.concat(beside(name).stream(), NamedObjects.resolve(warehouse, name).stream())
                .filter(found -> !found.equals(view))
                .toList();
    }

    /** The name with those parts of the view's that it leaves out. */
    private String qualified(final String name) {
        final int missing = view.identity().size() - Identifier.split(name, ".").size();
        return view.identity().stream()
                        .limit(Math.max(0, missing))
                        .map(part -> Syntax.quote(part) + ".")
                        .collect(Collectors.joining())
                + name;
    }
}
