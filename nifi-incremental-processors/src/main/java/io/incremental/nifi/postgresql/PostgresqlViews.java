package io.incremental.nifi.postgresql;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;

/** A view is bound to the columns that it reads, so it is dropped and reshaped together with its readers. */
final class PostgresqlViews implements ViewDdl {
    private record Reader(Relation name, ViewStamp stamp, String query, String emptyQuery) {}

    /** Replacing a view needs all its readers gone, and stamping it does not. So it is replaced only if it changes. */
    @Override
    public void define(
            final Warehouse warehouse,
            final Catalog catalog,
            final Description view,
            final String query,
            final ViewStamp stamp) {
        final ViewDefinitions definitions = new ViewDefinitions(warehouse);
        final ViewStamp complete = warehouse.onWritten(
                () -> stamp.defining(definitions.unchanged(view, query).orElseGet(() -> {
                    new ViewReplacement(warehouse, catalog).create(view, query);
                    return definitions.of(view.name(), query);
                })),
                () -> {
                    warehouse.write("Create View", "view/create", Map.of("view", view.name(), "query", query));
                    return stamp;
                });
        complete.putOn(warehouse, view.name());
    }

    @Override
    public void requireDroppable(final Warehouse warehouse, final Relation name) {
        final List<String> foreign =
                warehouse
                        .read("Find Readers", "view/readers", Map.of("name", warehouse.literal(name.toString())))
                        .stream()
                        .filter(reader ->
                                ViewStamp.parse(warehouse, reader.text(1)).isEmpty())
                        .map(reader -> reader.text(0))
                        .toList();
        if (!foreign.isEmpty()) {
            throw new Failure(
                    ErrorCode.STATEMENT_FAILED,
                    "%s cannot be dropped, because %s depends on it.".formatted(name, String.join(" and ", foreign)),
                    "Drop that first.");
        }
    }

    @Override
    public void changeTable(final Warehouse warehouse, final Relation table, final Runnable ddl) {
        final List<Reader> readers = ownReaders(warehouse, table);
        readers.forEach(reader -> redefine(warehouse, "Release View", reader.name(), reader.emptyQuery()));
        ddl.run();
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        for (final Reader reader : readers) {
            warehouse.onWritten(() ->
                    new ViewReplacement(warehouse, catalog).create(catalog.describe(reader.name()), reader.query()));
            reader.stamp().putOn(warehouse, reader.name());
        }
    }

    /** The bundle's other views of the table, such as that one under an earlier name, go. */
    @Override
    public void release(final Warehouse warehouse, final Relation table, final Relation view) {
        for (final Reader reader : ownReaders(warehouse, table)) {
            if (reader.name().matches(warehouse.syntax(), view)) {
                redefine(warehouse, "Release View", reader.name(), reader.emptyQuery());
            } else {
                new Tables(warehouse).dropView(reader.name());
                warehouse.warn(
                        "%s was dropped, because it read %s, which is made anew.".formatted(reader.name(), table));
            }
        }
    }

    private static List<Reader> ownReaders(final Warehouse warehouse, final Relation table) {
        return warehouse
                .read("Find Readers", "view/own-readers", Map.of("name", warehouse.literal(table.toString())))
                .stream()
                .flatMap(row -> ViewStamp.parse(warehouse, row.text(2)).stream()
                        .map(stamp -> new Reader(
                                new Relation(List.of(row.text(0), row.text(1))), stamp, row.text(3), row.text(4))))
                .toList();
    }

    private static void redefine(
            final Warehouse warehouse, final String stage, final Relation view, final String query) {
        warehouse.write(stage, "view/create", Map.of("view", view, "query", query));
    }
}
