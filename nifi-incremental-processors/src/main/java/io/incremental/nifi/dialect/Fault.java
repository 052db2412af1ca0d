package io.incremental.nifi.dialect;

/** What a driver's exception means for a run. */
public enum Fault {
    TRANSIENT,
    TIMEOUT,
    MISSING_OBJECT,

    OTHER
}
