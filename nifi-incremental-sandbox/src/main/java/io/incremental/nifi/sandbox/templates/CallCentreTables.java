package io.incremental.nifi.sandbox.templates;

import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.flow.Parameter;
import io.incremental.nifi.sandbox.flow.Tint;
import java.util.List;
import java.util.Map;

/** Bronze, silver and gold dynamic tables. The connections are their dependencies, for a deploy as for a refresh. */
public final class CallCentreTables implements Template {
    public static final String HOURLY = "Hourly";

    private static final int LEFT = 0;
    private static final int MIDDLE = 660;
    private static final int RIGHT = 1320;
    private static final int TOP_ROW = 380;
    private static final int JOIN_ROW = 640;
    private static final int BOTTOM_ROW = 900;
    private static final int CAPTION_HEIGHT = 40;
    private static final String BRONZE = "BRONZE.DT_CALL_CENTER";
    private static final String HISTORY = "SILVER.DT_CALL_CENTER";
    private static final String CURRENT = "SILVER.DT_CALL_CENTER_CURRENT";
    private static final String SALES = "SILVER.DT_CATALOG_SALES";
    private static final String GOLD_QUERY = """
            SELECT CC_CALL_CENTER_ID, CS_ITEM_ID, CS_ORDER_NUMBER, CC_NAME, CS_SOLD_TS, CC_CLASS, CS_QUANTITY,
                CS_NET_PROFIT
            FROM #{SILVER}.DT_CATALOG_SALES
            JOIN #{SILVER}.DT_CALL_CENTER_CURRENT ON CS_CALL_CENTER_ID = CC_CALL_CENTER_ID""";

    @Override
    public String title() {
        return "Call Centre Tables";
    }

    @Override
    public void draw(final Drawing flow) {
        flow.describe("Declares dynamic tables over the change log CALL_CENTER and the table CATALOG_SALES, joins"
                + " them, and tests that each order has one row. " + FIRST_STEPS);
        flow.parameters(
                new Parameter("SAMPLE", "SAMPLE", "The schema that holds CALL_CENTER and CATALOG_SALES."),
                new Parameter("BRONZE", "BRONZE", "The schema for the typed log and the run numbers. It must exist."),
                new Parameter("SILVER", "SILVER", "The schema for history and current rows. It must exist."),
                new Parameter("GOLD", "GOLD", "The schema for the joined table. It must exist."),
                new Parameter("Database File", null, "The DuckDB file. For another warehouse, replace the pool."));
        final Service pool = flow.service(
                "io.incremental.nifi.services.DuckDbConnectionPool",
                "Warehouse",
                Map.of("Database File", "#{Database File}"));
        new Graph(flow, pool).draw();
    }

    private record Graph(Drawing flow, Service pool) {
        void draw() {
            final Node sequence = stage("LoadSequence", "LOAD_SEQUENCE", new Point(MIDDLE, 100))
                    .set("Sequence Table", "#{BRONZE}.LOAD_SEQUENCE");
            flow.label(
                    "First: right-click, Run Once",
                    new Point(LEFT, -40 - CAPTION_HEIGHT - 4),
                    Node.WIDTH,
                    CAPTION_HEIGHT,
                    Tint.START);
            flow.chain(start(DEPLOY, -40).set("Phase", "Deploy").every("3650 days"), sequence);
            flow.chain(start(HOURLY, 130).cron("0 30 * * * ?"), sequence);
            final Node join = flow.processor("AwaitUpstream", "Both paths", new Point(MIDDLE, JOIN_ROW))
                    .set("Upstreams", CURRENT + ", " + SALES);
            callCentres(sequence, join);
            final Node sales = table(SALES, new Point(MIDDLE, TOP_ROW), "Silver: the sales")
                    .set("Source", "#{SAMPLE}.CATALOG_SALES");
            flow.chain(sequence, sales);
            flow.connect(sales, join, "success", "failure", "retry");
            final Node gold = table(
                            "GOLD.DT_SALES_BY_CALL_CENTER", new Point(MIDDLE, BOTTOM_ROW), "Gold: sales by call centre")
                    .set("Query", GOLD_QUERY);
            final Node test = stage("SqlTest", "One row per order", new Point(RIGHT, BOTTOM_ROW))
                    .set("Test", "Unique")
                    .set("Columns", "CS_ORDER_NUMBER");
            flow.chain(join, gold, test);
            final Node finish = finish();
            flow.connect(sequence, finish, "failure", "retry")
                    .via(new Point(finish.centre().x(), sequence.centre().y()));
            flow.connect(join, finish, "failure");
            flow.connect(gold, finish, "failure", "retry");
            flow.connect(test, finish, "success", "failure", "retry");
        }

        /** One line of three tables, so that the join gets one flow file from it wherever it fails. */
        private void callCentres(final Node sequence, final Node join) {
            final Node bronze = table(BRONZE, new Point(LEFT, TOP_ROW), "Bronze: every change, typed")
                    .set("Source", "#{SAMPLE}.CALL_CENTER")
                    .set("Columns", "CC_CALL_CENTER_ID, CC_NAME, CC_CLASS, CC_UPDATE_TS, CC_DML_TYPE")
                    .set("CC_UPDATE_TS", "CAST(CC_UPDATE_TS AS TIMESTAMP)");
            final Node history = versions(HISTORY, JOIN_ROW, "Silver: each version", "History");
            final Node current = versions(CURRENT, BOTTOM_ROW, "Silver: the newest version", "Current");
            flow.chain(sequence, bronze, history, current);
            flow.connect(bronze, join, "failure", "retry");
            flow.connect(history, join, "failure", "retry");
            flow.connect(current, join, "success", "failure", "retry");
        }

        private Node versions(final String name, final int row, final String caption, final String mode) {
            return table(name, new Point(LEFT, row), caption)
                    .set("Source", located(BRONZE))
                    .set("Mode", mode)
                    .set("Business Key", "CC_CALL_CENTER_ID")
                    .set("Version Columns", "CC_UPDATE_TS")
                    .set("Operation Column", "CC_DML_TYPE")
                    .set("Propagate Last Non-Delete", "true")
                    .set("CC_NAME", "UPPER(CC_NAME)")
                    .set("CC_CLASS", "UPPER(CC_CLASS)");
        }

        private Node table(final String name, final Point place, final String caption) {
            final Point beside = place.x() == LEFT
                    ? place.plus(-Node.WIDTH + 70, 45)
                    : place.y() == BOTTOM_ROW ? place.plus(0, Node.HEIGHT + 4) : place.plus(Node.WIDTH + 10, 45);
            flow.label(caption, beside, Node.WIDTH - 80, CAPTION_HEIGHT, Tint.TABLE);
            return stage("DynamicTable", name, place).set("Table Name", located(name));
        }

        private Node stage(final String type, final String name, final Point place) {
            return flow.processor(type, name, place)
                    .set("Connection Pool", pool.id())
                    .retrying();
        }

        private Node start(final String name, final int row) {
            return flow.processor("StartJob", name, new Point(LEFT, row))
                    .set("Job Name", "CALL_CENTRE_JOB")
                    .onPrimaryNode();
        }

        private Node finish() {
            final Node finish = flow.processor("FinishJob", "Finish", new Point(RIGHT, JOIN_ROW))
                    .set("Connection Pool", pool.id());
            flow.connect(finish, finish, "retry")
                    .via(finish.centre().plus(200, -160), finish.centre().plus(260, -140));
            for (final String result : List.of("success", "failure")) {
                final Point end = finish.centre().plus(520, "success".equals(result) ? -40 : 40);
                flow.connect(finish, flow.funnel(result, end.plus(0, -24)), result)
                        .via(end.plus(-180, 0))
                        .keepFor("7 days");
            }
            return finish;
        }

        private static String located(final String name) {
            return name.replaceFirst("^\\w+", "#{$0}");
        }
    }
}
