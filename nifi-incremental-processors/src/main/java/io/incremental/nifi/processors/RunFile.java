package io.incremental.nifi.processors;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.FailurePoint;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.ReportPage;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processor.io.OutputStreamCallback;
import org.jspecify.annotations.Nullable;

/** A flow file as a run: reads the run out of it, and writes a processor's work back. */
final class RunFile {
    private static final Pattern REPORT_START = Pattern.compile("\\{\\s*\"formatVersion\"\\s*:\\s*\\d+,\\s*\"job\"");
    private static final int REPORT_START_BYTES = 64;
    private static final int MAX_NOTES_LENGTH = 64_000;

    private final ProcessSession session;
    private final String processorId;
    private FlowFile flowFile;
    private boolean keepsContent;

    RunFile(final ProcessSession session, final FlowFile flowFile, final String processorId) {
        this.session = session;
        this.flowFile = flowFile;
        this.processorId = processorId;
    }

    FlowFile flowFile() {
        return flowFile;
    }

    Map<String, String> attributes() {
        return flowFile.getAttributes();
    }

    Report report(final Run run) {
        final String notes = flowFile.getAttribute(RunAttributes.NOTES);
        final String brief = flowFile.getAttribute(RunAttributes.SHORT_REPORT);
        if ((notes != null || brief != null) && !holdsReport()) {
            final List<Note> kept = Json.read(String.valueOf(notes), Note[].class).stream()
                    .flatMap(Arrays::stream)
                    .filter(Objects::nonNull)
                    .toList();
            return Report.read(run, String.valueOf(brief).getBytes(StandardCharsets.UTF_8))
                    .after(run, List.of(), kept, List.of());
        }
        if (flowFile.getAttribute(RunAttributes.RUN_ID) == null) {
            return Report.start(run);
        }
        Report.requireSize(flowFile.getSize());
        return Report.read(run, bytes());
    }

    byte[] bytes() {
        try (InputStream in = session.read(flowFile)) {
            return in.readAllBytes();
        } catch (final IOException e) {
            throw new ProcessException(e);
        } catch (final RuntimeException e) {
            // NiFi's own exception, which its API lacks, would bring the flow file back for ever.
            if (!"ContentNotFoundException".equals(e.getClass().getSimpleName())) {
                throw e;
            }
            throw new Failure(
                    ErrorCode.INVALID_REPORT,
                    "NiFi has lost the run's report from its content repository.",
                    "Start a new run, which loads what this one did not.",
                    e);
        }
    }

    InputStream content() {
        return session.read(flowFile);
    }

    /** The content decides, because a processor that fetches data leaves the run's attributes in place. */
    boolean holdsReport() {
        try (InputStream in = content()) {
            return flowFile.getAttribute(RunAttributes.RUN_ID) != null
                    && REPORT_START
                            .matcher(new String(in.readNBytes(REPORT_START_BYTES), StandardCharsets.UTF_8))
                            .lookingAt();
        } catch (final IOException e) {
            throw new ProcessException(e);
        }
    }

    void put(final Map<String, String> attributes) {
        flowFile = session.putAllAttributes(flowFile, attributes);
    }

    void write(final Run run, final Report report) {
        replaceContent(report::write);
        clear(RunAttributes.PARAMETER);
        put(RunAttributes.of(run));
        put(Map.of(
                CoreAttributes.MIME_TYPE.key(),
                Report.MEDIA_TYPE,
                RunAttributes.STATUS,
                report.status().name()));
        if (report.status() != RunStatus.RUNNING) {
            put(Map.of(RunAttributes.FINISHED, "true"));
        }
    }

    void write(final ReportPage page) {
        replaceContent(out -> out.write(page.html().getBytes(StandardCharsets.UTF_8)));
        put(Map.of(CoreAttributes.MIME_TYPE.key(), "text/html", CoreAttributes.FILENAME.key(), page.fileName()));
    }

    /** For a run that StartJob has not dated. Data has no report. */
    void noteStart(final @Nullable Report report) {
        if (flowFile.getAttribute(RunAttributes.STARTED_AT) != null) {
            return;
        }
        long start = flowFile.getEntryDate();
        if (flowFile.getAttribute(RunAttributes.RUN_ID) != null) {
            try {
                start = report == null
                        ? flowFile.getLineageStartDate()
                        : Instant.parse(String.valueOf(report.startedAt())).toEpochMilli();
            } catch (final DateTimeParseException e) {
                start = flowFile.getLineageStartDate();
            }
        }

        put(Map.of(RunAttributes.STARTED_AT, String.valueOf(start)));
    }

    /** For a failure that leaves data in the content. The step, its error and its notes wait in attributes. */
    void keepInAttributes(final Report report) {
        final Report brief = report.holding(List.of(), List.of(), List.of(), List.of());
        put(Map.of(RunAttributes.SHORT_REPORT, Json.write(brief)));
        final List<Note> kept = new ArrayList<>(report.notes());
        while (Json.write(kept).length() > MAX_NOTES_LENGTH) {
            kept.removeLast();
        }
        if (kept.isEmpty()) {
            clear(RunAttributes.NOTES);
        } else {
            put(Map.of(RunAttributes.NOTES, Json.write(kept)));
        }
    }

    /** From now on, only attributes are written. */
    void keepContent() {
        keepsContent = true;
    }

    private void replaceContent(final OutputStreamCallback content) {
        if (!keepsContent) {
            flowFile = session.write(flowFile, content);
        }
    }

    boolean hasError() {
        return flowFile.getAttribute(RunAttributes.ERROR) != null;
    }

    /** Whether the error is one that this processor gave, and so is over once it succeeds. */
    boolean failedHere(final Report report, final String processor) {
        final RunError error = report.error();
        return processorId.equals(flowFile.getAttribute(RunAttributes.ERROR_PROCESSOR_ID))
                || (error != null && error.processor().equals(processor));
    }

    /** Notes places that the run has got past since it was sent again. */
    void pass(final List<String> places) {
        if (!places.isEmpty()) {
            final Set<String> all = FailurePoint.passed(attributes());
            all.addAll(places);
            put(Map.of(RunAttributes.PASSED, String.join("\n", all)));
        }
    }

    void setError(final RunError error) {
        clear(RunAttributes.SETBACKS);
        clear(RunAttributes.OTHER_ERRORS);
        put(Map.of(
                RunAttributes.ERROR, error.message(),
                RunAttributes.ERROR_CODE, error.code().name(),
                RunAttributes.ERROR_PROCESSOR_ID, processorId));
    }

    void clearError() {
        clear(RunAttributes.NOTES);
        clear(RunAttributes.SHORT_REPORT);
        clear(RunAttributes.SETBACKS);
        clear(RunAttributes.OTHER_ERRORS);
        flowFile = session.removeAllAttributes(
                flowFile, Set.of(RunAttributes.ERROR, RunAttributes.ERROR_CODE, RunAttributes.ERROR_PROCESSOR_ID));
    }

    /** Removes the attributes whose names start with the prefix. */
    void clear(final String prefix) {
        flowFile = session.removeAllAttributes(flowFile, Pattern.compile(Pattern.quote(prefix) + ".*", Pattern.DOTALL));
    }

    /** Records a failure that came before any stage. */
    void fail(final RunError error) {
        setError(error);
        try {
            final Run run = RunAttributes.run(attributes());
            write(run, report(run).with(RunStatus.RUNNING, error));
        } catch (final Failure e) {
            put(Map.of(RunAttributes.STATUS, RunStatus.FAILED.name()));
        }
    }

    /** Leaves the names by which a join knows the path. */
    void sign(final ProcessContext context, final String subject) {
        put(Map.of(
                RunAttributes.STEP_NAME,
                Objects.requireNonNullElse(context.getName(), ""),
                RunAttributes.STEP_SUBJECT,
                subject));
    }

    /** A copy with no content. */
    RunFile child() {
        return new RunFile(session, session.create(flowFile), processorId);
    }

    void remove() {
        session.remove(flowFile);
    }

    void transfer(final Relationship relationship) {
        session.transfer(flowFile, relationship);
    }

    void count(final String counter) {
        session.adjustCounter(counter, 1, false);
    }

    void penalize() {
        flowFile = session.penalize(flowFile);
    }
}
