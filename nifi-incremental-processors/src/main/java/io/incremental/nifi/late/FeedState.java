package io.incremental.nifi.late;

import io.incremental.nifi.run.Past;
import io.incremental.nifi.sql.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one feed has loaded one branch.
 *
 * @param revision changes with each load that stores the state
 * @param watermark the source's column, whose values the ranges hold
 * @param heldWatermark its name in the table
 * @param frontier where the ranges end. The feed has read every row that they count
 * @param resume where a backlog's last slice ended, if more were to come
 * @param identity the table's columns by which its rows are remembered; none before the first load
 * @param storedAt in seconds since 1970
 * @param upstream the states of the bundle's own tables upstream, by their ids
 */
record FeedState(
        String revision,
        Column watermark,
        String heldWatermark,
        boolean adopted,
        @Nullable String frontier,
        long nextSlot,
        @Nullable String resume,
        List<Past.Hold> holds,
        long pastRows,
        List<String> identity,
        long storedAt,
        Map<String, Past.Seen> upstream) {
    FeedState {
        upstream = new TreeMap<>(Objects.requireNonNullElse(upstream, Map.of()));
    }

    boolean follows(final Column column) {
        return watermark.name().equals(column.name()) && watermark.kind() == column.kind();
    }

    FeedState holding(final Past.Hold hold) {
        return with(resume, Stream.concat(holds.stream(), Stream.of(hold)).toList());
    }

    FeedState with(final @Nullable String newResume, final List<Past.Hold> newHolds) {
        return new FeedState(
                revision,
                watermark,
                heldWatermark,
                adopted,
                frontier,
                nextSlot,
                newResume,
                newHolds,
                pastRows,
                identity,
                storedAt,
                upstream);
    }
}
