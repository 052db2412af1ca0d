package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.run.FailureCause;

/** The cause of a failure, as literals for the sequence table. */
public record CauseEntry(String processor, String stage, String code, String message) {
    static CauseEntry of(final SqlBuilder sql, final FailureCause cause) {
        return new CauseEntry(
                sql.literal(cause.processor()),
                sql.literal(cause.stage()),
                sql.literal(cause.code()),
                sql.literal(cause.message()));
    }
}
