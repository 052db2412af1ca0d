package io.incremental.nifi.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The look-ups with which one processor has begun the runs of one job. They hold placeholders for {@link MovingValues}.
 *
 * @param lastId the last run's id
 * @param last those of the last run
 * @param usual how many of them the next run is likely to begin with
 * @param idle those of the last run that found nothing new
 * @param forecast what the load of the last run's window has said about the next run
 */
record Routine(
        String lastId,
        List<LookUp> last,
        int usual,
        List<LookUp> idle,
        Relay.@Nullable Forecast forecast,
        ChangeHint.Memory hint) {
    static Routine unknown(final String id) {
        return new Routine(id, List.of(), 0, List.of(), null, ChangeHint.Memory.NONE);
    }

    List<LookUp> expected() {
        return forecast == null ? likely() : foreseen(forecast);
    }

    /** After a run with changes, only what the run before made too counts as usual, so that no query is wasted. */
    Routine after(final List<LookUp> made, final String id, final boolean wasIdle, final ChangeHint.Memory learnt) {
        return wasIdle
                ? new Routine(id, made, made.size(), made, null, learnt)
                : new Routine(id, made, common(made, last), idle, null, learnt);
    }

    Routine with(final Relay.Forecast told) {
        return new Routine(lastId, last, usual, idle, told, hint);
    }

    /** An idle run may go on with look-ups that a run with changes leaves out. Those have not moved. */
    private List<LookUp> likely() {
        final int shared = common(last, idle);
        final boolean idleGoesOn =
                shared < idle.size() && indexOf(idle.get(shared).stage().name()) == last.size();
        return idleGoesOn ? idle : last.subList(0, usual);
    }

    private List<LookUp> foreseen(final Relay.Forecast told) {
        final int index = indexOf(told.stage());
        final String sql = told.sql();
        if (index == last.size() || sql == null) {
            return last.subList(0, index);
        }
        final List<LookUp> next = new ArrayList<>(last);
        next.set(index, last.get(index).withSql(sql));
        return next;
    }

    /** The place of a stage in the last run, or else the end. */
    private int indexOf(final String stage) {
        return (int) last.stream()
                .takeWhile(lookUp -> !lookUp.stage().name().equals(stage))
                .count();
    }

    private static int common(final List<LookUp> one, final List<LookUp> other) {
        return (int) IntStream.range(0, Math.min(one.size(), other.size()))
                .takeWhile(
                        index -> one.get(index).stage().equals(other.get(index).stage()))
                .count();
    }
}
