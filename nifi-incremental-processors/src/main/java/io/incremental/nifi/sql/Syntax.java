package io.incremental.nifi.sql;

import java.util.Locale;
import java.util.Set;

/**
 * How a warehouse reads names and text.
 *
 * @param folder the folder of its templates
 */
public record Syntax(String folder, Casing casing, Set<Feature> features) {
    /** What becomes of an unquoted name. */
    public enum Casing {
        UPPER,
        LOWER,
        /** The name keeps its case, and case is ignored when names are compared. */
        IGNORED;

        public String fold(final String unquoted) {
            return switch (this) {
                case LOWER -> lowerAscii(unquoted);
                case IGNORED -> unquoted;
                case UPPER -> unquoted.toUpperCase(Locale.ROOT);
            };
        }
    }

    /** The ways in which a database's tokens differ from standard SQL. */
    public enum Feature {
        /** A backslash escapes the next character in every string. */
        BACKSLASH_ESCAPES,
        /** A setting decides what a backslash means in a plain string, so text with one is written as E'...'. */
        E_STRINGS,
        /** {@code $tag$...$tag$} is a string, beside {@code $$...$$}. */
        TAGGED_DOLLAR_QUOTES,
        NESTED_COMMENTS,
        /** Two slashes start a comment. */
        SLASH_COMMENTS,
        /** A file URL can stand without quotes. */
        FILE_URLS,
        /** A routine's body can stand between BEGIN ATOMIC and END. */
        ATOMIC_BLOCKS,
        /** A statement can be a block that starts with DECLARE or BEGIN. */
        SCRIPT_BLOCKS
    }

    public boolean has(final Feature feature) {
        return features.contains(feature);
    }

    /** The exact name that an unquoted one stands for. */
    public String fold(final String unquoted) {
        return casing.fold(unquoted);
    }

    public boolean sameName(final String left, final String right) {
        return canonical(left).equals(canonical(right));
    }

    /** One spelling for all exact names that the warehouse takes for the same. */
    public String canonical(final String name) {
        return casing == Casing.IGNORED ? lowerAscii(name) : name;
    }

    /** Whether a backslash escapes the next character in an ordinary string literal. */
    public boolean backslashEscapes() {
        return has(Feature.BACKSLASH_ESCAPES);
    }

    /** An exact name as SQL. */
    public static String quote(final String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Text as a string literal. */
    public String literal(final String text) {
        final String quoted = text.replace("'", "''");
        if (text.indexOf('\\') < 0 || !(has(Feature.E_STRINGS) || backslashEscapes())) {
            return "'" + quoted + "'";
        }
        return (has(Feature.E_STRINGS) ? "E'" : "'") + quoted.replace("\\", "\\\\") + "'";
    }

    private static String lowerAscii(final String name) {
        final StringBuilder folded = new StringBuilder(name.length());
        name.chars().forEach(letter -> folded.append((char) (letter < 128 ? Character.toLowerCase(letter) : letter)));
        return folded.toString();
    }
}
