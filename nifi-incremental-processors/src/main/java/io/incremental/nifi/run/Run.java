package io.incremental.nifi.run;

import io.incremental.nifi.error.Failure;
import org.jspecify.annotations.Nullable;

/** One execution of a job. */
public record Run(
        String id,
        String job,
        Phase phase,
        boolean dryRun,
        Parameters parameters,
        @Nullable RunNumber ticket) {
    /** The id under which pages read the warehouse. */
    public static final String PAGE = "page";

    private static final int MAX_NAME_LENGTH = 200;

    public Run {
        requireShort("run id", id);
        requireShort("job name", job);
        if (parameters.selection().deploy() && phase == Phase.RUN) {
            phase = Phase.DEPLOY;
        }
    }

    public Run with(final RunNumber issued) {
        return new Run(id, job, phase, dryRun, parameters, issued);
    }

    public Run with(final Parameters more) {
        return new Run(id, job, phase, dryRun, parameters.overriddenBy(more), ticket);
    }

    public Run asDryRun() {
        return new Run(id, job, phase, true, parameters, ticket);
    }

    private static void requireShort(final String label, final String value) {
        if (value.isBlank() || value.length() > MAX_NAME_LENGTH || value.chars().anyMatch(Character::isISOControl)) {
            throw Failure.invalidParameter(
                    "The %s %s is not usable.".formatted(label, Failure.excerpt(value)),
                    "Use one line of 1 to %d characters.".formatted(MAX_NAME_LENGTH));
        }
    }
}
