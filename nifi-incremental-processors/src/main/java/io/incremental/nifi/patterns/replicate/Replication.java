package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.compare.Comparison;
import io.incremental.nifi.compare.Original;
import io.incremental.nifi.compare.RemoteOriginal;
import io.incremental.nifi.compare.Repair;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.FallbackTypes;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One run's replication of a schema, as a {@link Method} works with it. */
public final class Replication {
    private final RunContext context;
    private final ReplicationSpec spec;
    private final Pools pools;
    private final String sourceSchema;
    private final List<ReplicatedTable> tables;
    private final Progress progress;

    Replication(
            final RunContext context,
            final ReplicationSpec spec,
            final Pools pools,
            final String sourceSchema,
            final List<ReplicatedTable> tables) {
        this.sourceSchema = sourceSchema;
        this.context = context;
        this.spec = spec;
        this.pools = pools;
        this.tables = tables;
        this.progress = new Progress(context.journal(), tables);
    }

    /** For the run's own thread. */
    public RunContext context() {
        return context;
    }

    public ReplicationSpec spec() {
        return spec;
    }

    /** Its exact name. */
    String sourceSchema() {
        return sourceSchema;
    }

    public Pools pools() {
        return pools;
    }

    /** The chosen tables that the source has now, without those that have failed in this run. */
    public List<ReplicatedTable> tables() {
        return tables.stream().filter(table -> !progress.hasFailed(table)).toList();
    }

    /**
     * Does the work for each table, several at a time, and records its success or failure. The work must send its
     * statements through the context that it is given. After a passing fault it is tried once more.
     */
    public void forEach(final List<ReplicatedTable> some, final BiConsumer<RunContext, ReplicatedTable> work) {
        // A page takes one connection, so that loads find theirs.
        final int parallel = context.run().id().equals(Run.PAGE) ? 1 : spec.parallel();
        new Workers(context, pools, progress, work).carryOut(some, parallel);
    }

    /** Creates or alters the copy, compares it with its source, and repairs what differs. The counts are recorded. */
    public void makeEqual(final RunContext own, final ReplicatedTable table) {
        final Comparison.Findings findings = withRepair(
                own,
                table,
                repair -> repair.run(new Comparison.Options(spec.partRows(), 0), rows -> count(table, rows)));
        if (!findings.mismatch().isNone()) {
            own.inform(findings.summary(true));
        }
    }

    /** Creates the copy, or gives it the source's new columns. */
    public void define(final RunContext own, final ReplicatedTable table) {
        withRepair(own, table, repair -> {
            repair.define();
            return table;
        });
    }

    /** Adds rows that have been committed to the table's counts. */
    public void count(final ReplicatedTable table, final RowCounts rows) {
        progress.add(table, rows);
    }

    /** For a table that is worked on outside {@link #forEach}. */
    public void succeed(final ReplicatedTable table) {
        progress.succeed(table);
    }

    /** Likewise. The run fails once the method has ended. */
    public void fail(final ReplicatedTable table, final RuntimeException failure) {
        progress.fail(table, progress.explain(table, failure, context.journal()));
    }

    Progress progress() {
        return progress;
    }

    /** Work on a table while its source is open. */
    interface TableWork<T> {
        T apply(SourceDatabase source, SourceTable origin, Repair repair);
    }

    private <T> T withRepair(final RunContext own, final ReplicatedTable table, final Function<Repair, T> work) {
        return withSource(own, table, (source, origin, repair) -> work.apply(repair));
    }

    /** Each table has its own transaction in the source, so that locks and snapshots are held no longer than needed. */
    <T> T withSource(final RunContext own, final ReplicatedTable table, final TableWork<T> work) {
        final FallbackTypes types = new FallbackTypes(own, pools::source, DriftPolicy.ADD_AND_WIDEN);
        return types.retrying(() -> {
            try (SourceDatabase source = new SourceDatabase(own, pools.source())) {
                final LoadTables held =
                        LoadTables.describe(own, new Catalog(own, Lineage.NONE), table.target(), table.target());
                final SourceTable origin = types.fit(source, source.describe(table.source()), held.table());

                if (origin.columns().isEmpty()) {
                    throw Failure.unsupported(
                            "%s has no columns.".formatted(origin.label()), "List it in Exclude Tables.");
                }
                final Original original = new RemoteOriginal(
                        source,
                        origin,
                        origin.columns(),
                        List.of(),
                        held.table().columns());
                return work.apply(source, origin, new Repair(own, original, held, spec.keeping()));
            }
        });
    }
}
