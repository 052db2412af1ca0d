package io.incremental.nifi.snowflake;

import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One row of a SHOW statement. */
record Shown(Map<String, String> fields) {
    static final Shown NOTHING = new Shown(Map.of());

    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T](\\d\\d:\\d\\d:\\d\\d)(?:\\.\\d+)? ?(Z|[+-]\\d\\d:?\\d\\d)");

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

    /** Whether the session's warehouse runs anyway. One that merely idles would be kept from suspending by a query. */
    static boolean warehouseIsBusy(final Warehouse warehouse) {
        return all(warehouse, warehouse.stage("Look Up Warehouse", "catalog/warehouses", Map.of())).stream()
                .filter(row ->
                        row.get("is_current").equals("Y") && row.get("state").equals("STARTED"))
                .anyMatch(row -> !row.get("running").matches("0?")
                        || row.get("auto_suspend").matches("0?|null"));
    }

    boolean exists() {
        return !fields.isEmpty();
    }

    String get(final String field) {
        return fields.getOrDefault(field, "");
    }

    /** Empty if the field is NULL, or if the session prints times in a format of its own. */
    Optional<Instant> time(final String field) {
        final Matcher parts = TIME.matcher(get(field));
        return parts.matches()
                ? Optional.of(LocalDateTime.parse(parts.group(1) + "T" + parts.group(2))
                        .toInstant(ZoneOffset.of(parts.group(3))))
                : Optional.empty();
    }
}
