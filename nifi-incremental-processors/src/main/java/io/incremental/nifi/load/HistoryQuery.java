package io.incremental.nifi.load;

import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;

/**
 * The history of a key, as a query over its changes. A row lasts from a change to the next one that differs in a
 * tracked column or deletes the key, and holds the values of the last change in between.
 *
 * @param retained the columns in which a deletion entry repeats the row before it
 * @param soft whether a delete is an entry of its own, and not just the end of the row before it
 */
public record HistoryQuery(
        Columns columns, Columns key, Versions versions, Columns tracked, Columns retained, boolean soft) {
    /** START_TIME, END_TIME and IS_CURRENT. */
    public static Columns columns(final Columns versions) {
        final Syntax syntax = versions.syntax();
        final Column time = versions.list().getFirst();
        return versions.with(List.of(
                SystemColumn.START_TIME.like(syntax, time),
                SystemColumn.END_TIME.like(syntax, time),
                SystemColumn.IS_CURRENT.column(syntax)));
    }

    /**
     * Gives the columns, the three of history, INCR_DELETED, and INCR_NEXT_DELETED for the row that follows.
     *
     * @param changes a relation or a query in parentheses with one row per key and version: the columns, and
     *     INCR_DELETED as 1 or 0
     * @param vanishing whether it also has INCR_STEP and INCR_AT, for a delete that was inferred after a version
     */
    public String over(final SqlBuilder builder, final String changes, final boolean vanishing) {
        final String window =
                "PARTITION BY %s ORDER BY %s%s".formatted(key, versions.oldestFirst(), vanishing ? ", INCR_STEP" : "");
        final String differs = tracked.isEmpty()
                ? "FALSE"
                : tracked.join(
                        " OR ",
                        column -> "(%1$s IS DISTINCT FROM LAG(%1$s) OVER (%2$s))"
                                .formatted(versions.expressions().exact(column, column.toString()), window));
        final String values = columns.join(
                ", ",
                column -> retained.has(column)
                        ? ("CASE WHEN INCR_DELETED = 1 THEN LAG(%1$s) OVER (PARTITION BY %2$s ORDER BY"
                                        + " INCR_POSITION) ELSE %1$s END AS %1$s")
                                .formatted(column, key)
                        : column.toString());
        return builder.render(
                "history/rows",
                Map.of(
                        "changes", changes,
                        "columns", columns,
                        "values", values,
                        "key", key,
                        "window", window,
                        "time", versions.columns().list().getFirst(),
                        "differs", differs,
                        "vanishing", vanishing,
                        "soft", soft));
    }
}
