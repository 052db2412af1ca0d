package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Clock;

final class SnowflakeClock implements Clock {
    @Override
    public String now() {
        return "CAST(CURRENT_TIMESTAMP() AS TIMESTAMP_TZ)";
    }

    @Override
    public String plusSeconds(final String time, final String seconds) {
        return "DATEADD(SECOND, %s, %s)".formatted(seconds, time);
    }

    @Override
    public String secondsBetween(final String earlier, final String later) {
        return "DATEDIFF(SECOND, %s, %s)".formatted(earlier, later);
    }

    @Override
    public String wallClock(final String instant, final String zone) {
        return "CAST(CONVERT_TIMEZONE(%s, %s) AS TIMESTAMP_NTZ)".formatted(Snowflake.SYNTAX.literal(zone), instant);
    }
}
