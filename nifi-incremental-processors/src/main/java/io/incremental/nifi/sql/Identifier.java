package io.incremental.nifi.sql;

import io.incremental.nifi.error.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One name as a user typed it. */
public record Identifier(String text, boolean quoted) {
    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\x00]++|\"\")++\"");

    public static Identifier parse(final String typed) {
        final String name = typed.strip();
        if (QUOTED.matcher(name).matches()) {
            return new Identifier(name.substring(1, name.length() - 1).replace("\"\"", "\""), true);
        }
        if (name.isEmpty() || name.contains("\"")) {
            throw Failure.invalidSetting(
                    Failure.excerpt(typed) + " is not a name.", "Write it plain, or wholly inside double quotes.");
        }
        return new Identifier(name, false);
    }

    public static List<Identifier> parseList(final String typed) {
        return splitList(typed).stream().map(Identifier::parse).toList();
    }

    public static Identifier exact(final String name) {
        return new Identifier(name, true);
    }

    public static List<String> splitList(final String typed) {
        return split(typed, ",;\n").stream().filter(item -> !item.isBlank()).toList();
    }

    /** Splits at the separators that stand outside double quotes. */
    public static List<String> split(final String typed, final String separators) {
        final List<String> items = new ArrayList<>();
        boolean inQuotes = false;
        int start = 0;
        for (int index = 0; index < typed.length(); index++) {
            final char character = typed.charAt(index);
            if (character == '"') {
                inQuotes = !inQuotes;
            } else if (!inQuotes && separators.indexOf(character) >= 0) {
                items.add(typed.substring(start, index));
                start = index + 1;
            }
        }
        items.add(typed.substring(start));
        return items;
    }

    public String fold(final Syntax syntax) {
        return quoted ? text : syntax.fold(text);
    }
}
