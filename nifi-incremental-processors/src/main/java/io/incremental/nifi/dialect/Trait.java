package io.incremental.nifi.dialect;

public enum Trait {
    INDEXES,
    BOUND_VIEWS,
    OPTIMISTIC_WRITES,
    RESTRICTIVE_TRIGGERS,
    COSTLY_STATEMENTS
}
