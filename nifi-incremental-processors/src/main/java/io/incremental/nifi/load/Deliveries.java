package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * For a load with neither key nor window. It remembers the rows that it last read of each branch. While the source
 * still has all of those, only the others are new. Otherwise the source has been filled again, and every row is. A
 * table on PostgreSQL or DuckDB also shows by its rows' system columns that it was filled again with the same values.
 */
final class Deliveries implements Recall {
    private final Warehouse warehouse;
    private final LoadTables tables;
    private final Batch batch;
    private final boolean hooked;
    private final Relation name;
    private final String feed;
    private final String fingerprint;
    private final String suffix;
    private String witnesses = "";
    private String verdict = "";

    private Deliveries(final Warehouse warehouse, final LoadTables tables, final LoadPlan plan, final boolean hooked) {
        this.warehouse = warehouse;
        this.tables = tables;
        this.batch = plan.batch();
        this.hooked = hooked;
        this.name = tables.delivered().name();
        this.feed = warehouse.literal(String.join(".", tables.source().name().identity()));
        this.fingerprint = new Ranges(warehouse.syntax()).fingerprint(plan.identity());
        this.suffix = batch.suffix().map("COALESCE(%s, '')"::formatted).orElse("''");
    }

    static Relation nameFor(final Syntax syntax, final Relation table) {
        return table.companion(syntax, "DELIVERED");
    }

    static Optional<Recall> of(
            final Warehouse warehouse, final LoadTables tables, final LoadPlan plan, final LoadRequest request) {
        return request.window() == null
                        && plan.key().isEmpty()
                        && !plan.identity().isEmpty()
                        && tables.source().exists()
                ? Optional.of(
                        new Deliveries(warehouse, tables, plan, !request.hooks().equals(LoadHooks.NONE)))
                : Optional.empty();
    }

    @Override
    public void defineTables() {
        if (!tables.delivered().exists()) {
            warehouse.write("Create Side Table", "delivery/create", Map.of("delivered", name));
        }
    }

    /** The marks are read before the rows, so a refill in between only makes the next run compare their values. */
    @Override
    public void beforeReading() {
        if (hasSystemColumns() && !warehouse.run().dryRun()) {
            final Row row = warehouse
                    .read(
                            "Look For A Refill",
                            "delivery/witness",
                            Map.of(
                                    "delivered",
                                    name,
                                    "feed",
                                    feed,
                                    "source",
                                    tables.source().name()))
                    .getFirst();
            witnesses = row.text(0);
            verdict = row.text(1);
        }
    }

    /** An empty source ends the last delivery, so that must be stored too. */
    @Override
    public boolean isIdle() {
        return false;
    }

    @Override
    public void review(final ChangeSet changes) {
        final Map<String, Object> model = model(changes);
        // Pre-SQL may have made room for the rows, so then only those that the table still holds count.
        model.put("held", hooked ? tables.table().name() : "");
        model.put("same", verdict.equals("SAME"));
        if (!verdict.equals("REFILLED")) {
            warehouse.write("Skip Delivered Rows", "delivery/skip", model);
        }
    }

    @Override
    public void remember(final ChangeSet changes, final Tally tally) {
        final List<String> branches =
                tally.lines().stream().map(Tally.Line::suffix).distinct().toList();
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
            forget("(BRANCH IS NULL OR %s)".formatted(isIn(branches)));
            warehouse.write("Remember Delivery", "delivery/insert", model(changes));
            if (!witnesses.isEmpty()) {
                warehouse.write("Remember Witnesses", "delivery/insert-witnesses", model(changes));
            }
        }
    }

    /** Post-SQL often empties a landing table. */
    @Override
    public void store() {
        if (hooked) {
            forget("NOT EXISTS (SELECT 1 FROM %s)".formatted(tables.source().name()));
        }
    }

    /** A materialized view is written anew by each refresh, and a foreign table has none. */
    private boolean hasSystemColumns() {
        return tables.source().state() == Description.State.TABLE
                && warehouse.dialect().rowAddress(tables.source().columns()).isPresent()
                && (!warehouse.dialect().has(Trait.BOUND_VIEWS)
                        || !warehouse
                                .read(
                                        "Look Up",
                                        "delivery/stored",
                                        Map.of(
                                                "name",
                                                warehouse.literal(
                                                        tables.source().name().toString())))
                                .isEmpty());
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
                "suffix",
                suffix,
                "witnesses",
                witnesses));
    }
}
