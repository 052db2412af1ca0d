package io.incremental.nifi.error;

/** The kinds of failure. Flows route on these names, so they are permanent. */
public enum ErrorCode {
    INVALID_SETTING,
    INVALID_PARAMETER,
    INVALID_TEMPLATE,
    INVALID_REPORT,
    LIMIT_EXCEEDED,
    UNSUPPORTED,
    MISSING_OBJECT,
    UNKNOWN_COLUMN,
    UNKNOWN_SUFFIX,
    COLUMN_MISMATCH,
    DEFINITION_CHANGED,
    BAD_DATA,
    RUN_CLOSED,
    VIEW_REPLACED,
    /** A stream is stale, or no longer follows its source. */
    STREAM_BROKEN,
    STATEMENT_FAILED,
    ITEM_FAILED,
    /** A join stopped waiting for a branch or an item. */
    TIMED_OUT,
    TEST_FAILED,
    /** The same work may succeed later, so the flow file goes to {@code retry}. */
    TRANSIENT,
    INTERNAL
}
