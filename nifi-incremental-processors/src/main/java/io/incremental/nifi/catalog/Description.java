package io.incremental.nifi.catalog;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Locale;
import java.util.Optional;

/** A name, and what the warehouse has under it. */
public record Description(Relation name, State state, Columns columns, Optional<ViewStamp> stamp) {
    public enum State {
        MISSING,
        TABLE,
        VIEW,
        /** An upstream processor of this dry run would have made it. */
        PLANNED
    }

    public boolean exists() {
        return state == State.TABLE || state == State.VIEW;
    }

    /** The columns of an object that a processor reads. */
    public Columns sourceColumns(final String property) {
        if (state == State.MISSING) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    "%s names %s, which does not exist or is not visible to this connection.".formatted(property, name),
                    "Correct the name, grant access, or put the processor that makes it upstream.");
        }
        if (columns.isEmpty()) {
            throw new UnknownShape(name);
        }
        return columns;
    }

    public void requireNot(final State wrong, final String property) {
        if (state == wrong) {
            throw Failure.invalidSetting(
                    "%s names %s, which is a %s."
                            .formatted(property, name, state.name().toLowerCase(Locale.ROOT)),
                    "Choose another name.");
        }
    }
}
