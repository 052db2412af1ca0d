package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Lookback;
import io.incremental.nifi.late.PastCheck;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.late.TableWatermarks;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Selection;
import io.incremental.nifi.load.Supply;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Folding;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Times;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rows that an extract reads: those from the watermark to an upper bound, those in older ranges that have late
 * rows, and those whose watermark is NULL. The bound is fixed before any row is read. A row that changes meanwhile then
 * lies above it and waits for the next run, instead of moving the watermark past a change that was missed.
 */
final class SourceWindow implements Supply {
    private final RunContext context;
    private final LoadTables tables;
    private final Selection selection;
    private final SourceWatermark watermark;
    private final Column column;
    private final Optional<String> loadedUpTo;
    private final Optional<Window.Range> reload;
    private final Optional<RangeSource> ranges;
    private final Optional<PastCheck.Result> past;
    /** A row of a reloaded range may have any watermark by now. */
    private final boolean readsAll;

    private boolean bounded;
    private Optional<String> upperBound = Optional.empty();

    /** Reads the table's watermark, and looks for late rows. The id tells the source from the table's others. */
    SourceWindow(
            final RunContext context,
            final ExtractSpec spec,
            final LoadTables tables,
            final Selection selection,
            final SourceWatermark watermark,
            final String sourceId,
            final AuditTable audit,
            final boolean keyed) {
        this.context = context;
        this.tables = tables;
        this.selection = selection;
        this.watermark = watermark;
        this.column = selection.inWarehouse(watermark.column(), SourceWatermark.PROPERTY);
        spec.lookback().requireFits(column);
        final boolean running = context.run().phase() == Phase.RUN;
        final boolean exists = tables.table().exists();
        final ReloadParameters reloads =
                new ReloadParameters(context, tables.table().name());
        loadedUpTo = running && exists ? readWatermark(spec.lookback()) : Optional.empty();
        reload = reloads.inWindow(column, spec.zone());
        readsAll = reload.isPresent() && (keyed || reloads.column().isPresent());
        if (resumes() && !tables.ranges().exists()) {
            audit.requireOnlySource();
        }
        ranges = running ? Optional.of(watermark.ranges(selection.chosen())) : Optional.empty();
        past = ranges.map(summed -> checkPast(summed, sourceId));
    }

    /** Whether the table had rows, so that the window leaves some of the source's out. */
    boolean resumes() {
        return loadedUpTo.isPresent();
    }

    /** Where reading starts: at the watermark, or earlier for a reload. Empty for the source's first row. */
    Optional<String> start() {
        if (reload.isEmpty()) {
            return ownWatermark();
        }
        final Optional<String> from =
                reload.map(Window.Range::from).filter(any -> !readsAll && column.kind() != Kind.TEXT);
        return from.flatMap(this::comparable)
                .flatMap(left ->
                        ownWatermark().flatMap(this::comparable).map(right -> Bounds.isAfter(column, left, right)))
                .flatMap(later -> later ? ownWatermark() : from);
    }

    /** Known once the rows have been asked for. */
    Optional<String> upperBound() {
        return upperBound;
    }

    /** The window as the load sees it. Two databases may sort text differently, so text is compared with all rows. */
    Window over(final Relation stage) {
        return new Window(
                stage,
                tables.table().name(),
                column.name(),
                watermark.zone(),
                false,
                withoutBranches(ownWatermark().filter(any -> column.kind() != Kind.TEXT)),
                List.of(),
                Window.Strategy.WATERMARKS,
                reload.orElse(null),
                Window.Slicing.NONE,
                past.map(PastCheck.Result::past).orElse(null));
    }

    @Override
    public Columns columns() {
        return selection.columns();
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public RowSource rows() {
        return withNulls(condition());
    }

    @Override
    public Optional<RangeSource> ranges() {
        return ranges;
    }

    @Override
    public Folding folding(final Column key) {
        return selection.folding(key);
    }

    @Override
    public boolean isUniqueBy(final Columns key) {
        return selection.isUniqueBy(key);
    }

    @Override
    public Optional<Split> splitAt(final String highestHeld) {
        final SourceColumn own = watermark.column();
        if (watermark.source().narrows(own)
                || !(own.family().isExactNumber() || own.family().hasDate())) {
            return Optional.empty();
        }
        return watermark
                .fromWarehouse(highestHeld)
                .map(watermark::literal)
                .flatMap(held -> condition()
                        .map(window -> new Split(
                                withNulls(Optional.of("%s AND %s <= %s".formatted(window, own.sql(), held))),
                                selection.where("%s AND %s > %s".formatted(window, own.sql(), held)))));
    }

    /** The window in the source's SQL. Empty if it has no row with a watermark. */
    private Optional<String> condition() {
        final Stream<Window.Range> late = past.stream()
                .flatMap(result -> result.past().branches().stream())
                .flatMap(branch -> branch.ranges().stream());
        final Optional<String> wanted = start().flatMap(watermark::fromWarehouse)
                .map(start -> Stream.concat(late, Stream.of(new Window.Range(start, null)))
                        .toList())
                .map(watermark.sql()::withinAny);
        if (!bounded) {
            upperBound = watermark.upperBound(wanted);
            bounded = true;
        }
        final String lower = wanted.map(condition -> condition + " AND ").orElse("");
        return upperBound.map(bound -> lower + watermark.column().sql() + " <= " + watermark.literal(bound));
    }

    private RowSource withNulls(final Optional<String> condition) {
        final String isNull = watermark.column().sql() + " IS NULL";
        return selection.where(
                condition.map(text -> "(" + text + ") OR " + isNull).orElse(isNull));
    }

    private Optional<String> readWatermark(final Lookback lookback) {
        final Relation table = tables.table().name();
        final Column held =
                tables.table().columns().require(Identifier.exact(column.name()), SourceWatermark.PROPERTY, table);
        if (Stream.of(Kind.TEXT, Kind.TIMESTAMP_TZ)
                .anyMatch(kind -> (held.kind() == kind) != (column.kind() == kind))) {
            throw Failure.columnMismatch(
                    "The watermark %s arrives as %s and is %s in %s, so a value would not mean the same on both sides."
                            .formatted(column, column.type(), held.type(), table),
                    "Change the table's column to " + column.type() + ".");
        }
        final LoadLog log = tables.log().exists() ? new LoadLog(context, table) : null;
        final TableWatermarks watermarks =
                new TableWatermarks(context, lookback, watermark.zone(), table, held, false, log);
        return Optional.ofNullable(watermarks.starts(List.of()).get(""));
    }

    private PastCheck.Result checkPast(final RangeSource summed, final String sourceId) {
        final PastCheck.Feed feed = new PastCheck.Feed(
                sourceId, tables.table().name(), tables.ranges(), tables.log(), column, List.of(), false, true);
        final Optional<String> start = loadedUpTo
                .filter(any -> !reload.equals(Optional.of(Window.Range.EVERYTHING)))
                .flatMap(watermark::fromWarehouse);
        return new PastCheck(context, summed, feed).run(List.of(""), withoutBranches(start));
    }

    /** The table's watermark, unless another source has moved that past this one's. */
    private Optional<String> ownWatermark() {
        return past.map(result -> result.starts().get(""));
    }

    /** The watermark has the session's offset, and a job parameter may have another. */
    private Optional<String> comparable(final String text) {
        return column.kind().isTemporal()
                ? Bounds.instant(text, watermark.zone()).map(Times::text)
                : Optional.of(text).filter(Bounds::isNumber);
    }

    private static Map<String, String> withoutBranches(final Optional<String> start) {
        return start.map(value -> Map.of("", value)).orElse(Map.of());
    }
}
