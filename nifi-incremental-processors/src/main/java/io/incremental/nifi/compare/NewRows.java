package io.incremental.nifi.compare;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bookkeeping.TableWrite;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Concurrency;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.SystemColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A load of rows that the table is known to lack. They need no classifying, so they go straight in. */
final class NewRows implements TableWrite.Steps {
    private final RunContext context;
    private final Staging staging;
    private final Copy copy;
    private final OtherLoads others;
    private final LongConsumer afterwards;
    private LongSupplier insert = () -> 0;

    /** What comes afterwards is given the number of rows, and shares the transaction. */
    NewRows(
            final RunContext context,
            final Staging staging,
            final Copy copy,
            final OtherLoads others,
            final LongConsumer afterwards) {
        this.context = context;
        this.staging = staging;
        this.copy = copy;
        this.others = others;
        this.afterwards = afterwards;
    }

    /** Whether the table takes the source's rows as they are. A deleted row that comes back has to be found first. */
    static boolean suit(final RunContext context, final Original original, final Copy copy) {
        final boolean obstacle = context.offers("intake/obstacle")
                && !context.read(
                                "Look For Row Security",
                                "intake/obstacle",
                                Map.of("name", context.literal(copy.name().toString())))
                        .isEmpty();
        return !obstacle
                && !copy.keepsHistory()
                && copy.hasSourceTypes()
                && (original.key().isEmpty() || original.enforcesKey())
                && !(copy.flagsDeletes()
                        && new Tables(context)
                                .anyRow("Look For Deleted Rows", copy.name().toString(), "NOT (" + copy.live() + ")"));
    }

    /** Loads the source's rows that pass the filter. They skip the scratch table where that holds up no other table. */
    List<Load> load(final String filter) {
        final RunNumber ticket = context.run().ticket();
        final Long sequence = ticket == null
                        || SystemColumn.LOAD_SEQUENCE.in(copy.sourceColumns()).isPresent()
                ? null
                : ticket.number();
        final TableWrite write = new TableWrite(context, log(), others.nextKey());
        if (Concurrency.readsInTransaction(context.dialect()) && !copy.flagsDeletes()) {
            insert = () -> staging.original().copy(filter, copy.name(), sequence);
            return write.once(this);
        }
        insert = () -> insertStaged(sequence);
        return staging.withRows(filter, rows -> write.once(this));
    }

    @Override
    public Optional<LoadLog.Setup> setup() {
        return Optional.of(new LoadLog.Setup(staging.original().key().names(), List.of(), null));
    }

    @Override
    public TableWrite.Result write() {
        others.requireNone();
        final long rows = insert.getAsLong();
        afterwards.accept(rows);
        final Load load = new Load(copy.name().toString(), "", null, null, new RowCounts(rows, rows, 0, 0, 0));
        return new TableWrite.Result(List.of(load), true, Optional.of(log().lockedAt()), List.of());
    }

    private long insertStaged(final @Nullable Long sequence) {
        final Map<Column, String> own = new LinkedHashMap<>();
        if (sequence != null) {
            own.put(SystemColumn.LOAD_SEQUENCE.column(context.syntax()), sequence.toString());
        }
        if (copy.flagsDeletes()) {
            own.put(SystemColumn.IS_DELETED.column(context.syntax()), "FALSE");
        }
        final Columns written = copy.sourceColumns().plus(copy.sourceColumns().with(List.copyOf(own.keySet())));
        final String query = "SELECT %s FROM %s"
                .formatted(written.join(", ", column -> own.getOrDefault(column, column.toString())), staging.name());
        return context.executor().write(new TableSql(context, copy.name()).inserting("Insert Rows", written, query));
    }

    private LoadLog log() {
        return new LoadLog(context, copy.name());
    }
}
