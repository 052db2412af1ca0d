package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;

/** Where a view pins the columns that it reads, this bundle's own views let go of a table while it changes. */
public record Readers(Warehouse warehouse) {
    private record Reader(Relation name, String comment, String query, String emptyQuery) {}

    /** Runs DDL on the table, after which its views read it as before. Call it in a transaction. */
    public void around(final Relation table, final Runnable ddl) {
        final List<Reader> readers = find(table);
        readers.forEach(this::empty);
        ddl.run();
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        for (final Reader reader : readers) {
            new Views(warehouse, catalog).define(catalog.describe(reader.name()), reader.query(), reader.comment());
        }
    }

    /**
     * Empties a view of the table, which keeps its grants and readers. The same transaction must define it again. The
     * bundle's other views of the table, such as that one under an earlier name, go.
     */
    public void release(final Relation table, final Relation view) {
        for (final Reader reader : find(table)) {
            if (reader.name().matches(warehouse.syntax(), view)) {
                empty(reader);
            } else {
                new Views(warehouse, new Catalog(warehouse, Lineage.NONE)).drop(reader.name());
                warehouse
                        .journal()
                        .warn("%s was dropped, because it read %s, which is made anew."
                                .formatted(reader.name(), table));
            }
        }
    }

    private List<Reader> find(final Relation table) {
        if (!warehouse.dialect().has(Trait.BOUND_VIEWS)) {
            return List.of();
        }
        return warehouse
                .read("Find Readers", "view/own-readers", Map.of("name", warehouse.literal(table.toString())))
                .stream()
                .filter(row -> ViewStamp.parse(warehouse, row.text(2)).isPresent())
                .map(row -> new Reader(
                        new Relation(List.of(row.text(0), row.text(1))),
                        warehouse.literal(row.text(2)),
                        row.text(3),
                        row.text(4)))
                .toList();
    }

    private void empty(final Reader reader) {
        warehouse.write("Release View", "view/create", Map.of("view", reader.name(), "query", reader.emptyQuery()));
    }
}
