package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.LoadedRows;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Keeps a row that somebody has erased from a table out of it, when a load reads the source's old rows again. */
final class Erasures {
    static final Set<Action> FIRST_SEEN = EnumSet.of(Action.INSERT, Action.INSERT_FLAGGED, Action.REMEMBER);

    private static final String ARRIVALS = Action.list(List.of(Action.INSERT, Action.INSERT_FLAGGED, Action.UNSURE));

    private final Warehouse warehouse;
    private final LoadTables tables;
    private final LoadPlan plan;
    private final LoadedRows loaded;

    Erasures(final Warehouse warehouse, final LoadPlan plan) {
        this.warehouse = warehouse;
        this.tables = plan.tables();
        this.plan = plan;
        this.loaded = new LoadedRows(
                warehouse, tables.table().name(), plan.identity(), plan.key().isEmpty());
    }

    /** The condition for the classified rows that would be added, among some old ones. */
    static String arrivals(final String old) {
        return "INCR_ACTION IN (%s) AND (%s)".formatted(ARRIVALS, old);
    }

    void define() {
        if (!tables.loaded().exists()) {
            loaded.create();
        }
    }

    /** For a table whose rows were loaded before any was remembered. Call it before the load writes. */
    void rememberHeld() {
        if (tables.table().exists()) {
            rememberWritten(TableSql.isEmpty(tables.loaded().name()));
        }
    }

    void rememberWritten(final String filter) {
        loaded.remember(tables.table().name() + " WHERE " + filter);
    }

    void rememberClassified(final ChangeSet changes, final String filter) {
        loaded.rememberClassified(changes.scratch() + " WHERE " + filter);
    }

    void forget(final String filter) {
        loaded.forget(tables.table().name() + " WHERE " + filter);
    }

    void withholdErased(final ChangeSet changes, final String old) {
        final long erased = changes.withhold(
                "Keep Erased Rows Out",
                unheld(changes, old) + " AND " + loaded.isRemembered(changes.scratch() + " WHERE " + arrivals(old)));
        if (erased > 0) {
            warehouse.inform(Plural.format(
                    erased,
                    "%d old {row stays|rows stay} out of %s, from which {it was|they were} erased.",
                    erased,
                    tables.table().name()));
        }
    }

    /** For a load without a key. A merge looks at the deletes itself. */
    void withholdUnlisted(final ChangeSet changes, final String old) {
        final Columns noted = tables.tombstones().columns();
        final Column absence = Tombstones.absence(warehouse.syntax());
        final Columns shared = plan.batch().columns().filter(noted::has);
        if (!noted.has(absence) || shared.isEmpty()) {
            return;
        }
        final Columns key = shared.without(plan.batch().watermark().orElseThrow());
        changes.withhold(
                "Keep Deleted Rows Out",
                "%1$s AND %2$s IN (SELECT %2$s FROM %3$s WHERE %4$s = %5$s)"
                        .formatted(
                                arrivals(old),
                                warehouse.ranges().fingerprint(key.isEmpty() ? shared : key),
                                tables.tombstones().name(),
                                absence,
                                Absence.codes(Absence.UNLISTED)));
    }

    /** The condition for the old rows to be added whose key has no other version and no remembered delete. */
    String unheld(final ChangeSet changes, final String old) {
        final String candidates = "(SELECT * FROM %s WHERE %s) AS arrivals".formatted(changes.scratch(), arrivals(old));
        return arrivals(old)
                + plan.keyMemory()
                        .map(table -> " AND %1$s NOT IN (SELECT %1$s FROM %2$s AS known)"
                                .formatted(
                                        loaded.fingerprint(),
                                        SemiJoin.select(warehouse, table.toString(), candidates, plan.key())))
                        .orElse("");
    }
}
