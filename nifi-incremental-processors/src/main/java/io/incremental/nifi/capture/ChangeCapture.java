package io.incremental.nifi.capture;

import io.incremental.nifi.capture.ChangeStream.Backlog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A stream that this bundle keeps itself. A change has the captured columns and INCR_CHANGE: {@code INSERT} for a row
 * that appeared and {@code DELETE} for one that went. An update gives one of each. Changes have no order.
 */
public interface ChangeCapture extends ChangeStream {
    /** In every state but INTACT, changes may have been missed: install, then read the source again. */
    enum State {
        ABSENT,
        INTACT,
        /** Other columns or events are wanted than were captured, or another method, or a column was altered. */
        RESHAPED,
        /** The source was replaced, or a part of the capture was dropped or disabled. */
        BROKEN
    }

    Warehouse warehouse();

    Subject subject();

    State state();

    /**
     * Starts the capture anew. The source must be read in the same transaction, or a later one that is sure to come.
     *
     * @param keepPending whether unconsumed rows stay; they may hold NULL in columns that were not captured
     */
    void install(boolean keepPending);

    /** The table in which pending changes are stored. Its columns are those that have been captured so far. */
    default Relation store() {
        return subject().changes();
    }

    /** What is left to load while the capture is INTACT or RESHAPED. */
    default Backlog backlog(final State state) {
        return Backlog.NONE;
    }

    /** Fails if rows came and went unseen, or only warns if the loss is accepted. Call it outside a transaction. */
    default void requireNothingMissed(final boolean accepted) {}

    /** Whether anyone else may have written the subject's table since {@link #seal}. Ask before writing it. */
    default boolean tableWasEdited() {
        return true;
    }

    /** Drops the pending changes. The source must be read again afterwards. */
    default void discard() {
        take();
        release();
    }

    /** Says that the subject's table has been written, in the transaction that asked {@link #tableWasEdited}. */
    default void seal() {}

    /**
     * The same for a table that was not edited, of which only some rows were replaced.
     *
     * @param rows the old rows, which have an INCR_ROW, and the new ones
     * @param columns those that they have
     */
    default void sealReplaced(final Relation rows, final Columns columns) {}

    /** Takes the changes, adds them to a log as one batch, and counts them. Call it in a transaction. */
    default long moveTo(final Relation log, final long batch) {
        final long rows = take();
        if (rows > 0) {
            final Columns columns = subject().captured();
            warehouse()
                    .write(
                            "Log Changes",
                            "table/insert-select",
                            Map.of(
                                    "table",
                                    log,
                                    "columns",
                                    "INCR_BATCH, INCR_CHANGE, " + columns,
                                    "query",
                                    "SELECT %d, INCR_CHANGE, %s FROM %s".formatted(batch, columns, taken())));
        }
        release();
        return rows;
    }

    @Override
    default Status status() {
        final State state = state();
        return switch (state) {
            case ABSENT -> Status.MISSING;
            case INTACT -> new Status(true, Optional.empty(), true, backlog(state));
            case RESHAPED ->
                new Status(true, Optional.empty(), false, backlog(state).and(Backlog.SOURCE));
            case BROKEN -> {
                final String fault = "is broken: %s was replaced, or a part of its capture was dropped or disabled"
                        .formatted(subject().source());
                yield new Status(true, Optional.of(fault), false, Backlog.RECOVERY);
            }
        };
    }

    @Override
    default void create(final boolean keepPending, final Backlog backlog) {
        final Subject subject = subject();
        final Columns stored =
                new Catalog(warehouse(), Lineage.NONE).describe(store()).columns();
        // A standard stream's rows are bare keys, which an append-only one would take for whole rows.
        final Columns storedKey = stored.with(subject.key().list().stream()
                .flatMap(column -> subject.storedAs(column, stored).stream())
                .toList());
        final boolean bareKeys = stored.without(storedKey).list().size() == 1;
        final boolean keep = keepPending && !(bareKeys && subject.appendOnly() && backlog != Backlog.NONE);
        warehouse().executor().renaming(keep ? Map.of("Create Stream", RECREATE_STAGE) : Map.of(), () -> {
            install(keep);
            return keep;
        });
        if (!subject.appendOnly()) {
            Indexes.of(warehouse(), subject.source()).maintain(List.of(new Indexes.Need(subject.key(), true)), 0);
        }
    }

    @Override
    default String pending() {
        // Other kinds of row have a NULL key. To a standard stream that is only one more key to look at.
        return subject().appendOnly()
                ? "(SELECT * FROM %s WHERE INCR_CHANGE = 'INSERT') AS pending"
                        .formatted(subject().changes())
                : subject().changes().toString();
    }

    @Override
    default Relation taken() {
        return ChangeTable.taken(warehouse(), subject());
    }

    @Override
    default void release() {
        warehouse().write("Release Changes", "changes/drop", Map.of("scratch", taken()));
    }

    /** The source as it is now will do: a key that has changed since is captured, and merged again. */
    @Override
    default String sourceAsTaken() {
        return subject().source().toString();
    }

    @Override
    default String sourceAtOffset() {
        return sourceAsTaken();
    }
}
