package io.incremental.nifi.postgresql;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Replaces a view and keeps its grants and readers, also when its columns change. */
record ViewReplacement(Warehouse warehouse, Catalog catalog) {
    private static final String COLUMNS_DIFFER = "42P16";

    void create(final Description view, final String query) {
        final Stage create = createStage(view.name(), query);
        if (!view.exists()) {
            warehouse.executor().write(create);
            return;
        }
        if (keepsColumns(view.columns().list(), catalog.shape(query)) && tryWrite(create)) {
            return;
        }
        final Relation successor = view.name().derived(warehouse.syntax(), "NEXT");
        warehouse.executor().write(createStage(successor, query));
        final Map<String, String> names = Map.of(
                "view", warehouse.literal(view.name().toString()),
                "successor", warehouse.literal(successor.toString()),
                "retired",
                        warehouse.literal(
                                view.name().derived(warehouse.syntax(), "OLD").name()));
        warehouse.write("Name Views", "view/name-swap", names);
        warehouse.write("Reshape View", "view/swap", Map.of());
        warehouse.inform("The columns of %s changed. It keeps its grants and readers.".formatted(view.name()));
    }

    private static boolean keepsColumns(final List<Column> before, final List<Column> after) {
        return before.size() <= after.size()
                && IntStream.range(0, before.size())
                        .allMatch(index ->
                                before.get(index).name().equals(after.get(index).name()));
    }

    /** A changed type or collation shows only when the warehouse refuses the statement. */
    private boolean tryWrite(final Stage create) {
        warehouse.executor().write(new Stage("Set Savepoint", "SAVEPOINT incremental_view"));
        try {
            warehouse.executor().write(create);
            return true;
        } catch (final StageFailure e) {
            if (!e.hasSqlState(COLUMNS_DIFFER)) {
                throw e;
            }
            warehouse.journal().forgetLastStage();
            warehouse.executor().write(new Stage("Return To Savepoint", "ROLLBACK TO SAVEPOINT incremental_view"));
            return false;
        }
    }

    private Stage createStage(final Relation name, final String query) {
        return warehouse.stage("Create View", "view/create", Map.of("view", name, "query", query));
    }
}
