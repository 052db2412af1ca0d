package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.apache.velocity.util.StringBuilderWriter;
import org.jspecify.annotations.Nullable;

/**
 * One rendering of a user's template. Velocity prints a placeholder for each {@link Value}, and this class remembers
 * which value it stands for. It also counts the work done against the limits.
 */
final class Rendering {
    /** The variable on which each {@code #stage} becomes a call. */
    static final String VARIABLE = "incremental__rendering";

    private static final int MAX_OUTPUT = 4 * 1024 * 1024;
    /** Strings that {@code #set} builds up are copied many times and may never reach the output. */
    private static final long MAX_PRINTED = 16L * MAX_OUTPUT;

    private static final int MAX_PASSES = 100_000;

    private record Placed(Value value, int line) {}

    private final Syntax syntax;
    private final Variables variables;
    private final List<Placed> placed = new ArrayList<>();
    private final StringBuilderWriter output = new StringBuilderWriter();
    private int passes;
    private long printed;
    private int line;

    Rendering(final Syntax syntax, final Variables variables) {
        this.syntax = syntax;
        this.variables = variables;
    }

    static void checkOutput(final long length) {
        if (length > MAX_OUTPUT) {
            throw tooLarge();
        }
    }

    Map<String, Object> model() {
        final Map<String, Object> model = new HashMap<>(variables.model());
        model.put(VARIABLE, this);
        return model;
    }

    Writer output() {
        return output;
    }

    /** What has been written to the output, with placeholders in it. */
    String sql() {
        checkOutput(output.getBuilder().length());
        return Markers.restore(output.toString());
    }

    Syntax syntax() {
        return syntax;
    }

    /** The line being worked on, for messages; 0 when there is none. */
    int line() {
        return line;
    }

    void line(final int current) {
        line = current;
    }

    /** Counts a loop pass or a macro call. Velocity's own loop limit would cut the SQL short without failing. */
    void countPass() {
        checkOutput(output.getBuilder().length());
        if (++passes > MAX_PASSES) {
            throw Failure.limitExceeded(
                    "Loops and macros ran more than 100,000 times.", "Do the repeated work in SQL.");
        }
    }

    /** What goes into the output or a string: the author's own text, or a placeholder for anything else. */
    String print(final @Nullable Object object) {
        final String text = switch (object) {
            case Value.Absent absent -> absent.raw();
            case Value value -> place(value);
            case Number number
            when number instanceof BigDecimal || number.doubleValue() < 0 ->
                place(new Value.Numeric("A number", new BigDecimal(number.toString())));
            case null, default -> plain(object);
        };
        return counted(text);
    }

    /** The text that an object stands for. It is for decisions and new values, and must never be printed. */
    String reveal(final @Nullable Object object) {
        final String text = object instanceof Value value
                ? value.raw()
                : Markers.PLACEHOLDER
                        .matcher(Markers.restore(plain(object)))
                        .replaceAll(found -> Matcher.quoteReplacement(reveal(valueOf(found.group()))));
        return counted(text);
    }

    /** The value behind a placeholder. Messages now name the line that printed it. */
    Value valueOf(final String placeholder) {
        final Matcher matcher = Markers.PLACEHOLDER.matcher(placeholder);
        final int index = matcher.matches() ? Integer.parseInt(matcher.group(1)) : placed.size();
        if (index >= placed.size()) {
            throw Failure.invalidTemplate("The SQL holds the reserved character U+FDD0.", "Remove it.");
        }
        line = placed.get(index).line();
        return placed.get(index).value();
    }

    private String place(final Value value) {
        placed.add(new Placed(value, line));
        checkOutput(placed.size() * 4L);
        return Markers.OPEN + Integer.toString(placed.size() - 1) + Markers.CLOSE;
    }

    private String counted(final String text) {
        printed += text.length();
        if (text.length() > MAX_OUTPUT || printed > MAX_PRINTED) {
            throw tooLarge();
        }
        return text;
    }

    private static String plain(final @Nullable Object object) {
        if (object instanceof String || object instanceof Number || object instanceof Boolean) {
            return object.toString();
        }
        throw Failure.invalidTemplate(
                "A variable is used as a single value, but holds " + (object == null ? "none." : "many."),
                "Name one value, as in $parameters.region or $run.id, or go through a list with #foreach.");
    }

    private static Failure tooLarge() {
        return Failure.limitExceeded(
                "The template makes more than 4 MB of SQL.", "Load large data into a table instead.");
    }
}
