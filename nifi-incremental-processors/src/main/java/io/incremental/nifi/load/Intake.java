package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Concurrency;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings rows in from outside the warehouse. Those that must be compared with the table go to a scratch table, which is
 * the load's source. Those that are certain to be new go straight into the table, which saves two copies and a sort.
 */
final class Intake {
    private final RunContext context;
    private final LoadRequest request;
    private final LoadPlan plan;
    private final Supply supply;
    private final Optional<PartialRows> partial;
    private @Nullable LongSupplier certain;
    /** Holds all the rows, if they were read before the transaction of a warehouse that has one writer. */
    private @Nullable Relation ahead;

    private @Nullable String readAt;
    private String certainRows = "TRUE";

    Intake(final RunContext context, final LoadRequest request, final LoadPlan plan, final Supply supply) {
        this.context = context;
        this.request = request;
        this.plan = plan;
        this.supply = supply;
        this.partial = supply.isPartial() ? Optional.of(new PartialRows(context, plan, supply)) : Optional.empty();
    }

    <T> T withScratch(final Supplier<T> work) {
        context.write(
                "Create Scratch Table", "intake/create", Map.of("stage", request.source(), "columns", staged().list()));
        partial.ifPresent(PartialRows::define);
        final Stage drop = context.stage("Drop Scratch Table", "changes/drop", Map.of("scratch", request.source()));
        return context.thenDrop(List.of(drop), work);
    }

    /** Whether other tables' loads would have to wait while the source is read inside the transaction. */
    boolean wouldHoldWriter() {
        return supply.isRemote() && Concurrency.of(context.dialect()).hasOneWriter();
    }

    /** Reads every row into a scratch table of its own, and then does the work. No transaction may be open. */
    <T> T withRowsAhead(final Supplier<T> work) {
        final Relation table = context.scratch(request.table(), "READ_ROWS");
        context.write(
                "Create Scratch Table",
                "intake/create",
                Map.of("stage", table, "columns", supply.columns().list()));
        try {
            readClock();
            new BulkWriter(context, table, supply.columns(), null).write(supply.rows());
            ahead = table;
            return work.get();
        } finally {
            context.tidyUp(context.stage("Drop Scratch Table", "changes/drop", Map.of("scratch", table)));
        }
    }

    /** Copies every row before the lock is taken, on a warehouse whose bulk load would end a transaction. */
    void copyAhead() {
        if (!context.dialect().transactionalDdl()) {
            readClock();
            copy(supply.rows());
        }
    }

    private void readClock() {
        final Column now = new Column("INCR_NOW", "", Kind.TIMESTAMP_TZ);
        final Map<String, ?> model = Map.of(
                "text", context.expressions().asText(now, now.name()),
                "now", context.clock().now());
        context.readBack("Read Clock", "intake/clock", model).forEach(row -> readAt = row.text(0));
    }

    /** The instant, as SQL, at which the reading of the source began, if that was before the lock. */
    Optional<String> readAt() {
        return Optional.ofNullable(readAt)
                .map(time -> "CAST(%s AS TIMESTAMP WITH TIME ZONE)".formatted(context.literal(time)));
    }

    /**
     * Rows that were read before the lock would bring back those that ReconcileDeletes has deleted since. Without a
     * watermark to order them, they would also undo a load that has read the source later.
     */
    void requireFresh(final LoadLog log) {
        if (readAt().filter(time -> log.wasOvertakenSince(time, request.window() == null && supply.isRemote()))
                .isPresent()) {
            throw new Busy(
                    "a new read of the source, because rows of %s were changed meanwhile".formatted(request.table()));
        }
    }

    /** Runs under the table's lock, so no other load can add one of the rows that count as certainly new. */
    void copyUncertain() {
        if (!context.dialect().transactionalDdl()) {
            return;
        }
        final boolean plain = plan.takesAsTheyAre(supply.columns()) && takesBulkRows();
        final boolean keyless = plan.key().isEmpty();
        final Relation staged = ahead;
        if ((plain && keyless && request.window() == null && plan.mirror().isEmpty())
                || (plain && (keyless || supply.isUniqueBy(plan.key())) && isEmpty())) {
            certain = staged == null
                    ? straightIn(supply.rows())
                    : () -> move(staged, request.table(), "TRUE", sequence());
            return;
        }
        final Optional<String> highest = plain && keyless ? plan.counts().highestHeld() : Optional.empty();
        highest.ifPresent(value -> certainRows = WarehouseRanges.sql(
                        context.dialect(), plan.batch().watermark().orElseThrow())
                .after(value));
        if (staged == null) {
            final Optional<Supply.Split> split = highest.flatMap(supply::splitAt);
            certain = split.map(Supply.Split::past).map(this::straightIn).orElse(null);
            copy(split.map(Supply.Split::upTo).orElseGet(supply::rows));
        } else if (highest.isPresent()) {
            certain = () -> move(staged, request.table(), certainRows, sequence());
            move(staged, request.source(), "NOT COALESCE(%s, FALSE)".formatted(certainRows), null);
        } else {
            move(staged, request.source(), "TRUE", null);
        }
    }

    boolean hasCertainRows() {
        return certain != null;
    }

    void complete() {
        partial.ifPresent(PartialRows::complete);
    }

    /** A copy of the table's rows with the incoming keys, if one is made. It is filled when the rows are completed. */
    Optional<ChangeSet> heldRows() {
        return partial.flatMap(PartialRows::copy);
    }

    /** Returns the number of rows that went straight into the table. */
    long writeCertain() {
        return certain == null ? 0 : certain.getAsLong();
    }

    /** The condition for those rows, in the table. */
    String certainRows() {
        return certainRows;
    }

    private LongSupplier straightIn(final RowSource rows) {
        return () -> new BulkWriter(context, request.table(), plan.batch().columns(), sequence()).write(rows);
    }

    private long move(final Relation from, final Relation to, final String filter, final @Nullable Long sequence) {
        return new TableSql(context, to).copy("Move Rows", from, supply.columns(), filter, sequence);
    }

    private @Nullable Long sequence() {
        final RunNumber ticket = context.run().ticket();
        return ticket == null || !plan.numbered() ? null : ticket.number();
    }

    private void copy(final RowSource rows) {
        new BulkWriter(context, request.source(), staged(), null).write(rows);
    }

    private Columns staged() {
        return partial.map(PartialRows::staged).orElseGet(supply::columns);
    }

    private boolean takesBulkRows() {
        return plan.createsTable()
                || !context.offers("intake/obstacle")
                || context.read(
                                "Look For Row Security",
                                "intake/obstacle",
                                Map.of("name", context.literal(request.table().toString())))
                        .isEmpty();
    }

    /** A dry run has not created the table. */
    private boolean isEmpty() {
        return context.onWritten(() -> false, plan::createsTable) || !new Tables(context).hasRows(request.table());
    }
}
