package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Packed;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.StageOutcome;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A report as the history table holds it: JSON, compressed, in Base64. */
public final class PackedReport {
    /** It stands in its statement twice, and Snowflake advises against statements of over 1 MB. */
    private static final int MAX_LENGTH = 400_000;

    private static final int MAX_ENTRIES = 500;

    private PackedReport() {}

    /** A report that is too large loses the SQL of the stages that succeeded, and then all but its first entries. */
    public static String of(final Report report) {
        final List<Supplier<Report>> forms = List.of(() -> report, () -> withoutSql(report), () -> shortened(report));
        return forms.stream()
                .map(form -> Packed.of(form.get()))
                .filter(packed -> packed.length() <= MAX_LENGTH)
                .findFirst()
                .orElseGet(() -> Packed.of(noting(
                        report.holding(List.of(), List.of(), List.of(), List.of())
                                .withSteps(List.of()),
                        "its entries")));
    }

    public static Optional<Report> read(final String packed) {
        return Packed.read(packed, Report.class);
    }

    private static Report withoutSql(final Report report) {
        final List<StageOutcome> stages = report.stages().stream()
                .map(stage -> stage.status() == StageOutcome.Status.FAILED ? stage : stage.withoutSql())
                .toList();
        return noting(
                report.holding(report.items(), report.loads(), report.notes(), stages),
                "the SQL of the stages that succeeded");
    }

    private static Report shortened(final Report report) {
        final Report kept = report.holding(
                        first(report.items().stream().sorted(Comparator.comparing(item -> item.error() == null))),
                        first(report.loads().stream()),
                        first(report.notes().stream()),
                        first(report.stages().stream().filter(stage -> stage.status() == StageOutcome.Status.FAILED)))
                .withSteps(first(report.steps().stream()));
        return noting(kept, "the stages that succeeded, and all but the first %d of each list".formatted(MAX_ENTRIES));
    }

    private static <T> List<T> first(final Stream<T> entries) {
        return entries.limit(MAX_ENTRIES).toList();
    }

    private static Report noting(final Report report, final String left) {
        final Note note =
                new Note("FinishJob", Note.Level.INFO, "This run is large, so its history leaves out " + left + ".");
        return report.holding(
                report.items(),
                report.loads(),
                Stream.concat(Stream.of(note), report.notes().stream()).toList(),
                report.stages());
    }
}
