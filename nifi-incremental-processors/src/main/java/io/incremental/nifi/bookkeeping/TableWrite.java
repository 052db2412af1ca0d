package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one way in which a table's rows change: take its lock, detect a replay, classify, check, write, log, commit. The
 * rows, the table's log and the run's rows in the sequence table change in one transaction.
 *
 * @param log the table's log, which must exist
 * @param key tells this write from the run's others, and is the same on a replay
 */
public record TableWrite(RunContext context, LoadLog log, String key) {
    /** What differs from one kind of write to the next. */
    public interface Steps {
        /** Classifies the rows, checks the result and writes it. It runs in the transaction, under the lock. */
        Result write();

        /** Creates or alters the tables, then does the work. It is under the lock only if DDL is transactional. */
        default List<Load> withTables(final Supplier<List<Load>> work) {
            return work.get();
        }

        /** Where DDL is not transactional: the result, if it can be had without scratch tables and the lock. */
        default Optional<List<Load>> withoutLock() {
            return Optional.empty();
        }

        /** Comes before {@link #write}. Where DDL is not transactional, it also comes before the transaction. */
        default void prepare() {}

        /** The statements that drop the scratch tables. */
        default List<Stage> drops() {
            return List.of();
        }

        /** Stops the write if another has changed the table's definition since this one was planned. */
        default void requireDefinitions(final Map<String, FeedDefinition> underLock) {}

        /** How the table is loaded, if this write is to leave that on record. */
        default Optional<LoadLog.Setup> setup() {
            return Optional.empty();
        }
    }

    /**
     * What a write did.
     *
     * @param logged whether it gets an entry in the log; if not, a replay repeats it
     * @param completeUntil the instant, as SQL, up to which it has seen every source row; empty if that is unknown
     * @param versions the columns by which it ordered the versions of a key
     */
    public record Result(List<Load> loads, boolean logged, Optional<String> completeUntil, List<Column> versions) {}

    /** Writes, unless this run has already committed a write under the key. */
    public List<Load> once(final Steps steps) {
        return once(steps, loads -> {});
    }

    /** The test sees the written rows before they commit, and undoes the write by failing. */
    public List<Load> once(final Steps steps, final Consumer<List<Load>> test) {
        final Supplier<Optional<List<Load>>> replayed = () -> {
            final LoadLog.Found found = log.readBack(key);
            if (found.loads().isEmpty()) {
                steps.requireDefinitions(found.feeds());
            }
            return log.replayed(found);
        };
        return run(steps, replayed, test.andThen(loads -> SequenceTable.recordIfNumbered(context, key, loads)));
    }

    /** Writes for a deploy, which may be repeated and has no place in the sequence table. */
    public List<Load> always(final Steps steps) {
        return run(steps, Optional::empty, loads -> {});
    }

    /**
     * The same protocol as statements, for a transaction that the warehouse runs by itself and so never replays.
     *
     * @param write the statements that classify, check and write
     * @param changes the table of classified rows
     * @param counted the actions that count as inserted, updated, deleted and skipped, each as a SQL list
     */
    public static List<Stage> script(
            final LoadLog log, final List<Stage> write, final Relation changes, final List<String> counted) {
        return Stream.of(log.locking(), write.stream(), Stream.of(log.recordTask(changes, counted)))
                .flatMap(Function.identity())
                .toList();
    }

    private List<Load> run(
            final Steps steps, final Supplier<Optional<List<Load>>> replayed, final Consumer<List<Load>> report) {
        final Supplier<List<Load>> write = () -> {
            final Result result = steps.write();
            if (result.logged()) {
                log.record(key, result);
            }
            if (!result.loads().isEmpty()) {
                report.accept(result.loads());
            }
            return result.loads();
        };
        final Function<Supplier<List<Load>>, List<Load>> locked =
                work -> log.locked(steps.setup(), () -> replayed.get().orElseGet(work));
        final Function<Supplier<List<Load>>, List<Load>> prepared = work -> context.thenDrop(steps.drops(), () -> {
            steps.prepare();
            return work.get();
        });
        if (context.dialect().transactionalDdl()) {
            return locked.apply(() -> steps.withTables(() -> prepared.apply(write)));
        }
        // DDL would commit the transaction, so all of it comes before the lock.
        return steps.withTables(() -> steps.withoutLock().orElseGet(() -> prepared.apply(() -> locked.apply(write))));
    }
}
