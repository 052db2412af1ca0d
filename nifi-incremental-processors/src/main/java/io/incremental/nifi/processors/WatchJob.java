package io.incremental.nifi.processors;

import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.sql.Durations;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.TriggerWhenEmpty;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateMap;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;

@Tags({"incremental", "job", "alert", "monitor", "overdue", "freshness", "sla"})
@CapabilityDescription("Raises a bulletin, and sends a flow file to overdue, when a job has not succeeded for too long."
        + " It keeps watch while the job is stopped or stuck, and across restarts. Reports pass through unchanged.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@TriggerWhenEmpty
@TriggerSerially
@Stateful(
        scopes = Scope.CLUSTER,
        description = "When each job last succeeded. Clear it to stop watching a job that is retired or renamed.")
@WritesAttributes({
    @WritesAttribute(attribute = RunAttributes.JOB, description = "On overdue, the job, if any run has arrived."),
    @WritesAttribute(attribute = RunAttributes.STATUS, description = "On overdue, OVERDUE."),
    @WritesAttribute(
            attribute = RunAttributes.ERROR,
            description = "On overdue, the message, which is the content too.")
})
@UseCase(description = "Hear of it when an hourly job has stopped succeeding", configuration = """
                Connect FinishJob's `success` to WatchJob, and set "Expected Every" to `90 min`.
                Connect `overdue` to a processor such as PutEmail.
                """)
@SeeAlso(FinishJob.class)
public final class WatchJob extends AbstractProcessor {
    static final PropertyDescriptor EXPECTED_EVERY = Properties.duration(
                    "Expected Every",
                    "The longest time between two successes of a job. The alert repeats after the same time.",
                    "1 day")
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();
    static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("Every flow file that arrives.")
            .autoTerminateDefault(true)
            .build();
    static final Relationship OVERDUE = new Relationship.Builder()
            .name("overdue")
            .description("A message that names the job and its last success.")
            .build();

    /** The entry that counts from this processor's first start, until a job succeeds. No job has this name. */
    private static final String NO_JOB = "(no success yet) ";

    private static final int BATCH = 100;

    /** It spares ZooKeeper a look every second. */
    private volatile Instant nextLook = Instant.EPOCH;

    /** Milliseconds since 1970. */
    private record Watch(long succeededAt, long alertedAt) {
        Instant due(final Duration expected) {
            return Instant.ofEpochMilli(Math.max(succeededAt, alertedAt)).plus(expected);
        }
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(EXPECTED_EVERY);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS, OVERDUE);
    }

    @OnScheduled
    public void lookAgain() {
        nextLook = Instant.EPOCH;
    }

    @Override
    public void onTrigger(final ProcessContext context, final ProcessSession session) {
        final List<FlowFile> arrived = session.get(BATCH);
        if (arrived.isEmpty()) {
            context.yield();
        }
        try {
            if (!arrived.isEmpty() || !Instant.now().isBefore(nextLook)) {
                look(context, session, arrived);
            }
        } catch (final IOException e) {
            throw new ProcessException(e);
        }
    }

    private void look(final ProcessContext context, final ProcessSession session, final List<FlowFile> arrived)
            throws IOException {
        final Duration expected = new Settings(context, Map.of()).get(EXPECTED_EVERY, Durations::require);
        final Instant now = Instant.now();
        final StateMap stored = context.getStateManager().getState(Scope.CLUSTER);
        final Map<String, Watch> watches = new TreeMap<>();
        stored.toMap().forEach((job, json) -> Json.read(json, Watch.class).ifPresent(watch -> watches.put(job, watch)));
        arrived.stream().filter(WatchJob::isSuccess).forEach(report -> {
            watches.remove(NO_JOB);
            watches.put(report.getAttribute(RunAttributes.JOB), new Watch(now.toEpochMilli(), 0));
        });
        if (watches.isEmpty()) {
            watches.put(NO_JOB, new Watch(now.toEpochMilli(), 0));
        }
        final Map<String, Watch> overdue = new TreeMap<>(watches);
        // Reports that are still queued may hold the success.
        overdue.values()
                .removeIf(
                        watch -> arrived.size() == BATCH || watch.due(expected).isAfter(now));
        overdue.forEach((job, watch) -> watches.put(job, new Watch(watch.succeededAt(), now.toEpochMilli())));
        final Map<String, String> next = watches.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, watch -> Json.write(watch.getValue())));
        // Of several nodes, only the one that changes the state raises the alert.
        if (!next.equals(stored.toMap()) && !context.getStateManager().replace(stored, next, Scope.CLUSTER)) {
            session.rollback();
            return;
        }
        session.transfer(arrived, SUCCESS);
        overdue.forEach((job, watch) -> alert(session, job, Instant.ofEpochMilli(watch.succeededAt())));
        nextLook = watches.values().stream()
                .map(watch -> watch.due(expected))
                .min(Comparator.naturalOrder())
                .orElse(now);
    }

    private void alert(final ProcessSession session, final String job, final Instant since) {
        final String time = since.truncatedTo(ChronoUnit.SECONDS).toString();
        final String message = RunError.tidy((job.equals(NO_JOB)
                        ? "No job has succeeded since the watch began, at %s.".formatted(time)
                        : "Job %s is overdue: it last succeeded at %s.".formatted(job, time))
                + " Open Advanced on its StartJob to see its runs.");
        getLogger().warn("{}", message);
        final FlowFile written =
                session.write(session.create(), out -> out.write(message.getBytes(StandardCharsets.UTF_8)));
        final FlowFile alert = session.putAllAttributes(
                written,
                Map.of(
                        RunAttributes.JOB,
                        job.equals(NO_JOB) ? "" : job,
                        RunAttributes.STATUS,
                        "OVERDUE",
                        RunAttributes.ERROR,
                        message,
                        CoreAttributes.MIME_TYPE.key(),
                        "text/plain"));
        session.getProvenanceReporter().create(alert);
        session.transfer(alert, OVERDUE);
    }

    /** A deploy or a dry run loads nothing. */
    private static boolean isSuccess(final FlowFile report) {
        return report.getAttribute(RunAttributes.JOB) != null
                && RunStatus.SUCCESS.name().equals(report.getAttribute(RunAttributes.STATUS))
                && Phase.RUN.label().equals(report.getAttribute(RunAttributes.PHASE))
                && !Boolean.parseBoolean(report.getAttribute(RunAttributes.DRY_RUN));
    }
}
