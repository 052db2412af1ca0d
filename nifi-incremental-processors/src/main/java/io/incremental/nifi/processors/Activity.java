package io.incremental.nifi.processors;

import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunTracker;
import io.incremental.nifi.run.StageOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.jspecify.annotations.Nullable;

/** What the bundle's processors on this node are doing now. */
public final class Activity {
    /** A run that waits is tried again far more often. */
    private static final Duration REASON_LASTS = Duration.ofMinutes(5);

    private static final Map<Journal, Entry> WORKING = new ConcurrentHashMap<>();
    /** By the flow file's uuid. */
    private static final Map<String, Reason> REASONS = new ConcurrentHashMap<>();

    private Activity() {}

    public enum State {
        WORKING,
        WAITING,
        QUEUED
    }

    /** The detail says how far the work is, or what the run waits for. */
    public record Entry(
            String runId,
            String job,
            String processorId,
            State state,
            @Nullable String since,
            String detail) {}

    private record Reason(String text, Instant since, Instant seen) {}

    /** The runs that are being worked on, and then those in the queues of running processors. */
    public static List<Entry> now() {
        final Stream<Entry> working =
                WORKING.entrySet().stream().map(work -> withProgress(work.getValue(), work.getKey()));
        final Stream<Entry> queued = RunTracker.snapshot().waiting().values().stream()
                .flatMap(List::stream)
                .filter(file -> file.attributes().containsKey(RunAttributes.JOB)
                        && !file.attributes().containsKey(RunAttributes.FINISHED))
                .map(Activity::inQueue);
        return Stream.concat(working, queued).toList();
    }

    static void working(final RunProcessor processor, final Run run, final Journal journal) {
        WORKING.put(
                journal,
                new Entry(
                        run.id(),
                        run.job(),
                        processor.getIdentifier(),
                        State.WORKING,
                        Instant.now().toString(),
                        ""));
    }

    static void ended(final Journal journal) {
        WORKING.remove(journal);
    }

    /** With no reason, the flow file has moved on. */
    static void waits(final FlowFile flowFile, final @Nullable Busy busy) {
        final Instant now = Instant.now();
        REASONS.values().removeIf(reason -> reason.seen().plus(REASON_LASTS).isBefore(now));
        REASONS.compute(
                flowFile.getAttribute(CoreAttributes.UUID.key()),
                (uuid, before) -> busy == null
                        ? null
                        : new Reason(
                                RunError.tidy(String.valueOf(busy.getMessage())),
                                before == null ? now : before.since(),
                                now));
    }

    private static Entry withProgress(final Entry work, final Journal journal) {
        return new Entry(work.runId(), work.job(), work.processorId(), work.state(), work.since(), progressOf(journal));
    }

    private static String progressOf(final Journal journal) {
        final List<ItemOutcome> tables = journal.items().items();
        if (!tables.isEmpty()) {
            return "%,d of %,d tables are done, and %,d rows changed."
                    .formatted(
                            tables.stream()
                                    .filter(table -> table.status() != ItemOutcome.Status.PENDING)
                                    .count(),
                            tables.size(),
                            tables.stream()
                                    .mapToLong(table -> table.rows().changed())
                                    .sum());
        }
        final List<StageOutcome> stages = journal.stages();
        return stages.isEmpty()
                ? ""
                : "Its last statement to end was %s.".formatted(stages.getLast().name());
    }

    private static Entry inQueue(final RunTracker.Queued file) {
        final Map<String, String> attributes = file.attributes();
        final Reason reason = REASONS.get(attributes.getOrDefault(CoreAttributes.UUID.key(), ""));
        final RunProcessor processor = ((RunProcessor.OwnQueues) file.queues()).processor();
        final boolean joins = processor instanceof AwaitUpstream || processor instanceof FinishJob;
        final String awaited = reason != null ? reason.text() : joins ? "the run's other paths or items" : "";
        return new Entry(
                RunAttributes.runId(attributes),
                attributes.getOrDefault(RunAttributes.JOB, ""),
                processor.getIdentifier(),
                awaited.isEmpty() ? State.QUEUED : State.WAITING,
                reason == null ? null : reason.since().toString(),
                awaited);
    }
}
