package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;

/** A load's facts as SQL values. */
public record LoadEntry(String key, String suffix, String windowStart, String windowEnd, RowCounts rows) {
    static LoadEntry of(final SqlBuilder builder, final String key, final String suffix, final Load load) {
        return new LoadEntry(
                builder.literal(key),
                builder.literal(suffix),
                builder.literal(load.windowStart()),
                builder.literal(load.windowEnd()),
                load.rows());
    }
}
