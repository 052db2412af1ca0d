package io.incremental.nifi.capture;

import io.incremental.nifi.sql.Relation;
import java.util.Optional;
import java.util.function.Supplier;

/** Holds a source's changes until they are merged: a warehouse's own stream, or a {@link ChangeCapture}. */
public interface ChangeStream {
    String RECREATE_STAGE = "Re-Create Stream at existing offset";

    /** The rows that the table needs besides the pending ones. Each constant includes those before it. */
    enum Backlog {
        NONE,
        /** The source's rows, which the new stream delivers first. */
        INITIAL_ROWS,
        SOURCE,
        /** The source's rows and, for a standard stream, the deletes that were missed. */
        RECOVERY;

        public Backlog and(final Backlog other) {
            return compareTo(other) > 0 ? this : other;
        }
    }

    /**
     * The stream as it was found.
     *
     * @param fault why it may have missed changes, as the rest of a sentence that starts with "The stream"
     * @param fits whether it captures the columns and the kinds of change that are wanted
     */
    record Status(boolean exists, Optional<String> fault, boolean fits, Backlog backlog) {
        public static final Status MISSING = new Status(false, Optional.empty(), false, Backlog.NONE);
    }

    Status status();

    /** Creates or replaces the stream. A broken one may have no pending rows to keep. */
    void create(boolean keepPending, Backlog backlog);

    /** Whether a new stream can start with the rows that the source already has. */
    default boolean deliversInitialRows() {
        return false;
    }

    /** Whether creating the stream blocks the source's writers until the transaction ends. */
    default boolean blocksWriters() {
        return false;
    }

    /** Records what is still to load. Only a stream that is committed before that load needs to. */
    default void recordBacklog(final Backlog backlog) {}

    /** Whether the error says that the stream is sound, but its changes are too old for a merge to read. */
    default boolean hasOutlivedHistory(final String error) {
        return false;
    }

    /** The pending rows, as SQL that can follow FROM. Reading them consumes nothing. */
    String pending();

    /** Whether each read of the pending rows scans the source. */
    default boolean scansSource() {
        return false;
    }

    /** The condition, as SQL, under which a standard stream's pending rows may not name every key that changed. */
    default Optional<String> incomplete() {
        return Optional.empty();
    }

    /** Wraps a transaction that calls {@link #take} in any DDL that cannot run inside it. */
    default <T> T consuming(final Supplier<T> transaction) {
        return transaction.get();
    }

    /**
     * Moves the committed changes to {@link #taken}, and counts them. A writer that commits later keeps its rows for
     * the next time, and a rollback puts these back. Call it in a transaction, and {@link #release} before that ends.
     */
    long take();

    void release();

    /** Where {@link #take} puts the rows. Only this connection sees it. */
    Relation taken();

    /** Where a merge finds the rows of the keys that a standard stream gave it, as SQL that takes an alias. */
    String sourceAsTaken();

    /** The source's rows, such that a standard stream's later changes apply to them, as SQL that takes an alias. */
    String sourceAtOffset();
}
