package io.incremental.nifi.template;

import java.util.regex.Pattern;

/** Unicode noncharacters that carry meaning past Velocity. A template may not contain them. */
final class Markers {
    /** A placeholder is {@code OPEN}, an index and {@code CLOSE}. */
    static final char OPEN = '\uFDD0';

    static final char CLOSE = '\uFDD1';
    static final Pattern PLACEHOLDER = Pattern.compile(OPEN + "(\\d{1,9})" + CLOSE);
    /** Counts as text for Velocity, which then keeps the line break after it, and comes out as nothing. */
    static final String NOTHING = "\uFDD5";
    /** Besides the markers: NUL, and the character that Velocity takes for the end of its input. */
    static final Pattern RESERVED = Pattern.compile("[\\x00\\x1C\\uFDD0-\\uFDD5]");

    private static final char DOLLAR = '\uFDD2';
    private static final char HASH = '\uFDD3';
    private static final char BACKSLASH = '\uFDD4';

    private Markers() {}

    /** A character of SQL in a form that Velocity leaves alone. */
    static char hide(final char character) {
        return switch (character) {
            case '$' -> DOLLAR;
            case '#' -> HASH;
            case '\\' -> BACKSLASH;
            default -> character;
        };
    }

    static String restore(final String text) {
        return text.replace(DOLLAR, '$')
                .replace(HASH, '#')
                .replace(BACKSLASH, '\\')
                .replace(NOTHING, "");
    }
}
