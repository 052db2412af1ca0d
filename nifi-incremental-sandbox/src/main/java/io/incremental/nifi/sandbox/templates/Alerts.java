package io.incremental.nifi.sandbox.templates;

import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.canvas.Service;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.flow.Node;
import io.incremental.nifi.sandbox.flow.Parameter;
import io.incremental.nifi.sandbox.flow.Tint;
import java.util.List;
import java.util.Map;

/** A small job whose failures, and whose silence, go out by mail and to a webhook. */
public final class Alerts implements Template {
    public static final String HOURLY = "Hourly";
    public static final String WATCH = "Watch";

    private static final int COLUMN = 660;
    private static final int ROW = 330;
    private static final String STANDARD = "org.apache.nifi.processors.standard.";

    @Override
    public String title() {
        return "Alerts";
    }

    @Override
    public void draw(final Drawing flow) {
        flow.describe("Mails the report of a failed run, posts its error to a webhook, and does both when the job has"
                + " not succeeded in time. Put your own job in front of Finish,"
                + " or copy the rest behind your FinishJob.");
        flow.parameters(
                new Parameter("Table", "ORDERS", "The table that the sample job expects to hold rows."),
                new Parameter("Expected Every", "2 hours", "The longest time between two successes."),
                new Parameter("SMTP Host", "localhost", "The mail server. A login and TLS are properties of Mail."),
                new Parameter("SMTP Port", "25", "Its port."),
                new Parameter("Mail From", "nifi@localhost", "The sender."),
                new Parameter("Mail To", "root@localhost", "The recipients, with commas between them."),
                new Parameter("Webhook URL", "http://localhost:9000/alerts", "Takes a POST of JSON."),
                new Parameter("Database File", null, "The DuckDB file. For another warehouse, replace the pool."));
        final Service pool = flow.service(
                "io.incremental.nifi.services.DuckDbConnectionPool",
                "Warehouse",
                Map.of("Database File", "#{Database File}"));
        final Node start = flow.processor("StartJob", HOURLY, new Point(0, 0))
                .set("Job Name", "CHECK_JOB")
                .cron("0 0 * * * ?")
                .onPrimaryNode();
        final Node test = flow.processor("SqlTest", "Has Rows", new Point(COLUMN, 0))
                .set("Connection Pool", pool.id())
                .set("Query", "SELECT 'no rows' AS PROBLEM WHERE NOT EXISTS (SELECT 1 FROM #{Table})")
                .retrying();
        final Node finish = flow.processor("FinishJob", "Finish", new Point(COLUMN, ROW))
                .set("Connection Pool", pool.id())
                .set("Report Format", "HTML");
        final Node watch = flow.processor("WatchJob", WATCH, new Point(0, ROW))
                .set("Expected Every", "#{Expected Every}")
                .terminate("success");
        final Node alerts = flow.funnel("alerts", new Point(COLUMN - 180, 2 * ROW - 50));
        flow.chain(start, test);
        flow.connect(test, finish, "success", "failure", "retry");
        flow.connect(finish, finish, "retry")
                .via(finish.centre().plus(350, -10), finish.centre().plus(350, 10));
        flow.chain(finish, watch);
        flow.connect(finish, alerts, "failure");
        flow.connect(watch, alerts, "overdue");
        deliver(flow, alerts);
        ExtractTables.caption(flow, start, "Your job goes here", Tint.START);
        ExtractTables.caption(flow, watch, "Notice when it stops succeeding", Tint.NOTE);
    }

    /** No queue here pushes back, so a mail server that is down never holds up the job. */
    private static void deliver(final Drawing flow, final Node alerts) {
        final Node mail = flow.processor(STANDARD + "PutEmail", "Mail", new Point(0, 3 * ROW - 130))
                .set("SMTP Hostname", "#{SMTP Host}")
                .set("SMTP Port", "#{SMTP Port}")
                .set("SMTP Auth", "false")
                .set("From", "#{Mail From}")
                .set("To", "#{Mail To}")
                .set("Subject", "${incremental.job} ${incremental.status}")
                .set(
                        "Content Type",
                        "${mime.type:equals('text/html'):ifElse('text/html', 'text/plain')}; charset=UTF-8")
                .set("email-ff-content-as-message", "true")
                .set("input-character-set", "UTF-8")
                .retrying("failure")
                .terminate("success");
        final Node json = flow.processor(STANDARD + "AttributesToJSON", "As JSON", new Point(COLUMN, 3 * ROW - 130))
                .set(
                        "Attributes List",
                        "incremental.job,incremental.status,incremental.run.id,"
                                + "incremental.error.code,incremental.error")
                .set("Destination", "flowfile-content")
                .set("Include Core Attributes", "false")
                .terminate("failure");
        final Node post = flow.processor(STANDARD + "InvokeHTTP", "Webhook", new Point(COLUMN, 4 * ROW - 170))
                .set("HTTP Method", "POST")
                .set("HTTP URL", "#{Webhook URL}")
                .retrying("Retry", "Failure")
                .terminate("Original", "Response");
        final Node unsent = flow.funnel("unsent", new Point(151, 4 * ROW - 129));
        List.of(
                        flow.connect(alerts, mail),
                        flow.connect(alerts, json),
                        flow.connect(json, post, "success"),
                        flow.connect(mail, unsent, "failure"),
                        flow.connect(post, unsent, "Failure", "Retry", "No Retry"))
                .forEach(link -> link.keepFor("7 days"));
    }
}
