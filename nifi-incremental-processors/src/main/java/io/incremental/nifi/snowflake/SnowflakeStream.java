package io.incremental.nifi.snowflake;

import io.incremental.nifi.capture.ChangeStream;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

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

    @Override
    public String pending() {
        final String information = subject.appendOnly() ? "APPEND_ONLY" : "DEFAULT";
        return warehouse.render(
                "stream/changes",
                Map.of("source", subject.source(), "information", information, "stream", literalName()));
    }

    @Override
    public <T> T consuming(final Supplier<T> transaction) {
        final Stage release = warehouse.stage("Release Changes", "changes/drop", Map.of("scratch", taken()));
        return warehouse.thenDrop(List.of(release), () -> {
            warehouse.executor().write(preparing());
            return transaction.get();
        });
    }

    @Override
    public long take() {
        return warehouse.executor().write(taking());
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

    /** The columns come from the source: a CREATE TABLE AS that named the stream would consume it. */
    Stage preparing() {
        final String flag = subject.appendOnly() ? "" : ", TRUE AS " + PRESENT;
        final String query = "SELECT %s%s FROM %s".formatted(subject.columns(), flag, subject.source());
        return warehouse.stage("Prepare Changes", "changes/create-empty", Map.of("scratch", taken(), "query", query));
    }

    /** The only statement that consumes the stream, once its transaction commits. */
    Stage taking() {
        final String query = subject.appendOnly()
                ? "SELECT %s FROM %s".formatted(subject.columns(), state.name())
                : rewind(
                        SemiJoin.select(warehouse, subject.source().toString(), UNDONE, subject.key()),
                        state.name().toString());
        return warehouse.stage("Take Changes", "changes/fill", Map.of("scratch", taken(), "query", query));
    }

    /** Flags the rows by whether they were present at the stream's end, or with no stream given, at its offset. */
    private String rewind(final String rows, final String stream) {
        final Columns columns = subject.columns();
        final Expressions expressions = warehouse.expressions();
        final Map<String, ?> model = Map.of(
                "undone", UNDONE,
                "undo",
                        warehouse.render(
                                "stream/undo", Map.of("columns", columns, "changes", pending(), "stream", stream)),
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
