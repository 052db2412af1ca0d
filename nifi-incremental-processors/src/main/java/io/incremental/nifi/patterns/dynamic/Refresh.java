package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.run.RowCounts;
import java.util.Optional;
import java.util.function.Supplier;

/** One refresh of a table: the way in which it follows its sources, or the reason why it cannot. */
interface Refresh {
    /** What a refresh did. It has no reason to be full if it was incremental. */
    record Outcome(RowCounts rows, Optional<String> whyFull) {}

    /** Does what needs a transaction of its own, and says why the refresh must be full, if it must. */
    Optional<String> prepare(LoadLog log);

    /**
     * Call it under the table's lock.
     *
     * @param outdated why the table's present rows are of no use
     * @param full computes every row
     */
    Outcome carryOut(Difference difference, Optional<String> outdated, Supplier<RowCounts> full);
}
