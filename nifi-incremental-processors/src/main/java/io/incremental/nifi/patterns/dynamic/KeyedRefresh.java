package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.run.RowCounts;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;

/**
 * A refresh of the keys that changed, or of every row.
 *
 * @param obstacle why every refresh must be full
 */
record KeyedRefresh(ChangedKeys keys, Definition definition, Optional<String> obstacle) implements Refresh {
    @Override
    public Optional<String> prepare(final LoadLog log) {
        // Dropping a trigger locks its source, so it must not wait in the refresh's transaction.
        if (QueryProgress.read(keys.warehouse(), keys.table()).isPresent()) {
            log.locked(() -> {
                QueryRefresh.stop(keys.warehouse(), keys.table());
                return true;
            });
        }
        return obstacle.isEmpty() ? keys.installAhead(definition, log) : Optional.empty();
    }

    @Override
    public Outcome carryOut(
            final Difference difference, final Optional<String> outdated, final Supplier<RowCounts> full) {

        final Optional<String> whyFull = keys.prepare(definition, obstacle, outdated);
        final RowCounts rows = whyFull.isPresent() ? full.get() : keys.refresh(definition, difference);
        if (obstacle.isEmpty() && (whyFull.isPresent() || rows.changed() > 0)) {
            keys.seal(definition);
        }
        return new Outcome(rows, whyFull);
    }
}
