package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.ChosenTypes;
import io.incremental.nifi.bookkeeping.FileLog;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.files.Content;
import io.incremental.nifi.files.Formats;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.PartialRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.load.Widening;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Loads one file, unless the table has it. */
final class FileLoad {
    private final RunContext context;
    private final Catalog catalog;
    private final RecordsSpec spec;
    private final LoadTables tables;
    private final Description table;
    private final Input input;
    private final Feed feed;
    private final Optional<FileLog.File> file;
    private final FileLog files;
    private final ChosenTypes types;

    /** Rolls back a load when another flow file has loaded the same file meanwhile. */
    private static final class AlreadyLoaded extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final long rows;

        AlreadyLoaded(final long rows) {
            super(null, null, false, false);
            this.rows = rows;
        }
    }

    FileLoad(
            final RunContext context,
            final Catalog catalog,
            final RecordsSpec spec,
            final LoadTables tables,
            final Input input,
            final Feed feed) {
        this.feed = feed;
        this.context = context;
        this.catalog = catalog;
        this.spec = spec;
        this.tables = tables;
        this.table = tables.table();
        this.input = input;
        this.file = input.name().map(name -> {
            final Content.Checksum checksum = input.content().checksum();
            return new FileLog.File(name, checksum.sha256(), checksum.bytes());
        });
        this.files = new FileLog(context, table.name());
        this.types = new ChosenTypes(context, table.name());
        context.journal()
                .scratchNames()
                .replace(
                        TableLoad.stage(context, table.name()),
                        input.name()
                                .map(name -> "the file " + Failure.excerpt(name.replaceFirst(".*/", "")))
                                .orElse("the flow file"));
    }

    Result carryOut(final Lineage next) {
        final List<Description> found =
                catalog.describe(List.of(), files.name(), Bookkeeping.FIELDS.of(context, table.name()), types.name());
        final boolean logged = found.getFirst().exists();
        final Optional<FileLog.File> known = file.filter(any -> logged && table.exists());
        final Optional<FileLog.Entry> same = known.flatMap(files::find);
        // A replay of the flow file that loaded it goes on, and gets its row counts from the table's log.
        if (same.isPresent() && !same.get().loadKey().equals(spec.batchId())) {
            return skipped(next, same.get().rows());
        }
        try (Records records =
                input.reader().map(Supplier::get).orElseGet(() -> Formats.open(input.content(), this::isColumn))) {
            final RowDigest digest = new RowDigest(mayGrow() ? Long.MAX_VALUE : 0);
            final List<Survey.Field> fields = Survey.of(records, digest);
            records.notes().forEach(context.journal()::inform);
            if (fields.isEmpty()) {
                return result(next, RowCounts.ZERO);
            }
            final boolean typed = found.getLast().exists();
            final Columns chosen =
                    typed ? types.among(table.columns()) : table.columns().with(List.of());
            final Mapping mapping = new Mapping(context, spec.rules(), table, chosen, records.format(), fields);
            types.record(mapping.changed().filter(FileLoad::canGrow), typed);
            if (file.isPresent() && !logged) {
                files.create();
            }
            final Growth growth = new Growth(input.content(), records, digest, files.name());
            final Optional<FileLog.Entry> earlier =
                    known.filter(any -> mayGrow() && same.isEmpty()).flatMap(again -> files.latest(again.name()));
            final Hooks hooks = new Hooks(
                    mapping.changed(), logged || file.isPresent(), growth, earlier, mayGrow() ? digest.finish() : "");
            final Supplier<Result> load = () -> load(
                    new RecordRows(
                            records,
                            mapping,
                            hooks.held,
                            lacking(records, fields, mapping, found.get(1).exists()),
                            PartialRows.original(tables, mapping.columns())),
                    hooks,
                    next);
            if (mapping.becomingText().isEmpty()) {
                return load.get();
            }
            return new LoadLog(context, table.name()).locked(() -> {
                makeText(mapping.becomingText());
                return load.get();
            });
        } catch (final AlreadyLoaded e) {
            return skipped(next, e.rows);
        }
    }

    /**
     * Present if the records have to be completed from the table, with the columns that none of them has and that the
     * load must write all the same. After one such file, whole records are too: an older one may fill in a newer row.
     */
    private Optional<Columns> lacking(
            final Records records, final List<Survey.Field> fields, final Mapping mapping, final boolean before) {
        final LoadRules rules = spec.rules();
        if (!spec.keepsMissing() || rules.key().isEmpty() || records.format() != Records.Format.JSON) {
            return Optional.empty();
        }
        // A plain merge leaves a column alone that the file lacks, and without versions no change is late.
        final boolean partial = before
                || fields.stream().anyMatch(field -> !field.always())
                || ((rules.history() || !rules.versions().isEmpty())
                        && table.exists()
                        && !(PartialRows.data(tables).without(mapping.columns()).isEmpty()
                                && (rules.drift() == DriftPolicy.IGNORE
                                        || mapping.columns()
                                                .without(table.columns())
                                                .isEmpty())));
        return Optional.of(PartialRows.carried(tables).without(mapping.columns()))
                .filter(any -> partial);
    }

    /** Whether to leave out the records that the file had at its last load. With a key, they are merged instead. */
    private boolean mayGrow() {
        return file.isPresent() && spec.rules().key().isEmpty();
    }

    private Result load(final RecordRows rows, final Hooks hooks, final Lineage next) {

        final LoadRequest request = new LoadRequest(
                table.name(),
                TableLoad.stage(context, table.name()),
                spec.rules(),
                spec.batchId(),
                Lineage.Feed.PLAIN,
                null,
                List.of(),
                hooks,
                Optional.of(feed));
        // Another load may have changed the table meanwhile. That matters only if this one changes columns too.
        final LoadTables now = hooks.changed.isEmpty()
                ? tables
                : LoadTables.describe(context, catalog, request.source(), table.name());
        if (!table.exists() && now.table().exists()) {
            hooks.requireTypesAsPlanned(now.table().columns());
        }
        final TableLoad load = new TableLoad(context, catalog, request, now, rows);
        final Lineage after = load.lineageAfter(next);
        if (context.run().phase() == Phase.RUN) {
            return new Result(context.run(), after, load.run(spec.tests(), next));
        }
        load.deploy();
        return Result.of(context, after);
    }

    /** A whole number prints in only one way, so the rows that the table holds keep their values and keys. */
    private void makeText(final Columns codes) {
        final List<Description> sideTables = catalog.describe(
                List.of(Bookkeeping.DELETES.of(context, table.name()), Bookkeeping.VERSIONS.of(context, table.name())));
        for (final Column column : codes.list()) {
            new Tables(context).widen(table.name(), column);
            sideTables.stream()
                    .filter(side -> side.columns().has(column))
                    .forEach(side -> new Tables(context).widen(side.name(), column));
            context.warn("Changed the column %s of %s to text, because the file has codes such as 007 in it."
                    .formatted(column, table.name()));
        }
    }

    private Result skipped(final Lineage next, final long rows) {
        context.inform("%s has already loaded this file, so nothing was written again.".formatted(table.name()));
        return result(next, new RowCounts(rows, 0, 0, 0, rows));
    }

    private Result result(final Lineage next, final RowCounts rows) {
        return new Result(context.run(), next, List.of(new Load(table.name().toString(), "", null, null, rows)));
    }

    private boolean isColumn(final String name) {
        return table.columns()
                .find(new Identifier(ColumnNames.trim(name), false))
                .isPresent();
    }

    private static boolean canGrow(final Column column) {
        return column.kind() == Kind.NUMBER || column.kind() == Kind.DATE;
    }

    /** These run under the table's lock, so no other load can change what they check. */
    private final class Hooks implements LoadHooks {
        private final Columns changed;
        private final boolean logged;
        private final Growth growth;
        private final Optional<FileLog.Entry> earlier;
        private final long held;
        private final String rowsDigest;

        Hooks(
                final Columns changed,
                final boolean logged,
                final Growth growth,
                final Optional<FileLog.Entry> earlier,
                final String rowsDigest) {
            this.growth = growth;
            this.earlier = earlier;
            this.held = earlier.map(growth::rowsLoadedBy).orElse(0L);
            this.rowsDigest = rowsDigest;
            this.changed = changed;
            this.logged = logged;
        }

        @Override
        public void before() {
            context.onWritten(this::requireAsPlanned);
        }

        private void requireAsPlanned() {
            if (logged) {
                files.forgetIfEmptied();
            }
            file.flatMap(files::find).ifPresent(entry -> {
                throw new AlreadyLoaded(entry.rows());
            });
            file.filter(any -> mayGrow()).ifPresent(this::requireSameStart);
            if (!changed.isEmpty()) {
                requireTypesAsPlanned(catalog.describe(table.name()).columns());
            }
        }

        @Override
        public void after(final List<Load> loads) {
            final long rows = held + Load.total(loads).read();
            file.ifPresent(loaded ->
                    files.record(List.of(new FileLog.Entry(loaded, spec.batchId(), rows, rowsDigest)), !mayGrow()));
            if (held > 0) {
                context.inform(Plural.format(
                        held,
                        "Left out the first %d {record|records}, which {was|were} loaded from this file before.",
                        held));
            }
        }

        private void requireSameStart(final FileLog.File growing) {
            final Optional<FileLog.Entry> latest = files.latest(growing.name());
            if (!latest.equals(earlier) && latest.map(growth::rowsLoadedBy).orElse(0L) != held) {
                throw new Busy("a new look at %s, whose rows from this file have just changed".formatted(table.name()));
            }
        }

        /** Two loads may choose different types for a new column. The later one's values must not be cast. */
        private void requireTypesAsPlanned(final Columns now) {
            for (final Column column : changed.list()) {
                final Column present = now.named(column.name()).orElse(column);
                if (!new Widening(context.dialect()).toHold(present, column).equals(Optional.of(present.type()))
                        || present.kind() != column.kind()) {
                    throw new Failure(
                            ErrorCode.TRANSIENT,
                            "Another load has just changed the column %s of %s.".formatted(column, table.name()),
                            "Send the flow file again.");
                }
            }
        }
    }
}
