package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.load.Action;
import io.incremental.nifi.load.LoadPlan;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.load.Merge;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Map;
import java.util.Optional;

/** The table as it will be after the next merge: the rows with no pending change, and the merged form of the rest. */
final class HybridView {
    private HybridView() {}

    static String query(final Target target, final LoadTables tables, final ChangeStream stream) {
        final String pending = stream.scansSource() ? "INCR_PENDING" : stream.pending();
        final String usual = query(target, target.plan(tables, target.pending(tables, pending)), pending);
        if (stream.scansSource()) {
            return "WITH %s AS MATERIALIZED (SELECT * FROM %s)\n%s".formatted(pending, stream.pending(), usual);
        }
        final Optional<String> incomplete = stream.incomplete();
        if (incomplete.isEmpty()) {
            return usual;
        }
        final LoadPlan everyKey = target.plan(tables, target.everything(tables, stream, true));
        final String whole = query(target, everyKey, target.table().toString());
        final Map<String, ?> model = Map.of("usual", usual, "whole", whole, "incomplete", incomplete.get());
        return target.context().render("deferred/either", model);
    }

    /** @param pending the keys whose rows the plan may change, as SQL that can follow FROM */
    private static String query(final Target target, final LoadPlan plan, final String pending) {
        final SqlBuilder builder = target.context();
        final Merge merge = plan.merge().orElseThrow();
        final Columns columns = plan.tableColumns();
        // Two short lists, because DuckDB turns a longer one into a join.
        final String written = "(s.INCR_ACTION IN (%s) OR s.INCR_ACTION IN (%s))"
                .formatted(Action.needing(Action.Write.INSERT), Action.needing(Action.Write.UPDATE));
        final Optional<Column> sequence = SystemColumn.LOAD_SEQUENCE.in(columns);
        final String values = columns.join(",\n    ", column -> {
            final String held = "s." + Merge.held(columns, column);
            if (merge.key().has(column)) {
                return column.of("s");
            }
            if (merge.columns().has(column)) {
                return "CASE WHEN %s THEN %s ELSE %s END".formatted(written, column.of("s"), held);
            }
            // The merge leaves a column that the source lacks as it is.
            return sequence.equals(Optional.of(column))
                    ? "CASE WHEN NOT %s THEN %s END".formatted(written, held)
                    : held;
        });
        // A standard stream has the same keys as the batch, and is much cheaper to read.
        final String keys =
                target.spec().appendOnly() ? "(%s)".formatted(plan.batch().select()) : pending;
        return builder.render(
                "deferred/hybrid-view",
                Map.of(
                        "untouched", AntiJoin.select(builder, target.table().toString(), columns, keys, merge.key()),
                        "classified", merge.classifyNewest(columns),
                        "values", values,
                        "inserts", Action.needing(Action.Write.INSERT),
                        "deletes", Action.needing(Action.Write.DELETE)));
    }
}
