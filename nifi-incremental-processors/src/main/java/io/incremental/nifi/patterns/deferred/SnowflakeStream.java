package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.patterns.deferred.ChangeStream.Backlog;
import io.incremental.nifi.patterns.dynamic.NativeTable;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A native stream. */
final class SnowflakeStream implements ChangeStream {
    private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final int NOTICE_DAYS = 2;

    private final Target target;
    private final Warehouse warehouse;
    private final Relation name;
    private final Columns columns;
    private final Rewind rewind;
    private final boolean onView;
    private final boolean onRunView;
    private final StreamRecord record;

    SnowflakeStream(final Target target, final LoadTables tables, final StreamRecord record) {
        this.target = target;
        this.warehouse = target.warehouse();
        this.name = record.name();
        this.columns = tables.source().sourceColumns("Source");
        this.rewind = new Rewind(warehouse, target.source(), columns, target.key(tables));
        this.onView = tables.source().state() == Description.State.VIEW;
        this.onRunView = tables.source().state() != Description.State.TABLE
                && tables.source().stamp().isPresent();
        this.record = record;
    }

    Relation name() {
        return name;
    }

    @Override
    public Status status() {
        final boolean fits =
                field("mode").equals("APPEND_ONLY") == target.spec().appendOnly();
        final Backlog owed = record.foundProgress().backlog();
        return record.wasFound()
                ? new Status(true, fault(), fits, fits ? owed : owed.and(Backlog.SOURCE))
                : Status.MISSING;
    }

    private Optional<String> fault() {
        final String source = String.join(".", target.source().parts());
        if (!field("table_name").replace("\"", "").equals(source.replace("\"", ""))) {
            return Optional.of("is broken: its source is %s, not %s"
                    .formatted(Failure.excerpt(field("table_name")), target.source()));
        }
        if (record.isInvalid()) {
            return Optional.of("is broken: " + field("invalid_reason").replaceFirst("\\.$", ""));
        }
        return record.isStale()
                ? Optional.of("is stale: its source was replaced, or it was not consumed within the retention period")
                : Optional.empty();
    }

    boolean goesStaleSoon() {
        final Matcher day = DAY.matcher(staleAfter());
        return day.lookingAt()
                && !LocalDate.parse(day.group())
                        .isAfter(LocalDate.now(ZoneOffset.UTC).plusDays(NOTICE_DAYS));
    }

    String staleAfter() {
        return field("stale_after");
    }

    @Override
    public void create(final boolean keepPending, final Backlog backlog) {
        if (onRunView) {
            throw new Failure(
                    ErrorCode.UNSUPPORTED,
                    "Source names %s, which runs define anew, and that breaks a stream.".formatted(target.source()),
                    "Name a table, or a view that stays as it is.");
        }
        if (!onView && NativeTable.exists(warehouse, target.source())) {
            throw new Failure(
                    ErrorCode.UNSUPPORTED,
                    "Source names the dynamic table %s, whose streams cannot keep their place."
                            .formatted(target.source()),
                    "Name its source, or load its rows into a table with PersistentStage.");
        }
        final boolean keep = keepPending && fault().isEmpty();
        warehouse.write(
                keep ? Deployment.RECREATE_STREAM : "Create Stream",
                "stream/create",
                Map.of(
                        "stream", name,
                        "kind", onView ? "VIEW" : "TABLE",
                        "source", target.source(),
                        "offset", keep ? literalName() : "",
                        "appendOnly", sql(target.spec().appendOnly()),
                        "initialRows", sql(backlog == Backlog.INITIAL_ROWS),
                        "comment", record.begin(backlog, mayBeClustered())));
    }

    @Override
    public void owe(final Backlog backlog) {
        record.reach(backlog, "", mayBeClustered());
    }

    @Override
    public String pending() {
        return warehouse.render(
                "stream/changes",
                Map.of(
                        "source",
                        target.source(),
                        "information",
                        target.spec().appendOnly() ? "APPEND_ONLY" : "DEFAULT",
                        "stream",
                        literalName()));
    }

    long countPending() {
        return warehouse.readBack("Count Pending Rows", "stream/count", Map.of("stream", name)).stream()
                .mapToLong(row -> row.number(0))
                .sum();
    }

    @Override
    public Relation taken() {
        return warehouse.dialect().scratch(target.table(), "TAKEN");
    }

    @Override
    public String sourceAsTaken() {
        return rewind.present(taken().toString());
    }

    @Override
    public String sourceAtOffset() {
        return rewind.toOffset(pending());
    }

    /** The columns come from the source: a CREATE TABLE AS that named the stream would consume it. */
    Stage prepare() {
        final String flag = target.spec().appendOnly() ? "" : ", TRUE AS " + Rewind.PRESENT;
        return warehouse.stage(
                "Prepare Changes",
                "changes/create-empty",
                Map.of("scratch", taken(), "query", "SELECT %s%s FROM %s".formatted(columns, flag, target.source())));
    }

    /** The only statement that consumes the stream, once its transaction commits. */
    Stage take() {
        final String query = target.spec().appendOnly()
                ? "SELECT %s FROM %s".formatted(columns, name)
                : rewind.toEndOf(name, pending());
        return warehouse.stage("Take Changes", "changes/fill", Map.of("scratch", taken(), "query", query));
    }

    @Override
    public List<Load> consume(final Function<LoadHooks, List<Load>> load) {
        final Stage release = warehouse.stage("Release Changes", "changes/drop", Map.of("scratch", taken()));
        return warehouse.thenDrop(List.of(release), () -> {
            warehouse.executor().write(prepare());
            return load.apply(new LoadHooks() {
                @Override
                public void before() {
                    warehouse.executor().write(take());
                }
            });
        });
    }

    private boolean mayBeClustered() {
        final DeferredMergeSpec spec = target.spec();
        return record.foundProgress().clustered() || !spec.clusterKey().isEmpty() || spec.clusterExpressions() != null;
    }

    private String literalName() {
        return warehouse.literal(name.toString());
    }

    private String field(final String column) {
        return record.field(column);
    }

    private static String sql(final boolean value) {
        return value ? "TRUE" : "FALSE";
    }
}
