package io.incremental.nifi.load;

/** A load's memory of the rows that it has read, by which later loads tell which are new. */
interface Recall {
    Recall NONE = new Recall() {};

    default void defineTables() {}

    /** Whether the load has nothing to store unless it changes rows. */
    default boolean isIdle() {
        return true;
    }

    /** Comes before the source is read, and on some warehouses before the transaction. */
    default void beforeReading() {}

    /** A reload is about to remove the table's rows that pass the filter. */
    default void clearing(final String filter) {}

    /** Whether the table is known to hold rows. */
    default boolean continuesTable() {
        return false;
    }

    /** Corrects the actions of the classified rows. The table has not been written to yet. */
    default void review(final ChangeSet changes) {}

    /** The table's rows that pass the filter are about to give way to corrected ones. */
    default void replacing(final String filter) {}

    default void remember(final ChangeSet changes, final Tally tally) {}

    /** For the table's rows that pass the filter, which went straight into it. */
    default void rememberWritten(final String filter) {}

    default void store() {}

    /** Comes last, after the user's own statements. */
    default void afterHooks() {}
}
