package io.incremental.nifi.snowflake;

import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One row of a SHOW statement. */
record Shown(Map<String, String> fields) {
    static final Shown NOTHING = new Shown(Map.of());

    static List<Shown> all(final Warehouse warehouse, final Stage show) {
        return warehouse.executor().ask(show).asParameters().stream()
                .map(Shown::new)
                .toList();
    }

    /** The object's own row, because SHOW can only narrow its list by a pattern. */
    static Shown of(final Warehouse warehouse, final Stage show, final Relation object) {
        return all(warehouse, show).stream()
                .filter(row -> row.get("name").equals(object.name()))
                .findFirst()
                .orElse(NOTHING);
    }

    /** The session's virtual warehouse, if it has one. */
    static Optional<String> currentWarehouse(final Warehouse warehouse) {
        return Optional.ofNullable(warehouse
                .read("Find Warehouse", "catalog/warehouse", Map.of())
                .getFirst()
                .optional(0));
    }

    boolean exists() {
        return !fields.isEmpty();
    }

    String get(final String field) {
        return fields.getOrDefault(field, "");
    }
}
