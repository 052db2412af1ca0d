package io.incremental.nifi.openlineage;

import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.run.StepOutcome;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.utils.DatasetIdentifier;
import io.openlineage.client.utils.jdbc.JdbcDatasetUtils;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;

/**
 * A finished run as OpenLineage events. Each table or view is made by a job of its own under the run's job: in one
 * event, every output would seem to come from every input.
 */
final class LineageEvents {
    private static final OpenLineage MODEL = new OpenLineage(URI.create("urn:io.incremental.nifi"));

    private final String namespace;
    private final Report report;
    private final UUID runId;

    LineageEvents(final String namespace, final Report report) {
        this.namespace = namespace;
        this.report = report;
        this.runId = report.runId().matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")
                ? UUID.fromString(report.runId())
                : idOf(report.runId());
    }

    List<OpenLineage.RunEvent> all() {
        final List<OpenLineage.RunEvent> events = new ArrayList<>();
        final RunError error = report.error();
        final OpenLineage.RunFacetsBuilder facets = MODEL.newRunFacetsBuilder();
        events.add(event(
                        OpenLineage.RunEvent.EventType.START,
                        Instant.parse(report.startedAt()),
                        report.job(),
                        MODEL.newRun(runId, facets.build()))
                .build());
        report.steps().forEach(step -> step.links().forEach(link -> events.addAll(eventsOf(step, link))));
        if (error != null) {
            facets.errorMessage(MODEL.newErrorMessageRunFacetBuilder()
                    .message(error.message())
                    .programmingLanguage("SQL")
                    .build());
        }
        events.add(event(
                        report.status() == RunStatus.SUCCESS
                                ? OpenLineage.RunEvent.EventType.COMPLETE
                                : OpenLineage.RunEvent.EventType.FAIL,
                        Instant.parse(Objects.requireNonNullElse(report.endedAt(), report.startedAt())),
                        report.job(),
                        MODEL.newRun(runId, facets.build()))
                .build());
        return events;
    }

    private List<OpenLineage.RunEvent> eventsOf(final StepOutcome step, final StepOutcome.Link link) {
        final DatasetIdentifier made = identify(link.output());
        final String job = String.join(".", report.job(), step.type(), made.getName());
        final OpenLineage.ParentRunFacet parent = MODEL.newParentRunFacetBuilder()
                .run(MODEL.newParentRunFacetRunBuilder().runId(runId).build())
                .job(MODEL.newParentRunFacetJobBuilder()
                        .namespace(namespace)
                        .name(report.job())
                        .build())
                .build();
        final OpenLineage.Run run = MODEL.newRun(
                idOf(runId + job + step.startedAt()),
                MODEL.newRunFacetsBuilder().parent(parent).build());
        final List<OpenLineage.InputDataset> inputs = link.inputs().stream()
                .map(LineageEvents::identify)
                .map(input -> MODEL.newInputDatasetBuilder()
                        .namespace(input.getNamespace())
                        .name(input.getName())
                        .build())
                .toList();
        final OpenLineage.OutputDatasetBuilder output =
                MODEL.newOutputDatasetBuilder().namespace(made.getNamespace()).name(made.getName());
        final Instant start = Instant.parse(step.startedAt());
        final OpenLineage.RunEvent started = event(OpenLineage.RunEvent.EventType.START, start, job, run)
                .inputs(inputs)
                .outputs(List.of(output.build()))
                .build();
        if (step.links().size() == 1 && !step.rows().equals(RowCounts.ZERO)) {
            output.outputFacets(MODEL.newOutputDatasetOutputFacetsBuilder()
                    .outputStatistics(MODEL.newOutputStatisticsOutputDatasetFacetBuilder()
                            .rowCount(step.rows().changed())
                            .build())
                    .build());
        }
        return List.of(
                started,
                event(OpenLineage.RunEvent.EventType.COMPLETE, start.plusMillis(step.millis()), job, run)
                        .inputs(inputs)
                        .outputs(List.of(output.build()))
                        .build());
    }

    private OpenLineage.RunEventBuilder event(
            final OpenLineage.RunEvent.EventType type,
            final Instant time,
            final String job,
            final OpenLineage.Run run) {
        return MODEL.newRunEventBuilder()
                .eventType(type)
                .eventTime(ZonedDateTime.ofInstant(time, ZoneOffset.UTC))
                .job(MODEL.newJobBuilder().namespace(namespace).name(job).build())
                .run(run);
    }

    /** OpenLineage names a cloud account without its vendor's domain, which the client leaves in. */
    private static DatasetIdentifier identify(final Dataset dataset) {
        final DatasetIdentifier found = JdbcDatasetUtils.getDatasetIdentifier(
                dataset.address(), new ArrayList<>(dataset.name()), new Properties());
        return new DatasetIdentifier(
                found.getName(), found.getNamespace().replaceFirst("\\.snowflakecomputing\\.\\w+(:443)?$", ""));
    }

    private static UUID idOf(final String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
    }
}
