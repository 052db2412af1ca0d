package io.incremental.nifi.processors;

import io.incremental.nifi.bookkeeping.PackedReport;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.StepOutcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's runs are recorded, as LoadSequence or FinishJob has seen it. It is in their cluster state, which is how
 * the page of any processor finds its runs.
 *
 * @param processors the ids of those that the job's runs have passed, the most recent last
 * @param held the packed reports of its last runs that started no warehouse, newest first
 */
public record JobRecord(
        String job,
        @Nullable String sequenceTable,
        @Nullable String historyTable,
        List<String> processors,
        List<String> held) {
    static final String STATE = "Where the runs of each job are recorded, and the last reports of runs that started no"
            + " Snowflake warehouse, for the pages behind Advanced.";
    /** Outside a cluster, NiFi keeps both scopes of state in one map, which a join uses too. */
    static final String KEY = "job ";

    /** ZooKeeper holds 1 MB for a processor. */
    private static final int MAX_STATE_LENGTH = 500_000;

    private static final int MAX_PROCESSORS = 1000;

    /** All jobs share this much room for reports. */
    private static final int MAX_HELD_LENGTH = 200_000;

    public JobRecord {
        held = Objects.requireNonNullElse(held, List.of());
    }

    public List<Report> heldReports() {
        return held.stream()
                .flatMap(packed -> PackedReport.read(packed).stream())
                .toList();
    }

    /** Keeps the report, and as many earlier ones as there is room for. */
    static void hold(final StateManager state, final Report report) {
        final Map<String, String> stored = read(state);
        final JobRecord before = in(stored, report.job());
        final long others = stored.keySet().stream()
                .filter(key -> key.startsWith(KEY) && !key.equals(KEY + report.job()))
                .count();
        final List<String> held = new ArrayList<>(before.held);
        held.addFirst(PackedReport.of(report));
        while (held.stream().mapToLong(String::length).sum() > MAX_HELD_LENGTH / (others + 1)) {
            held.removeLast();
        }
        write(
                state,
                stored,
                new JobRecord(before.job, before.sequenceTable, before.historyTable, before.processors, held));
    }

    private static JobRecord in(final Map<String, String> stored, final String job) {
        return Json.read(stored.getOrDefault(KEY + job, "null"), JobRecord.class)
                .orElse(new JobRecord(job, null, null, List.of(), List.of()));
    }

    static List<JobRecord> all(final StateManager state) {
        return read(state).entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(KEY))
                .flatMap(entry -> Json.read(entry.getValue(), JobRecord.class).stream())
                .toList();
    }

    static Optional<JobRecord> of(final StateManager state, final String job) {
        return Json.read(read(state).getOrDefault(KEY + job, "null"), JobRecord.class);
    }

    /** Adds what the run shows, and writes only if that is new. */
    static void note(
            final StateManager state,
            final Report report,
            final @Nullable String sequence,
            final @Nullable String history) {
        final Map<String, String> stored = read(state);
        final JobRecord before = in(stored, report.job());
        final List<String> ids = Stream.concat(
                        before.processors.stream(), report.steps().stream().map(StepOutcome::processorId))
                .distinct()
                .toList();
        final JobRecord after = new JobRecord(
                report.job(),
                sequence == null ? before.sequenceTable : sequence,
                history == null ? before.historyTable : history,
                ids.subList(Math.max(0, ids.size() - MAX_PROCESSORS), ids.size()),
                before.held);
        if (!after.equals(before)) {
            write(state, stored, after);
        }
    }

    /** Job names that come from attributes may never repeat. A job that is forgotten returns with its next run. */
    private static void write(final StateManager state, final Map<String, String> stored, final JobRecord record) {
        final Map<String, String> next = new HashMap<>(stored);
        final int length = stored.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(KEY))
                .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
                .sum();
        next.keySet().removeIf(key -> length > MAX_STATE_LENGTH && key.startsWith(KEY));
        next.put(KEY + record.job, Json.write(record));
        try {
            state.setState(StateValues.split(next), Scope.CLUSTER);
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, String> read(final StateManager state) {
        try {
            return StateValues.joined(state.getState(Scope.CLUSTER));
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
