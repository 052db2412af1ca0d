package io.incremental.nifi.snowflake;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import java.util.Map;

final class SnowflakeViews implements ViewDdl {
    /** DDL commits at once, so the stamp must be part of the statement. */
    @Override
    public void define(
            final Warehouse warehouse,
            final Catalog catalog,
            final Description view,
            final String query,
            final ViewStamp stamp) {
        warehouse.write(
                "Create View",
                "view/create",
                Map.of("view", view.name(), "query", query, "comment", warehouse.literal(Json.write(stamp))));
    }
}
