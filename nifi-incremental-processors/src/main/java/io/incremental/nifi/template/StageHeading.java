package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a {@code #stage} says. */
record StageHeading(String name, Set<String> phases) {
    private static final List<String> PHASES = List.of("Run", "Deploy", "Undeploy");
    private static final Pattern CONSTANT = Pattern.compile("\\G\\s*+(?:'([^']*+)'|\"([^\"$#]*+)\")\\s*+[,)]");

    /** The arguments are a name, then any phases. */
    static StageHeading of(final List<String> arguments) {
        if (arguments.isEmpty() || arguments.getFirst().isBlank()) {
            throw Failure.invalidTemplate("#stage has no name.", "Write #stage('Name').");
        }
        final Set<String> phases = arguments.stream()
                .skip(1)
                .flatMap(argument -> Arrays.stream(argument.strip().split("[,\\s]+")))
                .map(StageHeading::phase)
                .collect(Collectors.toSet());
        final String name = arguments.getFirst().replaceAll("\\p{Cntrl}", " ").strip();
        return new StageHeading(name, phases);
    }

    /** Checks the leading constants in the source text that follows "#stage(". */
    static void check(final String arguments) {
        final List<String> constants = CONSTANT.matcher(arguments)
                .results()
                .map(constant -> Objects.requireNonNullElse(constant.group(1), constant.group(2)))
                .toList();
        if (!constants.isEmpty() || arguments.strip().equals(")")) {
            of(constants);
        }
    }

    private static String phase(final String typed) {
        return PHASES.stream()
                .filter(typed::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> Failure.invalidTemplate(
                        "#stage names the unknown phase " + Failure.excerpt(typed) + ".",
                        "Use Run, Deploy or Undeploy."));
    }
}
