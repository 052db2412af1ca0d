package io.incremental.nifi.join;

import java.util.Set;

/**
 * What a join remembers of a run that it has let go.
 *
 * @param owing the members that failed or were missing, if the run left as a failure
 */
public record Verdict(long at, Set<Integer> owing) {
    /** Only a branch that someone sent again after the failure may continue the run. Any other is late. */
    public boolean admits(final Roll arrival) {
        return !owing.isEmpty() && arrival.resentAt() >= at;
    }

    /** Whether a late branch has opened its run again, so that nothing else would close it. */
    public boolean isReopenedBy(final Roll arrival) {
        return arrival.reopenedAt() >= at;
    }

    /** Whether a late branch is the failure of a run that went on as a success, and not of a replay. */
    public boolean isOverturnedBy(final Roll arrival) {
        return owing.isEmpty() && !arrival.failed().isEmpty() && arrival.resentAt() < at;
    }
}
