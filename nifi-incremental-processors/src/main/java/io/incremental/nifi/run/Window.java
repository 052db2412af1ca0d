package io.incremental.nifi.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an incremental view holds, as the processor that loads from it needs to know. Values are text.
 *
 * @param watermark the exact name of the watermark column in the persistent table; null for a key join
 * @param zone the time zone of zone-less watermarks
 * @param starts where the window starts for each branch that has a watermark; the empty name stands for no branch
 * @param columns the exact names of the view's columns
 * @param reload the range to load again, besides the window
 * @param past the older rows that the window holds too; null unless it starts at watermarks
 * @param chain what the logs upstream say, where there is no past to say it
 */
public record Window(
        Relation view,
        Relation table,
        @Nullable String watermark,
        String zone,
        boolean branched,
        Map<String, String> starts,
        List<String> columns,
        Strategy strategy,
        @Nullable Range reload,
        Slicing slicing,
        @Nullable Past past,
        @JsonInclude(JsonInclude.Include.NON_NULL) Past.@Nullable Chain chain) {

    public Window(
            final Relation view,
            final Relation table,
            final @Nullable String watermark,
            final String zone,
            final boolean branched,
            final Map<String, String> starts,
            final List<String> columns,
            final Strategy strategy,
            final @Nullable Range reload,
            final Slicing slicing,
            final @Nullable Past past) {
        this(view, table, watermark, zone, branched, starts, columns, strategy, reload, slicing, past, null);
    }

    /** For a strategy that checks no ranges: what the logs upstream said when the view was made. */
    public Window following(final Past.@Nullable Chain logs) {
        return new Window(
                view, table, watermark, zone, branched, starts, columns, strategy, reload, slicing, past, logs);
    }

    /** From is inside and to is outside. A missing end is open, so two missing ends mean everything. */
    public record Range(@Nullable String from, @Nullable String to) {
        public static final Range EVERYTHING = new Range(null, null);
    }

    /**
     * How the view chose its rows, where watermarks alone do not say.
     *
     * @param sourceWatermark the watermark's name in the view, if that differs
     * @param range the range that the job's parameters gave
     * @param joinKey the columns of a key join
     * @param batches whether the watermark is a batch id, each of which loads once
     */
    public record Strategy(
            @Nullable String sourceWatermark, @Nullable Range range, List<String> joinKey, boolean batches) {
        public static final Strategy WATERMARKS = new Strategy(null, null, List.of(), false);
    }

    /**
     * A backlog's division into slices that commit one by one.
     *
     * @param rows the rows in a slice, or 0 for no division
     * @param cursor the highest watermark of the slices so far
     * @param done what those slices loaded
     */
    public record Slicing(long rows, @Nullable String cursor, RowCounts done) {
        public static final Slicing NONE = new Slicing(0, null, RowCounts.ZERO);
    }

    public Window {
        starts = new TreeMap<>(starts);
        columns = List.copyOf(columns);
        Objects.requireNonNull(strategy);
        Objects.requireNonNull(slicing);
    }

    /** What still holds for the view once its run is over. */
    public Window unbounded() {
        return new Window(
                view, table, watermark, zone, branched, Map.of(), List.of(), strategy, null, Slicing.NONE, null);
    }

    public Window with(final Slicing progress) {
        return new Window(
                view, table, watermark, zone, branched, starts, columns, strategy, reload, progress, past, chain);
    }
}
