package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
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
 * For a load with neither key nor window. It remembers the rows that it last read of each branch. While the source
 * still has all of those, only the others are new. If it has lost some, it was either edited or filled again. A table
 * on PostgreSQL or DuckDB can show which by its rows' system columns; for any other source, the user has to say.
 */
final class Deliveries implements Recall {
    private static final int SHAPE_LENGTH = 8;

    private final Warehouse warehouse;
    private final LoadTables tables;
    private final Batch batch;
    private final LoadRequest request;
    private final Relation name;
    private final String feed;
    private final String fingerprint;
    private final String shape;
    private final String suffix;
    private String witnesses = "";
    private SourceChange verdict = SourceChange.UNKNOWN;

    private Deliveries(
            final Warehouse warehouse, final LoadTables tables, final LoadPlan plan, final LoadRequest request) {
        this.warehouse = warehouse;
        this.tables = tables;
        this.batch = plan.batch();
        this.request = request;
        this.name = tables.delivered().name();
        this.feed = warehouse.literal(String.join(".", tables.source().name().identity()));
        this.fingerprint = warehouse.dialect().ranges().fingerprint(plan.identity());
        this.shape = warehouse.literal(Digest.of(plan.identity().toString()).substring(0, SHAPE_LENGTH));
        this.suffix = batch.suffix().map("COALESCE(%s, '')"::formatted).orElse("''");
    }

    static Optional<Recall> of(
            final Warehouse warehouse, final LoadTables tables, final LoadPlan plan, final LoadRequest request) {
        return request.window() == null
                        && plan.key().isEmpty()
                        && !plan.identity().isEmpty()
                        && tables.source().exists()
                ? Optional.of(new Deliveries(warehouse, tables, plan, request))
                : Optional.empty();
    }

    @Override
    public void defineTables() {
        if (!tables.delivered().exists()) {
            warehouse.write("Create Side Table", "delivery/create", Map.of("delivered", name));
        }
    }

    /** The witnesses are read before the rows, so a refill in between only makes the next run compare their values. */
    @Override
    public void beforeReading() {
        final Relation source = tables.source().name();
        final Map<String, ?> model =
                Map.of("delivered", name, "feed", feed, "source", source, "name", warehouse.literal(source.toString()));
        if (hasWitnesses(model)) {
            final Row row = warehouse
                    .read("Look For A Refill", "delivery/witness", model)
                    .getFirst();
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
        final SourceChange declared = request.rules().sourceChange();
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
                    case UNKNOWN -> Action.UNSURE;
                });
        warehouse.write("Skip Delivered Rows", "delivery/skip", model);
    }

    @Override
    public void remember(final ChangeSet changes, final Tally tally) {
        final List<String> branches = Stream.concat(
                        tally.lines().stream().map(Tally.Line::suffix), request.feed().branches().stream())
                .distinct()
                .toList();
        if (tally.lines().isEmpty()) {
            forget(
                    batch.suffix().isPresent()
                                    && !warehouse
                                            .run()
                                            .parameters()
                                            .selection()
                                            .suffixes()
                                            .isEmpty()
                            ? isIn(warehouse.run().parameters().selection().suffixes())
                            : "TRUE");
        } else {
            final Map<String, Object> model = model(changes);
            model.put("branches", isIn(branches));
            model.put(
                    "goneWitness", witnesses.isEmpty() ? "BRANCH IS NULL" : "WITNESS NOT IN (%s)".formatted(witnesses));
            warehouse.write("Forget Gone Rows", "delivery/delete", model);
            warehouse.write("Remember Delivery", "delivery/insert", model);
            if (!witnesses.isEmpty()) {
                warehouse.write("Remember Witnesses", "delivery/insert-witnesses", model);
            }
        }
    }

    /** Post-SQL often empties a landing table. */
    @Override
    public void store() {
        if (request.hasHooks()) {
            forget("NOT EXISTS (SELECT 1 FROM %s)".formatted(tables.source().name()));
        }
    }

    /** Only a stored table has them. A warehouse that also lists other things as tables has a query to tell. */
    private boolean hasWitnesses(final Map<String, ?> model) {
        return tables.source().state() == Description.State.TABLE
                && warehouse.offers("delivery/witness")
                && warehouse
                        .dialect()
                        .expressions()
                        .rowAddress(tables.source().columns())
                        .isPresent()
                && (!warehouse.offers("delivery/stored")
                        || !warehouse.read("Look Up", "delivery/stored", model).isEmpty());
    }

    private boolean lacksColumns() {
        final Columns unfilled = tables.table().columns().without(batch.columns());
        return !unfilled.without(unfilled.with(
                        SystemColumn.LOAD_SEQUENCE.in(unfilled).stream().toList()))
                .isEmpty();
    }

    private String isIn(final List<String> branches) {
        return branches.stream().map(warehouse::literal).collect(Collectors.joining(", ", "BRANCH IN (", ")"));
    }

    private void forget(final String filter) {
        warehouse.write(
                "Forget Delivery",
                "table/delete",
                Map.of("table", name, "filter", "FEED = %s AND %s".formatted(feed, filter)));
    }

    private Map<String, Object> model(final ChangeSet changes) {
        return new HashMap<>(Map.of(
                "delivered",
                name,
                "feed",
                feed,
                "changes",
                changes.scratch(),
                "fingerprint",
                fingerprint,
                "shape",
                shape,
                "suffix",
                suffix,
                "witnesses",
                witnesses));
    }
}
