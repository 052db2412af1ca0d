package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.join.Arrival;
import io.incremental.nifi.join.JoinState;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.ProcessException;

/** Merges the flow files of one join into one. Each is an arrival, or holds arrivals that were packed earlier. */
final class JoinFiles {
    private final ProcessSession session;
    private final List<FlowFile> flowFiles;
    private final Function<FlowFile, JoinState> states;

    JoinFiles(
            final ProcessSession session, final List<FlowFile> flowFiles, final Function<FlowFile, JoinState> states) {
        this.session = session;
        this.flowFiles = flowFiles.stream()
                .sorted(Comparator.comparing(flowFile -> !packed(flowFile)))
                .toList();
        this.states = states;
    }

    static boolean packed(final FlowFile flowFile) {
        return flowFile.getAttribute(Join.WAITING) != null;
    }

    List<Arrival> arrivals() {
        return Stream.concat(
                        flowFiles.stream().filter(JoinFiles::packed).flatMap(flowFile -> unpack(flowFile).stream()),
                        unpacked().stream())
                .toList();
    }

    FlowFile pack(final JoinState state) {
        try {
            final byte[] earlier = earlier();
            final byte[] added = Arrival.pack(unpacked());
            final FlowFile written = session.write(keepOne(), out -> {
                out.write(earlier);
                out.write(added);
            });
            return session.putAllAttributes(
                    written,
                    Map.of(Join.WAITING, Json.write(state), CoreAttributes.MIME_TYPE.key(), "application/gzip"));
        } catch (final IOException e) {
            throw new ProcessException(e);
        }
    }

    /** Removes all flow files but one. It cannot be a new one, because only a queued one can go back to a queue. */
    FlowFile keepOne() {
        final List<FlowFile> others = flowFiles.subList(1, flowFiles.size());
        if (!others.isEmpty()) {
            session.getProvenanceReporter().join(others, flowFiles.getFirst());
            session.remove(others);
        }
        return flowFiles.getFirst();
    }

    private List<Arrival> unpack(final FlowFile flowFile) {
        try {
            return Arrival.unpack(new RunFile(session, flowFile, "").bytes());
        } catch (final IOException | Failure e) {
            return fromAttributes(flowFile);
        }
    }

    private byte[] earlier() throws IOException {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (final FlowFile flowFile :
                flowFiles.stream().filter(JoinFiles::packed).toList()) {
            try {
                bytes.write(new RunFile(session, flowFile, "").bytes());
            } catch (final Failure e) {
                bytes.write(Arrival.pack(fromAttributes(flowFile)));
            }
        }
        return bytes.toByteArray();
    }

    /** Content that a power cut has spoiled must not hold up every run. The attributes still say who has arrived. */
    private List<Arrival> fromAttributes(final FlowFile flowFile) {
        final Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
        attributes.remove(Join.WAITING);
        return List.of(Arrival.of(
                states.apply(flowFile), attributes, lost(flowFile, "What waited at the join cannot be read.")));
    }

    private List<Arrival> unpacked() {
        return flowFiles.stream()
                .filter(flowFile -> !packed(flowFile))
                .map(flowFile -> Arrival.of(states.apply(flowFile), flowFile.getAttributes(), report(flowFile)))
                .toList();
    }

    /** The attributes say how a path went, so a spoiled report must not hold up the others. */
    private Report report(final FlowFile flowFile) {
        try {
            return new RunFile(session, flowFile, "").report(RunAttributes.run(flowFile.getAttributes()));
        } catch (final Failure e) {
            return lost(flowFile, e.problem());
        }
    }

    private static Report lost(final FlowFile flowFile, final String reason) {
        final Run run = RunAttributes.run(flowFile.getAttributes());
        final Note note = new Note("Join", Note.Level.WARNING, "A path's stages are missing. " + reason);
        return Report.start(run).after(run, List.of(), List.of(note), List.of());
    }
}
