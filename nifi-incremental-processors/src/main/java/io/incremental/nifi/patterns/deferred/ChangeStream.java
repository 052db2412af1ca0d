package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What holds a source's changes until the merge: a Snowflake stream, or a capture of the bundle's own. */
sealed interface ChangeStream permits SnowflakeStream, CapturedStream {
    /** The rows that the table needs besides the pending ones. Each includes those before it. */
    enum Backlog {
        NONE,
        /** The source's rows, which the new stream delivers first. */
        INITIAL_ROWS,
        SOURCE,
        /** The source's rows and, for a standard stream, the deletes that were missed. */
        RECOVERY;

        Backlog and(final Backlog other) {
            return compareTo(other) > 0 ? this : other;
        }
    }

    /**
     * The stream as it was found.
     *
     * @param fault why it may have missed changes; it completes "The stream"
     * @param fits whether it captures the columns and the kinds of change that are wanted
     */
    record Status(boolean exists, Optional<String> fault, boolean fits, Backlog backlog) {
        static final Status MISSING = new Status(false, Optional.empty(), false, Backlog.NONE);
    }

    Status status();

    /** Makes the stream, or makes it anew. A broken Snowflake stream has no offset to keep. */
    void create(boolean keepPending, Backlog backlog);

    /** Whether {@link #create} holds the source's writers up until its transaction ends. */
    default boolean blocksWriters() {
        return false;
    }

    /** Records what is still to load, where a failure would not undo the steps before it. */
    void owe(Backlog backlog);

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

    /** The table in which a merge finds the rows that it consumes. */
    Relation taken();

    /** Where a merge finds the rows of the keys that a standard stream gave it, as SQL that takes an alias. */
    String sourceAsTaken();

    /** The source's rows, such that a standard stream's later changes apply to them, as SQL that takes an alias. */
    String sourceAtOffset();

    /** Runs a load with the hooks that consume the pending rows in its transaction. */
    List<Load> consume(Function<LoadHooks, List<Load>> load);
}
