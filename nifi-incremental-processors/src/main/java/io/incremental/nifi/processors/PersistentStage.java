package io.incremental.nifi.processors;

import io.incremental.nifi.load.SourceChange;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.persistent.PersistentStagePlanner;
import io.incremental.nifi.patterns.persistent.PersistentStageSpec;
import io.incremental.nifi.run.Phase;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"incremental", "sql", "merge", "upsert", "append", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Loads a table from a source in one transaction. With a business key it merges, and the newest"
        + " version of each key wins. Without one it takes the source's primary key, or"
        + " else appends the rows that are new.")
@UseCase(description = "Keep the newest version of each order", configuration = """
                Connect IncrementalLoad to PersistentStage. Set "Table Name" to IncrementalLoad's "Persistent \
                Table", and "Business Key" to `O_ORDERKEY`.
                The watermark column then orders the versions.
                """)
@DynamicProperty(
        name = TestProperties.NAME,
        value = TestProperties.VALUE,
        description = TestProperties.BEFORE_COMMIT,
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@SeeAlso({IncrementalLoad.class, FinishJob.class})
public final class PersistentStage extends RoutineProcessor {
    static final PropertyDescriptor SOURCE_IS_REFILLED = new PropertyDescriptor.Builder()
            .name("Source Is Refilled")
            .description("For a load with neither key nor window, whose source has lost some of its rows and kept"
                    + " others. True: it was emptied and filled again, so every row is appended. False: only the new"
                    + " and changed rows are. If unset, the load fails unless the warehouse shows which."
                    + " For a query that groups a window: whether rows that leave the source still count.")
            .allowableValues("true", "false")
            .build();
    static final PropertyDescriptor KEEP_JOINED_VALUES = Properties.flag(
                    "Keep Joined Values",
                    "For a query that joins IncrementalLoad's window to other tables. True: a row keeps the joined"
                            + " values that it was loaded with until its own source row changes. False: it follows"
                            + " those tables.",
                    false)
            .build();

    static final PropertyDescriptor PRE_SQL = Properties.template(
                    "Pre-SQL",
                    "Statements to run before the load, in its transaction. $this is the table and $source the source.")
            .build();
    static final PropertyDescriptor POST_SQL = Properties.template(
                    "Post-SQL",
                    "Statements to run after the load, in its transaction. $this is the table and $source the source.")
            .build();
    static final PropertyDescriptor ROUTE_UNCHANGED = Properties.flag(
                    "Route Unchanged Runs",
                    "Whether a run that changed no rows goes to the relationship 'unchanged' instead of 'success'.",
                    false)
            .build();

    static final Relationship UNCHANGED = new Relationship.Builder()
            .name("unchanged")
            .description("A run that changed no rows. Send it to FinishJob too.")
            .build();

    private volatile boolean routesUnchanged;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Stream.of(
                        List.of(Properties.CONNECTION_POOL, LoadProperties.TABLE_NAME, Properties.SOURCE),
                        LoadProperties.RULES,
                        List.of(
                                LoadProperties.SURROGATE_KEY,
                                LoadProperties.PRIMARY_KEY,
                                SOURCE_IS_REFILLED,
                                KEEP_JOINED_VALUES,
                                PRE_SQL,
                                POST_SQL,
                                ROUTE_UNCHANGED,
                                TestProperties.SAMPLE_SIZE,
                                Properties.DROP_WITH_ROWS,
                                Properties.STATEMENT_TIMEOUT,
                                Properties.TEMPLATE_FOLDER))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Set<Relationship> getRelationships() {
        return routesUnchanged ? Set.of(SUCCESS, UNCHANGED, FAILURE, RETRY) : super.getRelationships();
    }

    @Override
    public void onPropertyModified(
            final PropertyDescriptor property, final @Nullable String before, final @Nullable String after) {
        if (property.equals(ROUTE_UNCHANGED)) {
            routesUnchanged = Boolean.parseBoolean(after);
        }
    }

    @Override
    Collection<ValidationResult> problems(final ValidationContext context) {
        return LoadProperties.validate(context);
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(final String name) {
        return TestProperties.descriptor(name);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(LoadProperties.TABLE_NAME);
    }

    @Override
    Planner planner(final Settings settings) {
        return new PersistentStagePlanner(new PersistentStageSpec(
                settings.name(LoadProperties.TABLE_NAME),
                settings.optionalName(Properties.SOURCE),
                LoadProperties.rules(settings)
                        .withSurrogateKey(LoadProperties.surrogateKey(settings))
                        .with(settings.optional(SOURCE_IS_REFILLED, Boolean::parseBoolean)
                                .map(refilled -> refilled ? SourceChange.REFILLED : SourceChange.EDITED)
                                .orElse(SourceChange.UNKNOWN)),
                LoadProperties.primaryKey(settings),
                settings.template(PRE_SQL),
                settings.template(POST_SQL),
                TestProperties.suite(settings, getPropertyDescriptors()),
                settings.flag(Properties.DROP_WITH_ROWS),
                settings.flag(KEEP_JOINED_VALUES)));
    }

    @Override
    Relationship route(final Settings settings, final Result result) {
        final boolean loaded =
                result.run().phase() == Phase.RUN && !result.run().dryRun();
        return routesUnchanged && loaded && result.rows().changed() == 0 ? UNCHANGED : SUCCESS;
    }
}
