package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Lets a change set be classified against only the part of its table that lies around its keys.
 *
 * @param rows what can follow FROM to give those keys
 * @param query gives the change set's query for a condition on the key
 */
record Narrowing(Columns key, String rows, UnaryOperator<String> query) {

    static Narrowing of(final Merge merge) {
        return new Narrowing(
                merge.key(),
                "(\n%s\n) AS batch".formatted(merge.batch().select()),
                keys -> merge.classifyAgainst(merge.table() + " WHERE " + keys));
    }

    /** Finding the bounds reads the source once more. That may cost much if it is a view without a window. */
    static boolean pays(final LoadRequest request, final LoadTables tables) {
        return tables.table().exists()
                && (request.window() != null || tables.source().state() != Description.State.VIEW);
    }

    /**
     * Returns false if the change set has to be classified against the whole table.
     *
     * @param settled whether no row can arrive meanwhile, as in a scratch table
     */
    boolean classify(final ChangeSet changes, final boolean settled) {
        final Optional<String> within =
                KeyBounds.of(changes.context(), key, rows).map(bounds -> bounds.condition(Column::toString));
        if (within.isEmpty()) {
            return false;
        }
        changes.fill(query.apply(within.get()));
        final TableSql scratch = new TableSql(changes.context(), changes.scratch());
        if (settled || !scratch.anyRow("Check Bounds", "NOT (%s)".formatted(within.get()))) {
            return true;
        }
        // A row has arrived since the bounds were read, and was compared with the wrong part of the table.
        scratch.delete("Forget Classified Rows", "TRUE");
        return false;
    }
}
