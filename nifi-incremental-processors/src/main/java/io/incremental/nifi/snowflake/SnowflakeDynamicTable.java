package io.incremental.nifi.snowflake;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.schedule.NativeRefresh;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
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

    /** The errors after which only a rebuild helps, as when the source's history ends after the last refresh. */
    private static final Pattern STALE = Pattern.compile("(?i)time travel data is not available|\\bis stale\\b"
            + "|has been missing for the time range|outside the data retention period"
            + "|can no longer be refreshed incrementally|must use full refresh|Invalid DT_ROW_ID");

    /** The digest of a table that is being altered. */
    private static final String UNFINISHED = "unfinished";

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
                        || found.get("refresh_mode").equals("FULL") == (policy.method() == RefreshPolicy.Method.FULL));
    }

    @Override
    public void alter(final Declared declared) {
        if (policy.method() != RefreshPolicy.Method.AUTO
                && !found.get("refresh_mode").equals(mode())) {
            // Between INCREMENTAL and ADAPTIVE, this rebuilds neither the table nor those that read it.
            redefine("Change Refresh Mode", declared, protection());
            showAgain();
            return;
        }
        final String lag = found.get("target_lag");
        final boolean disabled = found.get("scheduler").equals("DISABLE");
        if (standsAlone(declared)) {
            if (!disabled) {
                set("Disable Scheduler", "SCHEDULER = DISABLE");
            }
        } else if (disabled) {
            set("Enable Scheduler", "TARGET_LAG = %s SCHEDULER = ENABLE".formatted(lag()));
        } else if (policy.age().isEmpty()
                ? !lag.equalsIgnoreCase("DOWNSTREAM")
                : !policy.age().equals(Durations.parse(lag))) {
            set("Change Target Lag", "TARGET_LAG = " + lag());
        }
        chosenWarehouse()
                .filter(name -> !name.equals(unquoted(found.get("warehouse"))))
                .ifPresent(name -> set("Change Warehouse", "WAREHOUSE = " + Syntax.quote(name)));
        final String clustered = found.get("cluster_by").replaceFirst("(?is)^\\s*(?:LINEAR)?\\s*\\((.*)\\)\\s*$", "$1");
        if (!bare(clustered).equalsIgnoreCase(bare(declared.clusterKey()))) {
            warehouse.write(
                    "Change Cluster Key", "dynamic/cluster", Map.of("table", table, "cluster", declared.clusterKey()));
        }
        report(found);
    }

    @Override
    public long create(final Declared declared) {
        final Optional<Protection> guarded =
                exists ? Optional.of(protection()).filter(Protection::forbidsReplacing) : Optional.empty();
        if (guarded.isEmpty()) {
            return replace(declared, policy.fillOnCreate());
        }
        final Protection protection = guarded.get();
        if (policy.isTransient() && !protection.is("TRANSIENT")) {
            throw protection.refusal(table, "a table cannot be altered to be transient.");
        }
        protection.requireColumnsKept(
                warehouse, table, () -> new Catalog(warehouse, Lineage.NONE).shape(declared.query()));
        // CREATE OR ALTER can fail halfway, and a new comment beside the old query would pass for a finished change.
        final Declared unfinished = new Declared(
                declared.query(), declared.clusterKey(), ViewStamp.ofDefinition(UNFINISHED), declared.inputs());
        try {
            redefine("Create Dynamic Table", unfinished, protection);
        } catch (final StageFailure e) {
            throw e.fault() == Fault.OTHER ? protection.refusal(table, e) : e;
        }
        set("Record Definition", "COMMENT = " + comment(declared));
        if (policy.fillOnCreate()) {
            sendRefresh();
        }
        return rows(showAgain());
    }

    @Override
    public RowCounts refresh(final Declared declared) {
        try {
            return sendRefresh();
        } catch (final StageFailure e) {
            if (STALE.matcher(String.valueOf(e.getMessage())).find()) {
                return rebuildStale(declared);
            }
            throw e;
        }
    }

    @Override
    public RowCounts requireRefreshed(final Declared declared, final boolean computing) {
        final RefreshReport report = new RefreshReport(warehouse, table, found);
        warehouse.inform(report.age());
        final Optional<RefreshReport.Failed> failed = report.lastFailure(policy.age(), computing);
        if (failed.isEmpty()) {
            return RowCounts.ZERO;
        }
        if (failed.get().own() && STALE.matcher(failed.get().text()).find()) {
            return rebuildStale(declared);
        }
        throw new Failure(
                ErrorCode.STATEMENT_FAILED,
                report.age() + " " + failed.get().text(),
                "Correct the cause. Runs fail until a refresh has succeeded: ALTER DYNAMIC TABLE ... REFRESH makes one"
                        + " at once, and ALTER DYNAMIC TABLE ... RESUME ends a suspension.");
    }

    private RowCounts rebuildStale(final Declared declared) {
        final Protection protection = protection();
        if (protection.forbidsReplacing()) {
            throw protection.refusal(table, "it can no longer be refreshed from its sources' changes.");
        }
        warehouse.warn(
                "%s can no longer be refreshed from its sources' changes, so it is rebuilt in full.".formatted(table));
        final long rows = replace(declared, true);
        return new RowCounts(rows, rows, 0, 0, 0);
    }

    private long replace(final Declared declared, final boolean fill) {
        warehouse.write("Create Dynamic Table", "dynamic/create", model(declared, policy.isTransient(), fill));
        return rows(showAgain());
    }

    /** Neither TRANSIENT nor INITIALIZE can be altered, so both are given as the table has them. */
    private void redefine(final String stage, final Declared declared, final Protection held) {
        warehouse.write(
                stage,
                "dynamic/redefine",
                model(
                        declared,
                        held.is("TRANSIENT"),
                        held.words().stream().noneMatch(word -> word.contains("ON_SCHEDULE"))));
    }

    private Map<String, ?> model(final Declared declared, final boolean isTransient, final boolean fill) {
        return Map.ofEntries(
                Map.entry("table", table),
                Map.entry("kind", isTransient ? "TRANSIENT DYNAMIC TABLE" : "DYNAMIC TABLE"),
                Map.entry("lag", lag()),
                Map.entry("scheduled", !standsAlone(declared)),
                Map.entry("cluster", declared.clusterKey()),
                Map.entry("replacing", exists),
                Map.entry("warehouse", Syntax.quote(chosenWarehouse().orElseGet(this::usualWarehouse))),
                Map.entry("mode", mode()),
                Map.entry("initialize", fill ? "ON_CREATE" : "ON_SCHEDULE"),
                Map.entry("comment", comment(declared)),
                Map.entry("query", declared.query()));
    }

    /**
     * Whether only runs refresh the table. Without the scheduler, a refresh does not reach the dynamic tables that it
     * reads, so it keeps the scheduler if one of them may count on that. A view may hide one.
     */
    private boolean standsAlone(final Declared declared) {
        return policy.lag() == null
                && declared.inputs().stream().filter(Description::exists).allMatch(input -> {
                    if (input.state() == Description.State.VIEW) {
                        return false;
                    }
                    final Shown upstream = show(warehouse, input.name());
                    return !upstream.exists() || upstream.get("scheduler").equals("DISABLE");
                });
    }

    private String comment(final Declared declared) {
        return warehouse.literal(Json.write(declared.stamp()));
    }

    private String mode() {
        return policy.adaptive() ? "ADAPTIVE" : policy.method().name();
    }

    private Protection protection() {
        return Protection.of(warehouse, "DYNAMIC_TABLE", List.of(table)).getFirst();
    }

    private Shown showAgain() {
        final Shown now = warehouse.onWritten(() -> show(warehouse, table), () -> Shown.NOTHING);
        if (now.exists()) {
            report(now);
        }
        return now;
    }

    /** Snowflake counts an update as a delete and an insert. */
    private RowCounts sendRefresh() {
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

    /** The refresh history calls insertedRows numInsertedRows, so either name is taken. */
    private static long statistic(final String answer, final String name) {
        final Matcher value = Pattern.compile("(?i)\"(?:num)?" + name + "\"\\s*:\\s*(\\d{1,18})")
                .matcher(answer);
        return value.find() ? Long.parseLong(value.group(1)) : 0;
    }

    private static String unquoted(final String name) {
        return name.startsWith("\"") ? Identifier.parse(name).text() : name;
    }

    private static String bare(final String columns) {
        return columns.replaceAll("[\\s\"]", "");
    }
}
