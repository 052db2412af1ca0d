package io.incremental.nifi.run;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One visit of a run to a processor, as the report shows it.
 *
 * @param name the processor's name on the canvas
 * @param label what the report's stages, notes and error call the processor
 * @param previous the id of the processor before it on the run's path
 * @param fields the parameters that a ForEach item brought
 */
public record StepOutcome(
        String processorId,
        String name,
        String type,
        String label,
        @Nullable String previous,
        Status status,
        String startedAt,
        long millis,
        RowCounts rows,
        Map<String, String> fields,
        List<Link> links,
        List<SchemaChange> schemaChanges) {

    public enum Status {
        SUCCESS,
        /** It succeeded after it had failed. Only a summary of several visits says so. */
        RETRIED,
        FAILED
    }

    /** An object that the processor made, and those that it read for it. */
    public record Link(List<Dataset> inputs, Dataset output) {}

    public record SchemaChange(List<String> table, String text) {}

    public StepOutcome {
        Objects.requireNonNull(status);
        fields = new TreeMap<>(fields);
        links = List.copyOf(links);
        schemaChanges = List.copyOf(schemaChanges);
    }
}
