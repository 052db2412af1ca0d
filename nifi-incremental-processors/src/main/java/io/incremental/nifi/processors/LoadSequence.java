package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.sequence.OpenRun;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Durations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;

@Tags({"incremental", "sql", "sequence", "audit", "lock", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Gives a run the next number in the sequence table, without gaps, and admits one open run"
        + " per job. The job's next run waits in the queue until FinishJob closes this one, or until"
        + " it expires. Loads downstream record a row per branch in the table.")
@UseCase(description = "Keep a job's runs from overlapping, and log what each loaded", configuration = """
                Put LoadSequence right after StartJob, and set "Sequence Table" to a name such as `WORK.LOAD_SEQUENCE`.
                End the flow with FinishJob, and send every `failure` there too, so that a failed run frees the job \
                at once.
                """)
@SeeAlso({StartJob.class, FinishJob.class})
@Stateful(scopes = Scope.CLUSTER, description = JobRecord.STATE)
public final class LoadSequence extends SqlProcessor {
    static final PropertyDescriptor SEQUENCE_TABLE = Properties.objectName(
                    "Sequence Table", "The table that numbers and logs runs. It is created if it is missing.")
            .required(true)
            .defaultValue("LOAD_SEQUENCE")
            .build();
    static final PropertyDescriptor RUN_TIMEOUT = Properties.duration(
                    "Run Timeout",
                    "The longest that an open run may give no sign of life before the job's next run takes over."
                            + " The old run can then no longer write. A run that works or waits in this bundle's"
                            + " processors is alive. One that is gone usually expires after a 24th of this time,"
                            + " and 5 minutes at least.",
                    "2 hours")
            .build();

    static final PropertyDescriptor RETENTION = Properties.duration(
                    "Run Retention",
                    "How long the table keeps a run that has ended. Among jobs that share it, the shortest applies.",
                    "90 days")
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(SEQUENCE_TABLE, RUN_TIMEOUT, RETENTION, Properties.DROP_WITH_ROWS);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(SEQUENCE_TABLE);
    }

    @Override
    Planner planner(final Settings settings) {
        return new OpenRun(
                settings.name(SEQUENCE_TABLE),
                settings.get(RUN_TIMEOUT, Durations::require),
                settings.get(RETENTION, Durations::require),
                settings.flag(Properties.DROP_WITH_ROWS));
    }

    @Override
    void send(final Settings settings, final RunFile file, final Report report, final Result result) {
        if (result.run().ticket() != null) {
            remember(new Settings(settings.context(), file.attributes()), report, null);
        }
        super.send(settings, file, report, result);
    }

    /** The run may be open all the same, if the answer to a commit was lost. FinishJob must know where to look. */
    @Override
    void sendFailed(final Settings settings, final RunFile file, final Report report, final Relationship relationship) {
        final String table = subject(settings);
        if (!table.isEmpty() && !file.attributes().containsKey(RunAttributes.SEQUENCE)) {
            file.put(Map.of(RunAttributes.SEQUENCE_TABLE, table));
        }
        file.transfer(relationship);
    }

    @Override
    String waitingLine(final FlowFile flowFile) {
        return String.valueOf(flowFile.getAttribute(RunAttributes.JOB));
    }
}
