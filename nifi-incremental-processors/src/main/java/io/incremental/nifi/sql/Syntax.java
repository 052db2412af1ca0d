package io.incremental.nifi.sql;

import java.util.Locale;

/** How a warehouse reads names and text. */
public enum Syntax {
    POSTGRESQL,
    DUCKDB,
    SNOWFLAKE;

    /** The exact name that an unquoted one stands for. DuckDB keeps the case, and ignores it when comparing. */
    public String fold(final String unquoted) {
        return switch (this) {
            case POSTGRESQL -> lowerAscii(unquoted);
            case DUCKDB -> unquoted;
            case SNOWFLAKE -> unquoted.toUpperCase(Locale.ROOT);
        };
    }

    public boolean sameName(final String left, final String right) {
        return canonical(left).equals(canonical(right));
    }

    /** One spelling for all exact names that the warehouse takes for the same. */
    public String canonical(final String name) {
        return this == DUCKDB ? lowerAscii(name) : name;
    }

    /** Whether a backslash escapes the next character in an ordinary string literal. */
    public boolean backslashEscapes() {
        return this == SNOWFLAKE;
    }

    /** An exact name as SQL. */
    public static String quote(final String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Text as a string literal. */
    public String literal(final String text) {
        final String quoted = text.replace("'", "''");
        if (this == DUCKDB || text.indexOf('\\') < 0) {
            return "'" + quoted + "'";
        }
        // PostgreSQL reads an E string the same way whatever standard_conforming_strings says.
        return (this == POSTGRESQL ? "E'" : "'") + quoted.replace("\\", "\\\\") + "'";
    }

    private static String lowerAscii(final String name) {
        final StringBuilder folded = new StringBuilder(name.length());
        name.chars().forEach(letter -> folded.append((char) (letter < 128 ? Character.toLowerCase(letter) : letter)));
        return folded.toString();
    }
}
