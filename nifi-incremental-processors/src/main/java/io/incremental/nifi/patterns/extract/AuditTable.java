package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.Retention;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A row for each extract of a table. Many tables share one audit table; an instance serves one of them. */
final class AuditTable {
    private static final int FORMAT_VERSION = 1;
    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSSxxx", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final RunContext context;
    private final Relation name;
    private final Relation table;
    private final Instant start = Instant.now();
    private Subject subject;
    private boolean readable;

    enum Status {
        INITIALIZED,
        SUCCESS,
        UNCHANGED,
        FAILED
    }

    /** What is extracted. */
    record Subject(
            @Nullable String database,
            String source,
            @Nullable String watermark) {
        String place() {
            return "%s at %s".formatted(source, database);
        }
    }

    AuditTable(final RunContext context, final ExtractSpec spec, final Relation table) {
        final ObjectName given = spec.audit();
        this.context = context;
        this.name = given == null
                ? table.sibling(context.syntax(), context.syntax().fold("EXTRACT_AUDIT"))
                : context.resolve(given);
        this.table = table;
        final String typed =
                spec.source().parts().stream().map(Identifier::text).collect(Collectors.joining("."));
        this.subject = new Subject(null, typed, null);
    }

    Relation name() {
        return name;
    }

    /** Until this is called, a row has the source's name as the user typed it. */
    void about(final Subject known) {
        subject = known;
    }

    void prepare(final Description found) {
        readable = context.onWritten(() -> true, found::exists);
        if (found.exists()) {
            requireOurs(found);
            return;
        }
        context.define(name, () -> {
            context.write(
                    "Create Audit Table",
                    "audit/create",
                    Map.of("audit", name, "columns", layout().columns().list()));

            new TableSql(context, name).index("TARGET_TABLE, BATCH_ID");
        });
    }

    void initialize() {
        context.define(name, () -> {
            if (last("TRUE").isEmpty()) {
                insert(Status.INITIALIZED, Map.of());
            }
        });
    }

    /** Without recorded ranges a table has one watermark, and a second source would lose its rows below that. */
    void requireOnlySource() {
        final Subject other = last("STATUS IN ('SUCCESS', 'UNCHANGED')").orElse(subject);
        if (!other.place().equalsIgnoreCase(subject.place()) && new Tables(context).hasRows(table)) {
            throw Failure.invalidSetting(
                    "%s holds rows of %s, whose watermark would hide older rows of %s."
                            .formatted(table, other.place(), subject.place()),
                    ("Give each source its own table. If the source only has a new name or address, change SOURCE_TABLE"
                                    + " or SOURCE_DATABASE in %s.")
                            .formatted(name));
        }
    }

    void record(final Optional<String> low, final Optional<String> high, final RowCounts rows) {
        final Map<String, String> values = new HashMap<>();
        values.put("LOW_MARK", context.literal(low.orElse(null)));
        values.put("HIGH_MARK", context.literal(high.orElse(null)));
        rows.byName().forEach((count, value) -> values.put("ROWS_" + count.toUpperCase(Locale.ROOT), value.toString()));
        insert(rows.changed() == 0 ? Status.UNCHANGED : Status.SUCCESS, values);
    }

    /** Call it after the load is rolled back. If the warehouse itself is down, only the flow file has the failure. */
    void recordFailure(final Failure failure) {
        if (context.run().phase() != Phase.RUN) {
            return;
        }
        final Map<String, String> values = Map.of(
                "ERROR_MESSAGE",
                context.literal(RunError.tidy(context.journal().scratchNames().hideIn(failure.problem()))));
        try {
            context.onWritten(() -> context.define(name, () -> insert(Status.FAILED, values)));
        } catch (final StageFailure | Busy e) {
            context.inform(RunError.tidy("The failure is not in %s: %s".formatted(name, e.getMessage())));
        }
    }

    /** A table's extracts are removed only if the table is dropped with its rows. An empty audit table is dropped. */
    void undeploy(final boolean withRows) {
        context.define(name, () -> {
            final Description found = new Catalog(context, Lineage.NONE).describe(name);
            if (!found.exists()) {
                return;
            }
            requireOurs(found);
            final String filter = isOfTable() + (withRows ? "" : " AND STATUS = 'INITIALIZED'");
            new TableSql(context, name).delete("Remove Audit Rows", filter);
            if (!new Tables(context).hasRows(name)) {
                context.write("Drop Audit Table", "table/drop", Map.of("table", name));
            }
        });
    }

    private void requireOurs(final Description found) {
        final Columns missing = layout().number("BATCH_ID").columns().without(found.columns());
        if (!missing.isEmpty()) {
            throw Failure.invalidSetting(
                    "Audit Table names %s, which lacks the columns %s.".formatted(name, missing),
                    "Name a table that does not exist yet, and it is created.");
        }
    }

    /** Tries the present spelling of the table's name first, because the index can answer that at once. */
    private Optional<Subject> last(final String filter) {
        if (!readable) {
            return Optional.empty();
        }
        return last("TARGET_TABLE = " + target(), filter)
                .or(() -> context.spellings(table).size() > 1 ? last(isOfTable(), filter) : Optional.empty());
    }

    private Optional<Subject> last(final String ofTable, final String filter) {
        return context
                .read("Read Audit", "audit/last", Map.of("audit", name, "ofTable", ofTable, "filter", filter))
                .stream()
                .map(row -> new Subject(row.optional(0), row.text(1), null))
                .findFirst();
    }

    /** The last successful extract stays, because it says where the table's rows come from. */
    private void prune() {
        final Clock clock = context.clock();
        final String old = context.render("audit/prunable", Map.of("audit", name, "target", target()));
        final String first =
                "(SELECT ENDED_AT FROM %s WHERE %s ORDER BY BATCH_ID LIMIT 1) AS oldest".formatted(name, old);
        if (new Tables(context)
                .anyRowOnceWritten(
                        "Look For Old Audit Rows",
                        first,
                        "ENDED_AT < " + clock.ago(Retention.LENGTH.plus(Retention.SLACK)))) {
            final String filter = "%s AND ENDED_AT < %s".formatted(old, clock.ago(Retention.LENGTH));
            new TableSql(context, name).delete("Prune Audit Table", filter);
        }
    }

    private void insert(final Status status, final Map<String, String> more) {
        if (status != Status.UNCHANGED || !context.dialect().driver().hasCostlyStatements()) {
            prune();
        }
        final RunNumber ticket = context.run().ticket();
        final Map<String, String> values = new TreeMap<>(more);
        values.put("SOURCE_DATABASE", context.literal(subject.database()));
        values.put("SOURCE_TABLE", context.literal(subject.source()));
        values.put("TARGET_TABLE", target());
        values.put("WATERMARK_COLUMN", context.literal(subject.watermark()));
        values.put("STATUS", context.literal(status.name()));
        values.put("RUN_ID", context.literal(context.run().id()));
        values.put("LOAD_SEQUENCE", ticket == null ? "NULL" : String.valueOf(ticket.number()));
        values.put("STARTED_AT", time(start));
        values.put("ENDED_AT", time(Instant.now()));
        values.put("FORMAT_VERSION", String.valueOf(FORMAT_VERSION));
        final String columns = String.join(", ", values.keySet());
        final String row = String.join(", ", values.values());
        context.write("Write Audit Row", "audit/insert", Map.of("audit", name, "columns", columns, "values", row));
    }

    /** The times are NiFi's, because a warehouse's clock may stand still in a transaction. Only pruning uses them. */
    private String time(final Instant instant) {
        return "CAST(%s AS TIMESTAMP WITH TIME ZONE)".formatted(context.literal(UTC.format(instant)));
    }

    private String target() {
        return context.literal(String.join(".", table.parts()));
    }

    private String isOfTable() {
        final String names = context.spellings(table).stream()
                .map(parts -> context.literal(context.syntax().canonical(String.join(".", parts))))
                .collect(Collectors.joining(", "));
        return context.render("audit/of-table", Map.of("names", names, "target", target()));
    }

    /** Without BATCH_ID, which each warehouse numbers in its own way. */
    private Layout layout() {
        return new Layout(context.syntax())
                .text("SOURCE_DATABASE", "SOURCE_TABLE", "TARGET_TABLE", "STATUS")
                .text("WATERMARK_COLUMN", "LOW_MARK", "HIGH_MARK")
                .number("ROWS_READ", "ROWS_INSERTED", "ROWS_UPDATED", "ROWS_DELETED", "ROWS_SKIPPED")
                .time("STARTED_AT", "ENDED_AT")
                .text("ERROR_MESSAGE", "RUN_ID")
                .number("LOAD_SEQUENCE", "FORMAT_VERSION");
    }
}
