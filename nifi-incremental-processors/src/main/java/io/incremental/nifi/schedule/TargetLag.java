package io.incremental.nifi.schedule;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Durations;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** How far a table may fall behind its sources. With no length, the tables that read it decide. */
public record TargetLag(Optional<Duration> length) {

    public static TargetLag parse(final String typed) {
        final String text = typed.strip().replaceFirst("^'(.*)'$", "$1");
        try {
            return text.equalsIgnoreCase("DOWNSTREAM")
                    ? new TargetLag(Optional.empty())
                    : new TargetLag(Optional.of(Durations.require(text).truncatedTo(ChronoUnit.SECONDS)));
        } catch (final Failure e) {
            throw new Failure(e.code(), e.problem(), e.remedy() + " Or write DOWNSTREAM.", e);
        }
    }
}
