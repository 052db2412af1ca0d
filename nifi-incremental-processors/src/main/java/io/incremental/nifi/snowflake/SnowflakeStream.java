package io.incremental.nifi.snowflake;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.ChangeStream.Backlog;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.schedule.Cron;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A native stream. A standard one leaves out changes that cancel each other, so a merge that read the source as it is
 * now could keep a value whose undoing is never reported. The source is therefore rewound to where the stream ends.
 */
record SnowflakeStream(Warehouse warehouse, Subject subject, Description source, StreamState state)
        implements ChangeStream {
    private static final String PRESENT = "INCR_PRESENT";
    private static final String UNDONE = "INCR_UNDONE";

    @Override
    public Status status() {
        final boolean fits = state.shown().get("mode").equals("APPEND_ONLY") == subject.appendOnly();
        final Backlog backlog = state.found().backlog();
        return state.shown().exists()
                ? new Status(true, fault(), fits, fits ? backlog : backlog.and(Backlog.SOURCE))
                : Status.MISSING;
    }

    @Override
    public void create(final boolean keepPending, final Backlog backlog) {
        final boolean onView = source.state() == Description.State.VIEW;
        if (source.state() != Description.State.TABLE && source.stamp().isPresent()) {
            throw Failure.unsupported(
                    "Source names %s, which runs define anew, and that breaks a stream.".formatted(subject.source()),
                    "Name a table, or a view that stays as it is.");
        }
        if (!onView && SnowflakeDynamicTable.show(warehouse, subject.source()).exists()) {
            throw Failure.unsupported(
                    "Source names the dynamic table %s, whose streams cannot keep their place."
                            .formatted(subject.source()),
                    "Name its source, or load its rows into a table with PersistentStage.");
        }
        final boolean keep = keepPending && fault().isEmpty();
        warehouse.write(
                keep ? RECREATE_STAGE : "Create Stream",
                "stream/create",
                Map.of(
                        "stream", state.name(),
                        "kind", onView ? "VIEW" : "TABLE",
                        "source", subject.source(),
                        "offset", keep ? literalName() : "",
                        "appendOnly", subject.appendOnly() ? "TRUE" : "FALSE",
                        "initialRows", backlog == Backlog.INITIAL_ROWS ? "TRUE" : "FALSE",
                        "comment", state.begin(backlog)));
    }

    @Override
    public boolean deliversInitialRows() {
        return true;
    }

    @Override
    public void recordBacklog(final Backlog backlog) {
        state.recordBacklog(backlog);
    }

    /** Only the merge of a standard stream reads CHANGES, which may end with the source's Time Travel. */
    @Override
    public boolean hasOutlivedHistory(final String error) {
        return !subject.appendOnly() && error.contains("Time travel data is not available");
    }

    @Override
    public String pending() {
        final String information = subject.appendOnly() ? "APPEND_ONLY" : "DEFAULT";
        return warehouse.render(
                "stream/changes",
                Map.of("source", subject.source(), "information", information, "stream", literalName()));
    }

    @Override
    public <T> T consuming(final Supplier<T> transaction) {
        final List<Stage> release = (subject.appendOnly() ? Stream.of(taken()) : Stream.of(consumed(), taken()))
                .map(scratch -> warehouse.stage("Release Changes", "changes/drop", Map.of("scratch", scratch)))
                .toList();
        return warehouse.thenDrop(release, () -> {
            preparing().forEach(warehouse.executor()::write);
            return transaction.get();
        });
    }

    @Override
    public long take() {
        long rows = 0;
        for (final Stage stage : taking()) {
            rows = warehouse.executor().write(stage);
        }
        return rows;
    }

    @Override
    public void release() {
        // DDL would commit the transaction, so the table is dropped after it.
    }

    @Override
    public Relation taken() {
        return warehouse.scratch(subject.table(), "TAKEN");
    }

    @Override
    public String sourceAsTaken() {
        return present(taken().toString());
    }

    @Override
    public String sourceAtOffset() {
        return present("(\n%s\n) AS rewound".formatted(rewind(subject.source().toString(), "")));
    }

    /** Fails if Snowflake cannot give this kind of stream for the source. */
    void requireReadable() {
        final Columns spatial = subject.columns().filter(column -> column.kind() == Kind.OPAQUE);
        if (!subject.appendOnly() && !spatial.isEmpty()) {
            throw Failure.unsupported(
                    "A standard stream cannot give the changes of geospatial data, which %s has in %s."
                            .formatted(subject.source(), spatial),
                    "Set Stream Type to Append Only, or name a source without those columns.");
        }
    }

    /** A stream outlives its source's Time Travel retention. The documentation does not promise that CHANGES does. */
    void warnIfHistoryEndsBefore(final String schedule) {
        if (source.state() != Description.State.TABLE) {
            return;
        }
        final Relation table = subject.source();
        final Map<String, ?> model =
                Map.of("schema", new Relation(table.qualifier()), "name", warehouse.literal(table.name()));
        final String days = Shown.of(warehouse, warehouse.stage("Read Retention", "stream/source", model), table)
                .get("retention_time");
        if (!days.matches("\\d{1,4}")) {
            return;
        }
        final Duration kept = Duration.ofDays(Integer.parseInt(days)).minusMinutes(1);
        final Instant now = Instant.now();
        if (IntStream.range(0, 31)
                .mapToObj(day -> now.plus(Duration.ofDays(day)))
                .anyMatch(from -> !Cron.mayFire(schedule, from, from.plus(kept)))) {
            warehouse.warn(
                    ("%s keeps %s days of Time Travel, and its changes may be pending for longer. The hybrid view may"
                                    + " then fail, and a standard stream may count as broken. Merge more often, or"
                                    + " raise its DATA_RETENTION_TIME_IN_DAYS.")
                            .formatted(table, days));
        }
    }

    /** The columns come from the source: a CREATE TABLE AS that named the stream would consume it. */
    List<Stage> preparing() {
        return subject.appendOnly()
                ? List.of(prepare(taken(), ""))
                : List.of(
                        prepare(consumed(), ", CAST(NULL AS VARCHAR) AS INCR_KIND, CAST(NULL AS VARCHAR) AS INCR_ID"),
                        prepare(taken(), ", TRUE AS " + PRESENT));
    }

    /**
     * Only the first statement names the stream, and so consumes it. The offset stays until the transaction commits,
     * so the second can still read CHANGES from there.
     */
    List<Stage> taking() {
        if (subject.appendOnly()) {
            return List.of(
                    fill("Take Changes", taken(), "SELECT %s FROM %s".formatted(subject.columns(), state.name())));
        }
        final String changed = SemiJoin.select(warehouse, subject.source().toString(), UNDONE, subject.key());
        return List.of(
                fill(
                        "Consume Stream",
                        consumed(),
                        warehouse.render(
                                "stream/consume", Map.of("columns", subject.columns(), "stream", state.name()))),
                fill("Take Changes", taken(), rewind(changed, consumed().toString())));
    }

    private Relation consumed() {
        return warehouse.scratch(subject.table(), "CONSUMED");
    }

    private Stage prepare(final Relation scratch, final String more) {
        final String query = "SELECT %s%s FROM %s".formatted(subject.columns(), more, subject.source());
        return warehouse.stage("Prepare Changes", "changes/create-empty", Map.of("scratch", scratch, "query", query));
    }

    private Stage fill(final String stage, final Relation scratch, final String query) {
        return warehouse.stage(stage, "changes/fill", Map.of("scratch", scratch, "query", query));
    }

    /** Flags the rows by whether they were present at the stream's end, or with no consumed rows, at its offset. */
    private String rewind(final String rows, final String consumed) {
        final Columns columns = subject.columns();
        final Expressions expressions = warehouse.expressions();
        final Map<String, ?> model = Map.of(
                "undone", UNDONE,
                "undo",
                        warehouse.render(
                                "stream/undo", Map.of("columns", columns, "changes", pending(), "consumed", consumed)),
                "columns", columns,
                "values", columns.join(", ", column -> expressions.comparable(column, column.toString())),
                "present", PRESENT,
                "rows", rows);
        return warehouse.render("stream/rewind", model);
    }

    private String present(final String flagged) {
        return "(SELECT %s FROM %s WHERE %s)".formatted(subject.columns(), flagged, PRESENT);
    }

    private Optional<String> fault() {
        final String found = state.shown().get("table_name");
        return found.replace("\"", "")
                        .equals(String.join(".", subject.source().parts()).replace("\"", ""))
                ? state.fault()
                : Optional.of(
                        "is broken: its source is %s, not %s".formatted(Failure.excerpt(found), subject.source()));
    }

    private String literalName() {
        return warehouse.literal(state.name().toString());
    }
}
