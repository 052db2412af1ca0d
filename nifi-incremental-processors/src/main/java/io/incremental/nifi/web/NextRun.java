package io.incremental.nifi.web;

import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.processors.Component;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.StageOutcome;
import io.incremental.nifi.run.StepOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The statements that a processor would send now. It is a dry run along the path of the job's last run. */
record NextRun(Map<String, String> parameters, List<StageOutcome> stages, List<Note> notes) {
    /** They answer a question or ask for a reload, in one run. */
    private static final Pattern ONE_OFF =
            Pattern.compile("(?i)fullreload|reload(?:from|to|column|tables)|renamed|newrowsonly");

    /** As for NiFi's Verify, the user must be able to read each processor and its services. */
    static NextRun of(final Component processor, final Optional<LineageGraph.Making> last, final Rights rights) {
        final Map<String, String> parameters =
                new TreeMap<>(last.map(making -> making.report().parameters()).orElse(Map.of()));
        last.ifPresent(making -> parameters.putAll(making.step().fields()));
        parameters
                .keySet()
                .removeIf(name ->
                        ONE_OFF.matcher(name.replaceAll("[^\\p{Alnum}]", "")).matches());
        final String job = last.map(making -> making.report().job()).orElse(RunAttributes.DEFAULT_JOB);
        Map<String, String> attributes =
                RunAttributes.of(new Run(Run.PAGE, job, Phase.RUN, true, new Parameters(parameters), null));
        for (final StepOutcome step : last.map(NextRun::upstream).orElse(List.of())) {
            rights.open(step.processorId());
            final Optional<Component> upstream = Component.find(step.processorId())
                    .filter(any -> !step.type().matches("ForEach|SqlTest"));
            if (upstream.isPresent()) {
                attributes = dryRun(upstream.get(), attributes, rights).attributes;
            }
        }
        final Journal journal = dryRun(processor, attributes, rights).journal;
        return new NextRun(
                parameters,
                journal.stages().stream()
                        .filter(stage -> stage.status() == StageOutcome.Status.PLANNED)
                        .toList(),
                journal.notes());
    }

    /** The visits before this one on its path, in their order. */
    static List<StepOutcome> upstream(final LineageGraph.Making making) {
        final List<StepOutcome> steps = making.report().steps();
        final List<StepOutcome> path = new ArrayList<>(List.of(making.step()));
        for (final StepOutcome step :
                steps.subList(0, steps.indexOf(making.step())).reversed()) {
            // Only the first item of a ForEach knows what came before it.
            final boolean precedes = step.processorId().equals(path.getFirst().previous())
                    || (path.getFirst().previous() == null && step.type().equals("ForEach"));
            if (precedes
                    && (step.fields().isEmpty()
                            || step.fields().equals(making.step().fields()))) {
                path.addFirst(step);
            }
        }
        return path.subList(0, path.size() - 1);
    }

    private record Planned(Map<String, String> attributes, Journal journal) {}

    private static Planned dryRun(
            final Component processor, final Map<String, String> attributes, final Rights rights) {
        final Component.Configured configured = processor.configured();
        configured.serviceIds().forEach(rights::requirePool);
        return PageReader.withConnection(configured.poolId(), () -> {
            final Journal journal = new Journal("");
            return new Planned(configured.dryRun(attributes, journal, PageReader.TIME_LIMIT), journal);
        });
    }
}
