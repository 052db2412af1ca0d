package io.incremental.nifi.processors;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.join.Members;
import io.incremental.nifi.join.Roll;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.Whereabouts;
import io.incremental.nifi.sql.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/**
 * Joins the branches that reach FinishJob with no AwaitUpstream. Nobody has named them, so a branch waits for as long
 * as another of its run is on its way.
 */
final class Forks {

    private final FinishJob owner;
    private final Junction junction;
    private final long createdAt = System.currentTimeMillis();

    private final Map<String, Set<Long>> arrivals = new ConcurrentHashMap<>();
    private volatile long mergedAt;
    private volatile boolean blind;

    Forks(final FinishJob owner, final Junction junction) {
        this.owner = owner;
        this.junction = junction;
    }

    /** Merges the branches of each run, and commits. Returns the ids of the flow files that may close their run. */
    Set<Long> gather(final ProcessContext context, final ProcessSession session, final Junction.Terms terms) {
        final Set<Long> free = new HashSet<>();
        final Map<String, List<FlowFile>> runs = new LinkedHashMap<>();
        for (final FlowFile flowFile : Junction.census(session)) {
            RunProcessor.arrived(flowFile);
            if (!junction.ready(Members.ITEMS, flowFile)) {
                continue;
            }
            if (isBranch(flowFile.getAttributes())) {
                runs.computeIfAbsent(RunAttributes.runId(flowFile.getAttributes()), run -> new ArrayList<>())
                        .add(flowFile);
            } else {
                free.add(flowFile.getId());
            }
        }
        if (runs.isEmpty()) {
            return free;
        }
        arrivals.keySet().retainAll(runs.keySet());
        final Set<String> approaching = new HashSet<>();
        final Whereabouts.Census census =
                Whereabouts.census(() -> approaching.addAll(approaching(context, runs, terms)));
        final Duration timeout = new Settings(context, Map.of()).get(Junction.WAIT_TIMEOUT, Durations::require);
        final long now = System.currentTimeMillis();
        final long mergeable = (now - mergedAt) * Junction.PACKED_BYTES_PER_MILLISECOND;

        runs.forEach((runId, branches) -> {
            final boolean awaited = approaching.contains(runId) || awaitsOthers(census, runId, branches);
            final boolean overdue = awaited && now - lastArrival(branches) >= timeout.toMillis();
            final boolean waits = awaited && !overdue;
            // Merging early leaves room in the queues for the branches that are to come.
            final boolean merges = branches.size() > 1
                    ? !waits || branches.stream().allMatch(branch -> branch.getSize() <= mergeable)
                    : overdue;
            if (merges) {
                mergedAt = now;
            }
            if ((!merges || merge(session, branches, overdue, terms)) && !waits) {
                branches.forEach(branch -> free.add(branch.getId()));
            }
        });
        if (free.isEmpty()) {
            context.yield();
        }
        return free;
    }

    /** A run that has failed is no success anyway, and its alert must not wait for a stopped processor. */
    private Set<String> approaching(
            final ProcessContext context, final Map<String, List<FlowFile>> runs, final Junction.Terms terms) {
        final Set<String> found = new HashSet<>();
        final Map<Set<String>, Approaches> byJoinsLeft = new HashMap<>();
        final Map<Object, Approaches.Contents> looked = new HashMap<>();
        try {
            runs.forEach((runId, branches) -> {
                final Set<Long> arrived = arrivals.computeIfAbsent(runId, run -> new HashSet<>());
                branches.forEach(branch -> arrived.add(branch.getId()));
                if (!blind
                        && !failed(branches)
                        && byJoinsLeft
                                .computeIfAbsent(joinsLeft(branches), left -> new Approaches(context, left::contains))
                                .mayHold(runId, arrived.size(), looked)) {
                    found.add(runId);
                }
            });
        } catch (final Approaches.Unreadable e) {
            blind = true;
            terms.logger()
                    .warn(
                            "This NiFi does not show its queues, so a branch in a stopped processor or in another"
                                    + " bundle's is not waited for. Join such branches with AwaitUpstream.",
                            e);
        }
        return found;
    }

    private static Set<String> joinsLeft(final List<FlowFile> branches) {
        return branches.stream()
                .flatMap(branch -> branch.getAttributes().keySet().stream())
                .filter(name -> name.startsWith(Junction.LEFT))
                .map(name -> name.substring(Junction.LEFT.length()))
                .collect(Collectors.toSet());
    }

    private static boolean failed(final List<FlowFile> branches) {
        return branches.stream().anyMatch(branch -> branch.getAttribute(RunAttributes.ERROR) != null);
    }

    private boolean awaitsOthers(final Whereabouts.Census census, final String runId, final List<FlowFile> branches) {
        if (branches.stream()
                .anyMatch(branch -> ErrorCode.TIMED_OUT.name().equals(branch.getAttribute(RunAttributes.ERROR_CODE)))) {
            return false;
        }
        final boolean failed = failed(branches);
        final Set<String> own = branches.stream()
                .map(branch -> branch.getAttribute(CoreAttributes.UUID.key()))
                .collect(Collectors.toSet());
        return census.moving().contains(runId)
                || census.waiting().getOrDefault(runId, List.of()).stream()
                        .filter(other -> !placeOf(other).equals(owner)
                                || !own.contains(other.attributes().get(CoreAttributes.UUID.key())))
                        .filter(other -> !other.attributes().containsKey(RunAttributes.FINISHED))
                        .anyMatch(other -> isAwaited(other, failed));
    }

    /** What waits at a join may wait for the very branch that has failed, and two FinishJobs for each other. */
    private boolean isAwaited(final Whereabouts.Sighting other, final boolean failed) {
        final RunProcessor at = placeOf(other);
        if (at instanceof FinishJob) {
            final boolean item = other.attributes().containsKey(RunAttributes.ITEM);
            return (at.equals(owner) && !item && isBranch(other.attributes()))
                    || (!failed && (item || other.attributes().containsKey(RunAttributes.ERROR)));
        }
        return !failed || !(at instanceof AwaitUpstream);
    }

    private static RunProcessor placeOf(final Whereabouts.Sighting sighting) {
        return ((RunProcessor.Post) sighting.station()).processor();
    }

    private long lastArrival(final List<FlowFile> branches) {
        return branches.stream()
                .mapToLong(branch -> Objects.requireNonNullElse(branch.getLastQueueDate(), createdAt))
                .reduce(createdAt, Math::max);
    }

    private boolean merge(
            final ProcessSession session,
            final List<FlowFile> branches,
            final boolean overdue,
            final Junction.Terms terms) {
        final List<FlowFile> taken = junction.take(session, branches);
        if (taken.size() < branches.size()) {
            // Someone emptied a queue meanwhile.
            session.rollback();
            return false;
        }
        final List<String> names = Stream.concat(
                        taken.stream().map(branch -> "a branch"), overdue ? Stream.of("another branch") : Stream.of())
                .toList();
        final Map<Long, Roll> seats = new HashMap<>();
        taken.forEach(branch -> seats.put(branch.getId(), Roll.forked(names, seats.size(), branch.getAttributes())));
        junction.release(
                session,
                new Parcel(session, taken, branch -> Objects.requireNonNull(seats.get(branch.getId()))),
                Roll.sum(List.copyOf(seats.values())),
                terms);
        session.commitAsync();
        return true;
    }

    /** Not one that FinishJob has had before, nor one whose damage would fail the others. */
    private static boolean isBranch(final Map<String, String> attributes) {
        try {
            RunAttributes.run(attributes);
            RunAttributes.lineage(attributes);
            RunAttributes.item(attributes);
            RunAttributes.time(attributes, RunAttributes.RESENT_AT);
        } catch (final Failure e) {
            return false;
        }
        return !attributes.containsKey(RunAttributes.FINISHED)
                && (!attributes.containsKey(RunAttributes.ERROR) || FinishJob.failedUpstream(attributes));
    }
}
