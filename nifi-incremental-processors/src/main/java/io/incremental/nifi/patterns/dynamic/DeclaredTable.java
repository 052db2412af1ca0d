package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;

/** A warehouse's way to keep a table equal to its definition. */
sealed interface DeclaredTable permits NativeTable, RefreshedTable {
    /** Makes the table fit the definition, and in the Run phase refreshes it if that is due. */
    List<Load> keep(Definition definition, OtherSelections selections);

    void undeploy(boolean evenWithRows);

    /** The digest of the table's definition. A refresh deletes rows, so a table that we did not make is refused. */
    static Optional<String> digestOf(final Description table) {
        table.requireNot(Description.State.VIEW, "Table Name");
        if (table.exists() && table.stamp().isEmpty()) {
            throw Failure.invalidSetting(
                    "Table Name names %s, which DynamicTable did not make, or whose comment was replaced."
                            .formatted(table.name()),
                    "Choose another name, or drop that table yourself.");
        }
        return table.stamp().map(ViewStamp::digest);
    }

    /** A dry run warns, so that the cost is known in advance. */
    static void warnOfRebuild(final Warehouse warehouse, final Relation table, final String cause) {
        final String text = "The %s of %s changed, so the table %s rebuilt in full. It keeps its grants.";
        if (warehouse.onWritten(() -> true, () -> false)) {
            warehouse.inform(text.formatted(cause, table, "is"));
        } else {
            warehouse.warn(text.formatted(cause, table, "will be"));
        }
    }

    /** A deploy does not rebuild a table from a view that leaves rows out. */
    static void putOff(final Warehouse warehouse, final Relation table, final OtherSelections selections) {
        warehouse.inform("%s does not show all of its branches, so the next run rebuilds %s."
                .formatted(selections.partial().orElseThrow(), table));
    }
}
