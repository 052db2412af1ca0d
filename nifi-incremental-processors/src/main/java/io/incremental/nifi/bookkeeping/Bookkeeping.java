package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Arrays;
import java.util.List;

/** The bookkeeping tables that may serve a loaded table. Each is named after it, as in ORDERS__LOADS. */
public enum Bookkeeping {
    /** The version at which each deleted key went. */
    DELETES,
    /** Every version of every key, for a table that keeps history. */
    VERSIONS,
    /** The source batches that are loaded. */
    BATCHES,
    /** The source's primary key, where the user named no key. */
    KEY,
    /** The log of loads, and the lock. */
    LOADS,
    /** Checksums of the source's ranges of watermarks. */
    RANGES,
    /** A fingerprint of each row that was ever loaded through a window. */
    LOADED,
    /** The rows that a load with neither key nor window last read. */
    DELIVERED,
    /** The rows that a key list lacked, and that wait for a newer list. */
    MISSING,
    /** The source that each branch stands for. */
    BRANCHES;

    public Relation of(final Syntax syntax, final Relation table) {
        return table.derived(syntax, name());
    }

    public static List<Relation> all(final Syntax syntax, final Relation table) {
        return Arrays.stream(values()).map(kind -> kind.of(syntax, table)).toList();
    }
}
