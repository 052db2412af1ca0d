package io.incremental.nifi.services;

import io.incremental.nifi.error.Failure;
import java.util.function.Consumer;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;

/** Validation results. They leave out the input, which may be a secret. */
public final class Validation {
    private Validation() {}

    public static ValidationResult valid(final String subject) {
        return new ValidationResult.Builder().subject(subject).valid(true).build();
    }

    /** Accepts the text that the parser takes without a {@link Failure}. */
    static Validator parsedBy(final Consumer<String> parser) {
        return (subject, input, context) -> of(subject, () -> parser.accept(input));
    }

    public static ValidationResult of(final String subject, final Runnable check) {
        try {
            check.run();
            return valid(subject);
        } catch (final Failure e) {
            return invalid(subject, e.problem() + " " + e.remedy());
        }
    }

    /** NiFi shows it as "'subject' is invalid because explanation". */
    public static ValidationResult invalid(final String subject, final String explanation) {
        return new ValidationResult.Builder()
                .subject(subject)
                .valid(false)
                .explanation(explanation)
                .build();
    }
}
