package io.incremental.nifi.duckdb;

import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/**
 * Creates tables from a list of columns. In DuckDB 2.0.0, one that is created from a query and then filled in bulk in
 * the same transaction reads as empty until the next checkpoint.
 */
final class DuckDbTables implements TableDdl {
    @Override
    public void createLike(
            final Warehouse warehouse,
            final String stage,
            final Relation table,
            final Columns columns,
            final String selectList,
            final String source) {
        if (columns.isEmpty()) {
            TableDdl.super.createLike(warehouse, stage, table, columns, selectList, source);
        } else {
            new Tables(warehouse).create(stage, table, columns);
        }
    }

    @Override
    public void createWithKeys(
            final Warehouse warehouse,
            final String stage,
            final Relation table,
            final Columns key,
            final Relation source) {
        new Tables(warehouse).create(stage, table, key);
        final String missing = "SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s".formatted(key, source, table);
        warehouse.write("Copy Keys", "table/insert-select", Map.of("table", table, "columns", key, "query", missing));
    }
}
