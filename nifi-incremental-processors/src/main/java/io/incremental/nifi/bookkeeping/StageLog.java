package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The users' stages that runs have completed, so that a replayed flow file does not send them again. */
public record StageLog(Warehouse warehouse, Relation name) {
    /** The replay query returns this when the log is due to be pruned. A real result is empty, or JSON. */
    private static final String PRUNE = "PRUNE";

    public void prepare() {
        final Columns columns = new Layout(warehouse.syntax())
                .text("RUN_ID", "STAGE_KEY", "STAGE_NAME", "STAGE_RESULT")
                .time("END_TS")
                .versioned();
        if (exists(columns)) {
            return;
        }
        warehouse.define(name, () -> {
            new Tables(warehouse).create("Create Stage Log", name, columns);
            new TableSql(warehouse, name).index("RUN_ID", "END_TS");
        });
    }

    public void undeploy(final boolean evenWithRows) {
        if (exists(new Layout(warehouse.syntax()).text("STAGE_KEY").columns())) {
            new Tables(warehouse).undeploy(name, List.of(), evenWithRows);
        }
    }

    /** Does the work and logs it in one transaction, unless this run has done it. Returns the work's first result. */
    public String atomically(final String key, final String stage, final Supplier<String> work) {
        return warehouse.inTransaction(() -> {
            // A lock per key, because one on the log would make all jobs' stages wait for each other.
            warehouse.lockName(
                    "Lock Stage", Digest.of(warehouse.run().id(), key), "a copy of itself to finish " + stage);
            return once(key, stage, work);
        });
    }

    /** For work that no transaction can hold. A crash between the work and its entry repeats the work. */
    public String once(final String key, final String stage, final Supplier<String> work) {
        final Map<String, Object> model = new HashMap<>(
                Map.of("log", name, "run", warehouse.literal(warehouse.run().id()), "key", warehouse.literal(key)));
        final Retention retention = new Retention(warehouse);
        model.put("cutoff", retention.cutoff(Retention.SLACK));
        final List<Row> found = warehouse.readBack("Look For Replay", "stage-log/find", model);
        final List<Row> earlier =
                found.stream().filter(row -> !PRUNE.equals(row.text(0))).toList();
        if (!earlier.isEmpty()) {
            warehouse
                    .journal()
                    .inform("This run has already done %s, so it was not sent again."
                            .formatted(Failure.excerpt(stage)));
            return earlier.getFirst().text(0);
        }
        retention.requireRemembered(name, "RUN_ID = ''", "END_TS");
        final String result = work.get();
        model.putAll(Map.of(
                "stage", warehouse.literal(stage),
                "result", warehouse.literal(result),
                "now", warehouse.dialect().clock().now(),
                "version", Layout.VERSION));
        warehouse.write("Record Stage", "stage-log/insert", model);
        if (!found.isEmpty()) {
            warehouse.inTransaction(() -> prune(retention.cutoff(Duration.ZERO)));
        }
        return result;
    }

    /** An entry with an empty run id says up to when the log has been pruned. It goes in first, in case of a crash. */
    private long prune(final String cutoff) {
        final String none = warehouse.literal("");
        final Map<String, Object> horizon =
                new HashMap<>(Map.of("log", name, "now", cutoff, "version", Layout.VERSION));
        List.of("run", "key", "stage", "result").forEach(column -> horizon.put(column, none));
        warehouse.write("Note Pruning", "stage-log/insert", horizon);
        final String filter = "END_TS < (SELECT MAX(END_TS) FROM %s WHERE RUN_ID = '')".formatted(name);
        return new TableSql(warehouse, name).delete("Prune Stage Log", filter);
    }

    private boolean exists(final Columns needed) {
        final Description table = new Catalog(warehouse, Lineage.NONE).describe(name);
        if (table.exists() && !needed.without(table.columns()).isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "Log Table names %s, which is not a log of stages.".formatted(name),
                    "Name a table that does not exist yet.");
        }
        return table.exists();
    }
}
