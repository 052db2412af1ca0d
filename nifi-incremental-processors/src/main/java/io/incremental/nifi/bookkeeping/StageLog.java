package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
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
public record StageLog(RunContext context, Relation name) {
    /** The replay query returns this when the log is due to be pruned. A real result is empty, or JSON. */
    private static final String PRUNE = "PRUNE";

    public void prepare() {
        final Columns columns = new Layout(context.syntax())
                .text("RUN_ID", "STAGE_KEY", "STAGE_NAME", "STAGE_RESULT")
                .time("END_TS")
                .versioned();
        if (exists(columns)) {
            return;
        }
        context.define(name, () -> {
            new Tables(context).create("Create Stage Log", name, columns);
            new TableSql(context, name).index("RUN_ID", "END_TS");
        });
    }

    public void undeploy(final boolean evenWithRows) {
        if (exists(new Layout(context.syntax()).text("STAGE_KEY").columns())) {
            new Tables(context).undeploy(name, List.of(), evenWithRows);
        }
    }

    /** Does the work and logs it in one transaction, unless this run has done it. Returns the work's first result. */
    public String atomically(final String key, final String stage, final Supplier<String> work) {
        return context.inTransaction(() -> {
            // A lock per key, because one on the log would make all jobs' stages wait for each other.
            context.lockName("Lock Stage", Digest.of(context.run().id(), key), "a copy of itself to finish " + stage);
            return once(key, stage, work);
        });
    }

    /** For work that no transaction can hold. A crash between the work and its entry repeats the work. */
    public String once(final String key, final String stage, final Supplier<String> work) {
        final Map<String, Object> model = new HashMap<>(
                Map.of("log", name, "run", context.literal(context.run().id()), "key", context.literal(key)));
        final Retention retention = new Retention(context);
        model.put("cutoff", retention.cutoff(Retention.SLACK));
        final List<Row> found = context.readBack("Look For Replay", "stage-log/find", model);
        final List<Row> earlier =
                found.stream().filter(row -> !PRUNE.equals(row.text(0))).toList();
        if (!earlier.isEmpty()) {
            context.inform("This run has already done %s, so it was not sent again.".formatted(Failure.excerpt(stage)));
            return earlier.getFirst().text(0);
        }
        retention.requireRemembered(name, "RUN_ID = ''", "END_TS");
        final String result = work.get();
        model.putAll(Map.of(
                "stage", context.literal(stage),
                "result", context.literal(result),
                "now", context.clock().now(),
                "version", Layout.VERSION));
        context.write("Record Stage", "stage-log/insert", model);
        if (!found.isEmpty()) {
            context.inTransaction(() -> prune(retention.cutoff(Duration.ZERO)));
        }
        return result;
    }

    /** An entry with an empty run id says up to when the log has been pruned. It goes in first, in case of a crash. */
    private long prune(final String cutoff) {
        final String none = context.literal("");
        final Map<String, Object> horizon =
                new HashMap<>(Map.of("log", name, "now", cutoff, "version", Layout.VERSION));
        List.of("run", "key", "stage", "result").forEach(column -> horizon.put(column, none));
        context.write("Note Pruning", "stage-log/insert", horizon);
        final String filter = "END_TS < (SELECT MAX(END_TS) FROM %s WHERE RUN_ID = '')".formatted(name);
        return new TableSql(context, name).delete("Prune Stage Log", filter);
    }

    private boolean exists(final Columns needed) {
        final Description table = new Catalog(context, Lineage.NONE).describe(name);
        if (table.exists() && !needed.without(table.columns()).isEmpty()) {
            throw Failure.invalidSetting(
                    "Log Table names %s, which is not a log of stages.".formatted(name),
                    "Name a table that does not exist yet.");
        }
        return table.exists();
    }
}
