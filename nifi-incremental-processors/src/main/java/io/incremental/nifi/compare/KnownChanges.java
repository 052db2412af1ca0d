package io.incremental.nifi.compare;

import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Changes that need no comparison, because a log has told them.
 *
 * @param rows the new state of each row that has changed, in the source's columns
 * @param goneKeys the keys that may have gone. One that is among the rows has not
 * @param alongside shares the load's transaction
 */
public record KnownChanges(RowSource rows, RowSource goneKeys, Runnable alongside) {
    /** Stages the changes outside any transaction, and gives the load its rows. */
    <T> T staged(final Staging staging, final Copy copy, final BiFunction<SourceRows, LoadHooks, T> load) {
        final Warehouse warehouse = staging.warehouse();
        final Columns key = staging.original().key();
        final Relation gone = warehouse.scratch(copy.name(), "GONE_KEYS");
        final LoadHooks hooks = new LoadHooks() {
            @Override
            public void after(final List<Load> loads) {
                alongside.run();
            }
        };
        return staging.withNoRows(() -> {
            warehouse.write("Create Scratch Table", "intake/create", Map.of("stage", gone, "columns", key.list()));
            try {
                new BulkWriter(warehouse, staging.name(), staging.original().columns(), null).write(rows);
                final boolean deletes = new BulkWriter(warehouse, gone, key, null).write(goneKeys) > 0;
                final Optional<String> removed = deletes ? Optional.of(removed(staging, copy, gone)) : Optional.empty();
                return load.apply(new SourceRows(staging.name().toString(), removed), hooks);
            } finally {
                warehouse.tidyUp(warehouse.stage("Drop Scratch Table", "changes/drop", Map.of("scratch", gone)));
            }
        });
    }

    private static String removed(final Staging staging, final Copy copy, final Relation gone) {
        final Warehouse warehouse = staging.warehouse();
        final Columns key = staging.original().key();
        final String keys = "(\n%s\n) AS lost"
                .formatted(AntiJoin.select(
                        warehouse, gone.toString(), key, staging.name().toString(), key));
        final String live = "(SELECT %s FROM %s WHERE %s)".formatted(copy.shared(), copy.name(), copy.live());
        return SemiJoin.select(warehouse, live, keys, key) + " AS gone";
    }
}
