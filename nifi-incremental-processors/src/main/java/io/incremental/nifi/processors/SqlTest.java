package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.quality.Check;
import io.incremental.nifi.load.quality.NamedCheck;
import io.incremental.nifi.load.quality.QueryTests;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.foreach.Items;
import io.incremental.nifi.patterns.sqltest.SqlTestPlanner;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.template.UserTemplate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;

@Tags({"incremental", "sql", "test", "data quality", "assert", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription(
        "Tests a table or view, and passes if no row offends. It has ready-made tests and takes your own queries."
                + " It runs them all, fails the run or warns, and puts a sample of each one's offending"
                + " rows in the report.")
@UseCase(description = "Stop a run if a table has more than one row per order", configuration = """
                Connect the processor that makes the table to SqlTest.
                Set "Test" to `Unique` and "Columns" to `ORDER_ID`.
                """)
@DynamicProperty(
        name = TestProperties.NAME,
        value = TestProperties.VALUE,
        description = "One more test of the source. A query takes no Expression Language.",
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@SeeAlso({RunSql.class, FinishJob.class})
public final class SqlTest extends SqlProcessor {
    private static final Choices<Function<Settings, List<Check>>> TESTS = Choices.<Function<Settings, List<Check>>>of(
                    "Query",
                    settings -> List.of(),
                    "Your own queries return no rows, and the tests that you add as properties pass.")
            .or("Not Null", settings -> List.of(new Check.NotNull(columns(settings))), "None of the columns is NULL.")
            .or(
                    "Unique",
                    settings -> List.of(new Check.Unique(columns(settings))),
                    "No two rows agree in all the columns.")
            .or("Accepted Values", SqlTest::accepted, "Each value of the columns is listed, or NULL.")
            .or("Relationship", SqlTest::relationship, "Each row refers to a row of the parent table, or has a NULL.")
            .or("Freshness", SqlTest::freshness, "The column's newest value is no older than Max Age.");
    private static final Choices<Boolean> WARNS = Choices.of("Fail", false, "The run goes to failure.")
            .or("Warn", true, "The run goes on, with a warning in its report and a bulletin.");

    static final PropertyDescriptor TEST =
            Properties.choice("Test", "What must hold.", TESTS).build();
    static final PropertyDescriptor QUERY = Properties.template(
                    "Query",
                    "A SELECT of the rows that offend, or several with #stage('Name') before each. $source is the"
                            + " table or view under test. It may be empty if you add tests as properties.")
            .dependsOn(TEST, "Query")
            .build();
    static final PropertyDescriptor COLUMNS = Properties.columns(
                    "Columns", "The columns to test; for Freshness, one date or timestamp.")
            .required(true)
            .dependsOn(TEST, "Not Null", "Unique", "Accepted Values", "Relationship", "Freshness")
            .build();
    static final PropertyDescriptor VALUES = Properties.parsed(
                    "Accepted Values",
                    "The values, with commas between them. Put one that holds a comma in single quotes.",
                    Items::values)
            .required(true)
            .dependsOn(TEST, "Accepted Values")
            .build();
    static final PropertyDescriptor PARENT = Properties.objectName(
                    "Parent Table", "The table that the columns refer to.")
            .required(true)
            .dependsOn(TEST, "Relationship")
            .build();
    static final PropertyDescriptor PARENT_COLUMNS = Properties.columns(
                    "Parent Columns", "The parent table's columns, if they have other names.")
            .dependsOn(TEST, "Relationship")
            .build();
    static final PropertyDescriptor AGE = Properties.duration("Max Age", "How old the newest row may be.", "1 day")
            .dependsOn(TEST, "Freshness")
            .build();
    static final PropertyDescriptor ZONE = Properties.parsed(
                    "Time Zone", "The zone of a date or zone-less column, such as Europe/Paris.", Properties::zone)
            .required(true)
            .defaultValue("UTC")
            .dependsOn(TEST, "Freshness")
            .build();
    static final PropertyDescriptor SEVERITY = Properties.choice("Severity", "What happens if a row offends.", WARNS)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(
                Properties.SOURCE,
                TEST,
                QUERY,
                COLUMNS,
                VALUES,
                PARENT,
                PARENT_COLUMNS,
                AGE,
                ZONE,
                SEVERITY,
                TestProperties.SAMPLE_SIZE);
    }

    @Override
    Collection<ValidationResult> problems(final ValidationContext context) {
        final boolean untested = isQuery(context.getAllProperties())
                && !Properties.isSet(context, QUERY)
                && TestProperties.names(context.getAllProperties(), getPropertyDescriptors())
                        .isEmpty();
        return untested
                ? List.of(Properties.invalid(
                        QUERY,
                        "there is nothing to test. Write a query, choose another Test,"
                                + " or add a property such as not null = ID."))
                : List.of();
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(final String name) {
        return TestProperties.descriptor(name);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(TEST);
    }

    @Override
    String subject(final Settings settings) {
        final Map<String, String> typed = settings.context().getAllProperties();
        final String detail =
                RunError.tidy(Objects.requireNonNullElse(typed.get((isQuery(typed) ? QUERY : COLUMNS).getName()), ""));
        return detail.isBlank()
                ? Failure.excerpt(String.join(", ", TestProperties.names(typed, getPropertyDescriptors())))
                : super.subject(settings) + " " + Failure.excerpt(detail.strip());
    }

    @Override
    Planner planner(final Settings settings) {
        final boolean warns = settings.get(SEVERITY, WARNS::meaning);
        final Map<String, String> typed = settings.context().getAllProperties();
        // Among other tests, this one needs a name too.
        final String name =
                TestProperties.names(typed, getPropertyDescriptors()).isEmpty()
                        ? ""
                        : settings.get(TEST, String::strip);
        final List<NamedCheck> checks = settings.get(TEST, TESTS::meaning).apply(settings).stream()
                .map(check -> new NamedCheck(name, check, warns))
                .toList();
        final UserTemplate template = isQuery(typed) ? settings.template(QUERY) : null;
        final List<QueryTests> queries = template == null ? List.of() : List.of(new QueryTests(name, template, warns));
        return new SqlTestPlanner(
                TestProperties.suite(settings, getPropertyDescriptors(), warns, checks, queries),
                settings.optionalName(Properties.SOURCE));
    }

    private static List<Identifier> columns(final Settings settings) {
        return settings.get(COLUMNS, Properties::someColumns);
    }

    private static boolean isQuery(final Map<String, String> properties) {
        return "Query".equals(Objects.requireNonNullElse(properties.get(TEST.getName()), TEST.getDefaultValue()));
    }

    private static List<Check> accepted(final Settings settings) {
        return List.of(new Check.AcceptedValues(columns(settings), settings.get(VALUES, Items::values)));
    }

    private static List<Check> relationship(final Settings settings) {
        final List<Identifier> others = settings.columns(PARENT_COLUMNS);
        return List.of(new Check.Relationship(
                columns(settings), settings.name(PARENT), others.isEmpty() ? columns(settings) : others));
    }

    private static List<Check> freshness(final Settings settings) {
        return List.of(new Check.Freshness(
                columns(settings), settings.get(AGE, Durations::require), settings.get(ZONE, Properties::zone)));
    }
}
