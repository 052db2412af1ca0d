package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Digest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What has become of each table so far. It passes each change on to the journal. Any thread may call it. */
final class Progress {
    private static final int NAMES_SHOWN = 20;
    private static final int ERRORS_SHOWN = 3;

    private final Journal journal;
    private final Map<ReplicatedTable, ItemOutcome> outcomes = new LinkedHashMap<>();

    Progress(final Journal journal, final List<ReplicatedTable> tables) {
        this.journal = journal;
        for (final ReplicatedTable table : tables) {
            final ItemOutcome pending =
                    ItemOutcome.pending(Digest.of(table.name(), table.target().toString()), table.name());
            outcomes.put(table, pending);
            journal.items().record(pending, List.of());
        }
    }

    synchronized void add(final ReplicatedTable table, final RowCounts rows) {
        final ItemOutcome known = outcome(table);
        record(
                table,
                new ItemOutcome(
                        known.id(), known.name(), known.status(), known.rows().plus(rows), known.error()));
    }

    /** A table that has failed stays so. */
    synchronized void succeed(final ReplicatedTable table) {
        final ItemOutcome known = outcome(table);
        if (known.error() == null) {
            record(table, new ItemOutcome(known.id(), known.name(), ItemOutcome.Status.SUCCESS, known.rows(), null));
        }
    }

    synchronized void fail(final ReplicatedTable table, final RunError error) {
        final ItemOutcome known = outcome(table);
        record(table, new ItemOutcome(known.id(), known.name(), ItemOutcome.Status.FAILED, known.rows(), error));
    }

    synchronized boolean hasFailed(final ReplicatedTable table) {
        return outcome(table).error() != null;
    }

    /** The journal is the one in which the table's work was recorded, which knows its scratch tables. */
    RunError explain(final ReplicatedTable table, final RuntimeException exception, final Journal own) {
        final Failure failure = switch (exception) {
            case StageFailure e -> e.explain();
            case Failure e -> e;
            default ->
                new Failure(
                        ErrorCode.INTERNAL,
                        exception + ".",
                        "Leave the table out with Exclude Tables, and report this.");
        };
        final String stage = exception instanceof StageFailure e ? e.stage() : "Check";
        return RunError.of(label(table), stage, own.scratchNames().hideIn(failure));
    }

    String label(final ReplicatedTable table) {
        return RunError.tidy("%s [%s]".formatted(journal.processor(), table.name()));
    }

    synchronized List<Load> loads() {
        return outcomes.entrySet().stream()
                .map(entry -> load(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Fails if a table has. If all that did met a passing fault, the run may be sent again as it is. */
    synchronized void requireSuccess() {
        final List<ItemOutcome> failed =
                outcomes.values().stream().filter(item -> item.error() != null).toList();
        if (failed.isEmpty()) {
            return;
        }
        final List<RunError> errors = failed.stream()
                .map(item -> Objects.requireNonNull(item.error()))
                .toList();
        final boolean passing = errors.stream().allMatch(error -> error.code() == ErrorCode.TRANSIENT);
        throw new Failure(
                passing ? ErrorCode.TRANSIENT : ErrorCode.ITEM_FAILED,
                Plural.format(
                        outcomes.size(),
                        "%d of %d {table|tables} failed: %s. %s",
                        failed.size(),
                        outcomes.size(),
                        failed.stream()
                                .limit(NAMES_SHOWN)
                                .map(ItemOutcome::name)
                                .collect(Collectors.joining(", ", "", failed.size() > NAMES_SHOWN ? " and more" : "")),
                        errors.stream()
                                .limit(ERRORS_SHOWN)
                                .map(RunError::message)
                                .collect(Collectors.joining(" "))),
                passing
                        ? "Send the flow file again: that is safe."
                        : "The report has each table's error. Correct them, or list those tables in Exclude Tables.");
    }

    private ItemOutcome outcome(final ReplicatedTable table) {
        return Objects.requireNonNull(outcomes.get(table));
    }

    private void record(final ReplicatedTable table, final ItemOutcome outcome) {
        outcomes.put(table, outcome);
        final boolean loaded = outcome.status() == ItemOutcome.Status.SUCCESS
                || !outcome.rows().equals(RowCounts.ZERO);
        journal.items().record(outcome, loaded ? List.of(load(table, outcome)) : List.of());
    }

    private static Load load(final ReplicatedTable table, final ItemOutcome outcome) {
        return new Load(table.target().toString(), "", null, null, outcome.rows());
    }
}
