package io.incremental.nifi.plan;

import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.StageOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one processor did for one run. */
public final class Journal {
    private final String processor;
    private final List<StageOutcome> stages = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private final Set<Note> lasting = new HashSet<>();
    private final ScratchNames scratchNames = new ScratchNames();

    public Journal(final String processor) {
        this.processor = processor;
    }

    public String processor() {
        return processor;
    }

    public ScratchNames scratchNames() {
        return scratchNames;
    }

    public void inform(final String text) {
        notes.add(new Note(processor, Note.Level.INFO, scratchNames.hideIn(text)));
    }

    /** Adds a note that stays true if the transaction rolls back, such as what a test found. */
    public void recordFinding(final String text) {
        inform(text);
        lasting.add(notes.getLast());
    }

    /** Adds a warning that stays true if the transaction rolls back. */
    public void warnOfFinding(final String text) {
        warn(text);
        lasting.add(notes.getLast());
    }

    public void warn(final String text) {
        notes.add(new Note(processor, Note.Level.WARNING, scratchNames.hideIn(text)));
    }

    public List<StageOutcome> stages() {
        return List.copyOf(stages);
    }

    public List<Note> notes() {
        return notes.stream().distinct().toList();
    }

    /** Leaves out a refusal that the planner expected, so that a successful run shows no failed stage. */
    public void forgetLastStage() {
        stages.removeLast();
    }

    public void forgetStages() {
        stages.clear();
    }

    void add(
            final Stage stage,
            final StageOutcome.Status status,
            final long rows,
            final Instant start,
            final @Nullable String queryId) {
        final long millis = Duration.between(start, Instant.now()).toMillis();
        stages.add(new StageOutcome(
                processor, stage.name(), stage.sql(), status, rows, start.toString(), millis, queryId));
    }

    /** An action that marks everything after this moment as rolled back. */
    Runnable undoPoint() {
        final int stageCount = stages.size();
        final int noteCount = notes.size();
        return () -> {
            stages.subList(stageCount, stages.size()).replaceAll(StageOutcome::rolledBack);
            notes.subList(noteCount, notes.size()).retainAll(lasting);
        };
    }
}
