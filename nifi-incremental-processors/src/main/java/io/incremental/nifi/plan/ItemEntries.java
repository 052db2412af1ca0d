package io.incremental.nifi.plan;

import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.LoadOutcome;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.StageOutcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a processor that works through many tables, on several threads, has done for each. Any thread may call it. */
public final class ItemEntries {
    /** A report has a limit on its size. Past these, stages lose their SQL and are then left out, failed ones last. */
    private static final long MOST_SQL = 4_000_000;

    private static final int MOST_STAGES = 20_000;
    private static final int MOST_SQL_OF_A_STAGE = 20_000;

    private final Map<String, ItemOutcome> items = new LinkedHashMap<>();
    private final Map<String, List<LoadOutcome>> loads = new LinkedHashMap<>();
    private final List<StageOutcome> stages = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private long sql;

    /** Replaces what is known of the item. */
    public synchronized void record(final ItemOutcome item, final List<Load> itsLoads) {
        items.put(item.id(), item);
        final String now = Instant.now().toString();
        loads.put(
                item.id(),
                itsLoads.stream()
                        .map(load -> new LoadOutcome(
                                load.table(),
                                load.suffix(),
                                load.windowStart(),
                                load.windowEnd(),
                                load.rows(),
                                now,
                                item.id()))
                        .toList());
    }

    public synchronized List<ItemOutcome> items() {
        return List.copyOf(items.values());
    }

    public synchronized List<LoadOutcome> loads() {
        return loads.values().stream().flatMap(List::stream).toList();
    }

    /**
     * The report with these items and their loads. A run that is sent again has the items already.
     *
     * @param outer the item of a ForEach that the flow file is, which then counts the loads as its own
     */
    public synchronized Report addTo(final Report report, final @Nullable Item outer) {
        final Stream<LoadOutcome> own = loads().stream()
                .map(load -> outer == null
                        ? load
                        : new LoadOutcome(
                                load.table(),
                                load.suffix(),
                                load.windowStart(),
                                load.windowEnd(),
                                load.rows(),
                                load.endedAt(),
                                outer.id()));
        return report.holding(
                Stream.concat(report.items().stream().filter(item -> !items.containsKey(item.id())), items().stream())
                        .toList(),
                Stream.concat(report.loads().stream(), own).toList(),
                report.notes(),
                report.stages());
    }

    synchronized void add(
            final String label, final List<StageOutcome> moreStages, final List<Note> moreNotes, final boolean failed) {
        moreNotes.forEach(note -> notes.add(new Note(label, note.level(), note.text())));
        for (final StageOutcome stage : moreStages) {
            final boolean needed = stage.status() == StageOutcome.Status.FAILED;
            final String text = stage.sql().length() > MOST_SQL_OF_A_STAGE
                    ? stage.sql().substring(0, MOST_SQL_OF_A_STAGE) + "..."
                    : stage.sql();
            final String kept = sql < (failed ? 2 : 1) * MOST_SQL || (needed && sql < 3 * MOST_SQL) ? text : "";
            if (needed || stages.size() < MOST_STAGES) {
                sql += kept.length();
                stages.add(new StageOutcome(
                        label,
                        stage.name(),
                        kept,
                        stage.status(),
                        stage.rows(),
                        stage.startedAt(),
                        stage.millis(),
                        stage.queryId()));
            }
        }
    }

    synchronized List<StageOutcome> stages() {
        return List.copyOf(stages);
    }

    synchronized List<Note> notes() {
        return List.copyOf(notes);
    }
}
