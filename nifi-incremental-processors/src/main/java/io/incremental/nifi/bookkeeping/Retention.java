package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.time.Instant;

/**
 * How long logs remember work. A log that has been pruned notes up to when, and refuses a run from before that time,
 * whose work it might otherwise do twice.
 */
public record Retention(RunContext context) {
    public static final Duration LENGTH = Duration.ofDays(90);

    /** It spares most runs the pruning, and covers a difference between NiFi's clock and the warehouse's. */
    public static final Duration SLACK = Duration.ofDays(1);

    /** The instant, as SQL, before which entries may go. An old run keeps more, for other runs of its age. */
    String cutoff(final Duration more) {
        return context.clock().ago(LENGTH.plus(more).plusDays(age().toDays()));
    }

    /** Call it when the log has no entry for the work. The horizon is a column, in the rows that the filter finds. */
    void requireRemembered(final Relation log, final String filter, final String horizon) {
        final Duration age = age().plus(SLACK);
        if (age.compareTo(LENGTH) < 0) {
            return;
        }
        final String pruned =
                "%s AND %s > %s".formatted(filter, horizon, context.clock().ago(age));
        if (new Tables(context).anyRowOnceWritten("Check Retention", log.toString(), pruned)) {
            throw new Failure(
                    ErrorCode.RUN_CLOSED,
                    "This run is %d days old, and %s no longer knows whether it has done this work."
                            .formatted(age().toDays(), log),
                    "Start a new run.");
        }
    }

    private Duration age() {
        final Duration age = Duration.between(context.runStart(), Instant.now());
        return age.isNegative() ? Duration.ZERO : age;
    }
}
