package io.incremental.nifi.patterns.compare;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Constraints;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.compare.Comparison;
import io.incremental.nifi.compare.Copy;
import io.incremental.nifi.compare.LocalOriginal;
import io.incremental.nifi.compare.Mismatch;
import io.incremental.nifi.compare.Original;
import io.incremental.nifi.compare.RemoteOriginal;
import io.incremental.nifi.compare.Repair;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.FallbackTypes;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Without a pool of its own, the source is in the warehouse. */
public record ComparePlanner(CompareSpec spec, Optional<Supplier<Connection>> sourcePool) implements Planner {
    public static final String MISSING = "incremental.compare.missing";
    public static final String EXTRA = "incremental.compare.extra";
    public static final String CHANGED = "incremental.compare.changed";
    public static final String EQUAL = "incremental.compare.equal";

    private static final String KEY = "Business Key";

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation table = context.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        if (context.run().phase() == Phase.UNDEPLOY || (context.run().phase() == Phase.DEPLOY && !spec.repair())) {
            return Result.of(context, next);
        }
        final Catalog catalog = new Catalog(context, lineage);
        if (sourcePool.isEmpty()) {
            final LoadTables tables = LoadTables.describe(
                    context, catalog, Sources.resolve(context, lineage, spec.source(), "Source"), table);
            return compare(context, local(context, tables), tables, next, new ArrayList<>());
        }
        BulkPath.of(context.dialect());
        final FallbackTypes types = new FallbackTypes(context, sourcePool.get(), DriftPolicy.ADD_AND_WIDEN);
        final List<RowCounts> counts = new ArrayList<>();
        return types.retrying(() -> {
            try (SourceDatabase source =
                    new SourceDatabase(context, sourcePool.get().get())) {
                final LoadTables tables = LoadTables.describe(context, catalog, table, table);
                final SourceTable described = source.describe(Objects.requireNonNull(spec.source()));
                context.journal().trail().read(source.dataset(Objects.requireNonNull(spec.source())));
                final SourceTable origin = spec.repair()
                        ? types.fit(source, described, tables.table())
                        : types.asHeld(source, described, tables.table());
                final List<SourceColumn> chosen = origin.columns().stream()
                        .filter(column -> isCompared(context, column.name()))
                        .toList();
                final Original original = new RemoteOriginal(
                        source, origin, chosen, spec.key(), tables.table().columns());
                return compare(context, original, tables, next, counts);
            }
        });
    }

    private Original local(final RunContext context, final LoadTables tables) {
        final Relation name = tables.source().name();
        Sources.requireDifferent(context, tables.table().name(), name);
        final Columns columns =
                tables.source().sourceColumns("Source").filter(column -> isCompared(context, column.name()));
        final List<Identifier> key = spec.key().isEmpty() && tables.source().state() == Description.State.TABLE
                ? new Constraints(context, name)
                        .primaryKey().stream().map(Identifier::exact).toList()
                : spec.key();
        return new LocalOriginal(context, name, columns, columns.filter(columns.require(key, KEY, name)::has));
    }

    /** Two tables that were loaded by different runs are equal all the same. */
    private static boolean isCompared(final RunContext context, final String column) {
        final boolean number = column.equalsIgnoreCase(SystemColumn.LOAD_SEQUENCE.name());
        if (number) {
            context.inform("The source's column LOAD_SEQUENCE is not compared.");
        }
        return !number;
    }

    private Result compare(
            final RunContext context,
            final Original original,
            final LoadTables tables,
            final Lineage next,
            final List<RowCounts> counts) {
        final Description table = tables.table();
        final Columns lacking = spec.repair() ? original.key().with(List.of()) : lacking(original, table);
        final ReloadParameters reload = new ReloadParameters(context, table.name());
        if (reload.fullReload()) {
            reload.apply();
        }
        final Comparison.Findings findings;
        if (spec.repair()) {
            final Copy copy = new Copy(table, original.columns());
            final Repair repair =
                    new Repair(context, original, tables, new Repair.Keeping(copy.flagsDeletes(), copy.keepsHistory()));
            if (context.run().phase() == Phase.DEPLOY) {
                repair.define();
                return Result.of(context, next);
            }
            findings = repair.run(spec.options(), counts::add);
        } else {
            findings = new Comparison(context, original, table, spec.options()).run();
        }
        final Mismatch mismatch = findings.mismatch();
        context.onWritten(() -> report(context, findings, lacking, table));
        final RowCounts rows = counts.stream().reduce(RowCounts.ZERO, RowCounts::plus);
        final List<Load> loads =
                spec.repair() ? List.of(new Load(table.name().toString(), "", null, null, rows)) : List.of();
        return new Result(context.run(), next, loads)
                .with(Map.of(
                        MISSING, String.valueOf(mismatch.missing()),
                        EXTRA, String.valueOf(mismatch.extra()),
                        CHANGED, String.valueOf(mismatch.changed()),
                        EQUAL, String.valueOf(spec.repair() || (mismatch.isNone() && lacking.isEmpty()))));
    }

    /** The source's columns that the table lacks. Fails if the others do not allow a comparison. */
    private static Columns lacking(final Original original, final Description table) {
        final Columns held = table.sourceColumns("Table Name");
        held.require(original.key().names().stream().map(Identifier::exact).toList(), KEY, table.name());
        final Columns lacking = original.columns().without(held);
        if (lacking.equals(original.columns())) {
            throw Failure.columnMismatch(
                    "%s has none of the columns of %s.".formatted(table.name(), original.label()),
                    "Correct Source or Table Name, or compare a view that renames the columns.");
        }
        return lacking;
    }

    private void report(
            final RunContext context,
            final Comparison.Findings findings,
            final Columns lacking,
            final Description table) {
        if (!lacking.isEmpty()) {
            context.warn("%s lacks the source's column %s. The others were compared."
                    .formatted(table.name(), lacking.summary()));
        }
        if (findings.mismatch().isNone() || spec.repair()) {
            context.inform(findings.summary(spec.repair()));
        } else {
            context.warn(findings.summary(false));
        }
        findings.samples().forEach(context::inform);
    }
}
