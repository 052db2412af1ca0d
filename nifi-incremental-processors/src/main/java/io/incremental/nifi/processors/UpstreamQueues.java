package io.incremental.nifi.processors;

import io.incremental.nifi.run.RunAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.nifi.controller.ScheduledState;
import org.apache.nifi.controller.queue.QueueSize;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/**
 * The connections by which a path can still reach a processor on this node. NiFi's API shows a processor neither the
 * canvas nor another's queues, so this reads the framework's objects by name. It takes and changes nothing.
 */
final class UpstreamQueues {
    /** Upstream first, the way flow files move, so that none slips past a look through them. */
    private final List<Connection> connections = new ArrayList<>();

    private final Object end;
    private final Set<Object> visited = new HashSet<>();
    private final Map<Object, List<Connection>> outgoing = new HashMap<>();
    private final Predicate<String> passed;

    private record Connection(Object source, Object destination, Collection<?> relationships, Object queue) {}

    /**
     * What a queue holds.
     *
     * @param runs those that wait in it
     * @param busy whether it has flow files whose run NiFi does not tell: taken by a processor, swapped out or being
     *     sent to another node
     */
    record Contents(Set<String> runs, boolean busy) {}

    /** NiFi's objects are not as they are in NiFi 2. */
    static final class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Unreadable(final Exception cause) {
            super(cause);
        }
    }

    /** @param passed tells by its id a join that the run has left, and that drops what comes after it */
    UpstreamQueues(final ProcessContext context, final Predicate<String> passed) {
        try {
            this.end = FieldUtils.readField(context, "procNode", true);
        } catch (final IllegalAccessException | IllegalArgumentException e) {
            throw new Unreadable(e);
        }
        this.passed = passed;
        visited.add(end);
        addIncoming(end);
    }

    /**
     * Whether a path of the run may be where no running processor of this bundle reports it.
     *
     * @param arrived how many of its paths are here
     * @param looked what the queues were found to hold for other runs; this call adds to it
     */
    boolean mayHold(final String runId, final int arrived, final Map<Object, Contents> looked) {
        final Map<Object, Long> counted = new HashMap<>();
        final Set<Object> behindFork = new HashSet<>();
        for (final List<Connection> leaving : outgoing.values()) {
            for (final List<Connection> clones : byRelationship(leaving)) {
                if (clones.size() > 1 && paths(clones, counted) > arrived) {
                    clones.forEach(connection -> addDownstream(connection, behindFork));
                }
            }
        }
        return connections.stream()
                .filter(connection -> !reports(connection.destination()))
                .anyMatch(connection -> {
                    final Contents contents = looked.computeIfAbsent(connection.queue(), UpstreamQueues::contents);
                    return contents.runs().contains(runId) || (contents.busy() && behindFork.contains(connection));
                });
    }

    private void addIncoming(final Object component) {
        final List<Connection> incoming = new ArrayList<>();
        for (final Object connection : (Collection<?>) call(component, "getIncomingConnections")) {
            final Object source = call(connection, "getSource");
            if (visited.add(source) && letsThrough(source)) {
                addIncoming(source);
            }
            if (!source.equals(end)) {
                incoming.add(new Connection(
                        source,
                        component,
                        (Collection<?>) call(connection, "getRelationships"),
                        call(connection, "getFlowFileQueue")));
            }
        }
        connections.addAll(incoming);
        incoming.forEach(connection -> outgoing.computeIfAbsent(connection.source(), source -> new ArrayList<>())
                .add(connection));
    }

    /** What comes before a StartJob is another run, and a disabled processor ends its path. */
    private boolean letsThrough(final Object component) {
        return !(processor(component) instanceof StartJob)
                && !passed.test(String.valueOf(call(component, "getIdentifier")))
                && call(component, "getScheduledState") != ScheduledState.DISABLED;
    }

    /** NiFi gives each connection of a relationship its own copy of a flow file. */
    private static List<List<Connection>> byRelationship(final List<Connection> leaving) {
        return leaving.stream()
                .<Object>flatMap(connection -> connection.relationships().stream())
                .distinct()
                .map(relationship -> leaving.stream()
                        .filter(connection -> connection.relationships().contains(relationship))
                        .toList())
                .toList();
    }

    /** The most flow files that can arrive from one that is sent to these connections. */
    private long paths(final List<Connection> clones, final Map<Object, Long> counted) {
        long sum = 0;
        for (final Connection connection : clones) {
            final Object next = connection.destination();
            // A loop adds no path.
            if (counted.putIfAbsent(next, 1L) == null) {
                counted.put(
                        next,
                        byRelationship(outgoing.getOrDefault(next, List.of())).stream()
                                .mapToLong(further -> paths(further, counted))
                                .max()
                                .orElse(1));
            }
            sum += counted.getOrDefault(next, 1L);
        }
        return sum;
    }

    private void addDownstream(final Connection connection, final Set<Object> found) {
        if (found.add(connection)) {
            outgoing.getOrDefault(connection.destination(), List.of()).forEach(next -> addDownstream(next, found));
        }
    }

    private static boolean reports(final Object component) {
        return processor(component) instanceof RunProcessor processor && processor.isTracked();
    }

    /** A funnel or a port has none. */
    private static @Nullable Object processor(final Object component) {
        return "PROCESSOR".equals(String.valueOf(call(component, "getConnectableType")))
                ? call(component, "getProcessor")
                : null;
    }

    private static Contents contents(final Object queue) {
        final List<?> waiting = (List<?>) call(queue, "getListableFlowFiles");
        return new Contents(
                waiting.stream()
                        .map(flowFile -> ((FlowFile) flowFile).getAttributes())
                        .filter(attributes -> !attributes.containsKey(RunAttributes.FINISHED))
                        .map(RunAttributes::runId)
                        .collect(Collectors.toSet()),
                Boolean.TRUE.equals(call(queue, "isUnacknowledgedFlowFile"))
                        || ((QueueSize) call(queue, "size")).getObjectCount() > waiting.size());
    }

    private static Object call(final Object target, final String method) {
        try {
            return MethodUtils.invokeMethod(target, true, method);
        } catch (final ReflectiveOperationException e) {
            throw new Unreadable(e);
        }
    }
}
