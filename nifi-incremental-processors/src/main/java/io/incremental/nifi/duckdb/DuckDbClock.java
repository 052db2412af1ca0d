package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Clock;

final class DuckDbClock implements Clock {

    /** An interval can only be multiplied by 32 bits, which is 68 years of seconds. */
    @Override
    public String plusSeconds(final String time, final String seconds) {
        return "(%s + TO_SECONDS(%s))".formatted(time, seconds);
    }

    @Override
    public String wallClock(final String instant, final String zone) {
        return "(%s AT TIME ZONE %s)".formatted(instant, DuckDb.SYNTAX.literal(zone));
    }
}
