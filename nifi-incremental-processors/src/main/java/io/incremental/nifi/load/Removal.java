package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RemovedRows;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** How a table loses a row: removed, flagged, or closed if the table keeps history. */
public final class Removal {
    private final RunContext context;
    private final LoadTables tables;
    private final Relation table;
    private final Columns columns;
    private final Columns key;
    /** The load's key, if the one that is compared here is a part of it. */
    private final Columns wholeKey;

    private final Column flag;
    private final boolean hasFlag;
    private final boolean history;
    private final boolean soft;

    public Removal(
            final RunContext context,
            final LoadTables tables,
            final Columns key,
            final Columns loadKey,
            final boolean soft) {
        this.context = context;
        this.tables = tables;
        this.table = tables.table().name();
        this.columns = tables.table().columns();
        this.key = key;
        this.wholeKey = key.without(loadKey).isEmpty() ? key.plus(loadKey) : key;
        this.flag = SystemColumn.IS_DELETED.column(context.syntax());
        this.hasFlag = DeleteRules.hasFlag(columns);
        this.history = tables.versions().exists()
                && SystemColumn.IS_CURRENT.in(columns).isPresent();
        // A history with deletion entries gets one for every delete, or a rebuild would differ.
        this.soft = soft || (history && hasFlag && !tables.versions().columns().has(flag));
        if (soft && columns.has(flag) && !hasFlag) {
            throw Failure.columnMismatch(
                    "%s has a column %s that is not boolean, so it cannot flag deletes.".formatted(table, flag),
                    "Rename that column, or delete hard.");
        }
    }

    /** The condition for a row that has not been deleted yet. */
    public String live() {
        final String current =
                history ? SystemColumn.IS_CURRENT.column(context.syntax()).toString() : "TRUE";
        return hasFlag && soft ? "%s AND NOT COALESCE(%s, FALSE)".formatted(current, flag) : current;
    }

    public void addFlag() {
        if (soft && !columns.has(flag)) {
            TableSchema.addFlag(context, table);
        }
    }

    /** Without versions the later load always wins, so there is nothing to remember. */
    public Optional<AbsentKeys> absentKeys(final Columns versions) {
        return versions.isEmpty() && !history
                ? Optional.empty()
                : Optional.of(new AbsentKeys(context, tables, rememberedKey(versions), versions, history));
    }

    /** The rows to delete. History copies a row into its deletion entry; otherwise keys and versions are enough. */
    public ChangeSet changes(final Function<Columns, String> select, final Columns versions) {
        return changes(select, versions, "CHANGES");
    }

    /** The same beside another change set, so that the scratch table needs a name of its own. */
    ChangeSet changes(final Function<Columns, String> select, final Columns versions, final String role) {
        // Another branch may have the same key, and where rows have no address only this tells them apart.
        final Columns found = wholeKey.plus(
                key.with(SystemColumn.SOURCE_SUFFIX.in(columns).stream().toList()));
        final Columns selected = found.plus(
                history ? copied().plus(startTime()) : rememberedKey(versions).plus(versions));
        return new ChangeSet(
                context, table, context.scratch(table, role), select.apply(selected), selected, found, false);
    }

    /** The first of them writes each row of the table that goes. */
    private List<Stage> stages(final ChangeSet gone, final Absence absence) {
        if (!soft && !history) {
            return gone.apply(write -> write == Action.Write.DELETE);
        }
        final String sequence = gone.sequence();
        // An upstream table's number is data here, and may be the watermark.
        final Optional<Column> numbered = SystemColumn.LOAD_SEQUENCE
                .in(columns)
                .filter(column -> !gone.columns().has(column));
        final String numbering =
                numbered.map(column -> ", " + column + " = " + sequence).orElse("");
        if (!history) {
            return List.of(update("Flag Rows", gone, flag + " = TRUE" + numbering + lastLive(gone.columns()), ""));
        }
        final List<Stage> stages = new ArrayList<>();
        stages.add(update(
                "Close Rows",
                gone,
                "END_TIME = %s, IS_CURRENT = FALSE%s".formatted(endTime(), numbering),
                " AND t.IS_CURRENT"));
        stages.add(insert(
                "Remember Deletes",
                tables.versions().name(),
                gone,
                ", INCR_STEP, INCR_IS_DELETED, INCR_AT",
                ", %s, TRUE, %s".formatted(Absence.codes(absence), endTime())));
        if (soft) {
            stages.add(insert(
                    "Insert Deletion Entries",
                    table,
                    gone,
                    ", START_TIME, IS_CURRENT, " + flag
                            + numbered.map(column -> ", " + column).orElse(""),
                    ", " + endTime() + ", TRUE, TRUE" + (numbered.isPresent() ? ", " + sequence : "")));
        }
        return stages;
    }

    /** Deletes are remembered by the load's key, which may have more parts than the one that is compared here. */
    private Columns rememberedKey(final Columns versions) {
        final Columns remembered =
                columns.filter(tables.tombstones().columns()::has).without(versions.without(key));
        return remembered.isEmpty() ? wholeKey : remembered;
    }

    /** A table that retains values also keeps their version, so that an older update cannot replace them. */
    private String lastLive(final Columns selected) {
        return selected.filter(version -> columns.has(Merge.lastLive(context.syntax(), version)))
                .join("", version -> ", %s = %s".formatted(Merge.lastLive(context.syntax(), version), version.of("s")));
    }

    private String endTime() {
        return endTime(context, table, startTime(), startTime().of("s"));
    }

    /** The present, if the history's versions are times. Otherwise the row's start, as a delete has no version. */
    static String endTime(final RunContext context, final Relation table, final Column column, final String start) {
        if (!column.kind().isTemporal()) {
            return start;
        }
        final String now = "CAST(%s AS %s)"
                .formatted(
                        context.clock().asValueOf(column, new LoadLog(context, table).lockedAt(), "UTC"),
                        column.type());
        return "CASE WHEN %1$s > %2$s THEN %1$s ELSE %2$s END".formatted(start, now);
    }

    private Column startTime() {
        return SystemColumn.START_TIME.in(columns).orElseThrow();
    }

    private Columns copied() {
        return columns.filter(tables.versions().columns()::has);
    }

    private Stage update(final String name, final ChangeSet gone, final String set, final String filter) {
        return gone.stage(
                name,
                "changes/update",
                Map.of("assignments", set, "updates", "'DELETE'", "sameRow", gone.sameRow() + filter));
    }

    private Stage insert(
            final String name, final Relation into, final ChangeSet gone, final String more, final String values) {
        final String all = copied().of("s") + values;
        return gone.stage(
                name,
                "changes/insert",
                Map.of("table", into, "columns", copied() + more, "values", all, "inserts", "'DELETE'"));
    }

    /**
     * Deletes the classified rows whose action is DELETE, and lets them load again if the source gets them back.
     *
     * @param remembered whether the caller gives them tombstones
     */
    public void remove(final ChangeSet gone, final Absence absence, final boolean remembered, final long expected) {
        tables.departures(context)
                .leaving("(SELECT t.* FROM %s AS t INNER JOIN %s AS s ON s.INCR_ACTION = 'DELETE' AND %s)"
                        .formatted(table, gone.scratch(), gone.sameRow()));
        if (!soft && !history && !remembered) {
            new RemovedRows(context, tables.log().name())
                    .note(wholeKey, gone.scratch() + " WHERE INCR_ACTION = 'DELETE'", "");
        }
        final List<Stage> stages = stages(gone, absence);
        if (context.executor().write(stages.getFirst()) < expected) {
            throw new Failure(
                    ErrorCode.TRANSIENT,
                    "Another writer changed rows of %s while they were being deleted, or a trigger held some back."
                            .formatted(table),
                    "Send the flow file again: that is safe.");
        }
        stages.stream().skip(1).forEach(context.executor()::write);
    }
}
