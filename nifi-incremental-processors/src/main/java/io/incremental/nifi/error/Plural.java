package io.incremental.nifi.error;

import java.util.regex.Pattern;

/** Makes a message agree with its count. */
public final class Plural {
    private static final Pattern CHOICE = Pattern.compile("\\{([^|}]*)\\|([^}]*)}");

    private Plural() {}

    /** Takes one form of each choice, such as {row|rows}, and then formats. An argument has no choices. */
    public static String format(final long count, final String pattern, final Object... arguments) {
        return CHOICE.matcher(pattern).replaceAll(count == 1 ? "$1" : "$2").formatted(arguments);
    }
}
