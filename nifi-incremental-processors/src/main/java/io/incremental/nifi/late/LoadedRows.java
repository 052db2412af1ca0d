package io.incremental.nifi.late;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/**
 * A fingerprint of each key, or keyless row, that a table has been given. Only it tells a late row from one that
 * somebody has erased from the table.
 *
 * @param numbered whether rows can be equal. The second is then remembered as its fingerprint plus one, and so on
 */
public record LoadedRows(Warehouse warehouse, Relation table, Columns identity, boolean numbered) {

    public void create() {
        warehouse.write("Create Bookkeeping Table", "loaded/create", Map.of("loaded", name()));
        new TableSql(warehouse, name()).index("BUCKET");
    }

    /** The rows are an item of a FROM clause, with any WHERE clause. */
    public void remember(final String rows) {
        warehouse.write("Remember Rows", "loaded/insert", model(rows, counted()));
    }

    /** For classified rows. Those that follow equal rows of the table have their number in INCR_NTH. */
    public void rememberClassified(final String rows) {
        final String number = "COALESCE(INCR_NTH, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY INCR_NTH NULLS FIRST))"
                .formatted(fingerprint());
        warehouse.write("Remember Rows", "loaded/insert", model(rows, fingerprint(number)));
    }

    public void forget(final String rows) {
        warehouse.write("Forget Rows", "loaded/delete", model(rows, counted()));
    }

    /** The condition that one of the classified rows is remembered. */
    public String isRemembered(final String rows) {
        final String own = fingerprint("COALESCE(INCR_NTH, 1)");
        return "%s IN (\n%s\n)".formatted(own, warehouse.render("loaded/among", model(rows, own)));
    }

    public String fingerprint() {
        return warehouse.ranges().fingerprint(identity);
    }

    private String counted() {
        return fingerprint("ROW_NUMBER() OVER (PARTITION BY %1$s ORDER BY %1$s)".formatted(fingerprint()));
    }

    private String fingerprint(final String number) {
        return numbered ? "(%s + (%s - 1))".formatted(fingerprint(), number) : fingerprint();
    }

    private Relation name() {
        return Bookkeeping.LOADED.of(warehouse, table);
    }

    private Map<String, ?> model(final String rows, final String fingerprint) {
        return Map.of("loaded", name(), "fingerprint", fingerprint, "rows", rows);
    }
}
