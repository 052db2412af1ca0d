package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Spares the rows that may have been loaded after the key list was taken. They are noted in the bookkeeping table
 * MISSING, so that a later list deletes them even where LOAD_SEQUENCE cannot tell them from newer rows. That table also
 * holds the checksum of each undated list.
 */
final class ListAge {
    private final RunContext context;
    private final LoadTables tables;
    private final boolean undated;
    private final Relation missing;
    private final String name;
    private final LoadLog log;
    private final Columns version;

    /** @param version the key and the version columns */
    ListAge(final RunContext context, final LoadTables tables, final ListKind kind, final Columns version) {
        this.context = context;
        this.tables = tables;
        this.undated = kind == ListKind.UNDATED;
        this.missing = Bookkeeping.MISSING.of(context, tables.table().name());
        this.log = new LoadLog(context, tables.table().name());
        this.version = version;
        final List<String> branches = context.run().parameters().selection().suffixes();
        this.name = context.literal(tables.source().name() + (branches.isEmpty() ? "" : " " + branches));
    }

    void define() {
        final Layout layout = new Layout(context.syntax())
                .text("LIST_NAME")
                .typed("BOOLEAN", "IS_LIST")
                .typed("DECIMAL(38,0)", "HASH_VALUE")
                .time("SEEN_TS", "TAKEN_TS");
        new Tables(context).create("Create Bookkeeping Table", missing, layout.columns());
    }

    /** Runs before the rows are classified. */
    void dateList() {
        if (!undated) {
            return;
        }
        final Columns listed = tables.source().columns().filter(column -> column.kind() != Kind.OPAQUE);
        final Map<String, Object> model = model();
        model.put(
                "checksum",
                "SELECT SUM(%s) AS HASH_VALUE FROM %s AS t"
                        .formatted(hash(listed), tables.source().name()));
        if (context.write("Date Key List", "reconcile/date-list", model) == 0) {
            context.write("Note Key List", "reconcile/add-list", model);
        }
    }

    /** The action, as SQL, for a row t that the list lacks. */
    String action() {
        return context.render("reconcile/action", actionModel());
    }

    /** The joins to t that the action reads, if any. */
    String lookUps() {
        return context.render("reconcile/look-ups", actionModel());
    }

    private Map<String, Object> actionModel() {
        final Map<String, Object> model = model();
        model.put("hash", hash(version));
        model.put("numbered", isNumbered());
        model.put(
                "taken",
                undated
                        ? "(SELECT MAX(TAKEN_TS) FROM %s WHERE LIST_NAME = %s)".formatted(missing, name)
                        : new LoadLog(context, tables.source().name()).completeUntil(""));
        return model;
    }

    /** Whether the rows' LOAD_SEQUENCE is their own load's, and not that of a table upstream. */
    boolean isNumbered() {
        return SystemColumn.LOAD_SEQUENCE
                .in(tables.table().columns().without(version))
                .isPresent();
    }

    void noteSpared(final Relation changes, final long count) {
        final String spared =
                "SELECT %s AS HASH_VALUE FROM %s AS t WHERE INCR_ACTION = 'SKIP'".formatted(hash(version), changes);
        final String filter = "%s AND NOT EXISTS (SELECT 1 FROM (%s) AS s WHERE s.HASH_VALUE = m.HASH_VALUE)"
                .formatted(rows(), spared);
        context.write("Forget Missing Keys", "table/delete", Map.of("table", missing + " AS m", "filter", filter));
        if (count == 0) {
            return;
        }
        final Map<String, Object> model = model();
        model.put("spared", spared);
        context.write("Note Missing Keys", "reconcile/add-missing", model);
        context.inform(Plural.format(
                count,
                "%d {row|rows} that %s lacks may be newer than that list, so {it stays|they stay}"
                        + " until the next list.%s",
                count,
                tables.source().name(),
                undated ? " If it is always current, set Source to a view of it." : ""));
    }

    private Map<String, Object> model() {
        return new HashMap<>(
                Map.of("missing", missing, "name", name, "rows", rows(), "log", log.name(), "now", log.lockedAt()));
    }

    private String rows() {
        return "LIST_NAME = %s AND NOT IS_LIST".formatted(name);
    }

    private String hash(final Columns columns) {
        return context.render("reconcile/hash", Map.of("columns", columns.of("t")));
    }
}
