package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.late.PastCheck;
import io.incremental.nifi.late.RangeParameters;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.late.TableWatermarks;
import io.incremental.nifi.late.UpstreamCheck;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.load.BatchLedger;
import io.incremental.nifi.load.CorrectedRows;
import io.incremental.nifi.load.WindowFilter;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SELECT of an incremental view, and the window that it holds, for each strategy. */
final class WindowQuery {
    private final RunContext context;
    private final IncrementalLoadSpec spec;
    private final Relation view;
    private final Relation source;
    private final Columns columns;
    private final Description table;
    private final WindowTables found;
    private final Lineage.Feed feed;
    private final Inputs inputs;
    private final ReloadParameters reloads;
    private final boolean loading;

    record Planned(String select, Window window) {}

    WindowQuery(
            final RunContext context,
            final IncrementalLoadSpec spec,
            final WindowTables found,
            final Lineage.Feed feed,
            final Inputs inputs) {
        this.inputs = inputs;
        this.context = context;
        this.spec = spec;
        this.source = found.source().name();
        this.columns = found.source().sourceColumns("Source");
        this.table = found.table();
        this.view = found.view().name();
        this.found = found;
        this.feed = feed;
        this.reloads = new ReloadParameters(context, table.name());
        this.loading = context.run().phase() == Phase.RUN;
    }

    Planned plan() {
        reloads.apply();
        final WatermarkSpec watermark = spec.watermark();
        return watermark == null ? byKey() : byWatermark(watermark);
    }

    private Planned byKey() {
        final Columns key = columns.require(spec.key(), "Business Key", source);
        final Window.Range reload = reloads.inWindow(null, "UTC").orElse(null);
        if (table.exists()) {
            table.columns().require(key.names().stream().map(Identifier::exact).toList(), "Business Key", table.name());
        }

        final Window window = new Window(
                view,
                table.name(),
                null,
                "UTC",
                false,
                Map.of(),
                columns.names(),
                new Window.Strategy(null, null, key.names(), false),
                reload,
                Window.Slicing.NONE,
                null);
        if (!table.exists() || reload != null) {
            return new Planned(filtered("TRUE"), window);
        }
        final String live = live();
        final String held = live.equals("TRUE")
                ? table.name().toString()
                : "(SELECT %s FROM %s WHERE %s)".formatted(key, table.name(), live);
        final CorrectedRows corrected = correctedRows();
        return new Planned(
                plus(AntiJoin.select(context, source.toString(), columns, held, key), corrected.byKey(key, live)),
                window.following(corrected.chain()));
    }

    private CorrectedRows correctedRows() {
        return new CorrectedRows(context, inputs, found.source(), table, found.log());
    }

    /** The condition must hold for none of the query's rows. */
    private String plus(final String query, final Optional<String> more) {
        return query
                + more.map(condition -> "\nUNION ALL\n" + filtered(condition)).orElse("");
    }

    /** A key whose row is flagged, or whose history is closed, is wanted again if the source has it. */
    private String live() {
        final Columns own =
                table.columns().without(columns).filter(column -> column.type().equalsIgnoreCase("BOOLEAN"));
        final String live = Stream.concat(
                        SystemColumn.IS_CURRENT.in(own).stream().map(Column::toString),
                        SystemColumn.IS_DELETED.in(own).stream().map("NOT COALESCE(%s, FALSE)"::formatted))
                .collect(Collectors.joining(" AND "));
        return live.isEmpty() ? "TRUE" : live;
    }

    private Planned byWatermark(final WatermarkSpec settings) {
        final Column watermark = columns.require(settings.column(), "Watermark Column", source);
        settings.lookback().requireFits(watermark);
        final Column held = heldWatermark(settings, watermark);
        final boolean batches = spec.strategy() == Strategy.SOURCE_BATCH;
        if (loading && (settings.failOnNull() || batches)) {
            requireWatermarks(watermark, batches);
        }
        final Window.Range reload = reloads.inWindow(watermark, settings.zone()).orElse(null);
        final boolean selective = !Window.Range.EVERYTHING.equals(reload);
        final Window.Range range = loading && selective && spec.strategy() == Strategy.PARAMETER
                ? new RangeParameters(context.run().parameters()).requireRange(watermark, settings.zone())
                : null;
        final Map<String, String> watermarks = selective && !batches ? watermarks(settings, held) : Map.of();
        final Column typed = held.renamed(watermark.name());
        if (range != null) {
            warnOfGap(range, new WindowFilter(context.dialect(), typed, watermarks, true));
        }
        final Optional<PastCheck.Result> past =
                loading && spec.strategy() == Strategy.HIGH_WATER_MARK && !settings.strict()
                        ? checkPast(watermark, settings.zone(), watermarks)
                        : Optional.empty();
        final boolean renamed = !context.syntax().sameName(held.name(), watermark.name());
        final Window window = new Window(
                view,
                table.name(),
                held.name(),
                settings.zone(),
                branched(),
                range == null ? past.map(PastCheck.Result::starts).orElse(watermarks) : Map.of(),
                columns.names().stream()
                        .map(name -> name.equals(watermark.name()) ? held.name() : name)
                        .toList(),
                new Window.Strategy(renamed ? watermark.name() : null, range, List.of(), batches),
                reload,
                new Window.Slicing(settings.sliceRows(), null, RowCounts.ZERO),
                past.map(PastCheck.Result::past).orElse(null));
        // A row of the range may have moved anywhere, and only the load knows its key. So the load chooses the rows.
        if (reload != null
                && (!selective
                        || batches
                        || found.log().exists()
                        || reloads.column().isPresent())) {
            return new Planned(filtered("TRUE"), window);
        }
        final Optional<CorrectedRows> corrected = spec.strategy() == Strategy.HIGH_WATER_MARK && !settings.strict()
                ? Optional.empty()
                : Optional.of(correctedRows());
        final Optional<String> outdated = corrected.flatMap(rows -> rows.byWatermark(watermark, held));
        final Window following =
                window.following(corrected.map(CorrectedRows::chain).orElse(null));
        if (batches) {
            return new Planned(newBatches(watermark, held, outdated), following);
        }
        // A bound from a parameter is in the source's type; a watermark is exact only in the table's.
        final Column compared = watermarks.isEmpty() || range != null ? watermark : typed;
        final WindowFilter filter = new WindowFilter(context.dialect(), compared, window.starts(), settings.strict());
        // Without a log, the user's own SQL loads the table, and takes whatever the view holds.
        final String orReloaded = reload == null ? "" : "\n    OR (%s)".formatted(filter.within(reload));
        final String usual = filter.of(window) + orReloaded;
        return new Planned(
                plus(filtered(usual), outdated.map(rows -> "NOT COALESCE(%s, FALSE) AND %s".formatted(usual, rows))),
                following);
    }

    private Column heldWatermark(final WatermarkSpec settings, final Column watermark) {
        final Identifier other = settings.persistentColumn();
        if (table.exists()) {
            return other == null
                    ? table.columns().require(Identifier.exact(watermark.name()), "Watermark Column", table.name())
                    : table.columns().require(other, "Persistent Watermark Column", table.name());
        }
        return other == null ? watermark : watermark.renamed(other.fold(context.syntax()));
    }

    private boolean branched() {
        return Branches.areIn(columns);
    }

    private Map<String, String> watermarks(final WatermarkSpec settings, final Column held) {
        final boolean labelled = Branches.areIn(table.columns());
        final LoadLog log = found.log().exists() ? new LoadLog(context, table.name()) : null;
        final boolean readable = table.exists() && (labelled || !branched());
        return readable
                ? new TableWatermarks(context, settings.lookback(), settings.zone(), table.name(), held, labelled, log)
                        .starts(branched() ? feed.branches() : List.of(""))
                : Map.of();
    }

    /** A dry run cannot check a source that it has only planned. */
    private Optional<PastCheck.Result> checkPast(
            final Column watermark, final String zone, final Map<String, String> watermarks) {
        if (!found.source().exists()) {
            return Optional.empty();
        }
        final PastCheck.Feed own = new PastCheck.Feed(
                Digest.of(context.run().job(), String.join(".", view.identity()), String.join(".", source.identity())),
                table.name(),
                found.ranges(),
                found.log(),
                watermark,
                columns.list(),
                feed.partial() && feed.branches().isEmpty(),
                found.view().exists());
        final WarehouseRanges ranges = new WarehouseRanges(context, source.toString(), columns.list(), watermark, zone);
        return new PastCheck(context, ranges, own, new UpstreamCheck(context, inputs, found.source()))
                .runIfLoaded(branches(watermarks.keySet()), watermarks);
    }

    /** A query hides which branches it passes on, so the source is asked for those that have no watermark. */
    private List<String> branches(final Set<String> loaded) {
        if (!branched() || !feed.branches().isEmpty()) {
            return branched() ? feed.branches() : List.of("");
        }
        final Column suffix = SystemColumn.SOURCE_SUFFIX.column(context.syntax());
        final String others = Stream.concat(Stream.of(""), loaded.stream())
                .distinct()
                .map(context::literal)
                .collect(Collectors.joining(", "));
        final String rows = "%s WHERE %2$s NOT IN (%3$s) OR %2$s IS NULL".formatted(source, suffix, others);
        return Stream.concat(loaded.stream(), Branches.of(context, rows))
                .distinct()
                .sorted()
                .toList();
    }

    /** The rows of the batches that are new, have a corrected row, or have another number of rows than before. */
    private String newBatches(final Column batchId, final Column held, final Optional<String> outdated) {
        final Columns key = BatchLedger.keyOf(columns, batchId);
        final Columns recorded = BatchLedger.keyOf(columns, held);
        final Column rows = BatchLedger.rows(context.syntax());
        final boolean known = table.exists()
                && recorded.plus(rows).without(found.batches().columns()).isEmpty()
                && new Tables(context).hasRows(table.name());
        if (!known) {
            return filtered("TRUE");
        }
        final String changed = context.render(
                        "batch/changed",
                        Map.of(
                                "source",
                                source,
                                "key",
                                key,
                                "ledger",
                                found.batches().name(),
                                "recorded",
                                recorded))
                + outdated.map(condition ->
                                "\nUNION ALL\nSELECT %s, 0 FROM %s WHERE %s".formatted(key, source, condition))
                        .orElse("");
        return "SELECT %s FROM %s AS batches"
                .formatted(
                        columns,
                        SemiJoin.select(context, source.toString(), "(\n%s\n) AS changed".formatted(changed), key));
    }

    private void warnOfGap(final Window.Range range, final WindowFilter afterWatermarks) {
        final String from = range.from();
        if (from == null || afterWatermarks.starts().isEmpty()) {
            return;
        }
        final String filter = "(%s) AND %s < %s"
                .formatted(
                        branched() ? afterWatermarks.byBranch() : afterWatermarks.plain(),
                        afterWatermarks.watermark(),
                        afterWatermarks.literal(from));
        if (any("Look For A Gap", filter)) {
            context.warn(("The range starts at %s and leaves a gap: %s has rows before it that are"
                            + " newer than what %s holds (%s). Run again with an earlier from.")
                    .formatted(
                            Failure.excerpt(from),
                            source,
                            table.name(),
                            String.join(", ", afterWatermarks.starts().values())));
        }
    }

    private void requireWatermarks(final Column watermark, final boolean batches) {
        if (any("Look For NULL Watermarks", watermark + " IS NULL")) {
            throw Failure.badData(
                    "%s has a row whose watermark column %s is NULL.".formatted(source, watermark),
                    batches ? "Give every row a batch id." : "Fill in the column, or set Null Watermarks to Load.");
        }
    }

    private boolean any(final String stage, final String filter) {
        return new Tables(context).anyRowOnceWritten(stage, source.toString(), filter);
    }

    private String filtered(final String filter) {
        return context.render("view/window", Map.of("columns", columns, "source", source, "filter", filter));
    }
}
