package io.incremental.nifi.load;

import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The groups of a query's result that one load computes again.
 *
 * @param filters conditions on the result's rows, of which no row passes two; none for all rows
 * @param constants the columns that may differ in two computations of the same row
 */
public record Groups(Warehouse warehouse, List<String> filters, Columns constants) {
    /** Whether rows without a key give way to their groups' new rows, so that no single row is remembered. */
    static boolean replaceKeylessRows(final LoadPlan plan) {
        return plan.key().isEmpty() && plan.rows().groups().isPresent();
    }

    /** Takes and gives a relation, or a query in parentheses. An OR of the filters would reach no index. */
    String among(final String rows) {
        return filters.isEmpty()
                ? rows
                : filters.stream()
                        .map(filter -> "SELECT * FROM %s AS grouped WHERE %s".formatted(rows, filter))
                        .collect(Collectors.joining("\nUNION ALL\n", "(\n", "\n)"));
    }

    /** Conditions for the same rows. Some warehouses take no subquery under an OR. */
    List<String> conditions() {
        return filters.isEmpty() ? List.of("TRUE") : filters;
    }

    /** What tells the rows of a table without a key apart. */
    String fingerprint(final Batch batch) {
        return warehouse.ranges().fingerprint(batch.columns().without(constants));
    }

    /** Pairs the rows with equal ones of a table without a key. */
    String classify(final Relation table, final Batch batch) {
        return warehouse.render(
                "mirror/classify",
                Map.of(
                        "table",
                        among(table.toString()) + " AS held",
                        "batch",
                        batch.select(),
                        "columns",
                        batch.columns(),
                        "fingerprint",
                        fingerprint(batch),
                        "mirrors",
                        false));
    }
}
