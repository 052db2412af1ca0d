package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.patterns.deferred.ChangeStream.Backlog;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The stream of PostgreSQL and DuckDB. */
final class CapturedStream implements ChangeStream {
    /** Starts the INCR_CHANGE of a row that is no change, and names the backlog that a deployment left. */
    private static final String OWES = "OWES ";

    private final Target target;
    private final Columns key;
    private final Subject subject;
    private final ChangeCapture capture;

    CapturedStream(final Target target, final LoadTables tables, final Optional<Boolean> duckDbTriggers) {
        this.target = target;
        this.key = target.key(tables);
        final Columns columns = tables.source().sourceColumns("Source");
        final boolean appendOnly = target.spec().appendOnly();
        this.subject = new Subject(
                target.source(),
                target.table(),
                Target.streamFor(target.warehouse(), target.table()),
                columns,
                // A standard stream only has to say which keys changed, because their rows are still in the source.
                appendOnly ? columns : key,
                appendOnly);
        this.capture = ChangeCapture.of(
                target.warehouse(),
                subject,
                duckDbTriggers.orElseGet(() -> ChangeCapture.watchesLog(target.warehouse(), subject)));
    }

    /** Fails if rows have left the log unmerged, unless the user has said to go on with what the source has. */
    void requireNothingMissed() {
        final long missed = capture.countMissed();
        if (missed == 0) {
            return;
        }
        final String text = "At least %d rows were added to %s and deleted again before a merge saw them."
                .formatted(missed, target.source());
        if (!target.spec().recover()) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    text,
                    "Purge only rows that were merged, or set Use Triggers On DuckDB. If rows are updated in the source, set"
                            + " Stream Type to Standard. To go on without these rows, set On Broken Stream to Re-Read Source.");
        }
        target.warehouse().journal().warn(text);
        capture.forgetMissed(missed);
    }

    @Override
    public Status status() {
        return switch (capture.state()) {
            case ABSENT -> Status.MISSING;
            case INTACT -> new Status(true, Optional.empty(), true, owed());
            case RESHAPED ->
                new Status(
                        true,
                        Optional.empty(),
                        false,
                        owed().and(capture.hasGap() ? Backlog.RECOVERY : Backlog.SOURCE));
            case BROKEN ->
                new Status(
                        true,
                        Optional.of("is broken: %s was replaced, or a part of its capture was dropped or disabled"
                                .formatted(target.source())),
                        false,
                        Backlog.RECOVERY);
        };
    }

    @Override
    public void create(final boolean keepPending, final Backlog backlog) {
        final Warehouse warehouse = target.warehouse();
        // A standard stream's rows are bare keys, which an append-only one would take for whole rows.
        final boolean bareKeys = target.catalog()
                        .describe(capture.store())
                        .columns()
                        .without(key)
                        .list()
                        .size()
                == 1;
        final boolean keep = keepPending && !(bareKeys && subject.appendOnly() && backlog != Backlog.NONE);
        ViewDdl.of(warehouse.dialect()).release(warehouse, subject.changes(), target.view());
        warehouse.executor().renaming(keep ? Map.of("Create Stream", Deployment.RECREATE_STREAM) : Map.of(), () -> {
            capture.install(keep);
            return keep;
        });
        if (!subject.appendOnly()) {
            Indexes.of(warehouse, target.source()).maintain(List.of(new Indexes.Need(key, true)), 0);
        }
    }

    @Override
    public boolean blocksWriters() {
        return capture.blocksWriters();
    }

    /** Elsewhere a deployment is one transaction, so none is left half done. */
    @Override
    public void owe(final Backlog backlog) {
        if (!blocksWriters()) {
            return;
        }
        final Warehouse warehouse = target.warehouse();
        if (backlog == Backlog.NONE) {
            warehouse.write("Settle Backlog", "table/delete", Map.of("table", subject.changes(), "filter", owing()));
        } else {
            final String note = warehouse.literal(OWES + backlog);
            warehouse.write(
                    "Note Backlog",
                    "capture/note",
                    Map.of("changes", subject.changes(), "note", note, "columns", subject.captured()));
        }
    }

    /** The condition for such a row. */
    static String owing() {
        return "INCR_CHANGE LIKE '%s%%'".formatted(OWES);
    }

    private Backlog owed() {
        if (!blocksWriters()) {
            return Backlog.NONE;
        }
        return target
                .warehouse()
                .read("Read Backlog", "capture/notes", Map.of("changes", subject.changes(), "filter", owing()))
                .stream()
                .map(row -> Backlog.valueOf(row.text(0).substring(OWES.length())))
                .reduce(Backlog.NONE, Backlog::and);
    }

    @Override
    public String pending() {
        // A standard stream's other rows only name the NULL key.
        return subject.appendOnly()
                ? "(SELECT * FROM %s WHERE INCR_CHANGE = 'INSERT') AS pending".formatted(subject.changes())
                : subject.changes().toString();
    }

    @Override
    public boolean scansSource() {
        return capture.scansSource();
    }

    @Override
    public Optional<String> incomplete() {
        return subject.appendOnly() ? Optional.empty() : capture.incomplete();
    }

    @Override
    public Relation taken() {
        return capture.taken();
    }

    @Override
    public String sourceAsTaken() {
        return target.source().toString();
    }

    /** Every later change is captured, so a key that is read too new is read again. */
    @Override
    public String sourceAtOffset() {
        return target.source().toString();
    }

    @Override
    public List<Load> consume(final Function<LoadHooks, List<Load>> load) {
        return load.apply(new LoadHooks() {
            @Override
            public void before() {
                capture.take();
            }

            @Override
            public void after(final List<Load> loads) {
                capture.release();
            }
        });
    }
}
