package io.incremental.nifi.error;

import org.jspecify.annotations.Nullable;

/** A fault that a user can act on: what went wrong, and what to do about it. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int EXCERPT_LENGTH = 80;

    private final ErrorCode code;
    private final String problem;
    private final String remedy;

    /** The problem and the remedy are each one or more whole sentences. */
    public Failure(final ErrorCode code, final String problem, final String remedy) {
        this(code, problem, remedy, null);
    }

    public Failure(final ErrorCode code, final String problem, final String remedy, final @Nullable Throwable cause) {
        super(problem + " " + remedy, cause);
        this.code = code;
        this.problem = problem;
        this.remedy = remedy;
    }

    public static Failure invalidSetting(final String problem, final String remedy) {
        return new Failure(ErrorCode.INVALID_SETTING, problem, remedy);
    }

    public static Failure badData(final String problem, final String remedy) {
        return new Failure(ErrorCode.BAD_DATA, problem, remedy);
    }

    public static Failure columnMismatch(final String problem, final String remedy) {
        return new Failure(ErrorCode.COLUMN_MISMATCH, problem, remedy);
    }

    public static Failure unsupported(final String problem, final String remedy) {
        return new Failure(ErrorCode.UNSUPPORTED, problem, remedy);
    }

    public static Failure invalidParameter(final String problem, final String remedy) {
        return new Failure(ErrorCode.INVALID_PARAMETER, problem, remedy);
    }

    public static Failure limitExceeded(final String problem, final String remedy) {
        return new Failure(ErrorCode.LIMIT_EXCEEDED, problem, remedy);
    }

    public static Failure invalidTemplate(final String problem, final String remedy) {
        return new Failure(ErrorCode.INVALID_TEMPLATE, problem, remedy);
    }

    /** Says where in a property's text a fault is. Line 0 stands for the text as a whole. */
    public static Failure located(final String property, final int line, final Failure failure) {
        final String place = line > 0 ? property + ", line " + line : property;
        return new Failure(failure.code, place + ": " + failure.problem, failure.remedy, failure.getCause());
    }

    /** A user's text as a message may quote it: short, and on one line. */
    public static String excerpt(final String text) {
        final String shown = text.length() > EXCERPT_LENGTH ? text.substring(0, EXCERPT_LENGTH) + "..." : text;
        return "'" + shown.replaceAll("\\p{Cntrl}", " ") + "'";
    }

    public ErrorCode code() {
        return code;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
