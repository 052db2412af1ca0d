package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.reconcile.ReconcilePlanner;
import io.incremental.nifi.patterns.reconcile.ReconcileSpec;
import java.util.List;
import java.util.Optional;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;

@Tags({"incremental", "sql", "delete", "reconcile", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Finds the rows of a table that have vanished from its source, by comparing keys alone,"
        + " and removes them, flags them, or closes their history. It refuses an empty list of all"
        + " keys, and more deletes than Max Delete Percent.")
@UseCase(description = "Carry a source's hard deletes into an incrementally loaded table", configuration = """
                Put ReconcileDeletes after PersistentStage, with the same "Table Name".
                Set "Source" to the full source table, or to any table or view that lists all of its keys.
                """)
@SeeAlso(PersistentStage.class)
public final class ReconcileDeletes extends SqlProcessor {
    private static final Choices<Boolean> LISTS_DELETED = Choices.of(
                    "All Keys", false, "A row whose key is missing from the source is deleted.")
            .or("Deleted Keys", true, "A row whose key is in the source is deleted.");

    static final PropertyDescriptor TABLE_NAME = Properties.objectName("Table Name", "The table to delete from.")
            .required(true)
            .build();
    static final PropertyDescriptor SOURCE = Properties.objectName(
                    "Source",
                    "The table or view that lists the keys, usually the whole source table. Leave it empty only if"
                            + " the upstream processor made that list.")
            .build();
    static final PropertyDescriptor BUSINESS_KEY = Properties.columns(
                    "Business Key",
                    "The columns that identify a row, in the table and in the source."
                            + " By default, the key that the table was loaded by.")
            .build();
    static final PropertyDescriptor SOURCE_HOLDS = Properties.choice(
                    "Source Holds", "Which keys the source holds.", LISTS_DELETED)
            .build();
    static final PropertyDescriptor SOFT_DELETE = Properties.flag(
                    "Soft Delete",
                    "Sets IS_DELETED instead of removing the row. A history table closes the row either"
                            + " way, and with this adds a deletion entry.",
                    false)
            .build();
    static final PropertyDescriptor MAX_PERCENT = Properties.parsed(
                    "Max Delete Percent",
                    "The run fails, and deletes nothing, if more than this percentage of the rows would go."
                            + " At 50 or more, up to 10 rows may always go.",
                    ReconcileSpec::parsePercent)
            .required(true)
            .defaultValue("50")
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(TABLE_NAME, SOURCE, SOURCE_HOLDS, BUSINESS_KEY, SOFT_DELETE, MAX_PERCENT);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(TABLE_NAME);
    }

    @Override
    Planner planner(final Settings settings) {
        return new ReconcilePlanner(new ReconcileSpec(
                settings.name(TABLE_NAME),
                settings.optionalName(SOURCE),
                settings.columns(BUSINESS_KEY),
                settings.get(SOURCE_HOLDS, LISTS_DELETED::meaning),
                settings.flag(SOFT_DELETE),
                settings.get(MAX_PERCENT, ReconcileSpec::parsePercent)));
    }
}
