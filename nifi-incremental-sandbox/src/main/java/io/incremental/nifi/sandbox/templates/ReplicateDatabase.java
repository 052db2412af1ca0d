package io.incremental.nifi.sandbox.templates;

import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.flow.Parameter;
import io.incremental.nifi.sandbox.flow.Tint;
import java.util.Map;

/** One ReplicateDatabase for a whole schema. It needs no Deploy, since a run creates the schema and its tables. */
public final class ReplicateDatabase implements Template {
    public static final String SCHEDULE = "Schedule";
    public static final String REPLICATE = "Replicate";

    private static final int COLUMN = 660;
    private static final int ROW = 300;

    @Override
    public String title() {
        return "Replicate Database";
    }

    @Override
    public void draw(final Drawing flow) {
        flow.describe("Keeps every table of a source's schema equal to its copy in the warehouse. For your own"
                + " database, replace the Source service and set the parameter SOURCE.");
        flow.parameters(
                new Parameter("SOURCE", "TPCH", "The source's schema."),
                new Parameter("RAW", "RAW", "The warehouse's schema for the copies. It is created if it is missing."),
                new Parameter(
                        "Source File", "tpch.duckdb", "The DuckDB file to read. For another source, replace the pool."),
                new Parameter("Database File", null, "The DuckDB file. For another warehouse, replace the pool."));
        final String type = "io.incremental.nifi.services.DuckDbConnectionPool";
        final Service source = flow.service(type, "Source", Map.of("Database File", "#{Source File}"));
        final Service pool = flow.service(type, "Warehouse", Map.of("Database File", "#{Database File}"));

        final Node schedule = flow.processor("StartJob", SCHEDULE, new Point(0, 0))
                .set("Job Name", "REPLICATE")
                .onPrimaryNode()
                .cron("0 0 * * * ?");
        final Node replicate = flow.processor("ReplicateDatabase", REPLICATE, new Point(COLUMN, 0))
                .set("Source Connection Pool", source.id())
                .set("Source Schema", "#{SOURCE}")
                .set("Connection Pool", pool.id())
                .set("Target Schema", "#{RAW}")
                .retrying();
        final Node finish =
                flow.processor("FinishJob", "Finish", new Point(COLUMN, ROW)).set("Connection Pool", pool.id());

        flow.chain(schedule, replicate);
        flow.connect(replicate, finish, "success", "failure", "retry");
        flow.connect(finish, finish, "retry")
                .via(finish.centre().plus(350, 20), finish.centre().plus(350, 40));
        flow.connect(finish, flow.funnel("success", finish.centre().plus(-224, 240)), "success")
                .keepFor("7 days");
        flow.connect(finish, flow.funnel("failure", finish.centre().plus(176, 240)), "failure")
                .keepFor("7 days");

        ExtractTables.caption(flow, schedule, "1. Hourly, or right-click, Run Once", Tint.START);
        ExtractTables.caption(flow, replicate, "2. Compare each table, and repair it", Tint.TABLE);
    }
}
