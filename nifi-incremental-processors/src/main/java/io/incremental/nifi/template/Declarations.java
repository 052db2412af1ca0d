package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The variables and macros that a user's template may use, known before it runs. */
final class Declarations {
    static final String NAME = "[a-zA-Z_]\\w*+";

    private static final Set<String> BUILT_IN = Set.of("parameters", "run", "this", "source", "foreach");
    private static final Set<String> RUN_FIELDS = Set.of("id", "job", "phase", "sequence");
    private static final Set<String> FORMS = Set.of("number", "identifier", "list");
    private static final Pattern ASSIGNED =
            Pattern.compile("#\\{?(?:set|foreach)}?\\s*+\\(\\s*+\\$!?\\{?(" + NAME + ")(?!\\.)");
    private static final Pattern MACRO = Pattern.compile("#\\{?macro}?\\s*+\\(\\s*+(" + NAME + ")([^)#]*+)");
    private static final Pattern REFERENCE =
            Pattern.compile("\\$!?\\{?(" + NAME + ")(?:\\.(" + NAME + ")(?:\\.(" + NAME + ")(?!\\())?)?");

    private final Set<String> variables = new HashSet<>();
    private final Set<String> macros = new HashSet<>();

    Declarations(final String text) {
        ASSIGNED.matcher(text).results().forEach(assigned -> variables.add(assigned.group(1)));
        MACRO.matcher(text).results().forEach(macro -> {
            macros.add(macro.group(1));
            REFERENCE.matcher(macro.group(2)).results().forEach(argument -> variables.add(argument.group(1)));
        });
    }

    /** Whether a name is a built-in variable, perhaps in the wrong case. */
    static boolean resemblesBuiltIn(final String name) {
        return BUILT_IN.contains(name.toLowerCase(Locale.ROOT));
    }

    boolean isVariable(final String name) {
        return BUILT_IN.contains(name) || variables.contains(name);
    }

    boolean isMacro(final String name) {
        return macros.contains(name);
    }

    /** Checks the reference that starts at a position, if one does. Velocity takes an unknown one for false. */
    void checkReference(final String text, final int position) {
        final Matcher reference = REFERENCE.matcher(text).region(position, text.length());
        if (!reference.lookingAt() || variables.contains(reference.group(1))) {
            return;
        }
        final String name = reference.group(1);
        final String member = reference.group(2);
        final String form = reference.group(3);
        if (!BUILT_IN.contains(name)) {
            throw Failure.invalidTemplate(
                    "The variable " + Failure.excerpt("$" + name) + " is unknown.",
                    "Use $parameters.name, $run, $this, $source or a variable from #set."
                            + " To keep it as SQL, write #[[$name]]#, or use single quotes inside a directive.");
        }
        if (member == null) {
            return;
        }
        final String unknown = Failure.excerpt(reference.group()) + " is unknown.";
        if (name.equals("run") && !RUN_FIELDS.contains(member)) {
            throw Failure.invalidTemplate(unknown, "Use $run.id, $run.job, $run.phase or $run.sequence.");
        }
        if (name.equals("this") || name.equals("source")) {
            throw Failure.invalidTemplate(unknown, "To name a column, write ${" + name + "}.column.");
        }
        if (name.equals("parameters") && form != null && !FORMS.contains(form)) {
            throw Failure.invalidTemplate(
                    unknown,
                    "Use .number, .identifier or .list. Before a dot in SQL, write ${parameters.name.identifier}.");
        }
    }
}
