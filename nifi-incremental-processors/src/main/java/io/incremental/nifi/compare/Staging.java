package io.incremental.nifi.compare;

import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * The temporary table that source rows are read into. It is filled outside any transaction, so a slow source holds up
 * no other load.
 */
record Staging(Warehouse warehouse, Original original, Relation name) {
    static Staging of(final RunContext context, final Original original, final Relation table) {
        final Relation name = TableLoad.stage(context, table);
        context.journal().scratchNames().replace(name, original.label());
        return new Staging(context, original, name);
    }

    /** Gives the work the number of rows that passed the filter. */
    <T> T withRows(final String filter, final LongFunction<T> work) {
        return withNoRows(() -> work.apply(original.copy(filter, name, null)));
    }

    <T> T withNoRows(final Supplier<T> work) {
        warehouse.write(
                "Create Scratch Table",
                "intake/create",
                Map.of("stage", name, "columns", original.columns().list()));
        try {
            return work.get();
        } finally {
            warehouse.tidyUp(warehouse.stage("Drop Scratch Table", "changes/drop", Map.of("scratch", name)));
        }
    }
}
