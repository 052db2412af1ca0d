package io.incremental.nifi.dialect;

/** A way in which a warehouse changes the order or the number of a plan's stages. */
public enum Trait {
    /** DDL can stand inside a transaction, and rolls back with it. */
    TRANSACTIONAL_DDL,
    /** Tables need indexes and statistics for a load to cost no more than its change. */
    INDEXES,
    /** A view pins the columns of what it reads, so views are dropped and reshaped together with their readers. */
    BOUND_VIEWS,
    /** Writers that collide are aborted instead of queued. The warehouse is embedded, so they queue in this JVM. */
    OPTIMISTIC_WRITES,
    /** An update costs by the columns that it sets, so the unchanged ones are worth leaving out. */
    COLUMN_WRITES,
    /**
     * A table that a transaction will fill must be created from a list of columns. In DuckDB 2.0.0, one that is created
     * from a query and then filled in bulk in the same transaction reads as empty until the next checkpoint.
     */
    DECLARED_TABLES,
    /** A table that has a trigger refuses MERGE, upserts and most of ALTER TABLE. */
    RESTRICTIVE_TRIGGERS,
    /** A role or a pool may default to one snapshot per transaction, which hides what a lock was waited for. */
    ISOLATION_LEVELS,
    /** A statement that updates a table locks all of it. */
    TABLE_LOCKS,
    /** Each statement is a slow, billed round trip. */
    COSTLY_STATEMENTS
}
