package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

@Tags({"incremental", "sql", "job", "schedule", "workflow", "deploy"})
@CapabilityDescription(
        "Begins a run of a job: one flow file that carries the job's parameters and collects a report. It starts on"
                + " NiFi's timer or cron, on Run Once, or for each incoming flow file. In a cluster,"
                + " schedule it on the primary node.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DefaultSchedule(period = "1 hour")
@DynamicProperty(
        name = "A job parameter's name, such as sourcesuffix",
        value = "Its value",
        description = "SQL templates read it as $parameters.name. It is visible in attributes and reports, so"
                + " it must be no secret.",
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@ReadsAttribute(
        attribute = RunAttributes.PARAMETER + "<name>",
        description = "Passed on, unless a dynamic property has the name.")
@WritesAttributes({
    @WritesAttribute(attribute = RunAttributes.RUN_ID, description = "The new run's id."),
    @WritesAttribute(attribute = RunAttributes.PARENT_RUN_ID, description = "The id of the run that started this one."),
    @WritesAttribute(attribute = RunAttributes.JOB, description = "The job's name."),
    @WritesAttribute(attribute = RunAttributes.PHASE, description = "Run, Deploy or Undeploy."),
    @WritesAttribute(attribute = RunAttributes.DRY_RUN, description = "Whether the run only lists its statements."),
    @WritesAttribute(attribute = RunAttributes.PARAMETER + "<name>", description = "A job parameter.")
})
@UseCase(
        description = "Load branch A every hour and all branches every night",
        inputRequirement = InputRequirement.Requirement.INPUT_FORBIDDEN,
        configuration = """
                Add two StartJob processors with the same "Job Name", and connect both to LoadSequence.
                Give one an hourly schedule and the dynamic property `sourcesuffix` with the value `A`.
                Give the other a nightly cron schedule and the value `ALL`.
                """)
@SeeAlso({LoadSequence.class, FinishJob.class})
public final class StartJob extends AbstractProcessor implements VerifiableProcessor {
    private static final Choices<Phase> PHASES = Choices.of(
                    "Run", Phase.RUN, "Creates what is missing, and loads rows.")
            .or(
                    "Deploy",
                    Phase.DEPLOY,
                    "Creates tables and empty views, and keeps existing rows. Only DeferredMergeTask and"
                            + " DynamicTable fill their tables.")
            .or("Undeploy", Phase.UNDEPLOY, "Drops the job's views and its empty tables.");

    static final PropertyDescriptor JOB_NAME = Properties.parsed(
                    "Job Name",
                    "Any name, such as ORDERS_JOB. LoadSequence admits one run of a name at a time.",
                    name -> new Run("check", name.strip(), Phase.RUN, false, new Parameters(Map.of()), null))
            .required(true)
            .build();
    static final PropertyDescriptor PHASE =
            Properties.choice("Phase", "What the run does.", PHASES).build();
    static final PropertyDescriptor DRY_RUN = Properties.flag(
                    "Dry Run",
                    "Puts every statement in the report and writes nothing. A job that a dry run starts"
                            + " is a dry run too.",
                    false)
            .build();

    static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("The new run.")
            .build();
    static final Relationship FAILURE = new Relationship.Builder()
            .name("failure")
            .description("A run that could not start, because of its parameters.")
            .autoTerminateDefault(true)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(JOB_NAME, PHASE, DRY_RUN);
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(final String name) {
        return Properties.parsed(name, "A job parameter.", value -> new Parameters(Map.of(name, value)).selection())
                .dynamic(true)
                .build();
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS, FAILURE);
    }

    @Override
    public void onTrigger(final ProcessContext context, final ProcessSession session) {
        final FlowFile incoming = session.get();
        if (incoming == null && context.hasNonLoopConnection()) {
            return;
        }
        final RunFile file = new RunFile(session, incoming == null ? session.create() : incoming, getIdentifier());
        final Map<String, String> attributes = Map.copyOf(file.attributes());
        try {
            if (RunAttributes.item(attributes).filter(Item::placeholder).isPresent()) {
                // A ForEach with no items starts no job.
                file.remove();
                return;
            }
            final Run run = start(context, attributes);
            file.clear(RunAttributes.PREFIX);
            file.clear(Attempt.REPLAY);
            file.sign(context, "");
            final Report report = Report.start(run);
            file.write(
                    run,
                    new Visit(this, file, new Journal(getClass().getSimpleName()))
                            .succeeded(report, RowCounts.ZERO, ""));
            file.put(Map.of(RunAttributes.STARTED_AT, String.valueOf(System.currentTimeMillis())));
            Optional.ofNullable(attributes.get(RunAttributes.RUN_ID))
                    .ifPresent(parent -> file.put(Map.of(RunAttributes.PARENT_RUN_ID, parent)));
            final String details = "Started run %s of job %s".formatted(run.id(), run.job());
            if (incoming == null) {
                session.getProvenanceReporter().create(file.flowFile(), details);
            } else {
                session.getProvenanceReporter().modifyContent(file.flowFile(), details);
            }
            file.count("Runs started");
            file.transfer(SUCCESS);
        } catch (final Failure e) {
            final RunError error = RunError.of(getClass().getSimpleName(), "Read Parameters", e);
            getLogger().error("{}", error.message());
            file.setError(error);
            file.transfer(FAILURE);
        }
    }

    @Override
    public List<ConfigVerificationResult> verify(
            final ProcessContext context, final ComponentLog logger, final Map<String, String> attributes) {
        final ConfigVerificationResult.Builder result =
                new ConfigVerificationResult.Builder().verificationStepName("Read parameters");
        try {
            final Run run = start(context, attributes);
            result.outcome(ConfigVerificationResult.Outcome.SUCCESSFUL)
                    .explanation("Job %s would start in phase %s with %s."
                            .formatted(
                                    run.job(),
                                    run.phase().label(),
                                    run.parameters().asMap()));
        } catch (final Failure e) {
            result.outcome(ConfigVerificationResult.Outcome.FAILED).explanation(e.getMessage());
        }
        return List.of(result.build());
    }

    private static Run start(final ProcessContext context, final Map<String, String> attributes) {
        final Settings settings = new Settings(context, attributes);
        final Map<String, String> own = context.getProperties().keySet().stream()
                .filter(PropertyDescriptor::isDynamic)
                .collect(Collectors.toMap(
                        PropertyDescriptor::getName, property -> value(context, property, attributes)));
        return new Run(
                UUID.randomUUID().toString(),
                settings.get(JOB_NAME, String::strip),
                settings.get(PHASE, PHASES::meaning),
                settings.flag(DRY_RUN) || RunAttributes.dryRun(attributes),
                RunAttributes.parameters(attributes).overriddenBy(new Parameters(own)),
                null);
    }

    private static String value(
            final PropertyContext context, final PropertyDescriptor property, final Map<String, String> attributes) {
        return Objects.requireNonNullElse(
                context.getProperty(property)
                        .evaluateAttributeExpressions(attributes)
                        .getValue(),
                "");
    }
}
