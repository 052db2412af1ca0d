package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.load.Supply;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Folding;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The source's rows from the mark to an upper bound, those in some earlier ranges, and those without a watermark. The
 * bound is fixed before any row is read: a row that changes meanwhile then lies above it, and waits for the next run
 * instead of moving the mark past a change that was missed.
 */
final class SourceWindow implements Supply {
    private final SourceDatabase source;
    private final Selection selection;
    private final @Nullable SourceColumn watermark;
    private final @Nullable String mark;
    private final List<Window.Range> earlier;
    private final Optional<RangeSource> ranges;
    private final boolean truncateTimes;
    private boolean bounded;
    private Optional<String> upperBound = Optional.empty();

    SourceWindow(
            final SourceDatabase source,
            final Selection selection,
            final @Nullable SourceColumn watermark,
            final @Nullable String mark,
            final List<Window.Range> earlier,
            final Optional<RangeSource> ranges,
            final boolean truncateTimes) {
        this.source = source;
        this.selection = selection;
        this.watermark = watermark;
        this.mark = mark;
        this.earlier = earlier;
        this.ranges = ranges;
        this.truncateTimes = truncateTimes;
    }

    Optional<String> start() {
        return Optional.ofNullable(mark);
    }

    Optional<String> upperBound() {
        return upperBound;
    }

    @Override
    public Columns columns() {
        return selection.columns();
    }

    @Override
    public RowSource rows() {
        return watermark == null ? read("") : read(orNull(watermark, inWindow(watermark)));
    }

    @Override
    public Optional<RangeSource> ranges() {
        return ranges;
    }

    @Override
    public Folding folding(final Column column) {
        return IntStream.range(0, selection.source().size())
                .filter(index ->
                        columns().syntax().sameName(columns().list().get(index).name(), column.name()))
                .mapToObj(index ->
                        source.folding(selection.table(), selection.source().get(index)))
                .findFirst()
                .orElse(Folding.EXACT);
    }

    @Override
    public boolean isUniqueBy(final Columns key) {
        return source.enforcesKeys() && !truncateTimes && selection.coversPrimaryKey(key);
    }

    @Override
    public Optional<Split> splitAt(final String highestHeld) {
        final SourceColumn column = watermark;
        if (column == null
                || source.narrows(column)
                || !(column.family().isExactNumber() || column.family().hasDate())) {
            return Optional.empty();
        }
        return literal(column, highestHeld)
                .flatMap(held -> inWindow(column)
                        .map(window -> new Split(
                                read(orNull(
                                        column, Optional.of("%s AND %s <= %s".formatted(window, column.sql(), held)))),
                                read("%s AND %s > %s".formatted(window, column.sql(), held)))));
    }

    private RowSource read(final String filter) {
        return source.rows(selection.table(), selection.source(), filter, truncateTimes);
    }

    /** Empty if no row with a watermark is wanted. */
    private Optional<String> inWindow(final SourceColumn column) {
        final RangeSql sql = new RangeSql(column.sql(), text -> source.literal(column, text));
        final Optional<String> wanted = Optional.ofNullable(mark)
                .flatMap(text -> inSourceForm(column, text))
                .map(start -> sql.withinAny(Stream.concat(earlier.stream(), Stream.of(new Window.Range(start, null)))
                        .toList()));
        if (!bounded) {
            upperBound = source.highest(selection.table(), column, wanted);
            bounded = true;
        }
        return upperBound.map(bound -> wanted.map(condition -> condition + " AND ")
                        .orElse("") + column.sql() + " <= " + source.literal(column, bound));
    }

    private static String orNull(final SourceColumn column, final Optional<String> condition) {
        return condition.map(text -> "(" + text + ") OR ").orElse("") + column.sql() + " IS NULL";
    }

    private Optional<String> literal(final SourceColumn column, final String text) {
        return inSourceForm(column, text).map(value -> source.literal(column, value));
    }

    /** A value of the warehouse for the source. Empty for the likes of -infinity, which then bound nothing. */
    static Optional<String> inSourceForm(final SourceColumn column, final String text) {
        final Family family = column.family();
        if (!family.hasDate()) {
            return Optional.of(text);
        }
        try {
            final String value = family == Family.DATE ? text.replaceFirst(" \\d\\d:.*\\d$", "") : text;
            return Optional.ofNullable(Values.fit(value, new ValueType(family, 0, 9)));
        } catch (final Unfit e) {
            return Optional.empty();
        }
    }
}
