package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.late.LoadedRows;
import io.incremental.nifi.late.RangeLedger;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.Recording;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A load's part in finding late rows: it keeps out those that are not, and stores what it has read. */
final class LateRows {
    private static final String ARRIVALS = Action.list(List.of(Action.INSERT, Action.INSERT_FLAGGED, Action.UNSURE));
    private static final Set<Action> FIRST_SEEN = EnumSet.of(Action.INSERT, Action.INSERT_FLAGGED, Action.REMEMBER);

    private final Warehouse warehouse;
    private final LoadTables tables;
    private final LoadPlan plan;
    private final Window window;
    private final Past past;
    private final Column watermark;
    private final WindowFilter filter;
    private final LoadedRows loaded;
    private final Recording recording;
    private boolean cleared;

    private LateRows(
            final Warehouse warehouse,
            final LoadTables tables,
            final LoadPlan plan,
            final Window window,
            final Past past,
            final RangeSource source) {
        this.warehouse = warehouse;
        this.tables = tables;
        this.plan = plan;
        this.window = window;
        this.past = past;
        this.watermark = plan.batch().watermark().orElseThrow();
        this.filter = new WindowFilter(warehouse.dialect(), watermark, window.starts(), false);
        this.loaded = new LoadedRows(warehouse, tables.table().name(), plan.identity());
        this.recording = new Recording(warehouse, tables.table().name(), source, past);
    }

    /** Present for a window that was made for this table. Without a source of its own, the view is summed up. */
    static Optional<LateRows> of(
            final Warehouse warehouse,
            final LoadTables tables,
            final LoadPlan plan,
            final @Nullable Window window,
            final Optional<RangeSource> supplied) {
        final Past past = window == null ? null : window.past();
        if (window == null
                || past == null
                || !window.table().matches(warehouse.syntax(), tables.table().name())) {
            return Optional.empty();
        }
        final RangeSource source = supplied.orElseGet(() -> new WarehouseRanges(
                warehouse, window.view().toString(), past.columns(), past.watermark(), window.zone()));
        return Optional.of(new LateRows(warehouse, tables, plan, window, past, source));
    }

    /** An empty table has lost every feed's rows, and wants them all again. */
    static void forgetIfEmptied(final Warehouse warehouse, final LoadTables tables) {
        final Relation table = tables.table().name();
        if (tables.ranges().exists()) {
            new RangeLedger(warehouse, table).forgetIfEmptied(table);
        }
        if (tables.loaded().exists()) {
            LoadedRows.forgetIfEmptied(warehouse, table);
        }
    }

    void defineTables() {
        if (!tables.ranges().exists()) {
            recording.createLedger();
        }
        if (!tables.loaded().exists()) {
            loaded.create();
        }
    }

    /** Whether the load has nothing to store unless it changes rows. */
    boolean isIdle() {
        return recording.isIdle() && tables.loaded().exists() && plan.slice().equals(Slice.WHOLE);
    }

    boolean mayBeEmpty() {
        return past.branches().stream().allMatch(branch -> branch.mark() == null);
    }

    void storeIdle() {
        recording.moveSweeps();
    }

    /** Call it before the source is read. A backlog is summed up with its first slice. */
    void sumUp() {
        if (plan.slice().after() == null && !warehouse.run().dryRun()) {
            recording.sumUp();
        }
    }

    /** A reload is about to remove the table's rows that pass the filter. They are not erased ones. */
    void clearing(final String rows) {
        cleared = true;
        loaded.forget(tables.table().name() + " WHERE " + rows);
    }

    /** Call it before the load writes. */
    void rememberHeld() {
        if (tables.table().exists() && (!tables.loaded().exists() || readsPast())) {
            loaded.rememberTable();
        }
    }

    /** Takes the insert away from each classified row that lies behind the mark and is not late. */
    void withhold(final ChangeSet changes) {
        if (!readsPast()) {
            return;
        }
        final String behind = behind();
        final String arrivals = "INCR_ACTION IN (%s) AND (%s)".formatted(ARRIVALS, behind);
        final String candidates = changes.scratch() + " WHERE " + arrivals;
        final String unheld = arrivals + isUnheld(changes, candidates);
        final long erased =
                withhold(changes, "Keep Erased Rows Out", unheld + " AND " + loaded.isRemembered(candidates));
        if (erased > 0) {
            warehouse
                    .journal()
                    .inform("%d rows from behind the mark stay out of %s, from which they were erased."
                            .formatted(erased, window.table()));
        }
        if (plan.key().isEmpty() && !past.shared()) {
            withholdChanged(changes, arrivals, behind);
        }
        final String passive = branches(branch -> branch.rereads().stream()
                .filter(Past.Reread::passive)
                .map(Past.Reread::range)
                .toList());
        if (!passive.isEmpty()) {
            withholdMissing(changes, "%s AND (%s)".formatted(unheld, passive));
        }
        report(changes, behind);
    }

    /** Keyless rows at the frontier are read again by each run, so they are remembered once it has passed them. */
    void remember(final ChangeSet changes, final Tally tally) {
        final boolean keyless = plan.key().isEmpty();
        final String passed = branches(branch ->
                branch.newest() == null ? List.of() : List.of(new Window.Range(branch.frontier(), branch.newest())));
        final boolean passes = keyless && !passed.isEmpty() && tally.count(Action.SKIP::equals) > 0;
        if (passes || tally.count(FIRST_SEEN::contains) > 0) {
            loaded.remember("%s WHERE INCR_ACTION IN (%s) AND (%s)%s"
                    .formatted(
                            changes.scratch(),
                            Action.list(FIRST_SEEN),
                            memorable(),
                            passes ? " OR INCR_ACTION = 'SKIP' AND (" + passed + ")" : ""));
        }
    }

    /** For rows that went straight into the table. */
    void rememberWritten(final String rows) {
        loaded.remember("%s WHERE %s AND (%s)".formatted(tables.table().name(), rows, memorable()));
    }

    private String memorable() {
        if (!plan.key().isEmpty()) {
            return "TRUE";
        }
        final String settled = branches(branch -> Optional.ofNullable(branch.newest())
                .or(() -> Optional.ofNullable(branch.frontier()))
                .map(frontier -> List.of(new Window.Range(null, frontier)))
                .orElse(List.of()));
        return settled.isEmpty() ? "FALSE" : settled;
    }

    void store() {
        if (warehouse.run().dryRun()) {
            return;
        }
        if (isIdle() && !cleared) {
            storeIdle();
        } else {
            recording.store(new Recording.Loaded(
                    watermark.name(),
                    plan.identity().list().stream().map(Column::name).toList(),
                    plan.slice().upTo(),
                    cleared));
        }
    }

    private boolean readsPast() {
        return past.branches().stream()
                .anyMatch(branch -> branch.mark() != null
                        && (!branch.ranges().isEmpty()
                                || !branch.mark().equals(window.starts().get(branch.suffix()))));
    }

    /** A reload asks for its rows, whatever became of them. */
    private String behind() {
        final String behind =
                branches(branch -> branch.mark() == null ? List.of() : List.of(new Window.Range(null, branch.mark())));
        final Window.Range reload = window.reload();
        return reload == null ? behind : "(%s) AND NOT (%s)".formatted(behind, filter.within(reload));
    }

    private String branches(final Function<Past.Branch, List<Window.Range>> ranges) {
        return past.branches().stream()
                .filter(branch -> !ranges.apply(branch).isEmpty())
                .map(branch -> filter.within(ranges.apply(branch), branch.suffix(), window.branched()))
                .collect(Collectors.joining(" OR "));
    }

    /** A row whose twin, or whose key's versions or delete, the table knows is left to the usual rules. */
    private String isUnheld(final ChangeSet changes, final String candidates) {
        final Optional<String> known = plan.key().isEmpty()
                ? Optional.of(changes.scratch() + " WHERE INCR_ACTION = 'SKIP'")
                : plan.keyMemory()
                        .map(table -> SemiJoin.select(
                                        warehouse,
                                        table.toString(),
                                        "(SELECT * FROM " + candidates + ") AS arrivals",
                                        plan.key())
                                + " AS known");
        return known.map(rows -> " AND %1$s NOT IN (SELECT %1$s FROM %2$s)".formatted(loaded.fingerprint(), rows))
                .orElse("");
    }

    private void withholdChanged(final ChangeSet changes, final String arrivals, final String behind) {
        final String place = new Ranges(warehouse.syntax())
                .fingerprint(BatchLedger.keyOf(plan.batch().columns(), watermark));
        final String unchanged = warehouse.render(
                "loaded/same-count",
                Map.of(
                        "place", place,
                        "changes", changes.scratch(),
                        "table", tables.table().name(),
                        "behind", behind,
                        "inWindow", filter.of(window)));
        final long changed = withhold(
                changes, "Keep Changed Rows Out", "%s AND %s IN (\n%s\n)".formatted(arrivals, place, unchanged));
        if (changed > 0) {
            warehouse
                    .journal()
                    .warn(("%d old rows of %s have changed in the source. The table has no key, so it keeps"
                                    + " them as they were loaded. Set Business Key to follow updates.")
                            .formatted(changed, window.table()));
        }
    }

    private void withholdMissing(final ChangeSet changes, final String condition) {
        loaded.remember(changes.scratch() + " WHERE " + condition);
        final long missing = withhold(changes, "Keep Missing Rows Out", condition);
        if (missing > 0) {
            warehouse
                    .journal()
                    .warn(("%s already lacked %d old rows of its source when its ranges were first recorded."
                                    + " They may have been erased, so they stay out. A reload brings them in.")
                            .formatted(window.table(), missing));
        }
    }

    private long withhold(final ChangeSet changes, final String stage, final String condition) {
        return warehouse.write(
                stage,
                "table/update",
                Map.of("table", changes.scratch(), "assignments", "INCR_ACTION = 'WITHHOLD'", "filter", condition));
    }

    private void report(final ChangeSet changes, final String behind) {
        final String query = "SELECT 1 AS FOUND FROM %s WHERE INCR_ACTION NOT IN ('SKIP', 'WITHHOLD') AND (%s)"
                .formatted(changes.scratch(), behind);
        warehouse.readBack("Count Late Rows", "query/count", Map.of("query", query)).stream()
                .map(row -> row.number(0))
                .filter(late -> late > 0)
                .forEach(late -> warehouse
                        .journal()
                        .inform("%d rows from behind the mark were new to %s, and are loaded."
                                .formatted(late, window.table())));
    }
}
