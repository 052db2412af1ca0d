package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.Retention;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.Ticket;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row for each extract of a table. Many tables share one audit table; an instance speaks for one of them. */
final class AuditTable {
    private static final int FORMAT_VERSION = 1;
    private static final String ID = "BATCH_ID";
    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSSxxx", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Warehouse warehouse;
    private final Relation name;
    private final Relation table;
    private final Instant start = Instant.now();
    private @Nullable Subject subject;
    private boolean readable;

    enum Status {
        INITIALIZED,
        SUCCESS,
        UNCHANGED,
        FAILED
    }

    record Subject(
            @Nullable String database,
            String source,
            @Nullable String watermark) {
        String place() {
            return "%s at %s".formatted(source, database);
        }
    }

    AuditTable(final Warehouse warehouse, final Relation name, final Relation table) {
        this.warehouse = warehouse;
        this.name = name;
        this.table = table;
    }

    static Relation beside(final Syntax syntax, final Relation table) {
        return table.sibling(syntax, syntax.fold("EXTRACT_AUDIT"));
    }

    Relation name() {
        return name;
    }

    void about(final Subject known) {
        subject = known;
    }

    void prepare(final Description found) {
        readable = found.exists() || !warehouse.run().dryRun();
        if (found.exists()) {
            requireOurs(found);
            return;
        }
        warehouse.define(name, () -> {
            warehouse.write("Create Audit Table", "audit/create", Map.of("audit", name, "columns", layout().list()));
            final Columns index = layout().with(List.of(column("TARGET_TABLE", "VARCHAR"), column(ID, "BIGINT")));
            Indexes.of(warehouse, name).maintain(List.of(new Indexes.Need(index, false)), 0);
        });
    }

    void initialize(final Subject about) {
        warehouse.define(name, () -> {
            if (last("TRUE").isEmpty()) {
                insert(about, Status.INITIALIZED, Map.of());
            }
        });
    }

    /** A table has one mark, so a second source would lose every row behind the first one's. */
    void requireOnlySource(final Subject source) {
        final Subject other = last("STATUS IN ('SUCCESS', 'UNCHANGED')").orElse(source);
        if (!other.place().equalsIgnoreCase(source.place()) && new Tables(warehouse).hasRows(table)) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "%s holds rows of %s, whose mark would hide older rows of %s."
                            .formatted(table, other.place(), source.place()),
                    ("Give each source its own table. If the source only has a new name or address, change SOURCE_TABLE"
                                    + " or SOURCE_DATABASE in %s.")
                            .formatted(name));
        }
    }

    void record(final Subject about, final @Nullable String low, final @Nullable String high, final RowCounts rows) {
        final Map<String, String> values = new HashMap<>();
        values.put("LOW_MARK", warehouse.literal(low));
        values.put("HIGH_MARK", warehouse.literal(high));
        rows.byName().forEach((count, value) -> values.put("ROWS_" + count.toUpperCase(Locale.ROOT), value.toString()));
        insert(about, rows.changed() == 0 ? Status.UNCHANGED : Status.SUCCESS, values);
    }

    /** The load has been rolled back. If the warehouse is what failed, the flow file still tells. */
    void recordFailure(final ObjectName source, final Failure failure) {
        if (warehouse.run().dryRun() || warehouse.run().phase() != Phase.RUN) {
            return;
        }
        final String typed = source.parts().stream().map(Identifier::text).collect(Collectors.joining("."));
        final String message = warehouse.literal(RunError.tidy(failure.problem()));
        try {
            warehouse.define(
                    name,
                    () -> insert(
                            Objects.requireNonNullElse(subject, new Subject(null, typed, null)),
                            Status.FAILED,
                            Map.of("ERROR_MESSAGE", message)));
        } catch (final StageFailure | Busy e) {
            warehouse.journal().inform(RunError.tidy("The failure is not in %s: %s".formatted(name, e.getMessage())));
        }
    }

    /** The table's records go only if its rows do. The audit table goes with its last row. */
    void undeploy(final boolean withRows) {
        warehouse.define(name, () -> {
            final Description found = new Catalog(warehouse, Lineage.NONE).describe(name);
            if (!found.exists()) {
                return;
            }
            requireOurs(found);
            final String filter = isOfTable() + (withRows ? "" : " AND STATUS = 'INITIALIZED'");
            warehouse.write("Remove Audit Rows", "table/delete", Map.of("table", name, "filter", filter));
            if (!new Tables(warehouse).hasRows(name)) {
                warehouse.write("Drop Audit Table", "table/drop", Map.of("table", name));
            }
        });
    }

    private void requireOurs(final Description found) {
        final Columns missing = layout().plus(column(ID, "BIGINT")).without(found.columns());
        if (!missing.isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Audit Table names %s, which lacks the columns %s.".formatted(name, missing),
                    "Name a table that does not exist yet, and it is created.");
        }
    }

    /** The present spelling of the table's name comes first, because only one name can be read in order. */
    private Optional<Subject> last(final String filter) {
        if (!readable) {
            return Optional.empty();
        }
        return last("TARGET_TABLE = " + target(), filter)
                .or(() -> warehouse.spellings(table).size() > 1 ? last(isOfTable(), filter) : Optional.empty());
    }

    private Optional<Subject> last(final String ofTable, final String filter) {
        return warehouse
                .read("Read Audit", "audit/last", Map.of("audit", name, "ofTable", ofTable, "filter", filter))
                .stream()
                .map(row -> new Subject(row.optional(0), row.text(1), null))
                .findFirst();
    }

    /** The last successful extract stays, because it says where the table's rows come from. */
    private void prune() {
        final Clock clock = warehouse.dialect().clock();
        final String old = warehouse.render("audit/prunable", Map.of("audit", name, "target", target()));
        final String first =
                "(SELECT ENDED_AT FROM %s WHERE %s ORDER BY BATCH_ID LIMIT 1) AS oldest".formatted(name, old);
        if (new Tables(warehouse)
                .anyRowOnceWritten(
                        "Look For Old Audit Rows",
                        first,
                        "ENDED_AT < " + clock.ago(Retention.LENGTH.plus(Retention.SLACK)))) {
            final String filter = "%s AND ENDED_AT < %s".formatted(old, clock.ago(Retention.LENGTH));
            warehouse.write("Prune Audit Table", "table/delete", Map.of("table", name, "filter", filter));
        }
    }

    private void insert(final Subject about, final Status status, final Map<String, String> more) {
        if (status != Status.UNCHANGED || !warehouse.dialect().has(Trait.COSTLY_STATEMENTS)) {
            prune();
        }
        final Ticket ticket = warehouse.run().ticket();
        final Map<String, String> values = new TreeMap<>(more);
        values.put("SOURCE_DATABASE", warehouse.literal(about.database()));
        values.put("SOURCE_TABLE", warehouse.literal(about.source()));
        values.put("TARGET_TABLE", target());
        values.put("WATERMARK_COLUMN", warehouse.literal(about.watermark()));
        values.put("STATUS", warehouse.literal(status.name()));
        values.put("RUN_ID", warehouse.literal(warehouse.run().id()));
        values.put("LOAD_SEQUENCE", ticket == null ? "NULL" : String.valueOf(ticket.number()));
        values.put("STARTED_AT", time(start));
        values.put("ENDED_AT", time(Instant.now()));
        values.put("FORMAT_VERSION", String.valueOf(FORMAT_VERSION));
        warehouse.write(
                "Write Audit Row",
                "audit/insert",
                Map.of(
                        "audit",
                        name,
                        "columns",
                        String.join(", ", values.keySet()),
                        "values",
                        String.join(", ", values.values())));
    }

    /** Both times are NiFi's, because a transaction stops DuckDB's clock. Only pruning goes by them. */
    private String time(final Instant instant) {
        return "CAST(%s AS TIMESTAMP WITH TIME ZONE)".formatted(warehouse.literal(UTC.format(instant)));
    }

    private String target() {
        return warehouse.literal(String.join(".", table.parts()));
    }

    private String isOfTable() {
        final String names = warehouse.spellings(table).stream()
                .map(parts -> warehouse.literal(warehouse.syntax().canonical(String.join(".", parts))))
                .collect(Collectors.joining(", "));
        return warehouse.render("audit/of-table", Map.of("names", names, "target", target()));
    }

    private Columns layout() {
        return new Columns(
                warehouse.syntax(),
                Stream.of(
                                columns(
                                        "VARCHAR",
                                        "SOURCE_DATABASE",
                                        "SOURCE_TABLE",
                                        "TARGET_TABLE",
                                        "STATUS",
                                        "WATERMARK_COLUMN",
                                        "LOW_MARK",
                                        "HIGH_MARK"),
                                columns(
                                        "BIGINT",
                                        "ROWS_READ",
                                        "ROWS_INSERTED",
                                        "ROWS_UPDATED",
                                        "ROWS_DELETED",
                                        "ROWS_SKIPPED"),
                                columns("TIMESTAMP WITH TIME ZONE", "STARTED_AT", "ENDED_AT"),
                                columns("VARCHAR", "ERROR_MESSAGE", "RUN_ID"),
                                columns("BIGINT", "LOAD_SEQUENCE", "FORMAT_VERSION"))
                        .flatMap(Function.identity())
                        .toList());
    }

    private Stream<Column> columns(final String type, final String... names) {
        return Arrays.stream(names).map(each -> column(each, type));
    }

    private Column column(final String columnName, final String type) {
        return new Column(warehouse.syntax().fold(columnName), type, Kind.ORDERED);
    }
}
