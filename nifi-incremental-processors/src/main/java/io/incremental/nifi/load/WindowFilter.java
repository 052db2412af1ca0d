package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The condition that a row lies in its branch's window. Starts are literals, because a subquery defeats pruning. */
public record WindowFilter(Dialect dialect, Column watermark, Map<String, String> starts, boolean strict) {
    public String literal(final String value) {
        return WarehouseRanges.sql(dialect, watermark).literal().apply(value);
    }

    /** For every row that a window's view holds, but for those of a reload. */
    public String of(final Window window) {
        return widened(window, window.branched() ? byBranch() : plain(), window.branched());
    }

    /** Adds the window's ranges to a condition. One from parameters replaces it. */
    String widened(final Window window, final String byWatermarks, final boolean byBranch) {
        final Window.Range range = window.strategy().range();
        return range == null
                ? byWatermarks + past(window, byBranch)
                : "(%s) OR %s IS NULL".formatted(within(range), watermark);
    }

    public String within(final Window.Range range) {
        return range.equals(Window.Range.EVERYTHING)
                ? "TRUE"
                : WarehouseRanges.sql(dialect, watermark).within(range);
    }

    /** For the rows in some ranges of a branch. */
    String within(final List<Window.Range> ranges, final String suffix, final boolean byBranch) {
        final String inRanges = WarehouseRanges.sql(dialect, watermark).withinAny(ranges);
        return byBranch ? "(%s AND %s)".formatted(Branches.is(dialect.syntax(), suffix), inRanges) : inRanges;
    }

    /** The same for each branch that has some. */
    List<String> byBranch(
            final Past past, final Function<Past.Branch, List<Window.Range>> ranges, final boolean labelled) {
        return past.branches().stream()
                .filter(branch -> !ranges.apply(branch).isEmpty())
                .map(branch -> within(ranges.apply(branch), branch.suffix(), labelled))
                .toList();
    }

    /** The alternatives for what the window holds from behind the watermarks. */
    private String past(final Window window, final boolean byBranch) {
        return Optional.ofNullable(window.past()).stream()
                .flatMap(past -> byBranch(past, Past.Branch::ranges, byBranch).stream())
                .map("\n    OR "::concat)
                .collect(Collectors.joining());
    }

    /** For rows without branches. */
    public String plain() {
        return since("");
    }

    /** For rows with branches. One that has no start is wholly inside. */
    public String byBranch() {
        if (starts.isEmpty()) {
            return "TRUE";
        }
        final Column column = SystemColumn.SOURCE_SUFFIX.column(dialect.syntax());
        final String known = starts.keySet().stream()
                .filter(suffix -> !suffix.isEmpty())
                .map(dialect.syntax()::literal)
                .collect(Collectors.joining(", "));
        final String others = known.isEmpty() ? column + " IS NOT NULL" : column + " NOT IN (" + known + ")";
        return only(List.copyOf(starts.keySet())) + "\n    OR " + others;
    }

    /** For these branches, and for rows that have none. */
    String only(final List<String> suffixes) {
        return Stream.concat(suffixes.stream(), Stream.of(""))
                .distinct()
                .map(suffix -> starts.containsKey(suffix)
                        ? "(%s AND %s)".formatted(Branches.is(dialect.syntax(), suffix), since(suffix))
                        : Branches.is(dialect.syntax(), suffix))
                .collect(Collectors.joining("\n    OR "));
    }

    /** For rows inside the window of any of these branches, whatever their own. */
    String anyOf(final List<String> suffixes) {
        return suffixes.isEmpty() ? "TRUE" : suffixes.stream().map(this::since).collect(Collectors.joining(" OR "));
    }

    /** A row with a NULL watermark is in every window. */
    private String since(final String suffix) {
        final String start = starts.get(suffix);
        return start == null
                ? "TRUE"
                : "(%1$s %2$s %3$s OR %1$s IS NULL)".formatted(watermark, strict ? ">" : ">=", literal(start));
    }
}
