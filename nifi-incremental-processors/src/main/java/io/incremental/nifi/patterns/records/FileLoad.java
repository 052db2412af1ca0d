package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.ChosenTypes;
import io.incremental.nifi.bookkeeping.FileLog;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.capture.CapturedTable;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.files.Formats;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.load.History;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.load.Tombstones;
import io.incremental.nifi.load.Widening;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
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
    private final Warehouse warehouse;
    private final Catalog catalog;
    private final RecordsSpec spec;
    private final Description table;
    private final Input input;
    private final Optional<FileLog.File> file;
    private final FileLog files;
    private final ChosenTypes types;

    /** Rolls back a load whose file another flow file has brought meanwhile. */
    private static final class AlreadyLoaded extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final long rows;

        AlreadyLoaded(final long rows) {
            super(null, null, false, false);
            this.rows = rows;
        }
    }

    FileLoad(
            final Warehouse warehouse,
            final Catalog catalog,
            final RecordsSpec spec,
            final Description table,
            final Input input) {
        this.warehouse = warehouse;
        this.catalog = catalog;
        this.spec = spec;
        this.table = table;
        this.input = input;
        this.file =
                input.name().map(name -> new FileLog.File(name, input.content().digest()));
        this.files = new FileLog(warehouse, table.name());
        this.types = new ChosenTypes(warehouse, table.name());
    }

    Result carryOut(final Lineage next) {
        final List<Description> found = catalog.describe(List.of(), files.name(), types.name());
        final boolean logged = found.getFirst().exists();
        // The flow file that loaded it goes on, so that the table's log reports its load again.
        final Optional<FileLog.Entry> earlier = file.filter(known -> logged && table.exists())
                .flatMap(files::find)
                .filter(entry -> !entry.loadKey().equals(spec.batchId()));
        if (earlier.isPresent()) {
            return skipped(next, earlier.get().rows());
        }
        try (Records records =
                input.reader().map(Supplier::get).orElseGet(() -> Formats.open(input.content(), this::isColumn))) {
            final List<Survey.Field> fields = Survey.of(records);
            records.notes().forEach(warehouse.journal()::inform);
            if (fields.isEmpty()) {
                return result(next, RowCounts.ZERO);
            }
            final boolean typed = found.getLast().exists();
            final Columns chosen =
                    typed ? types.among(table.columns()) : table.columns().with(List.of());
            final Mapping mapping = new Mapping(warehouse, spec.rules(), table, chosen, records.format(), fields);
            types.record(mapping.changed().filter(FileLoad::canGrow), typed);
            if (file.isPresent() && !logged) {
                files.create();
            }
            final Supplier<Result> load = () -> load(
                    new RecordRows(records, mapping), new Hooks(mapping.changed(), logged || file.isPresent()), next);
            if (mapping.becomingText().isEmpty()) {
                return load.get();
            }
            return new LoadLog(warehouse, table.name()).takeTurn(() -> {
                makeText(mapping.becomingText());
                return load.get();
            });
        } catch (final AlreadyLoaded e) {
            return skipped(next, e.rows);
        }
    }

    private Result load(final RecordRows rows, final Hooks hooks, final Lineage next) {
        final LoadRequest request = new LoadRequest(
                table.name(),
                TableLoad.stage(warehouse, table.name()),
                spec.rules(),
                spec.batchId(),
                Lineage.Feed.PLAIN,
                null,
                List.of(),
                hooks);
        final LoadTables tables = LoadTables.describe(warehouse, catalog, request.source(), table.name());
        if (!table.exists() && tables.table().exists()) {
            hooks.requireTypesAsPlanned();
        }
        final TableLoad load = new TableLoad(warehouse, catalog, request, tables, rows);
        final Lineage after = warehouse.run().dryRun()
                ? next.with(new Lineage.Planned(table.name(), load.columns().list()))
                : next;
        if (warehouse.run().phase() == Phase.RUN) {
            return new Result(warehouse.run(), after, load.run());
        }
        load.deploy();
        return Result.of(warehouse, after);
    }

    /** A whole number has one text, so the rows that the table holds keep their values and their keys. */
    private void makeText(final Columns codes) {
        final List<Description> sideTables = catalog.describe(List.of(
                Tombstones.nameFor(warehouse.syntax(), table.name()),
                History.nameFor(warehouse.syntax(), table.name())));
        for (final Column column : codes.list()) {
            new CapturedTable(warehouse, table.name()).widen(column);
            sideTables.stream()
                    .filter(side -> side.columns().has(column))
                    .forEach(side -> new CapturedTable(warehouse, side.name()).widen(column));
            warehouse
                    .journal()
                    .warn("Changed the column %s of %s to text, because the file has codes such as 007 in it."
                            .formatted(column, table.name()));
        }
    }

    private Result skipped(final Lineage next, final long rows) {
        warehouse
                .journal()
                .inform("%s has already loaded this file, so nothing was written again.".formatted(table.name()));
        return result(next, new RowCounts(rows, 0, 0, 0, rows));
    }

    private Result result(final Lineage next, final RowCounts rows) {
        return new Result(warehouse.run(), next, List.of(new Load(table.name().toString(), "", null, null, rows)));
    }

    private boolean isColumn(final String name) {
        return table.columns()
                .find(new Identifier(ColumnNames.trim(name), false))
                .isPresent();
    }

    private static boolean canGrow(final Column column) {
        return column.kind() == Kind.NUMBER || column.kind() == Kind.DATE;
    }

    /** In the table's turn, where no other load can come between. */
    private final class Hooks implements LoadHooks {
        private final Columns changed;
        private final boolean logged;

        Hooks(final Columns changed, final boolean logged) {
            this.changed = changed;
            this.logged = logged;
        }

        @Override
        public void before() {
            if (warehouse.run().dryRun()) {
                return;
            }
            if (logged) {
                files.forgetIfEmptied();
            }
            file.flatMap(files::find).ifPresent(entry -> {
                throw new AlreadyLoaded(entry.rows());
            });
            if (!changed.isEmpty()) {
                requireTypesAsPlanned();
            }
        }

        @Override
        public void after(final List<Load> loads) {
            file.ifPresent(loaded -> files.record(
                    loaded,
                    new FileLog.Entry(spec.batchId(), Load.total(loads).read()),
                    !spec.rules().key().isEmpty()));
        }

        /** Two first files may each choose a type. The second would be cast to that of the first. */
        private void requireTypesAsPlanned() {
            final Columns now = catalog.describe(table.name()).columns();
            for (final Column column : changed.list()) {
                final Column held = now.named(column.name()).orElse(column);
                if (!new Widening(warehouse.syntax()).toHold(held, column).equals(Optional.of(held.type()))
                        || held.kind() != column.kind()) {
                    throw new Failure(
                            ErrorCode.TRANSIENT,
                            "Another load has just changed the column %s of %s.".formatted(column, table.name()),
                            "Send the flow file again.");
                }
            }
        }
    }
}
