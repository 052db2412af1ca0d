package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.plan.StageFailure;
import java.util.function.Supplier;

/** A statement over the changes failed, as it may on a row that the query filters out or that is gone again. */
final class ChangesNotFollowed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private ChangesNotFollowed(final StageFailure cause) {
        super(cause.getMessage(), cause);
    }

    static <T> T attempt(final Supplier<T> statement) {
        try {
            return statement.get();
        } catch (final StageFailure e) {
            if (e.fault() == Fault.OTHER) {
                throw new ChangesNotFollowed(e);
            }
            throw e;
        }
    }
}
