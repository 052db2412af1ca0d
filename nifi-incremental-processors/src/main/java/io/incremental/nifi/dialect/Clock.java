package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import java.time.Duration;

/** Expressions of time. The warehouse's clock is the only one used, so that cluster nodes cannot disagree. */
public interface Clock {
    default String now() {
        return "CURRENT_TIMESTAMP";
    }

    String plusSeconds(String time, String seconds);

    default String ago(final Duration length) {
        return plusSeconds(now(), "-" + length.toSeconds());
    }

    /** A whole number. */
    default String secondsBetween(final String earlier, final String later) {
        return "CAST(EXTRACT(EPOCH FROM (%s - %s)) AS BIGINT)".formatted(later, earlier);
    }

    /** The time that a clock in the zone shows at the instant, with no zone of its own. */
    String wallClock(String instant, String zone);

    /** An instant as a value of a temporal column, whose zone-less values are wall-clock times in the zone. */
    default String asValueOf(final Column column, final String instant, final String zone) {
        if (column.kind() == Kind.TIMESTAMP_TZ) {
            return instant;
        }
        return column.kind() == Kind.DATE ? "CAST(" + wallClock(instant, zone) + " AS DATE)" : wallClock(instant, zone);
    }
}
