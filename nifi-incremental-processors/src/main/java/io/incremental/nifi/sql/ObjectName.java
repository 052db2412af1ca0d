package io.incremental.nifi.sql;

import io.incremental.nifi.error.Failure;
import java.util.List;
import java.util.regex.Pattern;

/** The name of a table or view as a user typed it: up to three parts, each plain or quoted. */
public record ObjectName(List<Identifier> parts) {
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*");
    private static final int MAX_PARTS = 3;

    public static ObjectName parse(final String typed) {
        final List<String> pieces = Identifier.split(typed, ".");
        if (pieces.size() > MAX_PARTS || pieces.stream().anyMatch(String::isBlank)) {
            throw invalid(typed);
        }
        final List<Identifier> parts = pieces.stream().map(Identifier::parse).toList();
        if (parts.stream()
                .anyMatch(part -> !part.quoted() && !PLAIN.matcher(part.text()).matches())) {
            throw invalid(typed);
        }
        return new ObjectName(parts);
    }

    public static List<ObjectName> parseList(final String typed) {
        return Identifier.splitList(typed).stream().map(ObjectName::parse).toList();
    }

    private static Failure invalid(final String typed) {
        return Failure.invalidSetting(
                Failure.excerpt(typed) + " is not the name of a table or view.",
                "Write NAME, SCHEMA.NAME or DATABASE.SCHEMA.NAME, with double quotes around any part that holds"
                        + " other characters than letters, digits and underscores.");
    }
}
