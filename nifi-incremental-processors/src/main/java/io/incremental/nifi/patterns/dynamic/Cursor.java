package io.incremental.nifi.patterns.dynamic;

/**
 * A place in the log of a {@link SharedCapture}.
 *
 * @param epoch changes whenever the capture starts anew
 */
record Cursor(String epoch, long batch) {}
