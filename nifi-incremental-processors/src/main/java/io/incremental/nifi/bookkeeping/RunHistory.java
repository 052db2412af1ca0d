package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.run.RunSummary;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.sql.Statement;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table of finished runs, each with its report. It is in the warehouse, so that every node sees the same. */
public record RunHistory(Warehouse warehouse, Relation name) {
    /** Names the history after its sequence table. */
    public static final String ROLE = "HISTORY";

    public static final String DEFAULT_NAME = "RUN__HISTORY";
    public static final int RUNS_PER_JOB = 10_000;

    private static final String STAGE = "Record Run";

    /**
     * Adds the run, or replaces its row.
     *
     * @param resent whether someone sent the run again. Otherwise one path's success must not hide another's failure
     * @param prunes whether old runs go too
     */
    public void record(final Report report, final boolean resent, final boolean prunes) {
        try {
            merge(report, resent, prunes);
        } catch (final StageFailure e) {
            if (e.fault() != Fault.MISSING_OBJECT) {
                throw e;
            }
            warehouse.journal().forgetLastStage();
            create();
            merge(report, resent, false);
        }
    }

    /** Newest first. */
    public List<RunSummary> summaries(final String job, final Optional<Instant> before, final int limit) {
        return read(
                        "SUMMARY",
                        job,
                        before.map(time -> "START_TS < " + instant(time.toString()))
                                .orElse("TRUE"),
                        limit)
                .flatMap(json -> Json.read(json, RunSummary.class).stream())
                .toList();
    }

    public Optional<Report> report(final String job, final String runId) {
        return reports(job, "RUN_ID = " + warehouse.literal(runId), 1).stream().findFirst();
    }

    /** The newest runs, and the last one that succeeded if that is older. */
    public List<Report> latest(final String job, final int limit) {
        final List<Report> newest = reports(job, "TRUE", limit);
        return newest.size() < limit || newest.stream().anyMatch(report -> report.status() == RunStatus.SUCCESS)
                ? newest
                : Stream.concat(newest.stream(), reports(job, "STATUS = 'SUCCESS'", 1).stream())
                        .toList();
    }

    public List<Report> withSchemaChanges(final String job, final int limit) {
        return reports(job, "SCHEMA_CHANGES > 0", limit);
    }

    private List<Report> reports(final String job, final String filter, final int limit) {
        return read("REPORT", job, filter, limit)
                .flatMap(packed -> PackedReport.read(packed).stream())
                .toList();
    }

    /** A table that Undeploy has dropped has no runs. */
    private Stream<String> read(final String column, final String job, final String filter, final int limit) {
        final Map<String, ?> model = Map.of(
                "table", name, "column", column, "job", warehouse.literal(job), "filter", filter, "limit", limit);
        try {
            return warehouse.read("Read History", "runs/read", model).stream().map(row -> row.text(0));
        } catch (final StageFailure e) {
            if (e.fault() == Fault.MISSING_OBJECT) {
                return Stream.of();
            }
            throw e;
        }
    }

    /** The run's report lists this statement, so it is listed without the report that it stores. */
    private void merge(final Report report, final boolean resent, final boolean prunes) {
        final Map<String, Object> model = new HashMap<>(Map.of(
                "table", name,
                "run", warehouse.literal(report.runId()),
                "job", warehouse.literal(report.job()),
                "status", warehouse.literal(report.status().name()),
                "start", instant(report.startedAt()),
                "now", warehouse.clock().now(),
                "changes",
                        report.steps().stream()
                                .mapToInt(step -> step.schemaChanges().size())
                                .sum(),
                "replaces", resent || report.status() != RunStatus.SUCCESS ? "TRUE" : "t.STATUS = 'SUCCESS'",
                "version", Layout.VERSION));
        model.putAll(Map.of(
                "prunes",
                prunes,
                "kept",
                RUNS_PER_JOB,
                "cutoff",
                warehouse.clock().ago(Retention.LENGTH),
                "summary",
                "'...'",
                "report",
                "'...'"));
        final Stage listed = warehouse.stage(STAGE, "runs/record", model);
        model.put("summary", warehouse.literal(Json.write(RunSummary.of(report))));
        model.put("report", warehouse.literal(PackedReport.of(report)));
        final Stage sent = warehouse.stage(STAGE, "runs/record", model);
        warehouse.executor().write(listed, (connection, cancellation) -> {
            try (Statement statement = cancellation.statement(connection)) {
                warehouse.executor().execute(statement, sent, cancellation);
                return 1;
            }
        });
    }

    private void create() {
        final Columns columns = new Layout(warehouse.syntax())
                .text("RUN_ID", "JOB_NAME", "STATUS")
                .time("START_TS", "END_TS")
                .number("SCHEMA_CHANGES")
                .text("SUMMARY", "REPORT")
                .versioned();
        warehouse.define(name, () -> {
            new Tables(warehouse).create("Create History Table", name, columns);
            new TableSql(warehouse, name).index("RUN_ID", "JOB_NAME, START_TS");
        });
    }

    private String instant(final String text) {
        return "CAST(%s AS %s)".formatted(warehouse.literal(text), Layout.TIME);
    }
}
