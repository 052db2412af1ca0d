package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Remembers the version at which a key was removed, so that an older change cannot bring it back.
 *
 * @param retention how long a delete is remembered; empty for no limit
 * @param startOver whether the load begins by forgetting every delete
 */
public record Tombstones(
        Warehouse warehouse,
        Description existing,
        Columns key,
        Columns versions,
        Optional<Duration> retention,
        boolean startOver)
        implements BookkeepingTable {
    private static final Set<Action> REMEMBERED = EnumSet.of(Action.DELETE, Action.REMEMBER);
    private static final Set<Action> SUPERSEDING =
            EnumSet.of(Action.DELETE, Action.REMEMBER, Action.INSERT, Action.INSERT_FLAGGED);

    /** The column that a table's tombstones gain once key lists delete from it. It is NULL for a change log's. */
    public static Column absence(final Syntax syntax) {
        return new Column(syntax.fold("INCR_ABSENCE"), "INTEGER", Kind.NUMBER);
    }

    /**
     * The tombstones for a merge into the table. Once that has been emptied, only a change log's still count.
     *
     * @param current the condition for a row b to which even those give way; empty for none
     */
    Merge.Remembered remembered(final Relation table, final boolean changeLog, final String current) {
        final List<String> lapsed = new ArrayList<>();
        final String emptied = TableSql.givesNoRow(table.toString());
        if (existing.columns().has(absence(warehouse.syntax()))) {
            lapsed.add("COALESCE(d.INCR_ABSENCE IN (%s), FALSE)".formatted(Absence.endedByReading(changeLog)));
            lapsed.add("(d.INCR_ABSENCE IS NOT NULL AND %s)".formatted(emptied));
        } else if (!changeLog) {
            lapsed.add(emptied);
        }
        if (!current.isEmpty()) {
            lapsed.add("(d.INCR_DELETED_TS IS NOT NULL AND COALESCE(b.INCR_DELETED = 0, FALSE) AND (%s)%s)"
                    .formatted(
                            current,
                            existing.columns().has(absence(warehouse.syntax())) ? " AND d.INCR_ABSENCE IS NULL" : ""));
        }
        return new Merge.Remembered(
                existing.name().toString(), lapsed.isEmpty() ? "" : "(" + String.join(" OR ", lapsed) + ")", false);
    }

    @Override
    public void define() {
        final Columns columns = key.plus(versions);
        final Columns all = columns.plus(deletedAt())
                .plus(existing.columns().filter(key.with(List.of(absence(warehouse.syntax())))::has));
        if (!existing.exists()
                || (all.without(existing.columns()).isEmpty()
                        && existing.columns().without(all).isEmpty())) {
            BookkeepingTable.fit(warehouse, existing, existing.exists() ? columns : all);
            return;
        }
        warehouse.warn("The key or the version columns changed, so the deletes in %s no longer apply and are forgotten."
                .formatted(existing.name()));
        warehouse.write("Drop Bookkeeping Table", "table/drop", Map.of("table", existing.name()));
        new Tables(warehouse).create("Create Bookkeeping Table", existing.name(), all);
    }

    @Override
    public List<Stage> before() {
        return startOver ? List.of(forget("TRUE")) : List.of();
    }

    @Override
    public List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        return after(changes, occurs, "");
    }

    /** The stages that remember the keys that a key list has deleted. */
    public List<Stage> remember(final Relation changes, final Absence absence) {
        return after(changes, actions -> true, Absence.codes(absence));
    }

    private List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs, final String absence) {
        // A flagged row has a tombstone only if a key list flagged it.
        final Set<Action> superseding = existing.columns().has(absence(warehouse.syntax()))
                ? EnumSet.complementOf(EnumSet.of(Action.SKIP, Action.UNKNOWN, Action.UNSURE, Action.WITHHOLD))
                : SUPERSEDING;
        final List<Stage> stages = new ArrayList<>();

        if (occurs.test(superseding)) {
            final Map<String, Object> model = new HashMap<>(
                    Map.of("table", existing.name(), "changes", changes, "actions", Action.list(superseding)));
            for (final KeyMatch match : warehouse.expressions().keyMatches(key)) {
                model.put("match", match);
                stages.add(warehouse.stage("Replace Remembered Deletes", "tombstone/supersede", model));
            }
        }
        if (occurs.test(REMEMBERED)) {
            stages.add(inserting("Remember Deletes", changes.toString(), absence));
        }
        retention.ifPresent(time ->
                stages.add(forget("INCR_DELETED_TS < " + warehouse.clock().ago(time))));
        return stages;
    }

    /** The stage that adds a tombstone for each delete among classified rows. A change log's have no absence code. */
    public Stage inserting(final String stage, final String changes, final String absence) {
        return warehouse.stage(
                stage,
                "tombstone/insert",
                Map.of(
                        "table", existing.name(),
                        "changes", changes,
                        "columns", key.plus(versions),
                        "ranking",
                                Ranking.highest(
                                        key.toString(), versions.list().stream().map(Column::toString)),
                        "absence", absence,
                        "now", warehouse.clock().now(),
                        "actions", Action.list(REMEMBERED)));
    }

    @Override
    public void maintainIndexes(final long changedRows) {
        Indexes.of(warehouse, existing.name())
                .maintain(List.of(new Indexes.Need(key, true), new Indexes.Need(deletedAt(), false)), changedRows);
    }

    private Columns deletedAt() {
        return new Layout(warehouse.syntax()).time("INCR_DELETED_TS").columns();
    }

    private Stage forget(final String filter) {
        return new TableSql(warehouse, existing.name()).deleting("Forget Deletes", filter);
    }
}
