package io.incremental.nifi.web;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.inspect.Inspection;
import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.patterns.inspect.Watermarks;
import io.incremental.nifi.processors.Component;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** The answers for the Table page of a processor. */
final class TablePage {
    private static final int RUNS_WITH_CHANGES = 20;

    private final Rights rights;
    private final Rights.Subject subject;
    private final Component component;
    private final Component.Configured processor;
    private final List<Job> jobs;
    /** By name, the objects that the processor makes, each with the last visit that did. */
    private final Map<String, Optional<LineageGraph.Making>> objects = new LinkedHashMap<>();

    TablePage(final Rights rights, final Rights.Subject subject) {
        this.rights = rights;
        this.subject = subject;
        this.component = Component.find(subject.id()).orElseThrow(Component::notValid);
        this.processor = component.configured();
        this.jobs = Job.of(subject.id(), rights);
        processor
                .object()
                .ifPresent(name -> objects.put(
                        PageReader.read(
                                processor,
                                context -> nameOf(context.resolve(name).identity())),
                        Optional.empty()));
        final List<Report> runs = jobs.stream()
                .flatMap(job -> job.recentReports().stream())
                .sorted(Comparator.comparing((Report report) -> Instant.parse(report.startedAt()))
                        .reversed())
                .toList();
        LineageGraph.makings(runs).stream()
                .filter(making -> making.step().processorId().equals(subject.id()))
                .forEach(making -> making.links()
                        .forEach(link -> objects.put(nameOf(link.output().name()), Optional.of(making))));
    }

    record Made(List<String> names, boolean maySeeRows) {}

    record Facts(
            Inspection.Shape shape,
            List<Watermarks.Mark> watermarks,
            List<Inspection.LoggedLoad> loads,
            List<SchemaChange> schemaChanges) {}

    record SchemaChange(String at, String text) {}

    Made made() {
        return new Made(
                List.copyOf(objects.keySet()), rights.mayModify(subject) && rights.mayReadPool(processor.poolId()));
    }

    Facts facts(final String name) {
        final List<SchemaChange> changes = jobs.stream()
                .flatMap(job -> job.fromHistory(history -> history.withSchemaChanges(job.name(), RUNS_WITH_CHANGES)))
                .flatMap(report -> report.steps().stream())
                .filter(step -> rights.mayRead(step.processorId()))
                .flatMap(step -> step.schemaChanges().stream()
                        .filter(change -> nameOf(change.table()).equals(name))
                        .map(change -> new SchemaChange(step.startedAt(), change.text())))
                .toList();
        return inspect(
                name,
                (table, upstream) -> new Facts(
                        table.shape(),
                        table.watermarks(upstream, processor.zone())
                                .map(Watermarks::read)
                                .orElse(List.of()),
                        table.loads(),
                        changes));
    }

    /** Counting may read the whole source, so the page asks for it apart. */
    List<Inspection.Pending> pending(final String name) {
        return inspect(
                name,
                (table, upstream) ->
                        table
                                .captured()
                                .or(() -> table.watermarks(upstream, processor.zone())
                                        .flatMap(Watermarks::pending))
                                .stream()
                                .toList());
    }

    Grid rows(final String name, final RowQuery query) {
        rights.requireModify(subject);
        rights.requirePool(processor.poolId());
        return Grid.of(inspect(name, (table, upstream) -> table.rows(query)), RowQuery.PAGE_SIZE);
    }

    NextRun nextRun(final String name) {
        return NextRun.of(component, making(name), rights);
    }

    private <T> T inspect(final String name, final BiFunction<Inspection, List<Relation>, T> question) {
        final List<List<String>> upstream = making(name).map(NextRun::upstream).orElse(List.of()).stream()
                .filter(step -> step.type().equals("IncrementalLoad"))
                .flatMap(step -> step.links().stream())
                .map(link -> link.output().name())
                .toList();
        return PageReader.read(
                processor,
                context -> question.apply(
                        new Inspection(context, context.resolve(ObjectName.parse(name))),
                        upstream.stream().map(context::resolveStored).toList()));
    }

    /** The page shows only what its processor makes. */
    private Optional<LineageGraph.Making> making(final String name) {
        if (!objects.containsKey(name)) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    "This processor does not make %s.".formatted(Failure.excerpt(name)),
                    "Refresh the page.");
        }
        return objects.getOrDefault(name, Optional.empty());
    }

    private static String nameOf(final List<String> parts) {
        return new Relation(parts).toString();
    }
}
