package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.runsql.RunSqlPlanner;
import io.incremental.nifi.patterns.runsql.RunSqlSpec;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.processor.ProcessContext;

@Tags({"incremental", "sql", "script", "transaction", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription(
        "Runs your own named stages, each in its own transaction or all in one, and can put a query's single row"
                + " into job parameters. A log keeps a replayed run from sending a stage twice.")
@WritesAttribute(
        attribute = RunAttributes.PARAMETER + "<column>",
        description = "A column of Parameter Query, in lower case.")
@UseCase(description = "Rebuild a summary table without readers seeing it empty", configuration = """
                Set "SQL" to `DELETE FROM daily; INSERT INTO daily SELECT day, SUM(amount) FROM $source GROUP BY day`.
                Set "Single Transaction" to `true`.
                """)
@SeeAlso({SqlTest.class, PersistentStage.class})
public final class RunSql extends SqlProcessor {
    private static final Pattern FIRST_STAGE = Pattern.compile("#stage\\(\\s*['\"]([^'\"]+)");
    private static final int SUBJECT_LENGTH = 60;

    static final PropertyDescriptor SQL = Properties.template(
                    "SQL",
                    "The statements. #stage('Name') names one. A Run sends those that name no phase; for"
                            + " another phase, write #stage('Name', 'Deploy').")
            .build();
    static final PropertyDescriptor SINGLE_TRANSACTION = Properties.flag(
                    "Single Transaction",
                    "Whether all stages take effect together or not at all. If not, a run that is sent"
                            + " again goes on at the stage that failed.",
                    false)
            .build();
    static final PropertyDescriptor PARAMETER_QUERY = Properties.template(
                    "Parameter Query",
                    "A SELECT that runs after the stages and returns one row. Its columns become job parameters.")
            .build();
    static final PropertyDescriptor TABLE = Properties.objectName(
                    "Table Name",
                    "The table or view that the stages make, if any. It is $this, and the next"
                            + " processor's default source.")
            .build();
    static final PropertyDescriptor LOG_TABLE = Properties.objectName(
                    "Log Table",
                    "Records which stages each run has done. It is created if it is missing, and can be shared.")
            .required(true)
            .defaultValue("RUN_SQL__LOG")
            .build();

    static final PropertyDescriptor DROP_LOG = Properties.flag(
                    Properties.DROP_WITH_ROWS.getName(),
                    "Whether the Undeploy phase drops Log Table even though it holds rows, those of other processors"
                            + " included. To drop your own tables, write #stage('Name', 'Undeploy').",
                    false)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(SQL, SINGLE_TRANSACTION, PARAMETER_QUERY, TABLE, LOG_TABLE, DROP_LOG);
    }

    @Override
    Collection<ValidationResult> problems(final ValidationContext context) {
        return Properties.isSet(context, SQL) || Properties.isSet(context, PARAMETER_QUERY)
                ? List.of()
                : List.of(Properties.invalid(SQL, "there is nothing to run. Set SQL, Parameter Query, or both."));
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.empty();
    }

    /** The first stage's name, or else how the SQL begins. */
    @Override
    String subject(final Settings settings) {
        final String sql = settings.optional(SQL, String::strip)
                .or(() -> settings.optional(PARAMETER_QUERY, String::strip))
                .orElse("");
        final Matcher stage = FIRST_STAGE.matcher(sql);
        final String text = stage.find() ? stage.group(1) : sql;
        return RunError.tidy(text.substring(0, Math.min(text.length(), SUBJECT_LENGTH)));
    }

    @Override
    Planner planner(final Settings settings) {
        return new RunSqlPlanner(new RunSqlSpec(
                settings.context() instanceof ProcessContext own ? String.valueOf(own.getName()) : "",
                settings.attributes().containsKey(RunAttributes.FINISHED),
                settings.template(SQL),
                settings.template(PARAMETER_QUERY),
                settings.optionalName(TABLE),
                settings.flag(SINGLE_TRANSACTION),
                settings.name(LOG_TABLE),
                settings.flag(DROP_LOG)));
    }
}
