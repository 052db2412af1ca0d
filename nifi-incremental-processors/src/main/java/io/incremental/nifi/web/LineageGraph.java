package io.incremental.nifi.web;

import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.StepOutcome;
import io.incremental.nifi.sql.Digest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables and views of a job, as its recent runs have made them. */
record LineageGraph(List<Node> nodes, List<Edge> edges) {
    /**
     * @param database the address of one that is not where the job's objects are
     * @param maker null for a source
     */
    record Node(
            String id,
            List<String> name,
            @Nullable String database,
            @Nullable Maker maker) {}

    /** @param failed whether its last attempt failed, so that the object is as an earlier run left it */
    record Maker(String processorId, String name, String type, String refreshedAt, long changed, boolean failed) {}

    record Edge(String from, String to) {}

    /**
     * A visit that made objects, in the run whose report is given.
     *
     * @param links those of its objects that no later visit has made
     */
    record Making(Report report, StepOutcome step, List<StepOutcome.Link> links, boolean failedSince) {}

    /** The reports are newest first. */
    static LineageGraph of(final List<Report> reports, final Rights rights) {
        final List<Making> makings = makings(reports).stream()
                .filter(making -> rights.mayRead(making.step.processorId()))
                .toList();
        final Set<String> warehouses = makings.stream()
                .flatMap(making -> making.links.stream())
                .map(link -> link.output().address())
                .collect(Collectors.toSet());
        final Map<String, Node> nodes = new LinkedHashMap<>();
        final Set<Edge> edges = new LinkedHashSet<>();
        for (final Making making : makings) {
            final StepOutcome step = making.step;
            final Maker maker = new Maker(
                    step.processorId(),
                    step.name(),
                    step.type(),
                    Instant.parse(step.startedAt()).plusMillis(step.millis()).toString(),
                    step.links().size() == 1 ? step.rows().changed() : 0,
                    making.failedSince);
            for (final StepOutcome.Link link : making.links) {
                final String made = idOf(link.output());
                nodes.merge(
                        made,
                        new Node(made, link.output().name(), null, maker),
                        (first, next) -> first.maker == null || maker.failed ? next : first);
                link.inputs().forEach(input -> {
                    nodes.putIfAbsent(
                            idOf(input),
                            new Node(
                                    idOf(input),
                                    input.name(),
                                    warehouses.contains(input.address()) ? null : input.address(),
                                    null));
                    edges.add(new Edge(idOf(input), made));
                });
            }
        }
        return new LineageGraph(List.copyOf(nodes.values()), List.copyOf(edges));
    }

    /**
     * Each processor's visits in the last run that reached it. One that failed there stands with its last success, but
     * for the objects that it has made all the same.
     */
    static List<Making> makings(final List<Report> reports) {
        final Map<String, String> lastRun = new HashMap<>();
        final Set<String> failed = new HashSet<>();
        final Set<String> succeeded = new HashSet<>();
        final Map<String, Set<Dataset>> made = new HashMap<>();
        final List<Making> found = new ArrayList<>();
        for (final Report report : reports) {
            for (final StepOutcome step : report.steps().reversed()) {
                final String key = step.processorId() + step.label();
                final boolean current = lastRun.computeIfAbsent(step.processorId(), any -> report.runId())
                        .equals(report.runId());
                if (succeeded.contains(key) || !(current || failed.contains(key))) {
                    continue;
                }
                final Set<Dataset> later = made.computeIfAbsent(key, any -> new HashSet<>());
                final List<StepOutcome.Link> links = step.links().stream()
                        .filter(link -> !later.contains(link.output()))
                        .toList();
                links.forEach(link -> later.add(link.output()));
                found.add(new Making(report, step, links, failed.contains(key)));
                (step.status() == StepOutcome.Status.FAILED ? failed : succeeded).add(key);
            }
        }
        return found.reversed();
    }

    private static String idOf(final Dataset dataset) {
        return Digest.of(Json.write(dataset));
    }
}
