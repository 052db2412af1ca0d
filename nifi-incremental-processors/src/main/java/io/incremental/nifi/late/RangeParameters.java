package io.incremental.nifi.late;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Column;
import java.util.Optional;

/** The job parameters that say which rows to load. Their names match whatever their case and separators. */
public record RangeParameters(Parameters parameters) {

    public Window.Range requireRange(final Column watermark, final String zone) {
        return range("from", "to", watermark, zone)
                .orElseThrow(() -> Failure.invalidParameter(
                        "The Parameter strategy needs the job parameter from, or to, or both.",
                        "Add them to StartJob. A row at from is loaded, and a row at to is not."));
    }

    Optional<Window.Range> range(
            final String fromName, final String toName, final Column watermark, final String zone) {
        final String from = parameters
                .loosely(fromName)
                .map(typed -> Bounds.parse(fromName, typed, watermark, zone))
                .orElse(null);
        final String to = parameters
                .loosely(toName)
                .map(typed -> Bounds.parse(toName, typed, watermark, zone))
                .orElse(null);
        if (from != null && to != null && (from.equals(to) || Bounds.isAfter(watermark, from, to))) {
            throw Failure.invalidParameter(
                    "The range from %s to %s is empty.".formatted(Failure.excerpt(from), Failure.excerpt(to)),
                    "Make %s later than %s. A row at %s is not loaded.".formatted(toName, fromName, toName));
        }
        return from == null && to == null ? Optional.empty() : Optional.of(new Window.Range(from, to));
    }
}
