package io.incremental.nifi.sandbox.templates;

import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.flow.Parameter;
import io.incremental.nifi.sandbox.flow.Tint;
import java.util.Map;

/** A folder of CSV files into one table. A file that cannot be loaded goes back to disk, because queues expire. */
public final class LoadCsvFiles implements Template {
    public static final String CHECK = "Check";
    public static final String FILES = "Take Files";

    private static final int COLUMN = 660;
    private static final int ROW = 300;
    private static final String STANDARD = "org.apache.nifi.processors.standard.";

    @Override
    public String title() {
        return "Load CSV Files";
    }

    @Override
    public void draw(final Drawing flow) {
        flow.describe(
                "Loads each CSV file that arrives in a folder as one batch, once, and deletes it. Create the table"
                        + " first to choose its types; otherwise the files' values choose them.");
        flow.parameters(
                new Parameter(
                        "Folder", "inbox", "Where the files arrive. Those that fail go to its folder 'rejected'."),
                new Parameter("Table", "PAYMENTS", "The table to load."),
                new Parameter("Key", "", "The columns to merge on. Without them, rows are appended."),
                new Parameter("Database File", null, "The DuckDB file. For another warehouse, replace the pool."));
        final Service pool = flow.service(
                "io.incremental.nifi.services.DuckDbConnectionPool",
                "Warehouse",
                Map.of("Database File", "#{Database File}"));

        final Node files = flow.processor(STANDARD + "GetFile", FILES, new Point(0, ROW))
                .set("Input Directory", "${#{Folder}}")
                .set("File Filter", "(?i)[^.].*\\.[ct]sv(\\.gz)?")
                .set("Recurse Subdirectories", "false")
                .set("Minimum File Age", "10 sec")
                .every("10 sec")
                .onPrimaryNode();
        final Node check = flow.processor("StartJob", CHECK, new Point(COLUMN, 0))
                .set("Job Name", "LOAD_CSV")
                .set("Phase", "Deploy")
                .every("3650 days")
                .onPrimaryNode();
        final Node load = flow.processor("LoadRecords", "Load", new Point(COLUMN, ROW))
                .set("Connection Pool", pool.id())
                .set("Table Name", "#{Table}")
                .set("Business Key", "#{Key}")
                .retrying();
        final Node finish = flow.processor("FinishJob", "Finish", new Point(2 * COLUMN, ROW))
                .set("Connection Pool", pool.id());
        final Node reject = flow.processor(STANDARD + "PutFile", "Reject", new Point(COLUMN, 2 * ROW))
                .set("Directory", "#{Folder}/rejected/${uuid}");
        flow.chain(files, load, finish);
        flow.chain(check, load);
        flow.connect(load, reject, "failure", "retry");
        flow.connect(reject, reject, "failure")
                .via(reject.centre().plus(330, -10), reject.centre().plus(330, 10));
        flow.connect(finish, finish, "retry")
                .via(finish.centre().plus(-10, -170), finish.centre().plus(10, -170));
        flow.connect(finish, flow.funnel("success", finish.centre().plus(-174, 240)), "success")
                .keepFor("7 days");
        flow.connect(finish, flow.funnel("failure", finish.centre().plus(226, 240)), "failure")
                .keepFor("7 days");
        flow.connect(reject, flow.funnel("rejected", reject.centre().plus(-560, -24)), "success")
                .keepFor("7 days")
                .resource()
                .update(Map.of("name", "rejected"));

        ExtractTables.caption(flow, check, "Test the settings: right-click, Run Once", Tint.START);
        ExtractTables.caption(flow, files, "Take each file from the folder", Tint.START);
    }
}
