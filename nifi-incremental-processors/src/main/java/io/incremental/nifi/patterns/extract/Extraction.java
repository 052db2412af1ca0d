package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.PastCheck;
import io.incremental.nifi.late.RangeParameters;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.TableWatermarks;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.InferredKey;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import io.incremental.nifi.sql.Times;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run's extract of one table, as a load whose rows come from the source. */
final class Extraction implements LoadHooks {
    private static final String WATERMARK_COLUMN = "Watermark Column";
    private static final String BUSINESS_KEY = "Business Key";

    private final Warehouse warehouse;
    private final ExtractSpec spec;
    private final Relation table;
    private final String database;
    private final AuditTable audit;
    private final Selection selection;
    private final List<Identifier> key;
    private final @Nullable SourceColumn watermark;
    private final @Nullable String mark;
    private final Window.@Nullable Range reload;
    private final Optional<PastCheck.Result> past;
    private final SourceWindow rows;
    private final LoadTables tables;
    private final boolean keyInDoubt;

    Extraction(
            final Warehouse warehouse,
            final ExtractSpec spec,
            final SourceDatabase source,
            final LoadTables tables,
            final AuditTable audit) {
        final Description held = tables.table();
        this.warehouse = warehouse;
        this.spec = spec;
        this.table = held.name();
        this.audit = audit;
        this.tables = tables;
        this.database = source.address();
        final SourceTable origin = source.describe(spec.source());
        final List<SourceColumn> keyColumns = keyColumns(origin);
        final Identifier watermarkName = spec.keysOnly() ? null : spec.watermark();
        watermark = watermarkName == null ? null : requireOrdered(origin.require(watermarkName, WATERMARK_COLUMN));
        if (watermark == null && keyColumns.isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "There is no key%s by which to tell the rows of %s."
                            .formatted(spec.keysOnly() ? "" : " or watermark", origin.label()),
                    spec.keysOnly()
                            ? "Set Business Key."
                            : "Set Watermark Column, or Business Key to merge the whole source in each run.");
        }
        selection =
                Selection.of(warehouse, source, origin, spec.keysOnly() ? keyColumns : chosen(origin), held.columns());
        key = keyColumns.stream()
                .map(column -> Identifier.exact(
                        selection.inWarehouse(column, BUSINESS_KEY).name()))
                .toList();
        keyInDoubt = spec.rules().key().isEmpty()
                && spec.primaryKey() == InferredKey.Use.FOR_NEW_TABLES
                && !source.enforcesKeys();
        audit.about(subject());

        final Column column = watermark == null ? null : selection.inWarehouse(watermark, WATERMARK_COLUMN);
        mark = column == null ? null : readMark(column, held, tables.log().exists());
        reload = column == null || !held.exists()
                ? null
                : new RangeParameters(warehouse.run().parameters())
                        .reload(column, spec.zone())
                        .orElse(null);
        final Optional<RangeSource> ranges = Optional.ofNullable(watermark)
                .filter(any -> warehouse.run().phase() == Phase.RUN)
                .map(marked -> source.ranges(origin, selection.source(), marked, spec.zone()));
        past = ranges.map(summed -> checkPast(summed, tables.log(), tables.ranges()));
        rows = new SourceWindow(
                source,
                selection,
                watermark,
                column == null ? null : start(column),
                past.stream()
                        .flatMap(result -> result.past().branches().stream())
                        .flatMap(branch -> branch.ranges().stream())
                        .toList(),
                ranges,
                spec.truncateTimes());
    }

    private PastCheck.Result checkPast(final RangeSource ranges, final Description log, final Description ledger) {
        final SourceColumn marked = Objects.requireNonNull(watermark);
        if (mark != null && !ledger.exists()) {
            audit.requireOnlySource(subject());
        }
        final PastCheck.Feed feed = new PastCheck.Feed(
                Digest.of(database, selection.table().sql()),
                table,
                ledger,
                log,
                selection.inWarehouse(marked, WATERMARK_COLUMN),
                List.of(),
                false,
                true);
        final Map<String, String> marks = Optional.ofNullable(mark)
                .filter(any -> !Window.Range.EVERYTHING.equals(reload))
                .flatMap(text -> SourceWindow.inSourceForm(marked, text))
                .map(text -> Map.of("", text))
                .orElse(Map.of());
        return new PastCheck(warehouse, ranges, feed).run(List.of(""), marks);
    }

    /** Where this source's window starts: at the table's mark, unless another source has moved that. */
    private @Nullable String ownMark() {
        return past.map(result -> result.starts().get("")).orElse(null);
    }

    AuditTable.Subject subject() {
        return new AuditTable.Subject(database, selection.table().label(), watermark == null ? null : watermark.name());
    }

    TableLoad load(final Catalog catalog) {
        final LoadRules given = spec.rules();
        final LoadRules rules = spec.keysOnly()
                ? new LoadRules(key, List.of(), DriftPolicy.ADD_AND_WIDEN)
                : given.withKey(key, keyInDoubt && !key.isEmpty());
        if (key.isEmpty()
                && (given.history()
                        || given.deletes().operation() != null
                        || given.deletes().soft())) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Deletes and history belong to a key, and %s has none."
                            .formatted(selection.table().label()),
                    "Set Business Key.");
        }
        final Relation stage = TableLoad.stage(warehouse, table);
        final String loadKey = warehouse.workKey(database, selection.table().sql(), table.toString());
        final TableLoad load = new TableLoad(
                warehouse,
                catalog,
                new LoadRequest(table, stage, rules, loadKey, Lineage.Feed.PLAIN, window(stage), List.of(), this),
                tables,
                rows);
        if (load.plan().numbered()
                && SystemColumn.LOAD_SEQUENCE.in(selection.columns()).isPresent()) {
            throw new Failure(
                    ErrorCode.COLUMN_MISMATCH,
                    "%s has the column LOAD_SEQUENCE, which this load writes itself."
                            .formatted(selection.table().label()),
                    "List the other columns in Columns, or extract a view that renames it.");
        }
        return load;
    }

    @Override
    public void before() {
        if (spec.keysOnly()) {
            warehouse.write("Remove Old Keys", "table/delete", Map.of("table", table, "filter", "TRUE"));
        } else if (mark != null && !new Tables(warehouse).hasRows(table)) {
            throw new Busy("a new look at " + table + ", which was emptied after its mark was read");
        }
    }

    @Override
    public void after(final List<Load> loads) {
        audit.record(subject(), rows.start().orElse(null), rows.upperBound().orElse(null), Load.total(loads));
    }

    /** Two databases may sort text differently, so a text window is compared with the whole table. */
    private @Nullable Window window(final Relation stage) {
        if (watermark == null) {
            return null;
        }
        final Column column = selection.inWarehouse(watermark, WATERMARK_COLUMN);
        final String start = ownMark();
        final Map<String, String> starts = start == null || column.kind() == Kind.TEXT ? Map.of() : Map.of("", start);
        return new Window(
                stage,
                table,
                column.name(),
                spec.zone(),
                false,
                starts,
                List.of(),
                Window.Strategy.MARKS,
                reload,
                Window.Slicing.NONE,
                past.map(PastCheck.Result::past).orElse(null));
    }

    /** Where reading starts: at the mark, or earlier for a reload. */
    private @Nullable String start(final Column column) {
        final String own = ownMark();
        if (reload == null || own == null) {
            return own;
        }
        final String from = reload.from();
        if (from == null || column.kind() == Kind.TEXT) {
            return null;
        }
        final Optional<String> left = comparable(column, from);
        final Optional<String> right = comparable(column, own);
        if (left.isEmpty() || right.isEmpty()) {
            return null;
        }
        return Bounds.isAfter(column, left.get(), right.get()) ? own : from;
    }

    /** A mark has the session's offset, and a parameter another. */
    private Optional<String> comparable(final Column column, final String text) {
        return column.kind().isTemporal()
                ? Bounds.instant(text, spec.zone()).map(Times::text)
                : Optional.of(text).filter(Bounds::isNumber);
    }

    private @Nullable String readMark(final Column column, final Description held, final boolean logged) {
        spec.lookback().requireFits(column);
        if (!held.exists() || warehouse.run().phase() != Phase.RUN) {
            return null;
        }
        final Column heldColumn = held.columns().require(Identifier.exact(column.name()), WATERMARK_COLUMN, table);
        if ((heldColumn.kind() == Kind.TEXT) != (column.kind() == Kind.TEXT)
                || (heldColumn.kind() == Kind.TIMESTAMP_TZ) != (column.kind() == Kind.TIMESTAMP_TZ)) {
            throw new Failure(
                    ErrorCode.COLUMN_MISMATCH,
                    "The watermark %s arrives as %s and is %s in %s, so a mark would not mean the same on both sides."
                            .formatted(column, column.type(), heldColumn.type(), table),
                    "Change the table's column to " + column.type() + ".");
        }
        return new TableWatermarks(
                        warehouse,
                        spec.lookback(),
                        spec.zone(),
                        table,
                        heldColumn,
                        false,
                        logged ? new LoadLog(warehouse, table) : null)
                .starts(List.of())
                .get("");
    }

    private List<SourceColumn> keyColumns(final SourceTable origin) {
        if (spec.rules().key().isEmpty()) {
            return primaryKey(origin);
        }
        return spec.rules().key().stream()
                .map(name -> origin.require(name, BUSINESS_KEY))
                .distinct()
                .toList();
    }

    private List<SourceColumn> primaryKey(final SourceTable origin) {
        final List<SourceColumn> declared = origin.primaryKey().stream()
                .map(name -> origin.require(Identifier.exact(name), BUSINESS_KEY))
                .toList();
        final boolean asked = spec.primaryKey() == InferredKey.Use.ALWAYS;
        if (spec.keysOnly()) {
            return asked ? declared : List.of();
        }
        final List<SourceColumn> key = new InferredKey(warehouse, tables.table(), tables.log(), tables.key())
                        .choose(
                                spec.primaryKey(),
                                Digest.of(database, origin.sql()),
                                () -> asked || chosen(origin).containsAll(declared) ? origin.primaryKey() : List.of())
                        .stream()
                        .map(name -> origin.require(Identifier.exact(name), "The table's key"))
                        .toList();
        if (key.isEmpty() && asked) {
            warehouse.journal().inform("%s has no primary key, so its rows are appended.".formatted(origin.label()));
        }
        return key;
    }

    private List<SourceColumn> chosen(final SourceTable origin) {
        return spec.columns().isEmpty()
                ? origin.columns()
                : spec.columns().stream()
                        .map(name -> origin.require(name, "Columns"))
                        .distinct()
                        .toList();
    }

    private static SourceColumn requireOrdered(final SourceColumn column) {
        final boolean ordered = column.type() != null
                && switch (column.family()) {
                    case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE, TEXT, DATE, TIMESTAMP, TIMESTAMP_TZ -> true;
                    case BOOLEAN, BINARY, TIME, JSON, UUID -> false;
                };
        if (!ordered) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Watermark Column names %s, whose type %s cannot be a watermark."
                            .formatted(Failure.excerpt(column.name()), column.typeName()),
                    "Choose a date, timestamp, number or text.");
        }
        return column;
    }
}
