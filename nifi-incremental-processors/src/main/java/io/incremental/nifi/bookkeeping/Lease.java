package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.RunTracker;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.Map;

/**
 * Decides whether an open run has been abandoned. A flow file that is gone looks like one in a slow processor of
 * another bundle, so a job whose runs have come back from long silences gets more time.
 */
record Lease(RunContext context, Relation sequence) {
    static final Duration SHORTEST = Duration.ofMinutes(5);
    static final int MARGIN = 2;

    /** The default Run Timeout gives the shortest lease, and a longer one gives more. */
    private static final int SHARE_OF_TIMEOUT = 24;

    /** Long enough for a flow file to pass from one processor to the next. */
    private static final Duration TRANSIT = Duration.ofSeconds(30);

    /** It covers a weekly run. */
    private static final Duration MEMORY = Duration.ofDays(8);

    /** A stale run has shown no sign of life in the table for longer than its Run Timeout. */
    boolean hasLapsed(final String runId, final boolean stale) {
        final long unseen = RunTracker.lastFound(runId).map(Duration::toSeconds).orElse(Long.MAX_VALUE);
        if (stale || unseen < SHORTEST.toSeconds()) {
            return unseen >= TRANSIT.toSeconds() && stale;
        }
        final Clock clock = context.clock();
        final Row run = context.read(
                        "Read Last Sign Of Life",
                        "sequence/quiet",
                        Map.of(
                                "table", sequence,
                                "run", context.literal(runId),
                                "quiet", clock.secondsBetween("MAX(ACTIVE_TS)", clock.now())))
                .getFirst();
        final long quiet = Math.min(unseen, run.number(0));
        return quiet > Math.max(SHORTEST.toSeconds(), run.number(1) / SHARE_OF_TIMEOUT)
                && quiet > MARGIN * longestSilence(run.text(2));
    }

    private long longestSilence(final String job) {
        final Clock clock = context.clock();
        final RunEvents events = new RunEvents(context, sequence);
        final Map<String, ?> model = Map.of(
                "table", sequence,
                "events", events.name(),
                "watched", events.exists(),
                "job", context.literal(job),
                "since", clock.ago(MEMORY),
                "length", clock.secondsBetween("CAST(LOAD_TS AS %s)".formatted(Layout.TIME), "END_TS"));
        return context.read("Read Silences", "sequence/silence", model)
                .getFirst()
                .number(0);
    }
}
