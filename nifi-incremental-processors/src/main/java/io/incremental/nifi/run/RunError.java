package io.incremental.nifi.run;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Why a run failed. */
public record RunError(String processor, String stage, ErrorCode code, String cause, String remedy) {
    private static final String FAILED_AT = " failed at stage ";
    private static final int MAX_CAUSE_LENGTH = 2000;
    private static final Pattern SECRET = Pattern.compile(
            "(?i)((?:password|pwd|passcode|token|secret|private_?key\\w*)=)[^&;\\s]+|(://[^/:@\\s]+:)[^@\\s]+(?=@)");

    public static RunError of(final String processor, final String stage, final Failure failure) {
        return new RunError(processor, stage, failure.code(), tidy(failure.problem()), tidy(failure.remedy()));
    }

    /** The error of a path that failed. A user may mark a path as failed by setting the attribute alone. */
    public static RunError ofPath(final Report report, final Map<String, String> attributes) {
        return Objects.requireNonNullElseGet(
                report.error(),
                () -> new RunError(
                        "An upstream processor",
                        "Unknown",
                        ErrorCode.STATEMENT_FAILED,
                        tidy(attributes.getOrDefault(RunAttributes.ERROR, "")),
                        ""));
    }

    /** Drivers quote URLs and data in their messages, so those lose their secrets and line breaks. */
    public static String tidy(final String text) {
        final String shown = text.length() > MAX_CAUSE_LENGTH ? text.substring(0, MAX_CAUSE_LENGTH) + "..." : text;
        return SECRET.matcher(shown).replaceAll("$1$2***").replaceAll("[\\p{Cntrl}\\v ]+", " ");
    }

    /** The processor that a {@link #message} names. */
    static String processorOf(final String message) {
        final int end = message.indexOf(FAILED_AT);
        return end < 0 ? "An upstream processor" : message.substring(0, end);
    }

    public String message() {
        return "%s%s'%s' [%s]: %s %s".formatted(processor, FAILED_AT, stage, code, cause, remedy);
    }
}
