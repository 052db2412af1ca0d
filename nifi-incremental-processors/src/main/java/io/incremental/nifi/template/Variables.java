package io.incremental.nifi.template;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.NoUpstream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a user's template can read.
 *
 * @param parameters the job's parameters, which are untrusted text
 * @param names quoted SQL names under the keys {@code this} and {@code source}; either may be absent
 */
public record Variables(
        Map<String, String> parameters,
        Map<String, String> names,
        String jobName,
        String runId,
        String phase,
        @Nullable Long sequence) {
    public Variables {
        parameters = Map.copyOf(parameters);
        names = Map.copyOf(names);
    }

    Map<String, Object> model() {
        final Map<String, Object> run = Map.of(
                "id", new Value.Text("$run.id", runId),
                "job", new Value.Text("$run.job", jobName),
                "phase", new Value.Text("$run.phase", phase),
                "sequence", Objects.requireNonNullElse(sequence, new Value.Null("$run.sequence")));
        final Value made = name("this", Variables::noObject);
        final Value source = name("source", Variables::noSource);
        return Map.of("parameters", this, "run", run, "this", made, "source", source);
    }

    /** The parameter of exactly this name, or else the one that differs from it only in case. */
    Value parameter(final String name) {
        final List<String> matches = parameters.entrySet().stream()
                .filter(entry -> parameters.containsKey(name)
                        ? entry.getKey().equals(name)
                        : entry.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .distinct()
                .toList();
        if (matches.size() > 1) {
            throw Failure.invalidParameter(
                    "Several parameters are named " + Failure.excerpt(name) + ", in different case.",
                    "Remove or rename all but one.");
        }
        final String label = "$parameters." + name;
        return matches.isEmpty()
                ? new Value.Absent(label, () -> missing(name))
                : new Value.Text(label, matches.getFirst());
    }

    private Value name(final String key, final Supplier<Failure> absent) {
        final String name = names.get(key);
        return name != null ? new Value.Name("$" + key, name, true) : new Value.Absent("$" + key, absent);
    }

    private static Failure noObject() {
        return Failure.invalidTemplate(
                "This processor makes no object, so $this has no value.", "Write the object's name instead.");
    }

    private static Failure noSource() {
        return new Failure(
                ErrorCode.INVALID_TEMPLATE,
                "No upstream processor has made a table or view in this run, so $source has no value.",
                "Connect the processor that makes the source, or name the source.",
                new NoUpstream("$source"));
    }

    private Failure missing(final String name) {
        final String known =
                parameters.keySet().stream().sorted().map(Failure::excerpt).collect(Collectors.joining(", "));
        return Failure.invalidParameter(
                "The job has no parameter %s. It has %s."
                        .formatted(Failure.excerpt(name), known.isEmpty() ? "none" : known),
                "Add it to StartJob, or give a default with $parameters.get('name', 'default').");
    }
}
