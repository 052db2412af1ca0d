package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the rows that an earlier query gave as they are, when a load reads them again through the new one. With a key,
 * a row changes only for a newer version. Without one, rows are paired by their number and by the values they share.
 */
record OldRows(Warehouse warehouse, LoadPlan plan, ChangeSet changes) {
    private static final String ARRIVALS = Action.list(List.of(Action.INSERT, Action.UNSURE));

    /** Each branch's highest version or watermark, as text. The empty name stands for rows without a branch. */
    Map<String, String> highest() {
        final Column column = order(plan).orElse(null);
        if (column == null) {
            if (plan.key().isEmpty()) {
                return Map.of();
            }
            warehouse.inform(("%s has no version column to tell old rows by, so each key that the source still has"
                            + " takes its new values.")
                    .formatted(table()));
            return Map.of();
        }
        final String highest =
                warehouse.expressions().asText(column, warehouse.ranges().extreme("MAX", column, column.toString()));
        final Map<String, String> found = new TreeMap<>();
        warehouse
                .readBack(
                        "Find Old Rows",
                        "change/highest",
                        Map.of("table", table(), "highest", highest, "suffix", suffix().toString()))
                .stream()
                .filter(row -> row.optional(1) != null)
                .forEach(row -> found.put(row.text(0), row.text(1)));
        return found;
    }

    void keep(final Map<String, String> upTo) {
        final Column column = order(plan).orElse(null);
        if (column == null || upTo.isEmpty()) {
            return;
        }
        final String old = Stream.concat(
                        Stream.of(column + " IS NULL"),
                        upTo.entrySet().stream()
                                .map(branch -> (branch.getKey().isEmpty() || suffix().isEmpty()
                                                ? ""
                                                : Branches.is(warehouse.syntax(), branch.getKey()) + " AND ")
                                        + column + " <= " + warehouse.dialect().literal(column, branch.getValue())))
                .collect(Collectors.joining(
                        " OR ", "(", plan.reload().isEmpty() ? ")" : ") AND NOT " + plan.reloaded()));
        if (plan.key().isEmpty()) {
            pair(table().toString(), suffix().plus(column), old, "Reload their range with reloadfrom and reloadto.");
        } else {
            keepVersions(old);
        }
    }

    /** For a load with neither key nor window, in the one run that takes the new query up. */
    void pairWithWholeSource(final String held) {
        pair(
                held,
                suffix(),
                "TRUE",
                "Run the job with fullreload=true, or with newrowsonly=true while the source is empty.");
    }

    private void keepVersions(final String old) {
        final String candidates = "INCR_ACTION = 'UPDATE' AND " + old;
        final String version = warehouse.ranges().fingerprint(plan.key().plus(plan.versions()));
        final String held = SemiJoin.select(warehouse, changes.table().toString(), rows(candidates), plan.key());
        new TableSql(warehouse, changes.scratch())
                .update(
                        "Keep Old Rows",
                        "INCR_ACTION = 'SKIP'",
                        "%s AND %2$s IN (SELECT %2$s FROM %3$s AS held)".formatted(candidates, version, held));
    }

    /** The held rows are the table, or a query in parentheses for a part of it. */
    private void pair(final String held, final Columns group, final String old, final String remedy) {
        final Tables tables = new Tables(warehouse);
        final String arrivals = "INCR_ACTION IN (%s) AND %s".formatted(ARRIVALS, old);
        if (!tables.anyRowOnceWritten("Look For Old Rows", changes.scratch().toString(), arrivals)) {
            return;
        }
        final Columns columns = plan.batch().columns();
        final Map<String, Object> model = new HashMap<>();
        model.put("changes", changes.scratch());
        model.put("columns", columns);
        model.put("old", old);
        model.put("arrivals", ARRIVALS);
        model.put("group", group.isEmpty() ? "INCR_ALL" : group);
        model.put("held", group.isEmpty() ? held : SemiJoin.select(warehouse, held, rows(arrivals), group));
        model.put(
                "compared",
                columns.without(group).list().stream()
                        .map(column -> warehouse.expressions().exact(column, column.toString()))
                        .toList());
        model.put("fingerprint", warehouse.ranges().fingerprint(columns));
        model.put("whole", plan.batch().watermark().isEmpty());
        warehouse.write("Pair Old Rows", "change/pair", model);
        if (tables.anyRowOnceWritten(
                "Look For Old Rows", changes.scratch().toString(), "INCR_ACTION = 'UNSURE' AND " + old)) {
            throw Failure.badData(
                    ("%s has no key and holds rows of an earlier query, and nothing shows which of the"
                                    + " source's rows those are.")
                            .formatted(table()),
                    remedy);
        }
    }

    private String rows(final String filter) {
        return "(SELECT * FROM %s WHERE %s) AS candidates".formatted(changes.scratch(), filter);
    }

    /** The column by which old rows are told from new ones. */
    static Optional<Column> order(final LoadPlan plan) {
        return plan.key().isEmpty()
                ? plan.batch().watermark()
                : plan.versions().list().stream().findFirst();
    }

    private Columns suffix() {
        return plan.key().with(plan.batch().suffix().stream().toList());
    }

    private Relation table() {
        return plan.request().table();
    }
}
