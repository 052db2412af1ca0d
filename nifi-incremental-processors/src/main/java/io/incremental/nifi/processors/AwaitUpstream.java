package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.join.Members;
import io.incremental.nifi.join.Rule;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.ReadsAttributes;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.configuration.DefaultSettings;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"incremental", "workflow", "join", "wait", "dag", "trigger rule"})
@CapabilityDescription(
        "Waits for the paths of a run, or for the items of a ForEach, and lets the run go on as one flow file"
                + " with one report. A path that is replayed counts once, and one that comes after the"
                + " run has gone on"
                + " ends here.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@TriggerSerially
@DefaultSettings(yieldDuration = Join.YIELD)
@Stateful(scopes = Scope.LOCAL, description = Join.STATE)
@ReadsAttributes({
    @ReadsAttribute(attribute = RunAttributes.RUN_ID, description = "The run whose paths are joined."),
    @ReadsAttribute(attribute = RunAttributes.UPSTREAM, description = "A name for the path, if you set one."),
    @ReadsAttribute(attribute = RunAttributes.ERROR, description = "Present on a path that failed.")
})
@WritesAttribute(attribute = RunAttributes.ERROR, description = "The first path's failure, or who did not arrive.")
@UseCase(description = "Build a table once both of its sources are loaded", configuration = """
                Connect `success` and `failure` of the processors that load ORDERS and CUSTOMERS to AwaitUpstream.
                Set "Upstreams" to `ORDERS, CUSTOMERS`.
                Connect its `success` to the next processor, and its `failure` to FinishJob.
                """)
@SeeAlso({ForEach.class, FinishJob.class})
public final class AwaitUpstream extends RunProcessor {
    private static final Choices<Rule> RULES = Choices.of(
                    "All Succeeded", Rule.ALL_SUCCEEDED, "Waits for all, and fails if any failed.")
            .or("All Done", Rule.ALL_DONE, "Waits for all, and goes on with a warning if any failed.")
            .or("Any Succeeded", Rule.ANY_SUCCEEDED, "Goes on at the first success, and fails if all failed.");

    static final PropertyDescriptor UPSTREAMS = Properties.parsed(
                    "Upstreams",
                    "The paths to wait for, with commas between them. Name each by the table or view"
                            + " that it makes last, or by its last processor's name on the canvas. Leave it empty"
                            + " to wait for the items of a ForEach.",
                    Members::parse)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();
    static final PropertyDescriptor RULE = Properties.choice("Rule", "When the run goes on as a success.", RULES)
            .build();

    static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("The run, with the reports of its paths merged.")
            .build();
    static final Relationship FAILURE = new Relationship.Builder()
            .name("failure")
            .description("A run that did not meet the rule, or waited too long. Send it to FinishJob.")
            .build();

    private final Join join = new Join(this, false);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(UPSTREAMS, RULE, Join.WAIT_TIMEOUT, Join.WAIT_LOOP);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return join.relationships(Set.of(SUCCESS, FAILURE));
    }

    @Override
    public void onPropertyModified(
            final PropertyDescriptor property, final @Nullable String before, final @Nullable String after) {
        join.modified(property, after);
    }

    @Override
    void onTrigger(final ProcessContext context, final ProcessSession session) {
        final Settings settings = new Settings(context, Map.of());
        final Members members = settings.optional(UPSTREAMS, Members::parse).orElse(Members.ITEMS);
        join.gather(
                context,
                session,
                new Join.Options(members, settings.get(RULE, RULES::meaning), getIdentifier(), getLogger()));
        final List<FlowFile> ready = session.get(flowFile -> {
            if (!join.ready(members, flowFile)) {
                return FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;
            }
            hold(session, flowFile);
            return FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_CONTINUE;
        });

        for (final FlowFile flowFile : ready) {
            final RunFile file = new RunFile(session, flowFile, getIdentifier());
            if (flowFile.getAttribute(Join.JOINED) == null && !file.hasError()) {
                refuse(file, members);
            }
            file.clear(Join.JOINED);
            file.sign(context, "");
            final Relationship relationship = file.hasError() ? FAILURE : SUCCESS;
            file.count("Runs to " + relationship.getName());
            file.transfer(relationship);
        }
    }

    private void refuse(final RunFile file, final Members members) {
        try {
            members.stateOf(file.attributes(), 0);
        } catch (final Failure e) {
            final RunError error = RunError.of(getClass().getSimpleName(), "Name Path", e);
            getLogger().error("{}", error.message());
            file.fail(error);
        }
    }
}
