package io.incremental.nifi.load.quality;

import io.incremental.nifi.error.Failure;

/**
 * One test of several.
 *
 * @param name empty for a SqlTest's only test
 * @param warns whether offending rows only raise a warning
 */
public record NamedCheck(String name, Check check, boolean warns) {
    String stage() {
        return name.isEmpty() ? "Test" : "Test " + name;
    }

    /** Puts the test's name before a sentence about it. */
    String about(final String sentence) {
        return name.isEmpty() ? sentence : "Test %s: %s".formatted(Failure.excerpt(name), sentence);
    }
}
