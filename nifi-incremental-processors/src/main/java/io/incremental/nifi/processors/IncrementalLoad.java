package io.incremental.nifi.processors;

import io.incremental.nifi.late.Lookback;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.incremental.IncrementalLoadPlanner;
import io.incremental.nifi.patterns.incremental.IncrementalLoadSpec;
import io.incremental.nifi.patterns.incremental.Strategy;
import io.incremental.nifi.patterns.incremental.WatermarkSpec;
import io.incremental.nifi.sql.Identifier;
import java.util.List;
import java.util.Optional;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;

@Tags({"incremental", "sql", "watermark", "high water mark", "backfill", "snowflake", "postgresql", "duckdb"})
@CapabilityDescription("Creates a view of the source rows that a persistent table still needs: by a watermark per"
        + " branch, by key, by the job's parameters, or by source batch. It asks the table itself, so the first run"
        + " loads everything, and so does a run after the table was emptied.")
@UseCase(description = "Load new and changed rows, including those that commit late", configuration = """
                Set "Persistent Table" to the table of the PersistentStage downstream, and "Watermark Column" to the \
                time of a row's last change. Late rows are found with no further setting.
                """)
@UseCase(description = "Load a range again, or everything", configuration = """
                Add a StartJob with the same "Job Name" and the parameters `reloadfrom` and `reloadto`, or \
                `fullreload` set to `true`.
                Use Run Once on it. Readers see the old rows until the new ones commit.
                """)
@SeeAlso({RunView.class, PersistentStage.class})
public final class IncrementalLoad extends RoutineProcessor {
    private static final String HIGH_WATER_MARK = "High Water Mark";
    private static final String KEY_JOIN = "Key Join";
    private static final String PARAMETER = "Parameter";
    private static final String SOURCE_BATCH = "Source Batch";
    private static final Choices<Strategy> STRATEGIES = Choices.of(
                    HIGH_WATER_MARK,
                    Strategy.HIGH_WATER_MARK,
                    "Rows at or after the table's highest watermark for their branch, and those"
                            + " that arrived behind it.")
            .or(KEY_JOIN, Strategy.KEY_JOIN, "Rows whose key the table does not have. It sees no updates.")
            .or(
                    PARAMETER,
                    Strategy.PARAMETER,
                    "Rows whose watermark is at or after the job parameter 'from', and before 'to'.")
            .or(
                    SOURCE_BATCH,
                    Strategy.SOURCE_BATCH,
                    "Rows of the batches that are new or have grown. The watermark column is the batch id.");
    private static final Choices<Boolean> FAIL_ON_NULL = Choices.of(
                    "Load", false, "Every run reads them, and they are loaded once.")
            .or("Fail", true, "The run fails, and names the column.");

    static final PropertyDescriptor TABLE = Properties.objectName(
                    "Persistent Table", "The table that PersistentStage loads from this view. It need not exist yet.")
            .required(true)
            .build();
    static final PropertyDescriptor STRATEGY = Properties.choice(
                    "Strategy", "How the view finds the rows that the table needs.", STRATEGIES)
            .build();
    static final PropertyDescriptor WATERMARK = Properties.parsed(
                    "Watermark Column",
                    "The source column that grows as rows arrive, such as UPDATED_AT: a date, timestamp, number or"
                            + " text. Its highest value in the persistent table is the watermark. For Source Batch,"
                            + " it is the batch id.",
                    Identifier::parse)
            .required(true)
            .dependsOn(STRATEGY, HIGH_WATER_MARK, PARAMETER, SOURCE_BATCH)
            .build();
    static final PropertyDescriptor KEY = Properties.columns(
                    "Business Key", "The columns that identify a row. NULL parts match each other.")
            .required(true)
            .dependsOn(STRATEGY, KEY_JOIN)
            .build();
    static final PropertyDescriptor LOOKBACK = Properties.parsed(
                    "Lookback",
                    "How far before the watermark every run reads again: a time such as 5 min, or an"
                            + " amount such as 1000 for a number column. Late rows arrive without it.",
                    Lookback::parse)
            .dependsOn(STRATEGY, HIGH_WATER_MARK)
            .build();
    static final PropertyDescriptor STRICT = Properties.flag(
                    "Strictly Newer",
                    "Reads only rows above the table's watermark, and does not look for late ones. A row"
                            + " that arrives later at or behind the watermark is then lost.",
                    false)
            .dependsOn(STRATEGY, HIGH_WATER_MARK)
            .build();
    static final PropertyDescriptor NULLS = Properties.choice(
                    "Null Watermarks", "What to do with rows whose watermark is NULL.", FAIL_ON_NULL)
            .dependsOn(STRATEGY, HIGH_WATER_MARK, PARAMETER)
            .build();
    static final PropertyDescriptor PERSISTENT_WATERMARK = Properties.parsed(
                    "Persistent Watermark Column",
                    "The watermark column's name in the persistent table, if it has another one there.",
                    Identifier::parse)
            .dependsOn(STRATEGY, HIGH_WATER_MARK, PARAMETER, SOURCE_BATCH)
            .build();
    static final PropertyDescriptor ZONE = Properties.parsed(
                    "Watermark Time Zone",
                    "The zone of times that have none, in the watermark column and in job parameters,"
                            + " such as Europe/Paris. Rows that lie in the future load, but do not move the watermark.",
                    Properties::zone)
            .required(true)
            .defaultValue("UTC")
            .dependsOn(STRATEGY, HIGH_WATER_MARK, PARAMETER, SOURCE_BATCH)
            .build();
    static final PropertyDescriptor ROWS_PER_COMMIT = Properties.parsed(
                    "Rows Per Commit",
                    "Loads a large backlog in slices of about this many rows, oldest first, each in its"
                            + " own transaction. After a failure the next run goes on where this one stopped. By"
                            + " default, all rows commit together.",
                    Properties::positive)
            .dependsOn(STRATEGY, HIGH_WATER_MARK, PARAMETER, SOURCE_BATCH)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Properties.ofSqlProcessor(
                Properties.VIEW_NAME,
                Properties.SOURCE,
                TABLE,
                STRATEGY,
                WATERMARK,
                KEY,
                LOOKBACK,
                ZONE,
                ROWS_PER_COMMIT,
                PERSISTENT_WATERMARK,
                NULLS,
                STRICT);
    }

    @Override
    Optional<PropertyDescriptor> subject() {
        return Optional.of(Properties.VIEW_NAME);
    }

    @Override
    Planner planner(final Settings settings) {
        final Strategy strategy = settings.get(STRATEGY, STRATEGIES::meaning);
        final boolean byKey = strategy == Strategy.KEY_JOIN;
        return new IncrementalLoadPlanner(new IncrementalLoadSpec(
                settings.name(Properties.VIEW_NAME),
                settings.optionalName(Properties.SOURCE),
                settings.name(TABLE),
                strategy,
                byKey ? null : watermark(settings, strategy),
                byKey ? settings.get(KEY, Properties::someColumns) : List.of()));
    }

    private static WatermarkSpec watermark(final Settings settings, final Strategy strategy) {
        final boolean byWatermark = strategy == Strategy.HIGH_WATER_MARK;
        return new WatermarkSpec(
                settings.get(WATERMARK, Identifier::parse),
                settings.optional(PERSISTENT_WATERMARK, Identifier::parse).orElse(null),
                byWatermark ? settings.optional(LOOKBACK, Lookback::parse).orElse(Lookback.NONE) : Lookback.NONE,
                settings.get(ZONE, Properties::zone),
                byWatermark && settings.flag(STRICT),
                strategy == Strategy.SOURCE_BATCH || settings.get(NULLS, FAIL_ON_NULL::meaning),
                settings.optional(ROWS_PER_COMMIT, Properties::positive).orElse(0L));
    }
}
