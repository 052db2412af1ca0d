package io.incremental.nifi.changelog;

import org.jspecify.annotations.Nullable;

/** The log cannot be read from this position, and a later attempt would fare no better. */
public final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Unreadable(final String reason, final @Nullable Throwable cause) {
        super(reason, cause);
    }
}
