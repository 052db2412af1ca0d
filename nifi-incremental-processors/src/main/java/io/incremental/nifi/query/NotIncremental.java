package io.incremental.nifi.query;

import io.incremental.nifi.error.Failure;

/** The query must be computed whole. The message says why, as the rest of a sentence after "because". */
public final class NotIncremental extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NotIncremental(final String reason) {
        super(reason);
    }

    static NotIncremental uses(final Object sql) {
        return new NotIncremental(
                "its query uses %s, whose changes cannot be worked out".formatted(Failure.excerpt(sql.toString())));
    }

    static NotIncremental varies(final Object sql) {
        return new NotIncremental("its query uses %s, which is not known to depend on the query's rows alone"
                .formatted(Failure.excerpt(sql.toString())));
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
