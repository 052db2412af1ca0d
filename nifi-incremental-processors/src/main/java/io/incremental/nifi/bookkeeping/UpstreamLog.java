package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what the bundle's loads have done to a table that feeds another load. Times in its log pass as text. */
public record UpstreamLog(RunContext context, Inputs.Table table) {
    private static final String IS_RELOAD = "(ROWS_READ IS NULL AND SOURCE_SUFFIX = '')";
    private static final String IS_CHANGE = "RUN_ID <> '' AND ROWS_INSERTED + ROWS_UPDATED + ROWS_DELETED > 0";
    private static final String PERMISSION_DENIED = "42501";

    /**
     * What the log has after some time.
     *
     * @param lastChange the time of the last load that changed rows; empty if the log has none
     * @param lastEntry the time of its last entry of any kind
     * @param written the rows inserted or updated, in the branch that was asked for
     * @param pruned whether entries of that time may be gone
     * @param counts the answers to the counts that were asked for
     */
    public record Changes(
            String lastChange,
            String lastEntry,
            long written,
            long updated,
            long deleted,
            boolean reloaded,
            boolean pruned,
            List<Long> counts) {
        public boolean onlyInserts() {
            return updated == 0 && deleted == 0 && !reloaded && !pruned;
        }
    }

    /** A role may be allowed to read a table, and not its log. The load then goes on as for any other source. */
    public static <T> Optional<T> ifReadable(final RunContext context, final Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (final StageFailure e) {
            if (!isForbidden(e)) {
                throw e;
            }
            context.warn("The changes of a table upstream cannot be followed. Grant SELECT on its bookkeeping tables. "
                    + e.getMessage());
            return Optional.empty();
        }
    }

    /** A warehouse may answer that an object which the role cannot see does not exist. */
    public static boolean isForbidden(final StageFailure failure) {
        return failure.fault() == Fault.MISSING_OBJECT || failure.hasSqlState(PERMISSION_DENIED);
    }

    /** The query for the numbers of the runs that reloaded the table between two times, which are SQL. */
    public String reloadsBetween(final String since, final String upTo) {
        return ("SELECT LOAD_SEQUENCE FROM %1$s WHERE RUN_ID IN (SELECT RUN_ID FROM %1$s WHERE RUN_ID <> '' AND %2$s"
                        + " AND COALESCE(LOAD_TS > %3$s, TRUE) AND LOAD_TS <= %4$s)")
                .formatted(table.log(), IS_RELOAD, since, upTo);
    }

    /** The time, the condition for the log's branch and the counts are SQL. A NULL time stands for the beginning. */
    public Changes since(final String time, final String branch, final List<String> counts) {
        final Row row = context.read(
                        "Read Upstream Log",
                        "upstream/changes",
                        Map.of(
                                "log",
                                table.log(),
                                "lastChange",
                                lastChange(),
                                "lastEntry",
                                lastEntry(),
                                "since",
                                time,
                                "branch",
                                branch,
                                "isReload",
                                IS_RELOAD,
                                "counts",
                                counts))
                .getFirst();
        return new Changes(
                row.text(0),
                row.text(1),
                row.number(2),
                row.number(3),
                row.number(4),
                row.number(5) > 0,
                row.number(6) > 0,
                IntStream.range(0, counts.size())
                        .mapToObj(index -> row.number(7 + index))
                        .toList());
    }

    /** SQL for {@link Changes#lastChange}. */
    public String lastChange() {
        return lastTime(IS_CHANGE);
    }

    /** SQL for {@link Changes#lastEntry}, which is NULL if all that has happened since the time is inserts. */
    public String lastEntryUnlessOnlyInserts(final String time) {
        return ("CASE WHEN (SELECT COUNT(*) FROM %1$s WHERE (RUN_ID IS NULL AND COMPLETE_TS > %2$s) OR (RUN_ID <> ''"
                        + " AND COALESCE(LOAD_TS > %2$s, TRUE) AND (ROWS_UPDATED + ROWS_DELETED > 0 OR %3$s))) > 0"
                        + " THEN %4$s END")
                .formatted(table.log(), time, IS_RELOAD, lastEntry());
    }

    /** A time of the log as SQL. */
    public String time(final String text) {
        return text.isEmpty()
                ? "CAST(NULL AS %s)".formatted(timeColumn().type())
                : context.dialect().literal(timeColumn(), text);
    }

    /** The time, as SQL, up to which the target has followed this table's deletes through the source. */
    public String followedUpTo(final Description targetLog, final Relation source) {
        return targetLog.exists()
                ? "(SELECT MAX(COMPLETE_TS) FROM %s WHERE SOURCE_SUFFIX = %s)"
                        .formatted(targetLog.name(), follower(source))
                : time("");
    }

    /** Stores that time in the target's log. Call it under the target's lock. */
    public void noteFollowed(final Relation targetLog, final Relation source, final String upTo) {
        final TableSql sql = new TableSql(context, targetLog);
        sql.delete("Forget Upstream Position", "SOURCE_SUFFIX = " + follower(source));
        sql.insert(
                "Record Upstream Position",
                new Layout(context.syntax())
                        .text("RUN_ID", "SOURCE_SUFFIX")
                        .time("COMPLETE_TS")
                        .versioned(),
                Stream.of("'UPSTREAM', %s, %s".formatted(follower(source), time(upTo))));
    }

    private String follower(final Relation source) {
        return context.literal(Digest.of(context.run().job(), String.join(".", source.identity()), table.id()));
    }

    private String lastEntry() {
        return lastTime("RUN_ID <> ''");
    }

    private String lastTime(final String filter) {
        return "(SELECT %s FROM %s WHERE %s)"
                .formatted(context.expressions().asText(timeColumn(), "MAX(LOAD_TS)"), table.log(), filter);
    }

    private Column timeColumn() {
        final Column column =
                new Layout(context.syntax()).time("LOAD_TS").columns().list().getFirst();
        return new Column(column.name(), column.type(), Kind.TIMESTAMP_TZ);
    }
}
