package io.incremental.nifi.plan;

import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.StageOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one processor did for one run. Any thread may read it while the processor works. */
public final class Journal {
    private final String processor;
    private final List<StageOutcome> stages = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private final Set<Note> lasting = new HashSet<>();
    private final ScratchNames scratchNames = new ScratchNames();
    private final ItemEntries items = new ItemEntries();
    private final Trail trail = new Trail();
    /** Apart, so that a rollback on this thread undoes nothing of the others. */
    private final Trail absorbed = new Trail();

    public Journal(final String processor) {
        this.processor = processor;
    }

    public String processor() {
        return processor;
    }

    /** With that of the threads that have been absorbed. Call it once the work has ended. */
    public Trail wholeTrail() {
        trail.absorb(absorbed);
        return trail;
    }

    public Trail trail() {
        return trail;
    }

    public ScratchNames scratchNames() {
        return scratchNames;
    }

    public synchronized void inform(final String text) {
        notes.add(new Note(processor, Note.Level.INFO, scratchNames.hideIn(text)));
    }

    /** Adds a note that stays true if the transaction rolls back, such as what a test found. */
    public synchronized void recordFinding(final String text) {
        inform(text);
        lasting.add(notes.getLast());
    }

    /** Adds a warning that stays true if the transaction rolls back. */
    public synchronized void warnOfFinding(final String text) {
        warn(text);
        lasting.add(notes.getLast());
    }

    public synchronized void warn(final String text) {
        notes.add(new Note(processor, Note.Level.WARNING, scratchNames.hideIn(text)));
    }

    public synchronized List<StageOutcome> stages() {
        return Stream.concat(items.stages().stream(), stages.stream()).toList();
    }

    public synchronized List<Note> notes() {
        return Stream.concat(items.notes().stream(), notes.stream()).distinct().toList();
    }

    /** The tables of a processor that loads many, and their loads so far. */
    public ItemEntries items() {
        return items;
    }

    /**
     * Takes the stages and notes that a journal has gathered, and lists them under the label. It may be this journal
     * itself. Call it on that journal's thread, outside any transaction.
     */
    public void absorb(final Journal other, final String label, final boolean failed) {
        synchronized (other) {
            items.add(label, other.stages, other.notes, failed);
            absorbed.absorb(other.trail);
            other.stages.clear();
            other.notes.clear();
            other.scratchNames.clear();
        }
    }

    /** Leaves out a refusal that the planner expected, so that a successful run shows no failed stage. */
    public synchronized void forgetLastStage() {
        stages.removeLast();
    }

    public synchronized void forgetStages() {
        stages.clear();
    }

    synchronized void add(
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
    synchronized Runnable undoPoint() {
        final int stageCount = stages.size();
        final int noteCount = notes.size();
        final Runnable undoChanges = trail.undoPoint();
        return () -> {
            undoChanges.run();
            synchronized (this) {
                stages.subList(stageCount, stages.size()).replaceAll(StageOutcome::rolledBack);
                notes.subList(noteCount, notes.size()).retainAll(lasting);
            }
        };
    }
}
