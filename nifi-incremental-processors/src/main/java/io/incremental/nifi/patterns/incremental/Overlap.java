package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the rows that a table holds under one label with those that a source offers under another.
 *
 * @param watermark the source's watermark column
 * @param held the same column in the table
 */
record Overlap(Warehouse warehouse, Description table, Description source, Column watermark, Column held) {

    /** Whether the source has a row that the watermark of the loaded rows would reach. */
    boolean reaches(final String loaded, final String offered) {
        return new TableSql(warehouse, source.name())
                .anyRow(
                        "Compare Branches",
                        "%s AND (%s IS NULL OR %2$s <= %s)".formatted(of(source, offered), watermark, highest(loaded)));
    }

    /** Whether the source has loaded rows, and none behind their watermark that was not loaded. */
    boolean continues(final String loaded, final String offered) {
        final Columns values = shared(table);
        final String behind = "%s AND %s < %s".formatted(of(source, offered), watermark, highest(loaded));
        return sharesRows(loaded, offered)
                && !any(
                        rows(source, watermark, values, behind),
                        "EXCEPT",
                        rows(table, held, values, of(table, loaded)));
    }

    boolean sharesRows(final String loaded, final String offered) {
        return shares(loaded, offered, shared(table));
    }

    /** A query after the incremental view may change any column but the watermark. */
    boolean sharesWatermarks(final String loaded, final String offered) {
        return shares(loaded, offered, source.columns().with(List.of()));
    }

    /** Whether the source has a row of an earlier one, which still exists. */
    boolean copies(final Description earlier, final String offered) {
        final Columns values = shared(earlier);
        return earlier.columns()
                .named(watermark.name())
                .filter(own -> own.kind() == watermark.kind())
                .map(own -> any(
                        rows(source, watermark, values, of(source, offered)),
                        "INTERSECT",
                        rows(earlier, own, values, "TRUE")))
                .orElse(false);
    }

    private boolean shares(final String loaded, final String offered, final Columns values) {
        return any(
                rows(source, watermark, values, of(source, offered)),
                "INTERSECT",
                rows(table, held, values, of(table, loaded)));
    }

    private Columns shared(final Description other) {
        return source.columns()
                .without(watermark)
                .without(SystemColumn.SOURCE_SUFFIX.column(warehouse.syntax()))
                .without(SystemColumn.LOAD_SEQUENCE.column(warehouse.syntax()))
                .filter(column -> other.columns()
                        .named(column.name())
                        .filter(own -> own.kind() == column.kind())
                        .isPresent());
    }

    private String highest(final String loaded) {
        return "(SELECT %1$s FROM %2$s WHERE %3$s AND %1$s IS NOT NULL ORDER BY 1 DESC LIMIT 1)"
                .formatted(held, table.name(), of(table, loaded));
    }

    private String of(final Description object, final String suffix) {
        if (!Branches.areIn(object.columns())) {
            return "TRUE";
        }
        final String own = Branches.is(warehouse.syntax(), suffix);
        return suffix.isEmpty()
                ? own
                : "(%s OR SUBSTR(SOURCE_SUFFIX, 1, %d) = %s)"
                        .formatted(own, suffix.codePointCount(0, suffix.length()) + 1, warehouse.literal(suffix + "/"));
    }

    private String rows(final Description object, final Column first, final Columns values, final String filter) {
        final String columns = Stream.concat(Stream.of(first), values.list().stream())
                .map(column -> warehouse.expressions().comparable(column, column.toString()))
                .collect(Collectors.joining(", "));
        return warehouse.render("view/window", Map.of("columns", columns, "source", object.name(), "filter", filter));
    }

    private boolean any(final String left, final String operator, final String right) {
        return !warehouse
                .read("Compare Branches", "branch/compare", Map.of("left", left, "operator", operator, "right", right))
                .isEmpty();
    }
}
