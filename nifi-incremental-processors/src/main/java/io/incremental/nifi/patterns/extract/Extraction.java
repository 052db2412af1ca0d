package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.FallbackTypes;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.InferredKey;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Loader;
import io.incremental.nifi.load.Selection;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One run's extract of one table. It chooses the columns and the key, and hands the source's rows to a load. */
final class Extraction implements LoadHooks {

    private static final String BUSINESS_KEY = "Business Key";

    private final RunContext context;
    private final ExtractSpec spec;
    private final Relation table;
    private final String database;
    private final AuditTable audit;
    private final Selection selection;
    private final List<Identifier> key;

    private final Optional<SourceWindow> window;
    private final LoadTables tables;
    private final boolean keyInDoubt;
    private final String loadKey;
    private final Optional<Feed> feed;

    Extraction(
            final RunContext context,
            final ExtractSpec spec,
            final SourceDatabase source,
            final LoadTables found,
            final AuditTable audit,
            final FallbackTypes types) {

        this.context = context;
        this.spec = spec;
        this.table = found.table().name();
        this.audit = audit;

        this.database = source.address();
        final SourceTable described = source.describe(spec.source());
        context.journal().trail().read(source.dataset(spec.source()));
        this.loadKey = context.workKey(database, described.sql(), table.toString());
        final Optional<Feed> before = feed(described, found);
        final boolean renamed = before.filter(stored -> stored.follow(context, found, spec.rules()))
                .isPresent();
        this.tables = renamed ? LoadTables.describe(context, new Catalog(context, Lineage.NONE), table, table) : found;
        this.feed = renamed ? feed(described, tables) : before;
        final List<SourceColumn> describedKey = keyColumns(described);
        final SourceTable origin = types.fit(
                source,
                described,
                tables.table(),
                spec.keysOnly() ? describedKey : chosen(described),
                this::orders,
                describedKey);
        final List<SourceColumn> keyColumns = describedKey.stream()
                .map(column -> origin.columns().get(described.columns().indexOf(column)))
                .toList();
        final Optional<SourceWatermark> watermark = Optional.ofNullable(spec.keysOnly() ? null : spec.watermark())
                .map(name -> new SourceWatermark(
                        source, origin, origin.require(name, SourceWatermark.PROPERTY), spec.zone()));
        if (spec.keysOnly() && keyColumns.isEmpty()) {
            throw Failure.invalidSetting(
                    "There is no key by which to tell the rows of %s apart.".formatted(origin.label()),
                    "Set Business Key.");
        }
        selection = Selection.of(
                source,
                origin,
                spec.keysOnly() ? keyColumns : chosen(origin),
                tables.table().columns(),
                spec.truncateTimes());
        key = keyColumns.stream()
                .map(column -> Identifier.exact(
                        selection.inWarehouse(column, BUSINESS_KEY).name()))
                .toList();
        keyInDoubt = spec.rules().key().isEmpty()
                && spec.primaryKey() == InferredKey.Use.FOR_NEW_TABLES
                && !source.vendor().enforcesKeys();
        audit.about(new AuditTable.Subject(
                database,
                origin.label(),
                watermark.map(known -> known.column().name()).orElse(null)));
        window = watermark.map(known -> new SourceWindow(
                context, spec, tables, selection, known, Digest.of(database, origin.sql()), audit, !key.isEmpty()));
    }

    TableLoad load(final Catalog catalog) {
        final LoadRules given = spec.rules();
        final LoadRules rules = spec.keysOnly()
                ? new LoadRules(key, List.of(), DriftPolicy.ADD_AND_WIDEN).with(Loader.KEY_LIST)
                : given.withKey(key, keyInDoubt && !key.isEmpty());
        if (key.isEmpty()
                && (given.history()
                        || given.deletes().operation() != null
                        || given.deletes().soft())) {
            throw Failure.invalidSetting(
                    "Deletes and history belong to a key, and %s has none."
                            .formatted(selection.table().label()),
                    "Set Business Key.");
        }
        final Relation stage = TableLoad.stage(context, table);
        context.journal().scratchNames().replace(stage, selection.table().label());

        final Window bounds = window.map(rows -> rows.over(stage)).orElse(null);
        final LoadRequest request =
                new LoadRequest(table, stage, rules, loadKey, Lineage.Feed.PLAIN, bounds, List.of(), this, feed);
        final TableLoad load =
                new TableLoad(context, catalog, request, tables, window.isPresent() ? window.get() : selection);
        if (load.plan().numbered()
                && SystemColumn.LOAD_SEQUENCE.in(selection.columns()).isPresent()) {
            throw Failure.columnMismatch(
                    "%s has the column LOAD_SEQUENCE, which this load writes itself."
                            .formatted(selection.table().label()),
                    "List the other columns in Columns, or extract a view that renames it.");
        }
        return load;
    }

    @Override
    public void before() {
        if (spec.keysOnly()) {
            new TableSql(context, table).delete("Remove Old Keys", "TRUE");
        } else if (window.filter(SourceWindow::resumes).isPresent() && !new Tables(context).hasRows(table)) {
            throw new Busy("a new look at " + table + ", which was emptied after its watermark was read");
        }
    }

    /** Listed keys are read, and are no table's new rows. */
    @Override
    public List<Load> reported(final List<Load> loads) {
        final RowCounts listed = new RowCounts(Load.total(loads).read(), 0, 0, 0, 0);
        return spec.keysOnly() ? List.of(new Load(table.toString(), "", null, null, listed)) : loads;
    }

    @Override
    public void after(final List<Load> loads) {
        audit.record(window.flatMap(SourceWindow::start), window.flatMap(SourceWindow::upperBound), Load.total(loads));
    }

    /** A list of keys is replaced by every run, so it needs no definition. */
    private Optional<Feed> feed(final SourceTable origin, final LoadTables described) {
        if (spec.keysOnly()) {
            return Optional.empty();
        }
        final List<String> names =
                chosen(origin).stream().map(SourceColumn::name).toList();
        final List<String> inTable =
                ColumnNames.match(names, described.table().columns(), BulkPath.of(context.dialect()), origin.label());
        final ColumnIds source =
                ColumnIds.of(inTable, name -> origin.columnIds().getOrDefault(names.get(inTable.indexOf(name)), ""));
        final String id = Digest.of(database, origin.sql());
        final Feed found = Feed.outside(context, described, loadKey, id, source);
        return Optional.of(spec.rules().key().isEmpty() ? found.keyedBy(id) : found);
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
            final List<SourceColumn> loadedBy = ListedKey.of(context, context.resolve(spec.table()), origin);
            return loadedBy.isEmpty() && spec.primaryKey() != InferredKey.Use.NEVER ? declared : loadedBy;
        }
        final List<SourceColumn> key = new InferredKey(context, tables, feed.orElseThrow())
                        .choose(
                                spec.primaryKey(),
                                Digest.of(database, origin.sql()),
                                () -> asked || chosen(origin).containsAll(declared) ? origin.primaryKey() : List.of())
                        .stream()
                        .map(name -> origin.require(new Identifier(name, false), "The table's key"))
                        .toList();
        if (key.isEmpty() && asked) {
            context.inform("%s has no primary key, so its rows are %s."
                    .formatted(origin.label(), spec.watermark() == null ? "compared whole" : "appended"));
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

    private boolean orders(final String column) {
        return Stream.concat(Stream.ofNullable(spec.watermark()), spec.rules().versions().stream())
                .anyMatch(name -> name.text().equalsIgnoreCase(column));
    }
}
