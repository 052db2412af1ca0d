package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.FileLog;
import io.incremental.nifi.bulk.FileStage;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Loads the files of a stage that the table has not had. They never pass through NiFi. */
public record StagedFilesPlanner(RecordsSpec spec, FileStage.Location location) implements Planner {
    /** One statement can name only so many. */
    private static final int FILES_PER_LOAD = 500;

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final FileStage.Provider provider = context.dialect()
                .extension(FileStage.Provider.class)
                .orElseThrow(() -> Failure.unsupported(
                        "This warehouse has no stages, so it cannot take Stage Location.",
                        "Clear it, and send the files as flow files."));
        final Result checked = new RecordsPlanner(spec, Optional.empty()).carryOut(context, lineage);
        if (context.run().phase() == Phase.UNDEPLOY) {
            return checked;
        }
        final FileStage stage = provider.of(context, location);
        if (merges() && spec.keepsMissing() && stage.hasSparseRecords()) {
            throw Failure.invalidSetting(
                    "In a staged JSON file, a field that is missing cannot be told from one that is null.",
                    "Set Missing Fields to Set To NULL, or send partial updates as flow files.");
        }
        if (context.run().phase() == Phase.DEPLOY) {
            return checked;
        }
        final Relation table = context.resolve(spec.table());
        if (new ReloadParameters(context, table).reloads()) {
            throw Failure.invalidParameter(
                    "%s is loaded from files, which the stage may no longer have.".formatted(table),
                    "Delete all its rows, and run without the reload parameters: that loads every file again. To reload"
                            + " the job's other tables, list them in reloadtables.");
        }
        final List<FileStage.File> fresh = newFiles(context, new Catalog(context, lineage), table, stage.list());
        context.inform(
                Plural.format(fresh.size(), "%d {file|files} of the stage {is|are} new to %s.", fresh.size(), table));
        // Without versions, only the order of the loads says which file's row is newer.
        final int size = merges() && spec.rules().versions().isEmpty() ? 1 : FILES_PER_LOAD;
        final List<Load> loads = new ArrayList<>();
        Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        for (int from = 0; from < fresh.size(); from += size) {
            final List<FileStage.File> files = fresh.subList(from, Math.min(from + size, fresh.size()));
            next = new OneLoad(context, spec, stage, table, files).load(next, loads);
        }
        return new Result(context.run(), next, List.of(new Load(table.toString(), "", null, null, Load.total(loads))));
    }

    private boolean merges() {
        return !spec.rules().key().isEmpty();
    }

    private List<FileStage.File> newFiles(
            final RunContext context, final Catalog catalog, final Relation table, final List<FileStage.File> listed) {
        final FileLog log = new FileLog(context, table);
        final List<Description> found = catalog.lookUp(List.of(log.name(), table), "Look Up");
        if (!found.getFirst().exists()) {
            log.create();
        }
        final Map<String, Set<String>> loaded =
                found.stream().allMatch(Description::exists) ? log.digests(List.of()) : Map.of();
        final List<FileStage.File> fresh = listed.stream()
                .filter(file -> !loaded.getOrDefault(file.name(), Set.of()).contains(file.digest()))
                .toList();
        for (final FileStage.File file : fresh) {
            if (!merges() && loaded.containsKey(file.name())) {
                throw Failure.badData(
                        "The file %s has changed since %s loaded it, so some of its rows could be added twice."
                                .formatted(file.name(), table),
                        "Take it off the stage, and put only its new rows there under a new name. Or set Business"
                                + " Key.");
            }
        }
        return fresh;
    }

    /** The files of one load. Their entries in the log commit with their rows. */
    private static final class OneLoad implements LoadHooks {
        private final RunContext context;
        private final RecordsSpec spec;
        private final FileStage stage;
        private final Relation table;
        private final List<FileStage.File> files;
        private final FileLog log;
        private final String key;
        private final Map<String, Long> rows = new HashMap<>();

        OneLoad(
                final RunContext context,
                final RecordsSpec spec,
                final FileStage stage,
                final Relation table,
                final List<FileStage.File> files) {
            this.context = context;
            this.spec = spec;
            this.stage = stage;
            this.table = table;
            this.files = files;
            this.log = new FileLog(context, table);
            this.key = context.workKey(table.toString(), files.toString());
        }

        Lineage load(final Lineage lineage, final List<Load> loads) {
            final Catalog catalog = new Catalog(context, lineage);
            final Relation scratch = TableLoad.stage(context, table);
            final LoadTables tables = LoadTables.describe(context, catalog, scratch, table);
            final Feed feed = Feed.outside(context, tables, key, "", new ColumnIds(Map.of()));
            if (feed.follow(context, tables, spec.rules())) {
                return load(lineage, loads);
            }
            final FileStage.Shape shape = stage.shape(files, tables.table().columns());
            // In a merge, a column that one file lacks must keep its values.
            if (!shape.alike()
                    && files.size() > 1
                    && !(stage.mixesShapes() && spec.rules().key().isEmpty())) {
                final int half = files.size() / 2;
                final Lineage next = of(files.subList(0, half)).load(lineage, loads);
                return of(files.subList(half, files.size())).load(next, loads);
            }
            final Columns columns = shape.columns();
            if (columns.isEmpty()) {
                context.onWritten(() -> context.warn("The file %s has no columns, and was left out%s."
                        .formatted(files.getFirst().name(), files.size() > 1 ? " with others like it" : "")));
                return lineage;
            }
            requireOrderedVersions(columns, tables.table().columns());
            context.journal().scratchNames().replace(scratch, "the stage's files");
            final LoadRequest request = new LoadRequest(
                    table, scratch, spec.rules(), key, Lineage.Feed.PLAIN, null, List.of(), this, Optional.of(feed));
            final TableLoad load = new TableLoad(
                    context,
                    request,
                    tables.withSource(scratch, columns),
                    catalog,
                    new SourceRows(scratch.toString(), Optional.empty()));
            context.write("Create Scratch Table", "intake/create", Map.of("stage", scratch, "columns", columns.list()));
            final Stage drop = context.stage("Drop Scratch Table", "changes/drop", Map.of("scratch", scratch));
            loads.addAll(context.thenDrop(List.of(drop), () -> {
                rows.putAll(stage.copy(files, scratch));
                return load.run(spec.tests(), lineage);
            }));
            return load.lineageAfter(lineage);
        }

        private OneLoad of(final List<FileStage.File> some) {
            return new OneLoad(context, spec, stage, table, some);
        }

        /** As text, version 9 would win over version 10. */
        private void requireOrderedVersions(final Columns columns, final Columns held) {
            final Columns text = columns.require(spec.rules().versions(), "Version Columns", table)
                    .filter(column -> column.kind() == Kind.TEXT && !held.has(column));
            if (!text.isEmpty()) {
                throw Failure.invalidSetting(
                        "The files give no type for the version column %s, and as text it may sort wrongly."
                                .formatted(text),
                        "Create %s with its key, and that column as a number or a time. The others are added."
                                .formatted(table));
            }
        }

        @Override
        public void before() {
            context.onWritten(() -> {
                log.forgetIfEmptied();
                final Map<String, Set<String>> loaded =
                        log.digests(files.stream().map(FileStage.File::name).toList());
                if (files.stream()
                        .anyMatch(file -> loaded.containsKey(file.name())
                                && (spec.rules().key().isEmpty()
                                        || loaded.get(file.name()).contains(file.digest())))) {
                    throw new Busy("a new look at the stage, some of whose files another run has just loaded");
                }
            });
        }

        @Override
        public void after(final List<Load> loads) {
            log.record(
                    files.stream()
                            .map(file -> new FileLog.Entry(
                                    new FileLog.File(file.name(), file.digest(), file.bytes()),
                                    key,
                                    rows.getOrDefault(file.name(), 0L),
                                    ""))
                            .toList(),
                    !spec.rules().key().isEmpty());
        }
    }
}
