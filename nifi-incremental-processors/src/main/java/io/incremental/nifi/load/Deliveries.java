package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The memory of a load with neither key nor window: the rows that it last read of each branch. While the source still
 * has all of those, only the others are new. If it has lost some, it was either edited or filled again. Witnesses can
 * show which: values from the source's system columns, such as the ids of the transactions that wrote its rows. Where
 * there are none, the user has to say.
 */
final class Deliveries implements Recall {
    private static final int SHAPE_LENGTH = 8;

    private final RunContext context;
    private final LoadTables tables;
    private final Batch batch;
    private final LoadRequest request;
    private final Relation name;
    private final String feed;
    private final boolean corrected;
    private final Map<String, String> values;
    private final Optional<String> reloaded;
    private String witnesses = "";
    private SourceChange verdict = SourceChange.UNKNOWN;

    Deliveries(final RunContext context, final LoadPlan plan) {
        this.context = context;
        this.tables = plan.tables();
        this.batch = plan.batch();
        this.reloaded = plan.reload().map(reload -> reload.scope().inRange());
        this.request = plan.request();
        this.corrected = plan.rows().following().corrected();
        this.name = tables.delivered().name();
        this.feed = context.literal(String.join(".", tables.source().name().identity()));
        this.values = Map.of(
                "delivered", name.toString(),
                "feed", feed,
                "fingerprint", context.ranges().fingerprint(plan.identity()),
                "shape", context.literal(Digest.of(plan.identity().toString()).substring(0, SHAPE_LENGTH)),
                "suffix", batch.suffix().map("COALESCE(%s, '')"::formatted).orElse("''"));
    }

    @Override
    public void defineTables() {
        if (!tables.delivered().exists()) {
            context.write("Create Bookkeeping Table", "delivery/create", Map.of("delivered", name));
        }
    }

    /** The witnesses are read before the rows, so a refill in between only makes the next run compare their values. */
    @Override
    public void beforeReading() {
        final Relation source = tables.source().name();
        final Map<String, ?> model =
                Map.of("delivered", name, "feed", feed, "source", source, "name", context.literal(source.toString()));
        if (hasWitnesses(model)) {
            final Row row =
                    context.read("Look For A Refill", "delivery/witness", model).getFirst();
            witnesses = row.text(0);
            verdict = SourceChange.valueOf(row.text(1));
        }
    }

    /** An empty source ends the last delivery, so that must be stored too. */
    @Override
    public boolean isIdle() {
        return false;
    }

    @Override
    public void review(final ChangeSet changes) {
        final SourceChange set = request.rules().sourceChange();
        final SourceChange declared = set == SourceChange.UNKNOWN && corrected ? SourceChange.EDITED : set;
        if (verdict == SourceChange.REFILLED && declared != SourceChange.EDITED) {
            return;
        }
        final Map<String, Object> model = model(changes);
        // Pre-SQL may have made room for the rows, so then only those that the table still holds count.
        model.put("held", request.hasHooks() ? tables.table().name() : "");
        model.put("wider", lacksColumns() ? tables.table().name() : "");
        model.put(
                "kept",
                switch (verdict == SourceChange.EDITED ? verdict : declared) {
                    case EDITED -> Action.SKIP;
                    case REFILLED -> Action.INSERT;
                    // Whoever reloads a part of the source takes the rest for the rows that were loaded.
                    case UNKNOWN -> reloaded.isPresent() ? Action.SKIP : Action.UNSURE;
                });
        context.write("Skip Delivered Rows", "delivery/skip", model);
        reloaded.ifPresent(rows ->
                new TableSql(context, changes.scratch()).update("Take Reloaded Rows", "INCR_ACTION = 'INSERT'", rows));
    }

    @Override
    public void remember(final ChangeSet changes, final Tally tally) {
        if (tally.lines().isEmpty()) {
            final List<String> selected = context.run().parameters().selection().suffixes();
            // Nothing tells which branches another run's selection shows.
            if (!request.feed().partial() || !selected.isEmpty()) {
                forget(batch.suffix().isPresent() && !selected.isEmpty() ? isIn(selected.stream()) : "TRUE");
            }
            return;
        }
        final Stream<String> read = tally.lines().stream().map(Tally.Line::suffix);
        final Map<String, Object> model = model(changes);
        model.put("branches", isIn(Stream.concat(read, request.feed().branches().stream())));
        model.put("witnesses", witnesses);
        model.put("goneWitness", witnesses.isEmpty() ? "BRANCH IS NULL" : "WITNESS NOT IN (%s)".formatted(witnesses));
        context.write("Forget Gone Rows", "delivery/delete", model);
        context.write("Remember Delivery", "delivery/insert", model);
        if (!witnesses.isEmpty()) {
            context.write("Remember Witnesses", "delivery/insert-witnesses", model);
        }
    }

    /** Post-SQL often empties a landing table. */
    @Override
    public void afterHooks() {
        if (request.hasHooks()) {
            forget(TableSql.isEmpty(tables.source().name()));
        }
    }

    /**
     * The table's rows that the last delivery brought, as a query in parentheses. Empty unless all of them are found by
     * these columns.
     */
    Optional<String> stillHeld(final Columns identity) {
        final String rows = context.render(
                "delivery/held",
                Map.of(
                        "table",
                        tables.table().name(),
                        "delivered",
                        name,
                        "feed",
                        feed,
                        "fingerprint",
                        context.ranges().fingerprint(identity)));
        final String complete =
                "FOUND = (SELECT COALESCE(SUM(COPIES), 0) FROM %s WHERE FEED = %s)".formatted(name, feed);
        return Optional.of("(\n%s\n)".formatted(rows))
                .filter(held -> new Tables(context)
                        .anyRowOnceWritten(
                                "Look For Delivered Rows",
                                "(SELECT COUNT(*) AS FOUND FROM %s AS held) AS counted".formatted(held),
                                complete));
    }

    /** Only a stored table has them. A warehouse that also lists other things as tables has a query to tell. */
    private boolean hasWitnesses(final Map<String, ?> model) {
        return tables.source().state() == Description.State.TABLE
                && context.offers("delivery/witness")
                && context.expressions().rowAddress(tables.source().columns()).isPresent()
                && (!context.offers("delivery/stored")
                        || !context.read("Look Up", "delivery/stored", model).isEmpty());
    }

    /** Whether the table has a column that the source has lost. */
    private boolean lacksColumns() {
        final Column sequence = SystemColumn.LOAD_SEQUENCE.column(context.syntax());
        return !tables.table()
                .columns()
                .without(batch.columns())
                .without(sequence)
                .isEmpty();
    }

    private String isIn(final Stream<String> branches) {
        return branches.distinct().map(context::literal).collect(Collectors.joining(", ", "BRANCH IN (", ")"));
    }

    private void forget(final String filter) {
        new TableSql(context, name).delete("Forget Delivery", "FEED = %s AND %s".formatted(feed, filter));
    }

    private Map<String, Object> model(final ChangeSet changes) {
        final Map<String, Object> model = new HashMap<>(values);
        model.put("changes", changes.scratch());
        return model;
    }
}
