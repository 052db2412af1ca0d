package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadPlan;
import io.incremental.nifi.load.LoadRequest;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.load.TableLoad;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The objects of one deferred merge, and the loads of its table.
 *
 * @param formerNames the name that each renamed column had when the stream and the view were made
 */
record Target(
        RunContext context,
        Catalog catalog,
        DeferredMergeSpec spec,
        Relation source,
        Relation table,
        Relation view,
        Map<String, String> formerNames) {

    static Relation streamFor(final RunContext context, final Relation table) {
        return table.derived(context.syntax(), "STREAM");
    }

    Target renamedFrom(final Map<String, String> names) {
        return new Target(context, catalog, spec, source, table, view, names);
    }

    Relation changes() {
        return streamFor(context, table);
    }

    LoadTables describe() {
        return LoadTables.describe(context, catalog, source, table);
    }

    Columns key(final LoadTables tables) {
        return tables.source().sourceColumns("Source").require(spec.rules().key(), "Business Key", source);
    }

    Subject subject(final LoadTables tables) {
        final Columns columns = tables.source().sourceColumns("Source");
        return new Subject(source, table, changes(), columns, key(tables), spec.appendOnly(), formerNames);
    }

    /** The rows that a merge would take now. */
    SourceRows pending(final LoadTables tables, final String changes) {
        return changed(tables, changes, source.toString());
    }

    /** The rows that a merge has taken. */
    SourceRows taken(final LoadTables tables, final ChangeStream stream) {
        return changed(tables, stream.taken().toString(), stream.sourceAsTaken());
    }

    /** All of the source's rows. When removing, a standard stream also deletes the keys that the source lacks. */
    SourceRows everything(final LoadTables tables, final ChangeStream stream, final boolean removing) {
        if (lacksOrder(tables)) {
            final String unseen = AntiJoin.select(
                    context, source.toString(), tables.source().columns(), table.toString(), key(tables));
            return new SourceRows("(\n%s\n) AS unseen".formatted(unseen), Optional.empty());
        }
        if (spec.appendOnly()) {
            return new SourceRows(source.toString(), Optional.empty());
        }
        final String rows = stream.sourceAtOffset();
        final String none = "(SELECT * FROM %s WHERE FALSE) AS removed".formatted(table);
        return new SourceRows(
                rows + " AS whole", Optional.of(removing ? removed(tables, table.toString(), rows) : none));
    }

    /** Whether reading the log again could overwrite the table's rows with older ones, for lack of versions. */
    boolean lacksOrder(final LoadTables tables) {
        return spec.appendOnly()
                && spec.rules().versions().isEmpty()
                && tables.table().exists();
    }

    long countRemovedKeys(final LoadTables tables) {
        final String removed = AntiJoin.select(context, live(tables), key(tables), source.toString(), key(tables));
        return count("Count Removed Keys", removed);
    }

    long countLiveRows(final LoadTables tables) {
        return count("Count Rows", "SELECT 1 AS FOUND FROM %s AS live".formatted(live(tables)));
    }

    private String live(final LoadTables tables) {
        return SystemColumn.IS_DELETED
                .in(tables.table().columns())
                .filter(flag -> spec.rules().deletes().soft())
                .map(flag -> "(SELECT * FROM %s WHERE NOT %s)".formatted(table, flag))
                .orElse(table.toString());
    }

    private long count(final String stage, final String query) {
        return context.read(stage, "query/count", Map.of("query", query))
                .getFirst()
                .number(0);
    }

    /** A plan whose SQL holds no run number, and so can be kept in a view or a task. */
    LoadPlan plan(final LoadTables tables, final SourceRows rows) {
        return new LoadPlan(context.unnumbered(), request("", LoadHooks.NONE), tables, rows);
    }

    /** The name makes the load's replay key differ from those of the run's other loads. */
    TableLoad load(final String name, final LoadTables tables, final SourceRows rows, final LoadHooks hooks) {
        return new TableLoad(context, request(name, hooks), tables, catalog, rows);
    }

    /** Merges the pending rows, and consumes them in the same transaction. */
    List<Load> merge(final String name, final LoadTables tables, final ChangeStream stream) {
        final LoadHooks hooks = new LoadHooks() {
            @Override
            public void before() {
                stream.take();
            }

            @Override
            public void after(final List<Load> loads) {
                stream.release();
            }
        };
        return stream.consuming(
                () -> load(name, tables, taken(tables, stream), hooks).run());
    }

    private LoadRequest request(final String name, final LoadHooks hooks) {
        final String key = context.workKey(source.toString(), table.toString(), name);
        return new LoadRequest(
                table, source, spec.rules(), key, Lineage.Feed.PLAIN, null, List.of(), hooks, Optional.empty());
    }

    private SourceRows changed(final LoadTables tables, final String changes, final String rows) {
        if (spec.appendOnly()) {
            return new SourceRows(changes, Optional.empty());
        }
        final Columns key = key(tables);
        return new SourceRows(
                SemiJoin.select(context, rows, changes, key) + " AS changed",
                Optional.of(removed(tables, SemiJoin.select(context, table.toString(), changes, key), rows)));
    }

    private String removed(final LoadTables tables, final String held, final String rows) {
        return "(\n%s\n) AS removed"
                .formatted(AntiJoin.select(context, held, tables.source().columns(), rows, key(tables)));
    }

    /** Replaces the table's rows, or a range of them, with the source's. */
    List<Load> reload(final ChangeStream stream) {
        final LoadTables tables = describe();
        final SourceRows rows = spec.appendOnly()
                ? SourceRows.of(source)
                : new SourceRows(
                        stream.sourceAtOffset() + " AS whole",
                        everything(tables, stream, false).removed(),
                        true);
        return load("reload", tables, rows, LoadHooks.NONE).run();
    }
}
