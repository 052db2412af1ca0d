package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.dynamic.DynamicTablePlanner;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;

@Tags({"incremental", "sql", "dynamic table", "materialized", "history", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Keeps a table equal to a query, to the history of a change log, or to its newest row per key."
        + " On Snowflake it is a native dynamic table. On PostgreSQL and DuckDB a run refreshes it in one transaction,"
        + " and recomputes only the rows that changes touch where it can.")
@DynamicProperty(
        name = "A column",
        value = "A SQL expression, such as UPPER(CC_NAME)",
        description = "Replaces the column's value, before versions are compared.")
@UseCase(
        description = "Keep the newest row of each call centre, and the last values of a closed one",
        configuration = """
                Set "Mode" to `Current`, "Business Key" to `CC_CALL_CENTER_ID`, "Version Columns" to `CC_UPDATE_TS`,
                "Operation Column" to `CC_DML_TYPE` and "Propagate Last Non-Delete" to `true`.
                """)
@UseCase(description = "Keep a join no more than an hour old", configuration = """
                Set "Query" to the SELECT, and "Target Lag" to `1 hour`.
                """)
@SeeAlso({PersistentStage.class, AwaitUpstream.class})
public final class DynamicTable extends SqlProcessor {
    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return DynamicTableProperties.ALL;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(final String name) {
        return DynamicTableProperties.transform(name);
    }

    @Override
    Collection<ValidationResult> problems(final ValidationContext context) {
        return DynamicTableProperties.validate(context);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(DynamicTableProperties.TABLE_NAME);
    }

    @Override
    Planner planner(final Settings settings) {
        return new DynamicTablePlanner(DynamicTableProperties.spec(settings));
    }
}
