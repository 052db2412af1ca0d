package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RemovedRows;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The steps of a load that change rows, and their counts. Call them in order, under the table's lock. */
final class RowWriter {
    private final RunContext context;
    private final LoadPlan plan;
    private final LoadChecks checks;
    private final Recall recall;
    private final Optional<Intake> intake;
    private final LoadCounts counts;
    private final Corrections corrections;
    private final ChangeSet first;
    private final Map<String, Long> removed = new TreeMap<>();

    private Tally read = Tally.NONE;
    private Tally written = Tally.NONE;

    RowWriter(
            final RunContext context,
            final LoadPlan plan,
            final LoadChecks checks,
            final Recall recall,
            final Optional<Intake> intake) {
        this.context = context;
        this.plan = plan;
        this.checks = checks;
        this.recall = recall;
        this.intake = intake;
        this.counts = plan.counts();
        this.corrections = new Corrections(context, plan);
        this.first = plan.changeSets().getFirst();
    }

    /** A batch counts as loaded even if every row of it is skipped. */
    static boolean leavesATrace(final LoadPlan plan, final Tally tally) {
        return !tally.changesNothing()
                || (plan.ledger().isPresent() && !tally.lines().isEmpty());
    }

    /** Removes the rows that a reload replaces. */
    void makeRoom() {
        removed(plan.makeRoom(recall::clearing));
        if (!recall.continuesTable() || plan.reload().isPresent()) {
            plan.tables().forgetIfEmptied(context);
        }
    }

    void write(final LoadLog log, final Optional<Redefinition> definition, final Recomputation recomputation) {
        final long straight = new FirstRows(context, plan, recall, intake, recomputation).write();
        if (straight > 0) {
            intake.ifPresent(rows -> rows.requireFresh(log));
            checks.require(addUnclassified(straight, "TRUE"));
            return;
        }
        classify(definition, recomputation);
        apply(log);
        final long certain = intake.map(Intake::writeCertain).orElse(0L);
        if (certain > 0) {
            checks.warnOfFutureRows(
                    addUnclassified(certain, intake.orElseThrow().certainRows()));
        } else {
            plan.maintainIndexes(Load.total(loads()).changed());
        }
    }

    /** Gives each of the source's rows its action, and fails if the load would be wrong. */
    private void classify(final Optional<Redefinition> definition, final Recomputation recomputation) {
        intake.flatMap(Intake::heldRows)
                .ifPresentOrElse(
                        held -> first.fill(plan.merge()
                                .orElseThrow()
                                .classifyAgainst(held.scratch().toString())),
                        () -> first.classifyNow(intake.isPresent()));
        checks.requireUniqueKey(first);
        recomputation.review(plan);
        if (!definition.map(change -> change.review(plan, first)).orElse(false)) {
            recall.review(first);
            corrections.review();
        }
        plan.review().forEach(context.executor()::write);
        read = counts.tally(first, true);
        checks.require(read);
    }

    private void apply(final LoadLog log) {
        plan.mirror()
                .map(mirror -> mirror.removeOutdated(first.scratch(), read))
                .filter(count -> count > 0)
                .ifPresent(count -> removed(Map.of("", count)));
        intake.filter(rows -> !read.changesNothing() || !removed.isEmpty() || rows.hasCertainRows())
                .ifPresent(rows -> rows.requireFresh(log));
        removed(corrections.remove(read, recall::replacing));
        first.apply(read);
        recall.remember(first, read);
        noteRemoved();
        plan.after(actions -> read.mayHave(actions::contains)).forEach(context.executor()::write);
        written = read;
        for (final ChangeSet next :
                plan.changeSets().subList(1, plan.changeSets().size())) {
            next.classifyNow(true);
            written = counts.tally(next, true);
            next.apply(written);
            noteRemovedHistory(next);
        }
    }

    /** Without versions a delete leaves no tombstone, by which the tables downstream could follow it. */
    private void noteRemoved() {
        if (plan.merge().filter(merge -> merge.deletes().tombstones().isEmpty()).isPresent()) {
            noteDeletes(first, read, plan.key());
        }
    }

    /** A late version or other tracked columns can make two rows of a history one. */
    private void noteRemovedHistory(final ChangeSet history) {
        noteDeletes(
                history,
                written,
                plan.key().plus(SystemColumn.START_TIME.in(history.columns()).orElseThrow()));
    }

    private void noteDeletes(final ChangeSet changes, final Tally tally, final Columns identity) {
        if (tally.count(Action.DELETE::equals) > 0) {
            new RemovedRows(context, plan.tables().log().name())
                    .note(identity, changes.scratch() + " WHERE INCR_ACTION = 'DELETE'", "");
        }
    }

    /** Counts rows that left the table outside its change sets. */
    void removed(final Map<String, Long> byBranch) {
        byBranch.forEach((suffix, count) -> removed.merge(suffix, count, Long::sum));
    }

    List<Load> loads() {
        return counts.loads(read, written, removed);
    }

    /** Whether anything was written that the log must show. A dry run supposes so. */
    boolean leftATrace() {
        return !read.counted() || !written.changesNothing() || !removed.isEmpty() || leavesATrace(plan, read);
    }

    /** Indexes, remembers and counts the rows that went straight into the table, where they pass the filter. */
    private Tally addUnclassified(final long rows, final String filter) {
        plan.maintainIndexes(Load.total(loads()).changed() + rows);
        recall.rememberWritten(filter);
        final Tally added = counts.tallyWritten(first, rows, filter);
        read = read.plus(added);
        written = written.plus(added);
        return added;
    }
}
