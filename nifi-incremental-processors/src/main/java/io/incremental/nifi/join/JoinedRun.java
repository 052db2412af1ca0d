package io.incremental.nifi.join;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.run.FailureCause;
import io.incremental.nifi.run.FailurePoint;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.run.StageOutcome;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one run that a join makes of its arrivals. */
public final class JoinedRun {
    private static final int NAMES_SHOWN = 20;
    private static final int ERRORS_SHOWN = 3;

    private final JoinState state;
    private final Rule rule;
    private final List<Arrival> arrivals;
    private final List<Arrival> failures;
    private final List<Report> reports;
    private final Item.@Nullable Origin origin;
    private final List<ItemOutcome> items;
    private final String processor;
    private final String processorId;

    public JoinedRun(
            final JoinState state,
            final Rule rule,
            final List<Arrival> all,
            final String processor,
            final String processorId) {
        this.state = state;
        this.rule = rule;
        this.arrivals = once(all, state);
        this.failures = state.passes(Rule.ALL_SUCCEEDED)
                ? List.of()
                : arrivals.stream().filter(Arrival::failed).toList();
        this.reports = arrivals.stream().map(Arrival::report).toList();
        this.origin = arrivals.getFirst()
                .item()
                .filter(item -> state.upstreams().isEmpty())
                .map(Item::origin)
                .orElse(null);
        this.items = origin == null ? List.of() : outcomes(origin);
        this.processor = processor;
        this.processorId = processorId;
    }

    /** The attributes of the run, without those of an error. */
    public Map<String, String> attributes(final boolean last) {
        final JoinedAttributes joined = new JoinedAttributes(arrivals);
        if (origin != null) {
            final Map<String, String> attributes = joined.ofItems(origin, last);
            attributes.putAll(
                    RunAttributes.of(items.stream().map(ItemOutcome::rows).reduce(RowCounts.ZERO, RowCounts::plus)));
            return attributes;
        }
        return joined.ofPaths(
                state.passes(rule) || failures.isEmpty() ? null : failures.getFirst(),
                state.succeeded().size() > arrivals.size() - failures.size());
    }

    public List<String> warnings() {
        final Stream<String> ignored = failures.stream()
                .filter(failure -> state.passes(rule))
                .limit(NAMES_SHOWN)
                .map(failure -> "The run goes on although " + failure.error().message());
        final Stream<String> disputed = new JoinedAttributes(arrivals)
                .disputedParameters().stream()
                        .filter(name -> origin == null)
                        .map(name -> "The paths disagree on the parameter %s, so the run no longer has it."
                                .formatted(Failure.excerpt(name)));
        return Stream.concat(ignored, disputed).toList();
    }

    public Optional<RunError> error() {
        if (state.passes(rule)) {
            return Optional.empty();
        }
        if (origin == null && !failures.isEmpty()) {
            return Optional.of(failures.getFirst().error());
        }
        return Optional.of(RunError.of(
                origin != null ? origin.processor() : state.ofFork() ? "A fork" : processor,
                origin == null ? "Await Upstreams" : "Await Items",
                state.complete() ? itemsFailed() : timedOut()));
    }

    /** The messages of the failed paths, apart from the one that is the run's {@link #error}. */
    public List<String> otherErrors() {
        return failures.stream()
                .filter(failure -> origin == null)
                .flatMap(failure -> Stream.concat(
                        Stream.of(failure.error().message()), FailureCause.others(failure.attributes()).stream()))
                .distinct()
                .skip(1)
                .limit(NAMES_SHOWN)
                .toList();
    }

    /** Where the run failed. A join with named members tracks their failures itself, so it is the only place. */
    public List<FailurePoint> setbacks(final RunError error) {
        return state.ofFork()
                ? failures.stream()
                        .flatMap(failure -> FailurePoint.of(failure.attributes()).stream())
                        .toList()
                : List.of(new FailurePoint(errorProcessorId(), error.processor(), state.key()));
    }

    /** What the arrivals have got past since they were sent again, and this join if it lets them go on. */
    public List<String> passed() {
        final boolean resent = state.resentAt() > 0 && state.passes(rule) && !state.ofFork();
        return Stream.concat(
                        arrivals.stream().flatMap(arrival -> FailurePoint.passed(arrival.attributes()).stream()),
                        resent ? Stream.of(state.key()) : Stream.of())
                .toList();
    }

    /** The processor to which the failed run can be sent again. */
    public String errorProcessorId() {
        if (origin != null) {
            return origin.processorId();
        }
        if (failures.isEmpty()) {
            return state.ofFork() ? "" : processorId;
        }
        return failures.getFirst().attributes().getOrDefault(RunAttributes.ERROR_PROCESSOR_ID, "");
    }

    /** What the paths did before they forked is in each of their reports, and is kept once. */
    public Report report(final Run run) {
        final Map<String, ItemOutcome> allItems = new LinkedHashMap<>();
        Stream.concat(entries(Report::items).stream(), items.stream()).forEach(item -> allItems.put(item.id(), item));
        final List<StageOutcome> stages = entries(Report::stages).stream()
                .sorted(Comparator.comparing(stage -> Instant.parse(stage.startedAt())))
                .toList();
        final Stream<String> absent = state.complete() ? Stream.of() : Stream.of(absent());
        final List<Note> notes = Stream.concat(warnings().stream(), absent)
                .map(text -> new Note(processor, Note.Level.WARNING, text))
                .toList();
        return reports.getFirst()
                .holding(List.copyOf(allItems.values()), entries(Report::loads), entries(Report::notes), stages)
                .withSteps(entries(Report::steps).stream()
                        .sorted(Comparator.comparing(step -> Instant.parse(step.startedAt())))
                        .toList())
                .after(run, List.of(), notes, List.of())
                .with(RunStatus.RUNNING, error().orElse(null));
    }

    /** A member that came twice counts once, as the state has it. */
    private static List<Arrival> once(final List<Arrival> all, final JoinState state) {
        final Map<String, Arrival> byMember =
                new TreeMap<>(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        all.forEach(arrival -> byMember.merge(
                arrival.member(),
                arrival,
                (first, next) -> state.agreesWith(next) && (first.failed() || next.failed()) ? next : first));
        return List.copyOf(byMember.values());
    }

    private <T> List<T> entries(final Function<Report, List<T>> part) {
        return reports.stream().map(part).flatMap(List::stream).distinct().toList();
    }

    private List<ItemOutcome> outcomes(final Item.Origin fanOut) {
        final Map<String, String> names = new HashMap<>();
        entries(Report::items).forEach(item -> names.put(item.id(), item.name()));
        final Map<String, RowCounts> rows = new HashMap<>();
        entries(Report::loads).forEach(load -> rows.merge(String.valueOf(load.item()), load.rows(), RowCounts::plus));
        final Map<String, RunError> errors = new HashMap<>();
        for (final Arrival arrival : arrivals) {
            final Item item = arrival.item().orElseThrow();
            if (item.placeholder()) {
                return List.of();
            }
            names.put(item.id(), item.name());
            if (arrival.failed()) {
                errors.put(item.id(), arrival.error());
            }
        }
        return IntStream.range(0, state.size())
                .mapToObj(index -> {
                    final String id = Item.id(fanOut.id(), index);
                    return new ItemOutcome(
                            id,
                            names.getOrDefault(id, "item " + (index + 1)),
                            status(index),
                            rows.getOrDefault(id, RowCounts.ZERO),
                            errors.get(id));
                })
                .toList();
    }

    private ItemOutcome.Status status(final int member) {
        if (state.succeeded().contains(member)) {
            return ItemOutcome.Status.SUCCESS;
        }
        return state.failed().contains(member) ? ItemOutcome.Status.FAILED : ItemOutcome.Status.MISSING;
    }

    private Failure itemsFailed() {
        return new Failure(
                ErrorCode.ITEM_FAILED,
                Plural.format(
                        state.size(),
                        "%d of %d {item|items} failed: %s. %s",
                        failures.size(),
                        state.size(),
                        names(state.failed().stream().sorted().toList()),
                        failures.stream()
                                .limit(ERRORS_SHOWN)
                                .map(failure -> failure.error().message())
                                .collect(Collectors.joining(" "))),
                "The report has each item's error. Correct them, then start a new run or send this one"
                        + " to ForEach again.");
    }

    private Failure timedOut() {
        return new Failure(
                ErrorCode.TIMED_OUT,
                "Wait Timeout has passed. " + absent(),
                ("Check that success and failure of every processor on their way lead to %s, and that no"
                                + " queue on it is stopped or full. If they take this long, raise Wait Timeout.")
                        .formatted(processor));
    }

    private String absent() {
        return "%d of %d did not arrive: %s.".formatted(state.missing().size(), state.size(), names(state.missing()));
    }

    private String names(final List<Integer> members) {
        final String shown = members.stream()
                .limit(NAMES_SHOWN)
                .map(member -> state.upstreams().isEmpty()
                        ? items.isEmpty() ? "none" : items.get(member).name()
                        : state.upstreams().get(member))
                .collect(Collectors.joining(", "));
        return members.size() > NAMES_SHOWN ? shown + " and more" : shown;
    }
}
