package io.incremental.nifi.web;

import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as a page shows them. A value that was cut ends in an ellipsis. */
record Grid(List<String> columns, List<List<@Nullable String>> rows, boolean more) {
    static Grid of(final Answer answer, final int limit) {
        return new Grid(
                answer.columns(),
                answer.rows().stream().limit(limit).map(Grid::shown).toList(),
                answer.rows().size() > limit);
    }

    private static List<@Nullable String> shown(final Row row) {
        final List<@Nullable String> values = new ArrayList<>();
        for (final String value : row.values()) {
            values.add(
                    value == null || value.length() <= RowQuery.VALUE_LENGTH
                            ? value
                            : value.substring(0, RowQuery.VALUE_LENGTH) + "\u2026");
        }
        return values;
    }
}
