package io.incremental.nifi.load;

import io.incremental.nifi.plan.SqlBuilder;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Loads rows that have no key. A window overlaps the last one, so its rows are paired one to one with equal rows that
 * the table holds, and only the surplus is new. That keeps identical rows, once each.
 */
public record Append(SqlBuilder builder, Relation table, Batch batch) {

    /** A column that older rows lack, and the name under which the query counts the held rows that have a value. */
    public record LateColumn(Column column, String filled) {}

    /** The classified rows, for a table in which ReconcileDeletes flags rows. */
    static String unflagged(final String query, final Column flag) {
        return "SELECT appended.*, FALSE AS %s FROM (\n%s\n) AS appended".formatted(flag, query);
    }

    /** With an identity, the rows are numbered among their equals, as INCR_PRINT and INCR_NTH. */
    String everyRow(final Optional<Columns> identity) {
        return builder.render(
                "append/all",
                Map.of(
                        "batch", batch.select(),
                        "columns", batch.columns(),
                        "fingerprint",
                                identity.map(builder.ranges()::fingerprint).orElse("")));
    }

    String newRows(
            final Window window,
            final Column watermark,
            final Lineage.Feed feed,
            final Columns late,
            final Columns remembered,
            final Slice slice,
            final String reloaded) {
        final Columns columns = batch.columns();
        final Columns compared =
                feed.distinct() ? batch.suffix().map(columns::without).orElse(columns) : columns;
        final Columns identity = identity(window, compared);
        final List<LateColumn> lateColumns = identity.filter(late::has).list().stream()
                .map(column ->
                        new LateColumn(column, "INCR_FILLED_" + columns.list().indexOf(column)))
                .toList();
        final boolean wholeRow = window.columns().stream()
                .allMatch(name ->
                        columns.named(name).isPresent() || name.equalsIgnoreCase(SystemColumn.LOAD_SEQUENCE.name()));
        final boolean joined = identity.list().size() < compared.list().size();
        final WindowFilter filter = new WindowFilter(builder.dialect(), watermark, window.starts(), false);
        final Map<String, Object> model = new HashMap<>();
        model.put("batch", batch.select());
        model.put("table", table);
        model.put("columns", columns);
        model.put("watermark", watermark);
        // The same literals bound both sides, whichever run's watermarks the view has by now.
        final String orReloaded = window.reload() == null ? "" : "\n    OR " + reloaded;
        model.put("inWindow", filter.of(window) + orReloaded);
        final String held = window.strategy().batches()
                ? "%1$s IN (SELECT %1$s FROM (%2$s) AS batch)".formatted(watermark, batch.select())
                : filter.widened(window, heldInWindow(window, filter, feed), window.branched() && !feed.distinct())
                        + orReloaded;
        model.put(
                "heldInWindow",
                slice.equals(Slice.WHOLE)
                        ? held
                        : "(%s) AND %s".formatted(held, slice.filter(builder.dialect(), watermark)));
        model.put("exact", compared.join(", ", this::exact));
        model.put("equal", remembered.join(", ", this::exact));
        model.put("secondPass", joined || !lateColumns.isEmpty());
        model.put("late", lateColumns);
        model.put(
                "loose",
                identity.join(
                        ", ",
                        column -> lateColumns.stream()
                                .filter(candidate -> candidate.column().equals(column))
                                .map(candidate ->
                                        "CASE WHEN %s > 0 THEN %s END".formatted(candidate.filled(), exact(column)))
                                .findFirst()
                                .orElseGet(() -> exact(column))));
        model.put("looseAction", joined && !wholeRow ? Action.UNSURE : Action.SKIP);
        return builder.render("append/new", model);
    }

    /**
     * The columns that come from the incremental view. A query may have added others, which can change between runs.
     */
    static Columns identity(final Window window, final Columns compared) {
        return window.columns().isEmpty()
                ? compared
                : compared.filter(column -> window.columns().stream()
                        .anyMatch(name -> compared.syntax().sameName(name, column.name())));
    }

    private static String heldInWindow(final Window window, final WindowFilter filter, final Lineage.Feed feed) {
        if (!window.branched()) {
            return filter.plain();
        }
        if (feed.distinct()) {
            return filter.anyOf(feed.branches());
        }
        return feed.branches().isEmpty() ? filter.byBranch() : filter.only(feed.branches());
    }

    private String exact(final Column column) {
        return builder.expressions().exact(column, column.toString());
    }
}
