package io.incremental.nifi.late;

import io.incremental.nifi.run.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Conditions on a watermark. Bounds are literals, because a subquery defeats pruning. */
public record RangeSql(String column, UnaryOperator<String> literal) {

    public String within(final Window.Range range) {
        final String from = range.from();
        final String to = range.to();
        final List<String> bounds = new ArrayList<>();
        if (from != null) {
            bounds.add(column + " >= " + literal.apply(from));
        }
        if (to != null) {
            bounds.add(column + " < " + literal.apply(to));
        }
        return bounds.isEmpty() ? "1 = 1" : String.join(" AND ", bounds);
    }

    /** For at least one range. Neighbours become one. */
    public String withinAny(final List<Window.Range> ranges) {
        final List<Window.Range> joined = new ArrayList<>();
        for (final Window.Range range : ranges) {
            final boolean follows = !joined.isEmpty()
                    && range.from() != null
                    && Objects.equals(joined.getLast().to(), range.from());
            joined.add(follows ? new Window.Range(joined.removeLast().from(), range.to()) : range);
        }
        return joined.stream().map(this::within).collect(Collectors.joining(" OR ", "(", ")"));
    }

    /** The position of the range that a row lies in, counted from the first. It halves the ranges with each test. */
    public String position(final List<Window.Range> ranges, final int first) {
        if (ranges.size() == 1) {
            return String.valueOf(first);
        }
        final int half = ranges.size() / 2;
        return "CASE WHEN %s < %s THEN %s ELSE %s END"
                .formatted(
                        column,
                        literal.apply(Objects.requireNonNull(ranges.get(half).from())),
                        position(ranges.subList(0, half), first),
                        position(ranges.subList(half, ranges.size()), first + half));
    }

    public String after(final @Nullable String value) {
        return value == null ? column + " IS NOT NULL" : column + " > " + literal.apply(value);
    }
}
