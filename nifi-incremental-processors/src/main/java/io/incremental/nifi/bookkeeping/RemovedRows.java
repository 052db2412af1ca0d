package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Fingerprints of the rows that the bundle has removed from a table without leaving a tombstone. By them a table
 * downstream tells a delete from a row that the user has purged. They are rows of the table's log: LOAD_SEQUENCE holds
 * the fingerprint, and LOAD_KEY the names of its columns.
 */
public record RemovedRows(RunContext context, Relation log) {
    private static final String LABEL = "'REMOVED ROW'";
    private static final Duration RETENTION = Duration.ofDays(90);

    /**
     * Notes the rows that leave, apart from those that stay or come back. Both are an item of a FROM clause, with any
     * WHERE clause; the second may be empty. Call it under the lock.
     */
    public void note(final Columns identity, final String leaving, final String staying) {
        final Columns columns = noted(identity);
        if (columns.isEmpty()) {
            return;
        }
        final long noted = context.write(
                "Note Removed Rows",
                "upstream/note-removed",
                Map.of(
                        "log",
                        log,
                        "label",
                        LABEL,
                        "columns",
                        context.literal(Json.write(columns.names())),
                        "fingerprint",
                        context.ranges().fingerprint(columns),
                        "leaving",
                        leaving,
                        "staying",
                        staying,
                        "now",
                        context.clock().now(),
                        "version",
                        Layout.VERSION));
        if (noted > 0) {
            new TableSql(context, log)
                    .delete(
                            "Forget Removed Rows",
                            "RUN_ID = %s AND LOAD_TS < %s"
                                    .formatted(LABEL, context.clock().ago(RETENTION)));
        }
    }

    /** The lists of columns by which rows have been noted since the time, which is SQL. */
    public List<List<String>> identitiesSince(final String time) {
        return context
                .read("Read Removed Rows", "watermark/distinct", Map.of("table", rowsSince(time), "suffix", "LOAD_KEY"))
                .stream()
                .flatMap(row -> Json.read(row.text(0), String[].class).stream())
                .map(List::of)
                .toList();
    }

    /** The query for the fingerprints of one such list. */
    public String fingerprintsSince(final String time, final List<String> identity) {
        return "SELECT LOAD_SEQUENCE FROM %s AND LOAD_KEY = %s"
                .formatted(rowsSince(time), context.literal(Json.write(identity)));
    }

    private String rowsSince(final String time) {
        return "%s WHERE RUN_ID = %s AND COALESCE(LOAD_TS > %s, TRUE)".formatted(log, LABEL, time);
    }

    /** Takes back the notes of the rows that a table holds. Call it under the lock. */
    public void forgetHeld(final Columns identity, final Relation table) {
        final Columns columns = noted(identity);
        if (!columns.isEmpty()) {
            new TableSql(context, log)
                    .delete(
                            "Forget Rows That Are Back",
                            "RUN_ID = %s AND LOAD_KEY = %s AND LOAD_SEQUENCE IN (SELECT %s FROM %s)"
                                    .formatted(
                                            LABEL,
                                            context.literal(Json.write(columns.names())),
                                            context.ranges().fingerprint(columns),
                                            table));
        }
    }

    /** A view downstream may give the rows another suffix. */
    private Columns noted(final Columns identity) {
        return identity.without(SystemColumn.SOURCE_SUFFIX.column(context.syntax()));
    }
}
