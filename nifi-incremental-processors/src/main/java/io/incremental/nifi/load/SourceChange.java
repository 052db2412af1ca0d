package io.incremental.nifi.load;

/** What became of the rows that a load with neither key nor window last read. */
public enum SourceChange {
    /** They are still there, but for some that were deleted or updated. */
    EDITED,
    /** The source was emptied, so an equal row is a new one. */
    REFILLED,
    UNKNOWN
}
