package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.function.Function;

/** Which of two rows of a key is the newer. {@link Ranking} sorts by the same rule. */
public record Versions(Expressions expressions, Columns columns) {
    public String oldestFirst() {
        return columns.join(", ", column -> column + " NULLS FIRST");
    }

    public String older(final String left, final String right) {
        return older(column -> column.of(left), column -> column.of(right));
    }

    /** True or false, never NULL. A NULL version is older than any other. */
    public String older(final Function<Column, String> left, final Function<Column, String> right) {
        String condition = "";
        for (final Column column : columns.list().reversed()) {
            final String first = left.apply(column);
            final String second = right.apply(column);
            final String before = "COALESCE(%1$s < %2$s, %2$s IS NOT NULL)".formatted(first, second);
            condition = condition.isEmpty()
                    ? before
                    : "(%s OR ((%s IS NOT DISTINCT FROM %s) AND %s))".formatted(before, first, second, condition);
        }
        return condition.isEmpty() ? "FALSE" : condition;
    }

    /** Whether two rows differ in any of the columns. */
    public String differ(final Columns values, final String left, final String right) {
        return values.isEmpty()
                ? "FALSE"
                : values.join(
                        " OR ",
                        column -> "(%s IS DISTINCT FROM %s)"
                                .formatted(
                                        expressions.exact(column, column.of(left)),
                                        expressions.exact(column, column.of(right))));
    }
}
