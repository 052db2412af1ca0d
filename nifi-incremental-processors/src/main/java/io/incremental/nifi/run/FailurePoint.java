package io.incremental.nifi.run;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A place at which a run has failed. The run cannot succeed until a flow file that was sent again gets past it.
 *
 * @param processor its type and subject, as a report names it
 * @param join the key of the join that gave the failure, or empty
 */
public record FailurePoint(String processorId, String processor, String join) {
    /** Those of a failed flow file. */
    public static List<FailurePoint> of(final Map<String, String> attributes) {
        return Json.read(attributes.getOrDefault(RunAttributes.SETBACKS, "null"), FailurePoint[].class)
                .map(List::of)
                .orElseGet(() -> List.of(last(attributes)));
    }

    /** The one that gave a failed flow file its error. */
    public static FailurePoint last(final Map<String, String> attributes) {
        return new FailurePoint(
                attributes.getOrDefault(RunAttributes.ERROR_PROCESSOR_ID, ""),
                RunError.processorOf(attributes.getOrDefault(RunAttributes.ERROR, "")),
                "");
    }

    /** The names of the places that a flow file has got past. */
    public static Set<String> passed(final Map<String, String> attributes) {
        return attributes.getOrDefault(RunAttributes.PASSED, "").lines().collect(Collectors.toCollection(TreeSet::new));
    }

    public String place() {
        return processorId + " " + processor;
    }

    /** A correction may change a processor's subject or replace it, so either name will do if it is unique. */
    public boolean isOvercome(final Set<String> passed, final List<FailurePoint> all) {
        // No processor can be passed again where the user marked the run as failed.
        return (processorId.isEmpty() && all.size() == 1)
                || passed.contains(place())
                || passed.contains(join)
                || (passed.contains(processorId) && isUnique(FailurePoint::processorId, all))
                || (passed.contains(processor) && isUnique(FailurePoint::processor, all));
    }

    private boolean isUnique(final Function<FailurePoint, String> name, final List<FailurePoint> all) {
        return all.stream().map(name).filter(name.apply(this)::equals).count() == 1;
    }
}
