package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.patterns.ViewScope;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Schema;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a table whose Target Lag is DOWNSTREAM keeps for the dynamic tables that read it: its declaration, by which they
 * refresh it, and a row for each of them that does.
 */
record OnDemand(Warehouse warehouse, Relation table) {
    private static final String OWN_ROW = "";

    record Stored(Declaration declaration, RefreshPolicy.Method method) {}

    /** The dynamic tables among some objects, and behind those that are views, which this connection may write. */
    static List<Relation> candidates(final Warehouse warehouse, final Relation reader, final List<Description> named) {
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        final Map<Relation, Description> all = new LinkedHashMap<>();
        final Deque<Description> waiting = new ArrayDeque<>(named);
        while (!waiting.isEmpty()) {
            final Description next = waiting.removeFirst();
            if (all.putIfAbsent(next.name(), next) == null && next.state() == Description.State.VIEW) {
                final ViewScope scope = new ViewScope(warehouse, next.name());
                final String text = catalog.viewText(next.name()).orElse("");
                final List<Description> found = scope.candidatesIn(text).stream()
                        .flatMap(name -> warehouse.unlessRefused(() -> catalog.lookUp(name)).stream())
                        .toList();
                waiting.addAll(scope.readBy(text, found));
            }
        }
        return all.values().stream()
                .filter(object -> object.state() == Description.State.TABLE
                        && object.stamp().isPresent())
                .map(Description::name)
                .filter(name -> Schema.inOneDatabase(name, reader))
                .filter(name -> warehouse
                        .dialect()
                        .extension(Captures.class)
                        .flatMap(captures -> captures.obstacle(warehouse, name))
                        .isEmpty())
                .toList();
    }

    Relation name() {
        return warehouse.bookkeepingStem(table).derived(warehouse.syntax(), "DECLARED");
    }

    Optional<Stored> stored() {
        return Optional.ofNullable(rows().get(OWN_ROW)).flatMap(json -> Json.read(json, Stored.class));
    }

    /** Call it under the table's lock, like {@link #enrol} and {@link #drop}. */
    void declare(final Stored stored) {
        put(OWN_ROW, Json.write(stored));
    }

    void enrol(final Relation reader, final String digest) {
        put(Json.write(reader.identity()), digest);
    }

    void drop() {
        warehouse.write("Drop Side Table", "table/drop", Map.of("table", name()));
    }

    /** A reader that has been dropped or redefined since it last refreshed the table does not count. */
    boolean hasReaders() {
        return rows().entrySet().stream()
                .anyMatch(row -> Json.read(row.getKey(), String[].class)
                        .map(identity -> new Catalog(warehouse, Lineage.NONE).lookUp(new Relation(List.of(identity))))
                        .flatMap(Description::stamp)
                        .filter(stamp -> stamp.digest().equals(row.getValue()))
                        .isPresent());
    }

    private void put(final String reader, final String entry) {
        if (entry.equals(rows().get(reader))) {
            return;
        }
        final Columns columns =
                new Layout(warehouse.syntax()).text("READER", "ENTRY").columns();
        final TableSql sql = new TableSql(warehouse, name());
        new Tables(warehouse).create("Create Bookkeeping Table", name(), columns);
        sql.delete("Forget Declaration", "READER = " + warehouse.literal(reader));
        final String row = "SELECT %s, %s".formatted(warehouse.literal(reader), warehouse.literal(entry));
        warehouse.executor().write(sql.inserting("Record Declaration", columns, row));
    }

    private Map<String, String> rows() {
        if (!new Catalog(warehouse, Lineage.NONE).lookUp(name()).exists()) {
            return Map.of();
        }
        return warehouse.executor().read(new Stage("Read Declaration", "SELECT READER, ENTRY FROM " + name())).stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
    }
}
