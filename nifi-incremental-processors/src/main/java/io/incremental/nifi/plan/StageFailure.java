package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.RowLimit;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;

/** The warehouse refused a stage. */
public final class StageFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String stage;
    private final Fault fault;

    public StageFailure(final String stage, final Driver driver, final SQLException cause) {
        super(cause.getMessage(), cause);
        this.stage = stage;
        this.fault = classify(driver, cause);
    }

    private static Fault classify(final Driver driver, final SQLException cause) {
        if (RowLimit.ranOutOfMemory(cause)) {
            return Fault.OTHER;
        }
        if (cause instanceof SQLTimeoutException) {
            return Fault.TIMEOUT;
        }
        final boolean connectionLost = String.valueOf(cause.getSQLState()).startsWith("08");
        return connectionLost || cause instanceof SQLTransientException || cause instanceof SQLRecoverableException
                ? Fault.TRANSIENT
                : driver.classify(cause);
    }

    public String stage() {
        return stage;
    }

    public Fault fault() {
        return fault;
    }

    /** Whether the same statement may succeed later, so that the failure says nothing about the statement. */
    public boolean mayPass() {
        return fault == Fault.TRANSIENT || fault == Fault.TIMEOUT;
    }

    /** Whether the warehouse could not compile the statement. */
    public boolean isSyntaxError() {
        return hasSqlState("42000");
    }

    public boolean hasSqlState(final String state) {
        return getCause() instanceof SQLException cause && state.equals(cause.getSQLState());
    }

    public Failure explain() {
        if (RowLimit.ranOutOfMemory(this)) {
            return RowLimit.outOfMemory(this);
        }
        final String problem = String.valueOf(getMessage()).strip().replaceFirst("(?<![.!?])$", ".");
        return switch (fault) {
            case TRANSIENT ->
                new Failure(ErrorCode.TRANSIENT, problem, "Send the flow file again: that is safe.", this);
            case TIMEOUT ->
                new Failure(
                        ErrorCode.TRANSIENT, problem, "Send the flow file again, or raise Statement Timeout.", this);
            case MISSING_OBJECT ->
                new Failure(
                        ErrorCode.MISSING_OBJECT,
                        problem,
                        "Correct the name, or create the object or its schema and grant access to it.",
                        this);
            case OTHER ->
                new Failure(
                        ErrorCode.STATEMENT_FAILED,
                        problem,
                        "Correct the data or the setting that this names, then run again. The report has the SQL.",
                        this);
        };
    }
}
