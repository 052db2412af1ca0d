package io.incremental.nifi.late;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Relation;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ranges that each feed of a table has read, and a row with the state of each feed and branch. */
public final class RangeLedger {
    /** Bounds the size of a statement that checks them. */
    static final int RANGES_PER_PAGE = 2_000;

    private static final long STATE_SLOT = -1;
    private static final long SWEEP_SLOTS = 16 * RecordedRange.SLOT_STEP;
    private static final int ROWS_PER_INSERT = 500;

    private final Warehouse warehouse;
    private final Relation name;
    private final TableSql sql;

    /**
     * A feed's branch.
     *
     * @param recent the slot from which every run checks the ranges
     * @param sweep the slot from which the next run checks some older ones
     * @param ranges those that were asked for, in order
     */
    record Entry(String feed, String suffix, FeedState state, long recent, long sweep, List<RecordedRange> ranges) {
        Entry with(final FeedState newState, final List<RecordedRange> newRanges) {
            return new Entry(feed, suffix, newState, recent, sweep, newRanges);
        }

        Entry resumingAt(final @Nullable String value) {
            return with(state.with(value, state.holds()), List.of());
        }

        Entry labelled(final String newSuffix) {
            return new Entry(feed, newSuffix, state, recent, sweep, ranges);
        }

        List<RecordedRange> recentRanges() {
            return ranges.stream().filter(range -> range.slot() >= recent).toList();
        }

        List<RecordedRange> sweepRanges() {
            return ranges.stream().filter(range -> range.slot() < recent).toList();
        }

        /** Where the sweep goes on if it has found no range. */
        long afterSweep() {
            return sweep + SWEEP_SLOTS;
        }
    }

    /** A row's values, as SQL. */
    public record Line(long slot, long nextSlot, String recent, String sweep, String detail) {}

    public RangeLedger(final Warehouse warehouse, final Relation table) {
        this.warehouse = warehouse;
        this.name = Bookkeeping.RANGES.of(warehouse, table);
        this.sql = new TableSql(warehouse, name);
    }

    public void create() {
        final Layout layout = new Layout(warehouse.syntax())
                .text("FEED", "SOURCE_SUFFIX")
                .number("SLOT", "NEXT_SLOT", "RECENT_SLOT", "SWEEP_SLOT")
                .text("DETAIL");
        new Tables(warehouse).create("Create Bookkeeping Table", name, layout.columns());
        sql.index("SLOT");
    }

    /** Every feed's branches. Those of the given feed come with their recent ranges, and the next ones to sweep. */
    List<Entry> read(final String feed) {
        return entries(readWith(feed, List.of()));
    }

    /** The rows for {@link #entries}, and those of other queries. They have no order, so they can be read ahead. */
    List<Row> readWith(final String feed, final List<String> others) {
        return warehouse.read(
                "Read Ranges",
                "range/read",
                Map.of("ledger", name, "feed", warehouse.literal(feed), "slots", SWEEP_SLOTS, "others", others));
    }

    List<Entry> entries(final List<Row> all) {
        final List<Row> rows = all.stream()
                .filter(row -> row.number(2) >= STATE_SLOT)
                .sorted(Comparator.comparingLong(row -> row.number(2)))
                .toList();
        return rows.stream()
                .filter(row -> row.number(2) == STATE_SLOT)
                .map(state -> new Entry(
                        state.text(0),
                        state.text(1),
                        parse(state.text(5), FeedState.class),
                        state.number(3),
                        state.number(4),
                        rows.stream()
                                .filter(row -> row.number(2) != STATE_SLOT
                                        && row.text(0).equals(state.text(0))
                                        && row.text(1).equals(state.text(1)))
                                .map(row -> parse(row.text(5), RecordedRange.class))
                                .toList()))
                .toList();
    }

    void forEachPage(final Entry branch, final Consumer<List<RecordedRange>> action) {
        List<RecordedRange> page = readFrom(branch, 0);
        while (!page.isEmpty()) {
            action.accept(page);
            page = page.size() < RANGES_PER_PAGE
                    ? List.of()
                    : readFrom(branch, page.getLast().nextSlot());
        }
    }

    /** The branch with all its ranges. They are adopted anew if erased rows can no longer be recognised. */
    Entry readWhole(final Entry branch, final boolean adopt) {
        final List<RecordedRange> ranges = new ArrayList<>();
        forEachPage(branch, page -> page.forEach(range -> ranges.add(adopt ? range.asAdopted() : range)));
        return branch.with(adopt ? branch.state().holding(Past.Hold.AT_ONCE) : branch.state(), ranges);
    }

    /** A page of ranges in order, from the one that holds the slot. */
    List<RecordedRange> readFrom(final Entry branch, final long slot) {
        final Map<String, ?> model = Map.of(
                "ledger", name,
                "branch", isBranch(branch.feed(), branch.suffix()),
                "slot", slot,
                "limit", RANGES_PER_PAGE);
        return warehouse.read("Read Ranges", "range/read-from", model).stream()
                .map(row -> parse(row.text(0), RecordedRange.class))
                .toList();
    }

    /** Stores the state, and the entry's ranges in place of those whose slots they take. */
    void write(final Entry branch, final boolean restart) {
        final RangeSql slots = new RangeSql("SLOT", UnaryOperator.identity());
        final List<Window.Range> taken = Stream.concat(
                        Stream.of(new Window.Range(null, "0")),
                        branch.ranges().stream()
                                .map(range -> new Window.Range(
                                        String.valueOf(range.slot()), String.valueOf(range.nextSlot()))))
                .toList();
        sql.delete(
                "Replace Ranges",
                isBranch(branch.feed(), branch.suffix()) + (restart ? "" : " AND " + slots.withinAny(taken)));

        final List<Line> lines = new ArrayList<>();
        lines.add(new Line(
                STATE_SLOT, 0, String.valueOf(branch.recent()), String.valueOf(branch.sweep()), json(branch.state())));
        branch.ranges()
                .forEach(range -> lines.add(new Line(range.slot(), range.nextSlot(), "NULL", "NULL", json(range))));
        insert(branch, lines);
    }

    void moveSweep(final String feed, final String suffix, final long slot) {
        sql.update(
                "Move Sweep", "SWEEP_SLOT = " + slot, "SLOT = %d AND %s".formatted(STATE_SLOT, isBranch(feed, suffix)));
    }

    void forget(final List<Entry> branches) {
        if (!branches.isEmpty()) {
            sql.delete(
                    "Forget Feeds",
                    branches.stream()
                            .map(branch -> isBranch(branch.feed(), branch.suffix()))
                            .collect(Collectors.joining(" OR ")));
        }
    }

    /** A first load has thousands of ranges, so the report shows only the first statement. */
    private void insert(final Entry branch, final List<Line> lines) {
        final IntFunction<Stage> from = first -> warehouse.stage(
                "Record Ranges",
                "range/insert",
                Map.of(
                        "ledger", name,
                        "feed", warehouse.literal(branch.feed()),
                        "suffix", warehouse.literal(branch.suffix()),
                        "lines", lines.subList(first, Math.min(lines.size(), first + ROWS_PER_INSERT))));
        warehouse.executor().write(from.apply(0), (connection, watch) -> {
            for (int first = 0; first < lines.size(); first += ROWS_PER_INSERT) {
                try (Statement statement = watch.statement(connection)) {
                    warehouse.executor().execute(statement, from.apply(first), watch);
                }
            }
            return lines.size();
        });
    }

    private String isBranch(final String feed, final String suffix) {
        return "FEED = %s AND SOURCE_SUFFIX = %s".formatted(warehouse.literal(feed), warehouse.literal(suffix));
    }

    private String json(final Object value) {
        return warehouse.literal(Json.write(value));
    }

    private <T> T parse(final String json, final Class<T> type) {
        return Json.read(json, type)
                .orElseThrow(() -> Failure.badData(
                        "%s holds a row that this bundle did not write.".formatted(name),
                        "Empty that table. The next run then compares the whole source."));
    }
}
