package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.runview.RunViewPlanner;
import io.incremental.nifi.patterns.runview.RunViewSpec;
import io.incremental.nifi.sql.ObjectName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;

@Tags({"incremental", "sql", "view", "union", "velocity", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Creates a view for the run: over one source, over a query, or over several sources whose"
        + " columns are matched by name. With several, each row carries its branch in SOURCE_SUFFIX,"
        + " and the job parameter sourcesuffix can select branches. The Deploy phase leaves the view"
        + " empty, unless Override Create SQL makes it.")
@UseCase(description = "Let each schedule choose which branches to load", configuration = """
                Set "Sources" to `WORK.STG_LINEA, WORK.STG_LINEB` and "Filter By Source Suffix" to `true`.
                A run whose parameter `sourcesuffix` is `A` then sees only the rows of STG_LINEA.
                """)
@UseCase(description = "Join an incremental view to full reference tables", configuration = """
                Put RunView between IncrementalLoad and PersistentStage, and set "Query" to
                `SELECT o.*, c.C_NAME FROM $source o LEFT JOIN SAMPLE.CUSTOMER c ON c.C_CUSTKEY = o.O_CUSTKEY`.
                """)
@SeeAlso({IncrementalLoad.class, PersistentStage.class})
public final class RunView extends RoutineProcessor {
    private static final Choices<Boolean> DISTINCT = Choices.of("UNION ALL", false, "Keeps every row.")
            .or("UNION", true, "Keeps one of each set of equal rows, under the first branch that has it.");

    static final PropertyDescriptor SOURCES = Properties.parsed(
                    "Sources",
                    "The tables or views to read, separated by commas. Several are unioned, each as a branch. By"
                            + " default, the one that the upstream processor made.",
                    ObjectName::parseList)
            .build();
    static final PropertyDescriptor QUERY = Properties.template(
                    "Query",
                    "A SELECT that defines the view. $source is the source, or the upstream processor's object.")
            .build();
    static final PropertyDescriptor STRATEGY = Properties.choice(
                    "Multi Source Strategy", "How several sources are combined.", DISTINCT)
            .build();
    static final PropertyDescriptor FILTER = Properties.flag(
                    "Filter By Source Suffix",
                    "Whether the job parameter sourcesuffix selects among the sources, by the end of their names.",
                    false)
            .build();
    static final PropertyDescriptor SUFFIX_LENGTH = Properties.parsed(
                    "Suffix Length",
                    "How many characters at the end of a source's name label its branch: with 1, STG_LINEA is A.",
                    Properties::positive)
            .required(true)
            .defaultValue("1")
            .build();
    static final PropertyDescriptor OVERRIDE = Properties.template(
                    "Override Create SQL",
                    "Your own statements, which must create the view $this. #stage('Name') starts a statement, and"
                            + " #stage('Name', 'Run') limits it to a phase.")
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(
                Properties.VIEW_NAME, SOURCES, QUERY, STRATEGY, FILTER, SUFFIX_LENGTH, OVERRIDE);
    }

    @Override
    Collection<ValidationResult> problems(final ValidationContext context) {
        final boolean query = Properties.isSet(context, QUERY);
        final boolean override = Properties.isSet(context, OVERRIDE);
        if (query && override) {
            return List.of(Properties.invalid(QUERY, "Override Create SQL replaces it. Clear one of the two."));
        }
        if ((query || override) && context.getProperty(FILTER).asBoolean()) {
            return List.of(Properties.invalid(
                    FILTER,
                    "it selects among Sources, and cannot filter your own SQL. Set it to false,"
                            + " or filter in a second RunView."));
        }
        return List.of();
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(Properties.VIEW_NAME);
    }

    @Override
    Planner planner(final Settings settings) {
        return new RunViewPlanner(new RunViewSpec(
                settings.name(Properties.VIEW_NAME),
                settings.optional(SOURCES, ObjectName::parseList).orElse(List.of()),
                settings.template(QUERY),
                settings.template(OVERRIDE),
                settings.get(STRATEGY, DISTINCT::meaning),
                settings.flag(FILTER),
                Math.toIntExact(settings.get(SUFFIX_LENGTH, Properties::positive))));
    }
}
