package io.incremental.nifi.processors;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.join.Arrival;
import io.incremental.nifi.join.Joined;
import io.incremental.nifi.join.Members;
import io.incremental.nifi.join.Roll;
import io.incremental.nifi.join.Rule;
import io.incremental.nifi.join.Verdict;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/**
 * The join that AwaitUpstream and FinishJob share. All that waits stays in the processor's queues, so it survives a
 * restart. Waiting flow files of one join are packed into one, which leaves room in the queues for the others.
 * A joined run goes back to the queue too, so that a retry of what follows cannot undo half of the join.
 */
final class Junction {
    static final String WAITING = "incremental.join.waiting";
    static final String JOINED = "incremental.join.done";
    /** With an AwaitUpstream's id, marks a run that it has let go. */
    static final String LEFT = "incremental.join.left.";

    static final String STATE =
            "The last 1000 runs that were let go, so that a late or replayed branch is known as such.";
    static final String YIELD = "100 ms";

    static final PropertyDescriptor WAIT_TIMEOUT = Properties.duration(
                    "Wait Timeout",
                    "How long a run waits for its next ForEach item or its next branch. It"
                            + " then fails, and names those that are missing.",
                    "2 hours")
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();
    static final PropertyDescriptor WAIT_LOOP = Properties.flag(
                    "Wait In Loop",
                    "Adds the relationship wait, to connect back to this processor. Turn it on if waiting"
                            + " runs could fill an incoming queue to its back pressure threshold, which would block the"
                            + " arrivals that they wait for.",
                    false)
            .build();
    static final Relationship WAIT = new Relationship.Builder()
            .name("wait")
            .description("A run that waits. Connect it back to this processor, with no back pressure.")
            .build();

    /** Packing copies what waits already. This rate bounds that work, however many arrivals there are. */
    static final long PACKED_BYTES_PER_MILLISECOND = 4096;

    private final RunProcessor owner;
    private final String processor;
    private final boolean last;
    private final long createdAt = System.currentTimeMillis();
    private volatile long packedAt;
    private volatile boolean looped;

    /** @param last whether the run ends here, so that any flow file that is no item is ready as it is */
    Junction(final RunProcessor owner, final boolean last) {
        this.owner = owner;
        this.processor = owner.getClass().getSimpleName();
        this.last = last;
    }

    record Terms(Members members, Rule rule, String processorId, ComponentLog logger) {}

    private record Seated(FlowFile flowFile, Roll roll) {}

    void modified(final PropertyDescriptor property, final @Nullable String value) {
        if (property.equals(WAIT_LOOP)) {
            looped = Boolean.parseBoolean(value);
        }
    }

    Set<Relationship> relationships(final Set<Relationship> others) {
        return looped ? Stream.concat(others.stream(), Stream.of(WAIT)).collect(Collectors.toSet()) : others;
    }

    /** Whether the flow file has nothing to wait for. One that belongs to no join is ready to fail. */
    boolean ready(final Members members, final FlowFile flowFile) {
        return seat(members, flowFile).isEmpty();
    }

    /** Joins the runs that are complete or overdue, and commits. Yields if all that is queued has to wait. */
    void gather(final ProcessContext context, final ProcessSession session, final Terms terms) {
        final List<FlowFile> queued = census(session);
        final Map<String, List<Seated>> joins = queued.stream()
                .flatMap(flowFile -> seat(terms.members(), flowFile).map(roll -> new Seated(flowFile, roll)).stream())
                .collect(Collectors.groupingBy(seated -> seated.roll().key(), LinkedHashMap::new, Collectors.toList()));
        if (joins.isEmpty()) {
            return;
        }
        final Duration timeout = new Settings(context, Map.of()).get(WAIT_TIMEOUT, Durations::require);
        final Verdicts verdicts = new Verdicts(session);
        final long now = System.currentTimeMillis();
        final long packable = (now - packedAt) * PACKED_BYTES_PER_MILLISECOND;
        final boolean loop = looped && context.hasConnection(WAIT);
        boolean moved = false;
        for (final Map.Entry<String, List<Seated>> join : joins.entrySet()) {
            final Optional<Verdict> earlier = verdicts.of(join.getKey());
            final Map<Boolean, List<Seated>> admitted = join.getValue().stream()
                    .collect(Collectors.partitioningBy(
                            seated -> earlier.isEmpty() || earlier.get().admits(seated.roll())));
            final List<Seated> late = admitted.getOrDefault(false, List.of());
            final List<Seated> present = admitted.getOrDefault(true, List.of());
            earlier.ifPresent(verdict -> turnAway(session, late, verdict, terms));
            moved |= !late.isEmpty();
            if (present.isEmpty()) {
                continue;
            }
            final Roll sum = Roll.sum(present.stream().map(Seated::roll).toList());
            final Roll roll = earlier.map(sum::resuming).orElse(sum);
            // Time for which NiFi was down is no time spent waiting.
            final boolean due =
                    roll.decided(terms.rule()) || now - Math.max(roll.lastArrival(), createdAt) >= timeout.toMillis();
            if (!due && !worthPacking(present, packable, loop)) {
                continue;
            }
            final List<FlowFile> flowFiles = take(session, flowFiles(present));
            if (flowFiles.size() < present.size()) {
                // Someone emptied a queue meanwhile, so the roll is out of date.
                session.rollback();
                return;
            }
            final Parcel parcel = new Parcel(
                    session,
                    flowFiles,
                    flowFile -> seat(terms.members(), flowFile).orElseThrow());
            if (due) {
                verdicts.add(roll.key(), release(session, parcel, roll, terms).verdict(terms.rule(), now));
            } else {
                park(session, parcel.pack(sum), loop);
                packedAt = now;
            }
            moved = true;
        }
        verdicts.save();
        session.commitAsync();
        if (!moved && joins.values().stream().mapToInt(List::size).sum() == queued.size()) {
            context.yield();
        }
    }

    /** A filter that accepts nothing sees every queue, where one that accepts something stops at the first. */
    static List<FlowFile> census(final ProcessSession session) {
        final List<FlowFile> queued = new ArrayList<>();
        session.get(flowFile -> {
            queued.add(flowFile);
            return FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;
        });
        return queued;
    }

    private Optional<Roll> seat(final Members members, final FlowFile flowFile) {
        final String waiting = flowFile.getAttribute(WAITING);
        if (waiting != null) {
            return Json.read(waiting, Roll.class);
        }
        if (last ? flowFile.getAttribute(RunAttributes.ITEM) == null : flowFile.getAttribute(JOINED) != null) {
            return Optional.empty();
        }
        try {
            return Optional.of(members.seat(
                    flowFile.getAttributes(), Objects.requireNonNullElse(flowFile.getLastQueueDate(), createdAt)));
        } catch (final Failure e) {
            return Optional.empty();
        }
    }

    private static boolean worthPacking(final List<Seated> present, final long packable, final boolean loop) {
        final Map<Boolean, Long> bytes = present.stream()
                .map(Seated::flowFile)
                .collect(Collectors.groupingBy(Parcel::packed, Collectors.summingLong(FlowFile::getSize)));
        return bytes.getOrDefault(true, 0L) <= packable && (present.size() > 1 || (loop && bytes.containsKey(false)));
    }

    private static List<FlowFile> flowFiles(final List<Seated> seated) {
        return seated.stream().map(Seated::flowFile).toList();
    }

    /** One call returns flow files of one queue only. */
    List<FlowFile> take(final ProcessSession session, final List<FlowFile> wanted) {
        final Set<Long> ids = wanted.stream().map(FlowFile::getId).collect(Collectors.toCollection(HashSet::new));
        final List<FlowFile> taken = new ArrayList<>();
        boolean found = true;
        while (found && !ids.isEmpty()) {
            found = taken.addAll(session.get(flowFile -> {
                if (!ids.remove(flowFile.getId())) {
                    return FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;
                }
                owner.hold(session, flowFile);
                return ids.isEmpty()
                        ? FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE
                        : FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_CONTINUE;
            }));
        }
        return taken;
    }

    /** Returns the roll by which the run was judged. */
    Roll release(final ProcessSession session, final Parcel parcel, final Roll sum, final Terms terms) {
        final List<Arrival> arrivals = parcel.arrivals();
        final Roll roll = sum.keepingFailures(arrivals);
        final Joined joined = new Joined(roll, terms.rule(), arrivals, processor, terms.processorId());
        final RunFile file = new RunFile(session, parcel.carrier(), joined.errorProcessorId());
        file.clear(RunAttributes.PREFIX);
        file.put(joined.attributes(last || joined.error().isPresent()));
        final Run run = RunAttributes.run(file.attributes());
        file.write(run, joined.report(run));
        joined.warnings().forEach(warning -> terms.logger().warn("{}", RunError.tidy(warning)));
        joined.error().ifPresent(error -> {
            terms.logger().error("{}", error.message());
            file.setError(error);
            file.put(Map.of(RunAttributes.SETBACKS, Json.write(joined.setbacks(error))));
        });
        file.pass(joined.passed());
        if (!last) {
            file.put(Map.of(JOINED, "true", LEFT + terms.processorId(), "true"));
        }
        session.transfer(file.flowFile());
        return roll;
    }

    private static void park(final ProcessSession session, final FlowFile flowFile, final boolean loop) {
        if (loop) {
            session.transfer(flowFile, WAIT);
        } else {
            session.transfer(flowFile);
        }
    }

    private void turnAway(
            final ProcessSession session, final List<Seated> late, final Verdict verdict, final Terms terms) {
        final Map<Boolean, List<Seated>> reopened =
                late.stream().collect(Collectors.partitioningBy(seated -> verdict.isReopenedBy(seated.roll())));
        final Map<Boolean, List<Seated>> failing = reopened.getOrDefault(false, List.of()).stream()
                .collect(Collectors.partitioningBy(seated -> last && verdict.isOverturnedBy(seated.roll())));
        take(session, flowFiles(failing.getOrDefault(false, List.of())))
                .forEach(flowFile -> drop(session, flowFile, terms.logger()));
        take(session, flowFiles(failing.getOrDefault(true, List.of())))
                .forEach(flowFile -> admitAsBranch(session, flowFile));
        take(session, flowFiles(reopened.getOrDefault(true, List.of())))
                .forEach(flowFile -> refuse(session, flowFile, terms));
    }

    /** Alone, it lacks what the other branches gave the run, so later stages would not know what they have done. */
    private void refuse(final ProcessSession session, final FlowFile flowFile, final Terms terms) {
        // FinishJob takes an error of its own for a passing one.
        final RunError error = RunError.of(
                last ? "The join of items" : processor,
                "Await Upstreams",
                new Failure(
                        ErrorCode.RUN_CLOSED,
                        "This run has passed the join already, so one of its branches cannot continue it.",
                        "Send it again from a processor after the join, or start a new run."));
        terms.logger().error("{}", error.message());
        final RunFile file = new RunFile(session, flowFile, last ? "" : terms.processorId());
        file.fail(error);
        file.put(Map.of(RunAttributes.SETBACKS, Json.write(List.of())));
        if (terms.members().upstreams().isEmpty()) {
            file.clear(RunAttributes.ITEM);
        }
        if (!last) {
            file.put(Map.of(JOINED, "true"));
        }
        session.transfer(file.flowFile());
    }

    /** It is no item any more, and so fails its run like any branch of a fork. */
    private static void admitAsBranch(final ProcessSession session, final FlowFile flowFile) {
        final RunFile file = new RunFile(session, flowFile, "");
        file.clear(RunAttributes.ITEM);
        session.transfer(file.flowFile());
    }

    private static void drop(final ProcessSession session, final FlowFile flowFile, final ComponentLog logger) {
        final String error = flowFile.getAttribute(RunAttributes.ERROR);
        logger.warn(
                "{}",
                RunError.tidy("Run %s has gone on already, so a late or repeated branch of it ends here. %s"
                        .formatted(RunAttributes.runId(flowFile.getAttributes()), error == null ? "" : error)));
        session.adjustCounter("Late branches", 1, false);
        session.remove(flowFile);
    }
}
