package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;

/** How a warehouse with no streams of its own captures a table's changes. */
public interface Captures extends Extension {
    static Captures of(final Dialect dialect) {
        return dialect.extension(Captures.class)
                .orElseThrow(() -> Failure.unsupported(
                        "A table's changes cannot be captured on %s.".formatted(dialect.product()),
                        "Use IncrementalLoad and PersistentStage."));
    }

    /**
     * The capture of a subject, which need not exist yet.
     *
     * @param useTriggers the user's choice, on a warehouse where triggers restrict the source's writers
     */
    ChangeCapture open(Warehouse warehouse, Subject subject, Optional<Boolean> useTriggers);

    /** A capture for a table that must equal its source. If it may have missed a write, all keys count as changed. */
    default ChangeCapture openStrict(final Warehouse warehouse, final Subject subject) {
        return open(warehouse, subject, Optional.of(false));
    }

    /**
     * A capture that is given up before its changes outgrow the source, for a reader that can start over. Its state
     * is then not INTACT.
     *
     * @param read the columns whose changes matter
     */
    ChangeCapture openBounded(Warehouse warehouse, Subject subject, Columns read);

    /**
     * A capture of no changes, which serves only {@link ChangeCapture#tableWasEdited} and {@link ChangeCapture#seal}.
     * What it needs is created here.
     */
    ChangeCapture watch(Warehouse warehouse, Relation table, Relation name);

    /** Whether all statements of a transaction see one snapshot. If not, a capture's changes are pending in a table. */
    boolean seesOneSnapshot();

    /** Whether a capture that uses no triggers reads its whole source to find the changes. */
    default boolean scansSources() {
        return false;
    }

    /** Why a capture would not see every change to the table, as the rest of a sentence about it. */
    default Optional<String> obstacle(final Warehouse warehouse, final Relation source) {
        return Optional.empty();
    }

    /** Takes the capture off its source, and leaves the pending changes. Call it in {@link Warehouse#define}. */
    void stop(Warehouse warehouse, Relation changes);

    /** Drops whatever exists of a capture. Call it in {@link Warehouse#define}. */
    default void drop(final Warehouse warehouse, final Relation changes) {
        if (new Catalog(warehouse, Lineage.NONE).lookUp(changes).state() != Description.State.VIEW) {
            stop(warehouse, changes);
            ViewDdl.of(warehouse.dialect()).requireDroppable(warehouse, changes);
            warehouse.write("Drop Stream", "table/drop", Map.of("table", changes));
        }
    }
}
