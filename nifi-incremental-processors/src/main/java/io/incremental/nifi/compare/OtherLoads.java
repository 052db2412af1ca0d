package io.incremental.nifi.compare;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Notices a load by anyone else between a comparison and its repair. That load may have read the source later, or have
 * added rows that the comparison found missing.
 */
final class OtherLoads {
    private static final String ENTRIES = "ROWS_READ IS NOT NULL";
    private static final Column TIME = new Column("LOAD_TS", "TIMESTAMP WITH TIME ZONE", Kind.TIMESTAMP_TZ);

    private final Warehouse warehouse;
    private final Relation table;
    private final Relation log;
    private final String attempt = UUID.randomUUID().toString();
    private final Optional<String> lastSeen;
    private int loads;

    /** Make it before the comparison. The log must exist. */
    OtherLoads(final Warehouse warehouse, final Relation table, final Relation log) {
        this.warehouse = warehouse;
        this.table = table;
        this.log = log;
        final String newest = warehouse.expressions().asText(TIME, "MAX(LOAD_TS)");
        this.lastSeen =
                warehouse
                        .readBack(
                                "Read Last Load",
                                "source/select",
                                Map.of("values", newest, "table", log, "filter", ENTRIES))
                        .stream()
                        .findFirst()
                        .map(row -> row.optional(0));
    }

    /** The key of one more load of ours. It is new on a replay, whose own comparison tells what is left to do. */
    String nextKey() {
        loads++;
        return attempt + "/" + loads;
    }

    /** Call it under the table's lock. */
    void requireNone() {
        final String others = "%s AND LOAD_KEY NOT LIKE %s%s"
                .formatted(
                        ENTRIES,
                        warehouse.literal(attempt + "/%"),
                        lastSeen.map(time ->
                                        " AND LOAD_TS > " + warehouse.dialect().literal(TIME, time))
                                .orElse(""));
        if (new Tables(warehouse).anyRowOnceWritten("Look For Other Loads", log.toString(), others)) {
            throw new Busy("a new comparison of %s, which another load has changed".formatted(table));
        }
    }
}
