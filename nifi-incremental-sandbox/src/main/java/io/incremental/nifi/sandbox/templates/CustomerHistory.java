package io.incremental.nifi.sandbox.templates;

import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Tint;

/** Type 2 history from a change log, which is read in the order of arrival and applied in the order of events. */
public final class CustomerHistory implements Template {
    public static final String HOURLY = "Hourly";

    private static final String TABLE = "#{WORK}.CUSTOMER_HISTORY";

    @Override
    public String title() {
        return "Customer History";
    }

    @Override
    public void draw(final Drawing flow) {
        flow.describe("Turns the change log CUSTOMER_CHANGES into CUSTOMER_HISTORY, a row for each version of a"
                + " customer. The log has C_CUSTKEY, OPERATION (I, U or D), CHANGED_AT (when it happened), RECEIVED_AT"
                + " (when it reached the log) and any other columns. " + FIRST_STEPS);
        final Ring ring = new Ring(flow, Ring.duckDb(flow, "the change log, CUSTOMER_CHANGES"), "CUSTOMER_JOB");
        ring.start(HOURLY, "Hourly: new changes").cron("0 15 * * * ?");

        ring.view("IncrementalLoad", "INC_CUSTOMER", "Keep newly received changes")
                .set("Source", "#{SAMPLE}.CUSTOMER_CHANGES")
                .set("Persistent Table", TABLE)
                .set("Watermark Column", "RECEIVED_AT");
        ring.stage("PersistentStage", "CUSTOMER_HISTORY", "Keep history by time of change", Tint.TABLE)
                .set("Table Name", TABLE)
                .set("Business Key", "C_CUSTKEY")
                .set("Version Columns", "CHANGED_AT")
                .set("Operation Column", "OPERATION")
                .set("Keep History", "true");
        ring.close();
    }
}
