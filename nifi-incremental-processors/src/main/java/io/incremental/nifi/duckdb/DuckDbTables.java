package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.Triggers;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Creates tables from a list of columns. In DuckDB 2.0.0, one that is created from a query and then filled in bulk in
 * the same transaction reads as empty until the next checkpoint.
 */
final class DuckDbTables implements TableDdl {
    private static final Pattern CHANGE_TABLE =
            Pattern.compile(" FOR EACH STATEMENT INSERT INTO (.+?) \\(INCR_CHANGE, ", Pattern.DOTALL);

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

    /** DuckDB alters no column of a table that has a trigger, or that a trigger writes, so ours are made anew. */
    @Override
    public void widen(final Warehouse warehouse, final Relation table, final Column column) {
        final List<Triggers.Found> triggers = Triggers.list(warehouse, Triggers.PREFIX, table).stream()
                .filter(trigger ->
                        trigger.working() && CHANGE_TABLE.matcher(trigger.sql()).find())
                .toList();
        triggers.forEach(trigger -> warehouse.executor().write(trigger.drop()));
        TableDdl.super.widen(warehouse, table, column);
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        triggers.stream()
                .flatMap(
                        trigger -> CHANGE_TABLE.matcher(trigger.sql()).results().limit(1))
                .map(match -> warehouse.resolve(ObjectName.parse(match.group(1))))
                .distinct()
                .filter(changes -> catalog.describe(changes).columns().has(column))
                .forEach(changes -> TableDdl.super.widen(warehouse, changes, column));
        triggers.forEach(trigger -> warehouse.executor().write(new Stage("Create Trigger", trigger.sql())));
    }
}
