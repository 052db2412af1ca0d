package io.incremental.nifi.join;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import io.incremental.nifi.run.Setback;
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
public final class Joined {
    private static final int NAMES_SHOWN = 20;
    private static final int ERRORS_SHOWN = 3;

    private final Roll roll;
    private final Rule rule;
    private final List<Arrival> arrivals;
    private final List<Arrival> failures;
    private final List<Report> reports;
    private final Item.@Nullable Origin origin;
    private final List<ItemOutcome> items;
    private final String processor;
    private final String processorId;

    public Joined(
            final Roll roll,
            final Rule rule,
            final List<Arrival> all,
            final String processor,
            final String processorId) {
        this.roll = roll;
        this.rule = rule;
        this.arrivals = once(all, roll);
        this.failures = roll.passes(Rule.ALL_SUCCEEDED)
                ? List.of()
                : arrivals.stream().filter(Arrival::failed).toList();
        this.reports = arrivals.stream().map(Arrival::report).toList();
        this.origin = arrivals.getFirst()
                .item()
                .filter(item -> roll.upstreams().isEmpty())
                .map(Item::origin)
                .orElse(null);
        this.items = origin == null ? List.of() : outcomes(origin);
        this.processor = processor;
        this.processorId = processorId;
    }

    /** The attributes of the run, without those of an error. */
    public Map<String, String> attributes(final boolean last) {
        final Agreement agreement = new Agreement(arrivals);
        if (origin != null) {
            final Map<String, String> attributes = agreement.ofItems(origin, last);
            attributes.putAll(
                    RunAttributes.of(items.stream().map(ItemOutcome::rows).reduce(RowCounts.ZERO, RowCounts::plus)));
            return attributes;
        }
        return agreement.ofBranches(
                roll.passes(rule) || failures.isEmpty() ? null : failures.getFirst(),
                roll.succeeded().size() > arrivals.size() - failures.size());
    }

    public List<String> warnings() {
        final Stream<String> ignored = failures.stream()
                .filter(failure -> roll.passes(rule))
                .limit(NAMES_SHOWN)
                .map(failure -> "The run goes on although " + failure.error().message());
        final Stream<String> disputed = new Agreement(arrivals)
                .disputedParameters().stream()
                        .filter(name -> origin == null)
                        .map(name -> "The branches disagree on the parameter %s, so the run no longer has it."
                                .formatted(Failure.excerpt(name)));
        return Stream.concat(ignored, disputed).toList();
    }

    public Optional<RunError> error() {
        if (roll.passes(rule)) {
            return Optional.empty();
        }
        if (origin == null && !failures.isEmpty()) {
            return Optional.of(failures.getFirst().error());
        }
        return Optional.of(RunError.of(
                origin != null ? origin.processor() : roll.ofFork() ? "A fork" : processor,
                origin == null ? "Await Upstreams" : "Await Items",
                roll.complete() ? itemsFailed() : timedOut()));
    }

    /** What the failed run must get past. A join with named members sees to them itself, and so stands for all. */
    public List<Setback> setbacks(final RunError error) {
        return roll.ofFork()
                ? failures.stream()
                        .flatMap(failure -> Setback.of(failure.attributes()).stream())
                        .toList()
                : List.of(new Setback(errorProcessorId(), error.processor(), roll.key()));
    }

    /** What the arrivals have got past since they were sent again, and this join if it lets them go on. */
    public List<String> passed() {
        final boolean resent = roll.resentAt() > 0 && roll.passes(rule) && !roll.ofFork();
        return Stream.concat(
                        arrivals.stream().flatMap(arrival -> Setback.passed(arrival.attributes()).stream()),
                        resent ? Stream.of(roll.key()) : Stream.of())
                .toList();
    }

    /** The processor to which the failed run can be sent again. */
    public String errorProcessorId() {
        if (origin != null) {
            return origin.processorId();
        }
        if (failures.isEmpty()) {
            return roll.ofFork() ? "" : processorId;
        }
        return failures.getFirst().attributes().getOrDefault(RunAttributes.ERROR_PROCESSOR_ID, "");
    }

    /** What the branches did before they forked is in each of their reports, and is kept once. */
    public Report report(final Run run) {
        final Map<String, ItemOutcome> allItems = new LinkedHashMap<>();
        Stream.concat(entries(Report::items).stream(), items.stream()).forEach(item -> allItems.put(item.id(), item));
        final List<StageOutcome> stages = entries(Report::stages).stream()
                .sorted(Comparator.comparing(stage -> Instant.parse(stage.startedAt())))
                .toList();
        final Stream<String> absent = roll.complete() ? Stream.of() : Stream.of(absent());
        final List<Note> notes = Stream.concat(warnings().stream(), absent)
                .map(text -> new Note(processor, Note.Level.WARNING, text))
                .toList();
        return reports.getFirst()
                .holding(List.copyOf(allItems.values()), entries(Report::loads), entries(Report::notes), stages)
                .after(run, List.of(), notes, List.of())
                .with(RunStatus.RUNNING, error().orElse(null));
    }

    /** A member that came twice counts once, as the roll has it. */
    private static List<Arrival> once(final List<Arrival> all, final Roll roll) {
        final Map<String, Arrival> byMember =
                new TreeMap<>(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        all.forEach(arrival -> byMember.merge(
                arrival.member(),
                arrival,
                (first, next) -> roll.agreesWith(next) && (first.failed() || next.failed()) ? next : first));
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
        return IntStream.range(0, roll.size())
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
        if (roll.succeeded().contains(member)) {
            return ItemOutcome.Status.SUCCESS;
        }
        return roll.failed().contains(member) ? ItemOutcome.Status.FAILED : ItemOutcome.Status.MISSING;
    }

    private Failure itemsFailed() {
        return new Failure(
                ErrorCode.ITEM_FAILED,
                "%d of %d items failed: %s. %s"
                        .formatted(
                                failures.size(),
                                roll.size(),
                                names(roll.failed().stream().sorted().toList()),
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
        return "%d of %d did not arrive: %s.".formatted(roll.missing().size(), roll.size(), names(roll.missing()));
    }

    private String names(final List<Integer> members) {
        final String shown = members.stream()
                .limit(NAMES_SHOWN)
                .map(member -> roll.upstreams().isEmpty()
                        ? items.isEmpty() ? "none" : items.get(member).name()
                        : roll.upstreams().get(member))
                .collect(Collectors.joining(", "));
        return members.size() > NAMES_SHOWN ? shown + " and more" : shown;
    }
}
