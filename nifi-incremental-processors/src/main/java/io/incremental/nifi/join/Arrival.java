package io.incremental.nifi.join;

import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.StageOutcome;
import io.incremental.nifi.run.StepOutcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A flow file that has reached a join.
 *
 * @param seat the join's state if only this one had arrived
 */
public record Arrival(JoinState seat, Map<String, String> attributes, Report report) {
    private static final long BYTES_FOR_ALL = Report.MAX_BYTES / 2;

    /** Shortens a report that takes more than its share of the joined one. */
    public static Arrival of(final JoinState seat, final Map<String, String> attributes, final Report report) {
        final long share = BYTES_FOR_ALL / seat.size();
        if (Json.write(report).length() <= share) {
            return new Arrival(seat, attributes, report);
        }
        final Report brief = shortened(
                report,
                stages ->
                        stages.map(stage -> stage.status() == StageOutcome.Status.FAILED ? stage : stage.withoutSql()),
                "the SQL of stages that did not fail");
        return new Arrival(
                seat,
                attributes,
                Json.write(brief).length() <= share
                        ? brief
                        : shortened(
                                        report,
                                        stages -> stages.filter(stage -> stage.status() == StageOutcome.Status.FAILED),
                                        "stages that did not fail")
                                .withSteps(report.steps().stream()
                                        .filter(step ->
                                                step.fields().isEmpty() || step.status() == StepOutcome.Status.FAILED)
                                        .toList()));
    }

    /** Gzip streams can be concatenated, so adding an arrival never decodes the earlier ones. */
    public static byte[] pack(final List<Arrival> arrivals) throws IOException {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            for (final Arrival arrival : arrivals) {
                out.write(Json.write(arrival).getBytes(StandardCharsets.UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    public static List<Arrival> unpack(final byte[] packed) throws IOException {
        return Json.readAll(new GZIPInputStream(new ByteArrayInputStream(packed)), Arrival.class);
    }

    boolean failed() {
        return seat.succeeded().isEmpty();
    }

    /** The member's number, or for a path that failed before it had one, where that was. */
    String member() {
        return (failed() ? seat.failed() : seat.succeeded()).toString()
                + seat.strays().keySet();
    }

    Optional<Item> item() {
        return RunAttributes.item(attributes);
    }

    Lineage lineage() {
        return RunAttributes.lineage(attributes);
    }

    RunError error() {
        return RunError.ofPath(report, attributes);
    }

    private static Report shortened(
            final Report report, final UnaryOperator<Stream<StageOutcome>> cut, final String left) {
        final Note note =
                new Note("Join", Note.Level.INFO, "To stay within its size limit, the report leaves out " + left + ".");
        return report.holding(
                report.items(),
                report.loads(),
                Stream.concat(report.notes().stream(), Stream.of(note)).toList(),
                cut.apply(report.stages().stream()).toList());
    }
}
