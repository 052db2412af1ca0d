package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.demo.Scenario;
import io.incremental.nifi.sandbox.flow.Drawing;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Saved flows, today's and earlier ones, against today's processors. */
class CompatibilityIT {
    /** Stands for the flows that users have saved, so it is never exported again. */
    private static final Path STORED_FLOW = Path.of("src/test/resources/format-1/flow.json");

    @TempDir
    Path folder;

    @Test
    void aStoredFlowStillOpensAndLoads() {
        try (ProcessGroup flow = SharedNiFi.canvas().importFlow(STORED_FLOW)) {
            final Warehouse warehouse = Engine.DUCKDB.attach(flow, folder);
            warehouse.execute("CREATE SCHEMA SAMPLE", "CREATE SCHEMA WORK", LineItems.createTable("SAMPLE.LINEITEM"));
            final long rows = new LineItems(0.001).load(warehouse, "SAMPLE.LINEITEM", line -> true);
            flow.startExceptSources();

            assertThat(flow.run("Schedule ALL").queue()).isEqualTo("success");
            assertThat(warehouse.count("WORK.PSTG_LINEITEM")).isPositive().isEqualTo(rows);
        }
    }

    /** An export lists every property of every processor, so this also fails when one is added or renamed. */
    @ParameterizedTest
    @MethodSource("io.incremental.nifi.sandbox.TemplatesIT#templates")
    void aCommittedTemplateIsWhatItsSourceDrawsToday(final Template template) {
        try (ProcessGroup group = SharedNiFi.canvas().createGroup(template.title())) {
            final Drawing flow = new Drawing(group);
            template.draw(flow);
            assertThat(template.file())
                    .as("Run scripts/regenerate")
                    .usingCharset("UTF-8")
                    .hasContent(flow.export());
        }
    }

    @Test
    void everyTemplateThatNeedsNoSnowflakeIsRunByAScenario() {
        assertThat(Scenario.all().stream().map(scenario -> scenario.template().name()))
                .containsAll(TemplatesIT.duckDbTemplates()
                        .map(template -> template.getPayload().name())
                        // It needs a mail server, so AlertsIT runs it.
                        .filter(name -> !name.equals("alerts"))
                        .toList());
    }
}
