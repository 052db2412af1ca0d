package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;

/** Expressions of time. The warehouse's clock is the only one used, so that cluster nodes cannot disagree. */
public record Clock(Syntax syntax) {
    public String now() {
        return switch (syntax) {
            case POSTGRESQL -> "statement_timestamp()";
            case DUCKDB -> "CURRENT_TIMESTAMP";
            case SNOWFLAKE -> "CAST(CURRENT_TIMESTAMP() AS TIMESTAMP_TZ)";
        };
    }

    public String plusSeconds(final String time, final String seconds) {
        return switch (syntax) {
            case POSTGRESQL -> "(%s + %s * INTERVAL '1 second')".formatted(time, seconds);
            // DuckDB multiplies an interval by 32 bits, which is 68 years.
            case DUCKDB -> "(%s + TO_SECONDS(%s))".formatted(time, seconds);
            case SNOWFLAKE -> "DATEADD(SECOND, %s, %s)".formatted(seconds, time);
        };
    }

    public String ago(final Duration length) {
        return plusSeconds(now(), "-" + length.toSeconds());
    }

    /** A whole number. */
    public String secondsBetween(final String earlier, final String later) {
        return switch (syntax) {
            case POSTGRESQL, DUCKDB -> "CAST(EXTRACT(EPOCH FROM (%s - %s)) AS BIGINT)".formatted(later, earlier);
            case SNOWFLAKE -> "DATEDIFF(SECOND, %s, %s)".formatted(earlier, later);
        };
    }

    /** An instant as a value of a temporal column, whose zone-less values are wall-clock times in the zone. */
    public String asValueOf(final Column column, final String instant, final String zone) {
        if (column.kind() == Kind.TIMESTAMP_TZ) {
            return instant;
        }
        final String wallClock = switch (syntax) {
            case POSTGRESQL, DUCKDB -> "(%s AT TIME ZONE %s)".formatted(instant, syntax.literal(zone));
            case SNOWFLAKE ->
                "CAST(CONVERT_TIMEZONE(%s, %s) AS TIMESTAMP_NTZ)".formatted(syntax.literal(zone), instant);
        };
        return column.kind() == Kind.DATE ? "CAST(" + wallClock + " AS DATE)" : wallClock;
    }
}
