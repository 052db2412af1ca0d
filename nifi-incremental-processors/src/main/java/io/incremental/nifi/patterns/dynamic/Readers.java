package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table that says how far a {@link SharedCapture}'s log reaches, and after which batch each reader needs it.
 *
 * @param reader the one that is asking
 */
record Readers(Warehouse warehouse, Relation name, String reader) {
    /** The row that has the log's own cursor. */
    private static final String HEAD = "";

    /** The rows at one moment. */
    record Places(@Nullable Cursor head, @Nullable Cursor held, List<Cursor> others) {
        /** Whether the log has every change after the reader's own cursor. */
        boolean cover(final Cursor own) {
            return head != null
                    && held != null
                    && held.epoch().equals(head.epoch())
                    && own.epoch().equals(head.epoch())
                    && held.batch() <= own.batch();
        }

        /** The other readers that have not lost their place. */
        Stream<Cursor> followers() {
            return others.stream().filter(other -> head != null && other.epoch().equals(head.epoch()));
        }
    }

    void create() {
        new Tables(warehouse).create("Create Readers", name, columns());
    }

    Places read() {
        final List<Row> rows =
                warehouse.executor().read(new Stage("Read Readers", "SELECT READER, EPOCH, BATCH FROM " + name));
        final Map<String, Cursor> cursors = new HashMap<>(rows.stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> new Cursor(row.text(1), row.number(2)))));
        return new Places(cursors.remove(HEAD), cursors.remove(reader), List.copyOf(cursors.values()));
    }

    void moveHead(final Cursor cursor) {
        put(HEAD, cursor);
    }

    void hold(final Cursor cursor) {
        put(reader, cursor);
    }

    /** The next refresh of these readers is full. */
    void giveUpBefore(final long batch) {
        sql().update("Give Up Readers", "EPOCH = ''", "BATCH < " + batch);
    }

    /** The newest batch that nobody needs, as SQL. */
    String lastSpent(final String epoch) {
        return "(SELECT MIN(BATCH) FROM %s WHERE EPOCH = %s)".formatted(name, warehouse.literal(epoch));
    }

    /** Says whether any reader is left. */
    boolean leave() {
        sql().delete("Leave Capture", "READER = " + warehouse.literal(reader));
        return sql().anyRow("Look For Readers", "READER NOT IN ('', %s)".formatted(warehouse.literal(reader)));
    }

    private void put(final String owner, final Cursor cursor) {
        final String epoch = warehouse.literal(cursor.epoch());
        final String assignments = "EPOCH = %s, BATCH = %d".formatted(epoch, cursor.batch());
        if (sql().update("Record Cursor", assignments, "READER = " + warehouse.literal(owner)) == 0) {
            final String row = "SELECT %s, %s, %d".formatted(warehouse.literal(owner), epoch, cursor.batch());
            warehouse.executor().write(sql().inserting("Record Cursor", columns(), row));
        }
    }

    private TableSql sql() {
        return new TableSql(warehouse, name);
    }

    private Columns columns() {
        return new Layout(warehouse.syntax())
                .text("READER", "EPOCH")
                .number("BATCH")
                .columns();
    }
}
