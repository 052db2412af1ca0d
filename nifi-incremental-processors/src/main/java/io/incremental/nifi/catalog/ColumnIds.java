package io.incremental.nifi.catalog;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a catalog knows columns by, apart from their names. An id is its table's, a slash, and the column's number
 * there.
 *
 * @param byName the id of each column, in order; empty text if the catalog has none
 */
public record ColumnIds(Map<String, String> byName) {
    public ColumnIds {
        byName = Collections.unmodifiableMap(new LinkedHashMap<>(byName));
    }

    public static ColumnIds of(final List<String> names, final UnaryOperator<String> id) {
        final Map<String, String> ids = new LinkedHashMap<>();
        names.forEach(name -> ids.put(name, id.apply(name)));
        return new ColumnIds(ids);
    }

    /** The columns of each object, or none where the warehouse has no such ids. */
    public static List<ColumnIds> read(final Warehouse warehouse, final List<Relation> objects) {
        final List<Row> rows = warehouse.offers("catalog/column-ids")
                ? warehouse.read(
                        "Read Column Ids",
                        "catalog/column-ids",
                        Map.of(
                                "objects",
                                objects.stream()
                                        .map(name -> warehouse.literal(name.toString()))
                                        .toList()))
                : List.of();
        return IntStream.range(0, objects.size())
                .mapToObj(index -> new ColumnIds(rows.stream()
                        .filter(row -> row.number(0) == index)
                        .collect(Collectors.toMap(row -> row.text(1), row -> row.text(2)))))
                .toList();
    }

    /** For the columns of a view, which pass on those of the same name in all of its origins. */
    public static ColumnIds through(final List<String> names, final List<ColumnIds> origins) {
        return of(names, name -> {
            final List<String> ids = origins.stream()
                    .map(origin -> origin.id(name))
                    .distinct()
                    .sorted()
                    .toList();
            return ids.contains("") || ids.isEmpty()
                    ? ""
                    : ids.stream().map(ColumnIds::owner).collect(Collectors.joining(",", "", "/"))
                            + ids.stream()
                                    .map(id -> id.substring(id.indexOf('/') + 1))
                                    .collect(Collectors.joining(","));
        });
    }

    public String id(final String name) {
        return byName.getOrDefault(name, "");
    }

    /** The names that the others lack. */
    public List<String> without(final Syntax syntax, final ColumnIds others) {
        return byName.keySet().stream()
                .filter(name -> !others.has(syntax, name))
                .toList();
    }

    public boolean has(final Syntax syntax, final String name) {
        return byName.keySet().stream().anyMatch(own -> syntax.sameName(own, name));
    }

    /** The new name of each column that kept its id and changed its name. */
    public Map<String, String> renamedIn(final ColumnIds later) {
        final Map<String, String> renamed = new LinkedHashMap<>();
        byName.forEach((name, id) -> later.byName.forEach((newName, newId) -> {
            if (!id.isEmpty() && id.equals(newId) && !name.equals(newName)) {
                renamed.put(name, newName);
            }
        }));
        return renamed;
    }

    /** Whether the ids prove that a column and a later one are different columns. */
    public boolean tellsApart(final String name, final ColumnIds later, final String newName) {
        final String owner = owner(id(name));
        return !owner.isEmpty() && owner.equals(owner(later.id(newName))) && !id(name).equals(later.id(newName));
    }

    public ColumnIds renamed(final UnaryOperator<String> rename) {
        final Map<String, String> ids = new LinkedHashMap<>();
        byName.forEach((name, id) -> ids.put(rename.apply(name), id));
        return new ColumnIds(ids);
    }

    private static String owner(final String id) {
        return id.substring(0, Math.max(0, id.indexOf('/')));
    }
}
