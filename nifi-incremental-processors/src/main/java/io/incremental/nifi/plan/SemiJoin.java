package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Columns;
import java.util.Map;

/** The rows whose key another table has. NULL key parts match each other. */
public final class SemiJoin {
    private SemiJoin() {}

    /** A query in parentheses. The rows and the keys are each a relation or such a query. */
    public static String select(final SqlBuilder builder, final String rows, final String keys, final Columns key) {
        return "(\n%s\n)"
                .formatted(builder.render(
                        "rows/of-keys",
                        Map.of(
                                "rows", rows,
                                "keys", keys,
                                "key", key,
                                "matches", builder.expressions().keyMatches(key))));
    }
}
