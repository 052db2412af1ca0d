package io.incremental.nifi.join;

import java.util.Set;

/**
 * What a join remembers of a run that has left it.
 *
 * @param owing the members that failed or were missing, if the run left as a failure
 */
public record JoinResult(long at, Set<Integer> owing) {
    /** Only a path that someone sent again after the failure may continue the run. Any other is late. */
    public boolean admits(final JoinState arrival) {
        return !owing.isEmpty() && arrival.resentAt() >= at;
    }

    /** Whether a late path has opened its run again, so that nothing else would close it. */
    public boolean isReopenedBy(final JoinState arrival) {
        return arrival.reopenedAt() >= at;
    }

    /** Whether a late path is the failure of a run that went on as a success, and not of a replay. */
    public boolean isOverturnedBy(final JoinState arrival) {
        return owing.isEmpty() && !arrival.failed().isEmpty() && arrival.resentAt() < at;
    }
}
