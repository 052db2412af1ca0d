package io.incremental.nifi.patterns.inspect;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.late.Lookback;
import io.incremental.nifi.late.TableWatermarks;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.schedule.ScheduledTask;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table or view, as its page shows it. */
public final class Inspection {
    private final RunContext context;
    private final Description object;
    private final Catalog catalog;

    public Inspection(final RunContext context, final Relation name) {
        this.context = context;
        this.catalog = new Catalog(context, Lineage.NONE);
        this.object = catalog.describe(name);
    }

    public record Shape(Description.State state, List<Column> columns, List<String> key) {}

    /** Its age is in seconds. */
    public record LoggedLoad(
            @Nullable Long sequence,
            String suffix,
            @Nullable String windowStart,
            @Nullable String windowEnd,
            RowCounts rows,
            long age) {}

    /** The text follows the count in a sentence. */
    public record Pending(long count, String what) {}

    public Shape shape() {
        return new Shape(object.state(), object.columns().list(), key().names());
    }

    public Answer rows(final RowQuery query) {
        object.sourceColumns("The processor");
        final Columns key = key();
        // A history has several rows for a key.
        return query.read(
                context,
                object,
                SystemColumn.START_TIME
                        .in(object.columns())
                        .filter(start -> !key.isEmpty())
                        .map(key::plus)
                        .orElse(key));
    }

    /** The last loads that changed the table, by any job. */
    public List<LoggedLoad> loads() {
        final Clock clock = context.clock();
        return log(object).stream()
                .flatMap(log -> context
                        .read(
                                "Read Loads",
                                "page/loads",
                                Map.of("log", log.name(), "age", clock.secondsBetween("LOAD_TS", clock.now())))
                        .stream())
                .map(row -> new LoggedLoad(
                        row.optional(0) == null ? null : row.number(0),
                        row.text(1),
                        row.optional(2),
                        row.optional(3),
                        new RowCounts(row.number(4), row.number(5), row.number(6), row.number(7), row.number(8)),
                        row.number(9)))
                .toList();
    }

    /**
     * The watermarks of this table, or of the one that this incremental view serves.
     *
     * @param upstream the objects that the job makes before this one
     * @param zone that of zone-less watermarks, unless an incremental view tells it
     */
    public Optional<Watermarks> watermarks(final List<Relation> upstream, final String zone) {
        final Stream<ViewStamp> feeding = upstream.isEmpty()
                ? Stream.of()
                : catalog.stampsOfViews(upstream, "Look Up").stream()
                        .flatMap(Optional::stream)
                        .filter(stamp ->
                                stamp.window() != null && stamp.window().table().equals(object.name()));
        final Optional<ViewStamp> view = Stream.concat(object.stamp().stream(), feeding)
                .filter(stamp -> stamp.window() != null)
                .findFirst();
        final Optional<Window> window = view.map(ViewStamp::window);
        final Description table = window.map(Window::table)
                .filter(name -> !name.equals(object.name()))
                .map(catalog::describe)
                .orElse(object);
        final Optional<LoadLog> log = log(table);
        return window.map(Window::watermark)
                .or(() -> feeds(log).flatMap(feed -> feed.watermark().stream()).findFirst())
                .flatMap(table.columns()::named)
                .map(column -> new Watermarks(
                        new TableWatermarks(
                                context,
                                Lookback.NONE,
                                window.map(Window::zone).orElse(zone),
                                table.name(),
                                column,
                                Branches.areIn(table.columns()),
                                log.orElse(null)),
                        view));
    }

    /** The entries of a deferred merge's stream, or of a dynamic table's changed keys. */
    public Optional<Pending> captured() {
        final Relation stream = object.name().derived(context.syntax(), "STREAM");
        return catalog.describe(List.of(stream, object.name().derived(context.syntax(), "KEYS"))).stream()
                .filter(changes -> changes.columns()
                        .named(context.syntax().fold("INCR_CHANGE"))
                        .isPresent())
                .findFirst()
                .map(changes -> count(context, changes.name(), "INCR_CHANGE IN ('INSERT', 'DELETE')"))
                .or(() -> inNativeStream(stream))
                .map(count -> new Pending(count, "captured changes wait to be applied"));
    }

    static long count(final Warehouse warehouse, final Relation rows, final String filter) {
        return new Tables(warehouse).count("Count Pending Rows", rows + " WHERE " + filter);
    }

    /** The catalog of tables does not list a warehouse's own streams. */
    private Optional<Long> inNativeStream(final Relation stream) {
        try {
            return context.dialect()
                    .extension(ScheduledTask.Provider.class)
                    .map(tasks -> count(context, stream, "TRUE"));
        } catch (final StageFailure e) {
            if (e.fault() == Fault.MISSING_OBJECT) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Columns key() {
        final Columns columns = object.columns();
        final Optional<LoadLog> log = log(object);
        // A plain copy has no definition.
        final List<String> names = feeds(log)
                .map(FeedDefinition::key)
                .findFirst()
                .or(() -> log.map(found -> found.lastLoad(columns).key().names()))
                .orElse(List.of());
        return columns.with(
                names.stream().flatMap(name -> columns.named(name).stream()).toList());
    }

    private Optional<LoadLog> log(final Description table) {
        return table.state() == Description.State.TABLE && new BookkeepingSchema(context, table.name()).hasLog()
                ? Optional.of(new LoadLog(context, table.name()))
                : Optional.empty();
    }

    private static Stream<FeedDefinition> feeds(final Optional<LoadLog> log) {
        return log.stream().flatMap(found -> found.read("").feeds().values().stream());
    }
}
