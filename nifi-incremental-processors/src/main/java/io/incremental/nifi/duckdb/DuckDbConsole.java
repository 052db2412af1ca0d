package io.incremental.nifi.duckdb;

import io.incremental.nifi.catalog.QueryConsole;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;

final class DuckDbConsole implements QueryConsole {
    /** Each connection serves once, so its transaction ends with it. */
    @Override
    public Answer run(final Warehouse warehouse, final String query, final int rows, final int valueLength) {
        // The check and the query then see the same views.
        warehouse.executor().write(new Stage("Begin", "BEGIN TRANSACTION READ ONLY"));
        new QueryCheck(warehouse).require(query);
        final String sql = "SELECT left(CAST(COLUMNS(*) AS VARCHAR), %d) FROM query(%s) LIMIT %d"
                .formatted(valueLength, warehouse.literal(query), rows);
        return warehouse.executor().ask(new Stage("Query", sql));
    }
}
