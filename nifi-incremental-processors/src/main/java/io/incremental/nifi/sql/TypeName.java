package io.incremental.nifi.sql;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type as a catalog spells it, taken apart.
 *
 * @param name in upper case and without the arguments, such as TIMESTAMP WITH TIME ZONE
 * @param size the first argument: a length, a precision or the digits of a second
 */
public record TypeName(String name, Optional<Integer> size, int scale) {
    private static final Pattern ARGUMENTS = Pattern.compile("\\((\\d+)(?:, ?(-?\\d+))?\\)");

    public static TypeName of(final String type) {
        final Matcher arguments = ARGUMENTS.matcher(type);
        final boolean sized = arguments.find();
        final Optional<Integer> size = sized ? Optional.of(Integer.parseInt(arguments.group(1))) : Optional.empty();
        final int scale = sized && arguments.group(2) != null ? Integer.parseInt(arguments.group(2)) : 0;
        return new TypeName(arguments.replaceFirst("").toUpperCase(Locale.ROOT), size, scale);
    }
}
