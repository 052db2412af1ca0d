package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** A source of TPC-H lines with a change time, and a job that loads it. */
final class ChangingLines {
    static final String KEY = "L_ORDERKEY, L_LINENUMBER";
    static final String JOB = "load";

    private static final int HIGHEST_ORDER_KEY = 6_000_000;

    private final Workbench bench;
    private final double scale;
    private int changes;

    ChangingLines(Workbench bench, double scale) throws IOException {
        this.bench = bench;
        this.scale = scale;
        Path rows = Files.createTempFile("lineitem", ".csv");
        new LineItems(scale).write(rows, line -> true);
        // PostgreSQL's server reads the file, and may run as another user.
        rows.toFile().setReadable(true, false);
        bench.sql(
                LineItems.createTable("generated"),
                "COPY generated FROM '" + rows + "' (FORMAT csv)",
                "CREATE TABLE src AS SELECT *, TIMESTAMP '2020-01-01' + L_ORDERKEY * INTERVAL '1 second' AS CHANGED_AT FROM generated",
                "DROP TABLE generated");
        Files.delete(rows);
        if (bench.engine() == Engine.POSTGRESQL) {
            bench.sql("CREATE INDEX ON src (CHANGED_AT)", "ANALYZE src");
        }
    }

    /** Draws the six-processor pipeline, with any more settings for its window, and times its first load. */
    double load(String job, String table, boolean history, String... window) {
        String[] settings = Stream.concat(
                        Stream.of(
                                "View Name",
                                table + "_inc",
                                "Persistent Table",
                                table,
                                "Watermark Column",
                                "CHANGED_AT"),
                        Arrays.stream(window))
                .toArray(String[]::new);
        bench.job(
                job,
                bench.processor("LoadSequence"),
                bench.processor("RunView", "View Name", table + "_rv", "Sources", "src"),
                bench.processor("IncrementalLoad", settings),
                bench.processor(
                        "PersistentStage", "Table Name", table, "Business Key", KEY, "Keep History", "" + history));
        FlowFile first = bench.run(job);
        System.out.println(Workbench.profile(first));
        settle();
        return Workbench.millis(first);
    }

    /**
     * Changes the quantity, price and change time of one line in so many, among the newest share of the orders. Returns
     * the literal that they are all after.
     */
    String change(int oneIn, double share) {
        changes++;
        String day = "TIMESTAMP '2021-01-01' + INTERVAL '" + changes + " days'";
        bench.sql("UPDATE src SET L_QUANTITY = L_QUANTITY + 1, L_EXTENDEDPRICE = L_EXTENDEDPRICE + 1,"
                + " CHANGED_AT = " + day + " + L_ORDERKEY * INTERVAL '1 millisecond'"
                + " WHERE L_ORDERKEY > " + Math.round(HIGHEST_ORDER_KEY * scale * (1 - share))
                + " AND (L_PARTKEY + L_SUPPKEY + L_ORDERKEY) % " + oneIn + " = " + changes % oneIn);
        if (bench.engine() == Engine.POSTGRESQL) {
            ((Warehouse.Visit<Boolean>)
                            connection -> connection.createStatement().execute("ANALYZE src (CHANGED_AT)"))
                    .at(bench.url());
        }
        return day;
    }

    /** Adds a newer version of one line in so many, as a change log would. */
    void addVersions(int oneIn) {
        bench.sql("INSERT INTO src SELECT " + LineItems.COLUMNS.replace("L_EXTENDEDPRICE", "L_EXTENDEDPRICE + 1")
                + ", CHANGED_AT + INTERVAL '1 year' FROM src"
                + " WHERE (L_PARTKEY + L_SUPPKEY + L_ORDERKEY) % " + oneIn + " = 0");
    }

    /** Does now what the server would otherwise do in the middle of a measurement. */
    void settle() {
        if (bench.engine() == Engine.POSTGRESQL) {
            ((Warehouse.Visit<Boolean>) connection -> {
                        connection.createStatement().execute("VACUUM");
                        return connection.createStatement().execute("CHECKPOINT");
                    })
                    .at(bench.url());
        }
    }

    void requireLoaded(String rows) {
        String sums = "SELECT COUNT(*), SUM(L_QUANTITY), SUM(L_EXTENDEDPRICE), MAX(CHANGED_AT) FROM ";
        bench.requireNone(sums + "src EXCEPT " + sums + rows);
    }
}
