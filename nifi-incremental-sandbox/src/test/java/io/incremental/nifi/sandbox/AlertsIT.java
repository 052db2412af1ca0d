package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.junit5.GreenMailExtension;
import com.icegreen.greenmail.util.ServerSetupTest;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.rest.RestClient;
import io.incremental.nifi.sandbox.templates.Alerts;
import io.incremental.nifi.testing.Receiver;
import jakarta.mail.internet.MimeMessage;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AlertsIT {
    @RegisterExtension
    static final GreenMailExtension SMTP = new GreenMailExtension(ServerSetupTest.SMTP.dynamicPort());

    @TempDir
    Path folder;

    @Test
    void mailsAndPostsAFailureAndThenTheJobsSilence() throws Exception {
        try (Receiver webhook = new Receiver();
                Receiver lineage = new Receiver();
                ProcessGroup flow = SharedNiFi.canvas().importFlow(new Alerts().file())) {
            flow.setParameters(Map.of(
                    "Table",
                    "\"<b>Grüße</b>\"",
                    "SMTP Host",
                    "127.0.0.1",
                    "SMTP Port",
                    String.valueOf(SMTP.getSmtp().getPort()),
                    "Webhook URL",
                    webhook.url().toString()));
            flow.processor("Finish")
                    .setProperties(Map.of("OpenLineage URL", lineage.url().toString()));
            Engine.DUCKDB.attach(flow, folder);
            flow.startExceptSources();

            flow.processor(Alerts.HOURLY).runOnce();
            Wait.until(
                    "the alerts",
                    () -> SMTP.getReceivedMessages().length == 1
                            && webhook.bodies().size() == 1);

            MimeMessage mail = SMTP.getReceivedMessages()[0];
            assertThat(mail.getSubject()).isEqualTo("CHECK_JOB FAILED");
            assertThat(mail.getContentType()).startsWith("text/html");
            assertThat((String) mail.getContent())
                    .contains("MISSING_OBJECT", "Timeline", "&#60;b&#62;Gr&#252;&#223;e")
                    .doesNotContain("<b>Gr");
            JsonNode posted = RestClient.parse(webhook.bodies().getFirst());
            assertThat(posted.path("incremental.status").asText()).isEqualTo("FAILED");
            assertThat(posted.path("incremental.error").asText()).contains("<b>Grüße</b>");
            Wait.until("the lineage events", () -> lineage.bodies().size() == 2);
            assertThat(lineage.bodies().getLast()).contains("\"FAIL\"", "CHECK_JOB");

            flow.processor(Alerts.WATCH).stop();
            flow.processor(Alerts.WATCH).setProperties(Map.of("Expected Every", "1 sec"));
            flow.processor(Alerts.WATCH).start();
            Wait.until(
                    "the overdue alerts",
                    () -> SMTP.getReceivedMessages().length > 1
                            && webhook.bodies().size() > 1);

            assertThat(SMTP.getReceivedMessages()[1].getSubject()).contains("OVERDUE");
            assertThat((String) SMTP.getReceivedMessages()[1].getContent()).contains("No job has succeeded");
            assertThat(webhook.bodies().get(1)).contains("OVERDUE");
            assertThat(flow.bulletins()).anyMatch(bulletin -> bulletin.source().equals(Alerts.WATCH));
        }
    }
}
