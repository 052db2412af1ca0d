package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Divider;
import io.incremental.nifi.query.TouchedValues;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Computes again the parts of a table that changes can touch, by the user's own query. */
final class TouchedRows {
    /** Below this many rows a refresh is cheap either way. */
    static final int FEW_ROWS = 1000;

    /** A full refresh is cheaper once one row in so many is touched. */
    private static final int LARGE_SHARE = 3;

    /** An index is searched once for each value, which beyond this many is slower than a scan. */
    private static final int MAX_LOOK_UPS = 50_000;

    private final Warehouse warehouse;
    private final Difference difference;
    private final Divider divider;
    private final Map<String, Object> model = new HashMap<>();
    private final boolean oneSnapshot;
    private final Row survey;

    /** @param changes for each source that may have changed, the query that gives its old and new rows */
    TouchedRows(final Difference difference, final Divider divider, final Map<Relation, String> changes) {
        this.warehouse = difference.warehouse();
        this.difference = difference;
        this.divider = divider;
        this.oneSnapshot = Captures.of(warehouse.dialect()).seesOneSnapshot();
        final Column column = divider.column();
        model.put("with", TouchedValues.with(divider, changes));
        model.put("touched", TouchedValues.NAME);
        model.put("anyNull", "EXISTS (SELECT 1 FROM %s WHERE INCR_0 IS NULL)".formatted(TouchedValues.NAME));
        model.put("table", difference.table());
        model.put("column", column);
        model.put("lowest", isOrdered() ? warehouse.expressions().asText(column, "MIN(INCR_0)") : "NULL");
        model.put("highest", isOrdered() ? warehouse.expressions().asText(column, "MAX(INCR_0)") : "NULL");
        this.survey = ChangesNotFollowed.attempt(() -> warehouse.read("Find Touched Rows", "refresh/survey", model))
                .getFirst();
    }

    /** A few rows are cheap to compute, unless they are groups of a large source. */
    boolean areTooMany(final List<Relation> sources) {
        final long held = survey.number(2);
        return !RowLimits.reaches(warehouse, difference.table(), held * LARGE_SHARE)
                && (held > FEW_ROWS
                        || (divider.isGrouped()
                                && sources.stream()
                                        .anyMatch(source -> RowLimits.reaches(warehouse, source, FEW_ROWS))));
    }

    /**
     * Empty, and with nothing written, if the check fails.
     *
     * @param check says whether the changes that were read were all there were
     * @param watch is told which rows were replaced
     */
    Optional<RowCounts> refresh(final BooleanSupplier check, final ChangeCapture watch) {
        // Where each statement has a snapshot of its own, the survey may be out of date, and only guides the plan.
        if (oneSnapshot && survey.number(0) == 0) {
            return Optional.of(RowCounts.ZERO);
        }
        model.put("indexed", divider.isFoundByIndex() && survey.number(0) <= MAX_LOOK_UPS);
        model.put("ordered", isOrdered());
        model.put(
                "range", survey.optional(3) == null ? "" : literal(survey.text(3)) + " AND " + literal(survey.text(4)));
        model.put("filter", warehouse.render("refresh/touched", model));
        model.put("nulls", !oneSnapshot || survey.number(1) > 0);
        model.put("columns", difference.columns());
        model.put("address", difference.address());
        model.put("query", difference.definition().select());
        final Relation scratch = warehouse.scratch(difference.table(), "TOUCHED_ROWS");
        final String query = warehouse.render("refresh/touched-rows", model);
        ChangesNotFollowed.attempt(() ->
                warehouse.write("Compute Touched Rows", "changes/create", Map.of("scratch", scratch, "query", query)));

        final Optional<RowCounts> rows = check.getAsBoolean()
                ? Optional.of(difference.apply(
                        "SELECT * FROM %s WHERE INCR_ROW IS NULL".formatted(scratch),
                        "(SELECT * FROM %s WHERE INCR_ROW IS NOT NULL) AS held".formatted(scratch)))
                : Optional.empty();
        if (rows.filter(counts -> counts.changed() > 0).isPresent()) {
            watch.sealReplaced(scratch, difference.columns());
        }
        warehouse.write("Drop Change Table", "changes/drop", Map.of("scratch", scratch));
        return rows;
    }

    private boolean isOrdered() {
        return divider.column().kind() == Kind.NUMBER || divider.column().kind().isTemporal();
    }

    /** A number may come from a column of a wider type, so it is not cast. */
    private String literal(final String text) {
        return divider.column().kind() == Kind.NUMBER && text.matches("-?[\\d.]+")
                ? text
                : warehouse.dialect().literal(divider.column(), text);
    }
}
