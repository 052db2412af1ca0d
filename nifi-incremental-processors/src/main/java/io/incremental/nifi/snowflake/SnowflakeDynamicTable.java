package io.incremental.nifi.snowflake;

import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.schedule.NativeRefresh;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Snowflake's own dynamic table. */
final class SnowflakeDynamicTable implements NativeRefresh {
    private static final Duration SHORTEST_LAG = Duration.ofMinutes(1);

    private final Warehouse warehouse;
    private final Relation table;
    private final RefreshPolicy policy;
    private final boolean exists;
    private final Shown found;

    SnowflakeDynamicTable(
            final Warehouse warehouse, final Relation table, final RefreshPolicy policy, final boolean exists) {
        this.warehouse = warehouse;
        this.table = table;
        this.policy = policy;
        this.exists = exists;
        this.found = exists ? show(warehouse, table) : Shown.NOTHING;
    }

    static Shown show(final Warehouse warehouse, final Relation table) {
        final String pattern = warehouse.literal(table.name().replace('\\', '_'));
        final Map<String, ?> model = Map.of("pattern", pattern, "schema", new Relation(table.qualifier()));
        return Shown.of(warehouse, warehouse.stage("Show Dynamic Table", "dynamic/show", model), table);
    }

    @Override
    public boolean fitsMethod() {
        return found.exists()
                && (policy.method() == RefreshPolicy.Method.AUTO
                        || found.get("refresh_mode").equals(policy.method().name()));
    }

    @Override
    public void alter(final String clusterKey) {
        final String lag = found.get("target_lag");
        if (policy.age().isEmpty()
                ? !lag.equalsIgnoreCase("DOWNSTREAM")
                : !policy.age().equals(Durations.parse(lag))) {
            set("Change Target Lag", "TARGET_LAG = " + lag());
        }
        chosenWarehouse()
                .filter(name -> !name.equals(unquoted(found.get("warehouse"))))
                .ifPresent(name -> set("Change Warehouse", "WAREHOUSE = " + Syntax.quote(name)));
        final String clustered = found.get("cluster_by").replaceFirst("(?is)^\\s*(?:LINEAR)?\\s*\\((.*)\\)\\s*$", "$1");
        if (!bare(clustered).equalsIgnoreCase(bare(clusterKey))) {
            warehouse.write("Change Cluster Key", "dynamic/cluster", Map.of("table", table, "cluster", clusterKey));
        }
        report(found);
    }

    @Override
    public long create(final String query, final String clusterKey, final ViewStamp stamp) {
        final Map<String, ?> model = Map.of(
                "table",
                table,
                "lag",
                lag(),
                "cluster",
                clusterKey,
                "replacing",
                exists,
                "warehouse",
                Syntax.quote(chosenWarehouse().orElseGet(this::usualWarehouse)),
                "mode",
                policy.method().name(),
                "initialize",
                policy.fillOnCreate() ? "ON_CREATE" : "ON_SCHEDULE",
                "comment",
                warehouse.literal(Json.write(stamp)),
                "query",
                query);
        warehouse.write("Create Dynamic Table", "dynamic/create", model);
        final Shown created = warehouse.onWritten(() -> show(warehouse, table), () -> Shown.NOTHING);
        if (created.exists()) {
            report(created);
        }
        return rows(created);
    }

    /** Snowflake counts an update as a delete and an insert. */
    @Override
    public RowCounts refresh() {
        final String answer =
                warehouse.readBack("Refresh Dynamic Table", "dynamic/refresh", Map.of("table", table)).stream()
                        .flatMap(row -> row.values().stream())
                        .map(String::valueOf)
                        .collect(Collectors.joining(" "));
        final long inserted = statistic(answer, "insertedRows");
        return new RowCounts(inserted, inserted, 0, statistic(answer, "deletedRows"), 0);
    }

    @Override
    public void undeploy(final boolean evenWithRows) {
        if (!evenWithRows && rows(found) > 0) {
            warehouse.warn(("%s holds rows, so Undeploy kept it, and Snowflake goes on refreshing it."
                            + " Set Drop Table With Rows to true to drop it.")
                    .formatted(table));
        } else if (exists) {
            warehouse.write("Drop Dynamic Table", "dynamic/drop", Map.of("table", table));
        }
    }

    /** The target lag as SQL, in its largest whole unit. */
    private String lag() {
        if (policy.age().isEmpty()) {
            return "DOWNSTREAM";
        }
        final Duration length = policy.age().get();
        if (length.compareTo(SHORTEST_LAG) < 0) {
            throw Failure.invalidSetting(
                    "Target Lag is %d seconds, and Snowflake's shortest is 1 minute.".formatted(length.toSeconds()),
                    "Raise it, or clear it so that every run refreshes the table.");
        }
        final ChronoUnit unit = Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
                .filter(candidate -> length.truncatedTo(candidate).equals(length))
                .findFirst()
                .orElse(ChronoUnit.SECONDS);
        return "'%d %s'"
                .formatted(length.dividedBy(unit.getDuration()), unit.name().toLowerCase(Locale.ROOT));
    }

    private Optional<String> chosenWarehouse() {
        return Optional.ofNullable(policy.warehouse()).map(name -> name.fold(warehouse.syntax()));
    }

    private String usualWarehouse() {
        return Optional.of(found.get("warehouse"))
                .filter(name -> !name.isEmpty())
                .or(() -> Shown.currentWarehouse(warehouse))
                .map(SnowflakeDynamicTable::unquoted)
                .orElseThrow(() -> Failure.invalidSetting(
                        "The connection has no warehouse that could refresh %s.".formatted(table),
                        "Set Refresh Warehouse."));
    }

    private void report(final Shown shown) {
        final Journal journal = warehouse.journal();
        final String mode = shown.get("refresh_mode");
        final String reason = shown.get("refresh_mode_reason").strip();
        final String text = "Snowflake refreshes %s in the mode %s.%s"
                .formatted(table, mode, reason.isEmpty() ? "" : " Its reason: " + reason.replaceFirst("\\.?$", "."));
        if (mode.equals("FULL") && policy.method() == RefreshPolicy.Method.AUTO) {
            journal.warn(text + " Set Refresh Mode to Incremental to refuse that, or to Full to accept it.");
        } else {
            journal.inform(text);
        }
        if (shown.get("scheduling_state").equals("SUSPENDED") && policy.lag() != null) {
            journal.warn(
                    "%s is suspended, so it is falling behind. Resume it with ALTER DYNAMIC TABLE.".formatted(table));
        }
    }

    private static long rows(final Shown shown) {
        return shown.get("rows").isEmpty() ? 0 : Long.parseLong(shown.get("rows"));
    }

    private void set(final String stage, final String setting) {
        warehouse.write(stage, "dynamic/alter", Map.of("table", table, "setting", setting));
    }

    private static long statistic(final String answer, final String name) {
        final Matcher value =
                Pattern.compile('"' + name + "\"\\s*:\\s*(\\d{1,18})").matcher(answer);
        return value.find() ? Long.parseLong(value.group(1)) : 0;
    }

    private static String unquoted(final String name) {
        return name.startsWith("\"") ? Identifier.parse(name).text() : name;
    }

    private static String bare(final String columns) {
        return columns.replaceAll("[\\s\"]", "");
    }
}
