package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Clock;

final class PostgresqlClock implements Clock {
    @Override
    public String now() {
        return "statement_timestamp()";
    }

    @Override
    public String plusSeconds(final String time, final String seconds) {
        return "(%s + %s * INTERVAL '1 second')".formatted(time, seconds);
    }

    @Override
    public String wallClock(final String instant, final String zone) {
        return "(%s AT TIME ZONE %s)".formatted(instant, Postgresql.SYNTAX.literal(zone));
    }
}
