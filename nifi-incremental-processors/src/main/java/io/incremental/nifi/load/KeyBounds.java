package io.incremental.nifi.load;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The lowest and highest keys of some rows, as literals. With those, a warehouse that has no indexes can skip the
 * partitions of a table that hold no such key.
 */
record KeyBounds(List<Bound> bounds) {

    private static final String TEMPLATE = "changes/bounds";

    record Bound(Column column, String lowest, String highest) {}

    /** Empty if the warehouse has no use for bounds, or the key has no column that can be bounded. */
    static Optional<KeyBounds> of(final Warehouse warehouse, final Columns key, final String rows) {
        final Columns ordered = key.filter(warehouse.expressions()::prunesBy);
        if (ordered.isEmpty()) {
            return Optional.empty();
        }
        final String extremes = ordered.join(
                ", ",
                column -> Stream.of("MIN", "MAX")
                        .map(end -> warehouse.expressions().asText(column, "%s(%s)".formatted(end, column)))
                        .collect(Collectors.joining(", ")));
        final List<Bound> bounds = new ArrayList<>();
        for (final Row row : warehouse.readBack("Bound Keys", TEMPLATE, Map.of("extremes", extremes, "rows", rows))) {
            for (int index = 0; index < ordered.list().size(); index++) {
                final Column column = ordered.list().get(index);
                if (row.optional(2 * index) != null) {
                    bounds.add(new Bound(
                            column,
                            warehouse.dialect().literal(column, row.text(2 * index)),
                            warehouse.dialect().literal(column, row.text(2 * index + 1))));
                }
            }
        }
        return bounds.isEmpty() ? Optional.empty() : Optional.of(new KeyBounds(bounds));
    }

    /** A query in parentheses for those of the table's rows that may have one of the keys, or else the table. */
    static String around(final Warehouse warehouse, final Relation table, final Columns key, final String rows) {
        return of(warehouse, key, rows)
                .map(bounds -> "(SELECT * FROM %s WHERE %s)".formatted(table, bounds.condition(Column::toString)))
                .orElse(table.toString());
    }

    /** It is never NULL, and a NULL key meets it, as it matches its like. */
    String condition(final Function<Column, String> name) {
        return bounds.stream()
                .map(bound -> "(%1$s BETWEEN %2$s AND %3$s OR %1$s IS NULL)"
                        .formatted(name.apply(bound.column), bound.lowest, bound.highest))
                .collect(Collectors.joining(" AND "));
    }
}
