package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Columns;
import java.util.Map;

/** The rows whose key a table does not have. NULL key parts match each other. */
public final class AntiJoin {
    private AntiJoin() {}

    /** The rows and the table are each a relation or a query in parentheses. */
    public static String select(
            final SqlBuilder builder, final String rows, final Columns columns, final String table, final Columns key) {
        return builder.render(
                "rows/unmatched",
                Map.of(
                        "rows", rows,
                        "columns", columns,
                        "table", table,
                        "key", key,
                        "matches", builder.expressions().keyMatches(key)));
    }
}
