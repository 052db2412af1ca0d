package io.incremental.nifi.load;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.run.RowCounts;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How many rows of each branch get each action. */
public record Tally(List<Line> lines, boolean counted) {
    /** The tally of a dry run, which has classified no rows. */
    static final Tally UNCOUNTED = new Tally(List.of(), false);

    static final Tally NONE = new Tally(List.of(), true);
    /**
     * The rows of one branch and action.
     *
     * @param newest the highest watermark, as text
     * @param future how many of the rows are dated after the present
     */
    public record Line(
            String suffix,
            Action action,
            long rows,
            @Nullable String newest,
            long future,
            boolean tableEmpty) {}

    /** Whether a row has such an action, or could have. */
    boolean mayHave(final Predicate<Action> test) {
        return !counted || count(test) > 0;
    }

    /** The rows must come sorted by watermark, lowest first. */
    static Tally of(final List<Row> rows) {
        return new Tally(
                rows.stream()
                        .sorted(Comparator.comparingLong(row -> row.number(6)))
                        .map(row -> new Line(
                                row.text(0),
                                Action.valueOf(row.text(1)),
                                row.number(2),
                                row.optional(3),
                                row.number(4),
                                row.number(5) == 0))
                        .toList(),
                true);
    }

    public long count(final Predicate<Action> which) {
        return lines.stream()
                .filter(line -> which.test(line.action()))
                .mapToLong(Line::rows)
                .sum();
    }

    /** The other rows must have the higher watermarks. */
    Tally plus(final Tally later) {
        return new Tally(Stream.concat(lines.stream(), later.lines.stream()).toList(), counted);
    }

    public boolean changesNothing() {
        return count(action -> action != Action.SKIP) == 0;
    }

    boolean tableEmpty() {
        return lines.stream().anyMatch(Line::tableEmpty);
    }

    RowCounts rows(final String suffix) {
        return lines.stream()
                .filter(line -> line.suffix().equals(suffix))
                .map(line -> line.action().count(line.rows()))
                .reduce(RowCounts.ZERO, RowCounts::plus);
    }

    @Nullable
    String newest(final String suffix) {
        return lines.stream()
                .filter(line -> line.suffix().equals(suffix))
                .flatMap(line -> Stream.ofNullable(line.newest()))
                .reduce((lower, higher) -> higher)
                .orElse(null);
    }
}
