package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.Optional;

/**
 * One consumer's record of a table's changes, on PostgreSQL or DuckDB. A change has the captured columns and
 * INCR_CHANGE: {@code INSERT} for a row that appeared and {@code DELETE} for one that went. An update gives one of
 * each. Changes have no order.
 */
public sealed interface ChangeCapture permits TriggerCapture, ComparedCapture {
    /** In every state but INTACT, changes may have been missed: install, then read the source again. */
    enum State {
        ABSENT,
        INTACT,
        /** Other columns or events are wanted than were captured, or another method, or a column was altered. */
        RESHAPED,
        /** The source was replaced, or a part of the capture was dropped or disabled. */
        BROKEN
    }

    /** Uses triggers if they do not restrict the source's writers, or if the user accepts that. */
    static ChangeCapture of(final Warehouse warehouse, final Subject subject, final boolean acceptsRestrictions) {
        return warehouse.dialect().has(Trait.RESTRICTIVE_TRIGGERS) && !acceptsRestrictions
                ? new ComparedCapture(warehouse, subject)
                : new TriggerCapture(warehouse, subject);
    }

    /** Whether a log has triggers already. Its writers live with them, and it may be purged before it is merged. */
    static boolean watchesLog(final Warehouse warehouse, final Subject subject) {
        return warehouse.dialect().has(Trait.RESTRICTIVE_TRIGGERS)
                && subject.appendOnly()
                && new Triggers(warehouse, subject.changes())
                        .appendOnlyOn(subject.source())
                        .orElse(false);
    }

    /** Drops whatever exists of a capture, by either method. */
    static void drop(final Warehouse warehouse, final Relation changes) {
        warehouse.define(changes, () -> {
            if (new Catalog(warehouse, Lineage.NONE).lookUp(changes).state() != Description.State.VIEW) {
                TriggerCapture.drop(warehouse, changes);
            }
            if (warehouse.dialect().has(Trait.RESTRICTIVE_TRIGGERS)) {
                ComparedCapture.drop(warehouse, changes);
            }
        });
    }

    /** Frees the source, and leaves the pending changes. */
    static void stop(final Warehouse warehouse, final Relation changes) {
        warehouse.define(changes, () -> new Triggers(warehouse, changes).drop());
    }

    State state();

    /**
     * Starts the capture anew. The source must be read in the same transaction, or a later one that is sure to come.
     * On PostgreSQL, no view may read the changes at that moment.
     *
     * @param keepPending whether unconsumed rows stay; they may hold NULL in columns that were not captured
     */
    void install(boolean keepPending);

    /** Whether {@link #install} holds the source's writers up until its transaction ends, which should be soon. */
    default boolean blocksWriters() {
        return false;
    }

    /** Whether each read of the pending changes scans the source. */
    default boolean scansSource() {
        return false;
    }

    /** The table in which pending changes are stored. Its columns are those that have been captured so far. */
    Relation store();

    /** Where {@link #take} puts the rows. Only this connection sees it. */
    Relation taken();

    /**
     * Moves the committed changes to {@link #taken}, and counts them. A writer that commits later keeps its rows for
     * the next time, and a rollback puts these back. Call it in a transaction, and {@link #release} before that ends.
     */
    long take();

    void release();

    /** Whether the source was written while its columns did not fit, and those rows were not kept. */
    default boolean hasGap() {
        return false;
    }

    /** The number of rows that are known to have come and gone unseen. Call it outside a transaction. */
    default long countMissed() {
        return 0;
    }

    /** Goes on without the rows that {@link #countMissed} has counted. */
    default void forgetMissed(final long rows) {}

    /** The condition, as SQL, under which the pending changes lack some that {@link #take} will make up for. */
    default Optional<String> incomplete() {
        return Optional.empty();
    }

    /** Whether anyone else may have written the consumer's table since {@link #seal}. Ask before writing it. */
    boolean tableWasEdited();

    /** Says that the consumer has written its table, in the transaction in which it asked. */
    void seal();
}
