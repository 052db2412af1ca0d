package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The columns that an extract reads, and what they become in the warehouse.
 *
 * @param columns the warehouse's column for each source column, in the same order
 */
record Selection(SourceTable table, List<SourceColumn> source, Columns columns) {

    static Selection of(
            final Warehouse warehouse,
            final SourceDatabase database,
            final SourceTable table,
            final List<SourceColumn> source,
            final Columns held) {
        final List<String> names = ColumnNames.match(
                source.stream().map(SourceColumn::name).toList(),
                held,
                BulkPath.of(warehouse.dialect()),
                table.label());
        final List<Column> columns = IntStream.range(0, source.size())
                .mapToObj(index -> warehouse
                        .dialect()
                        .types()
                        .column(names.get(index), database.warehouseType(table, source.get(index))))
                .toList();
        return new Selection(table, source, held.with(columns));
    }

    Column inWarehouse(final SourceColumn column, final String property) {
        if (!source.contains(column)) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "%s needs the column %s, which Columns leaves out."
                            .formatted(property, Failure.excerpt(column.name())),
                    "Add it to Columns.");
        }
        return columns.list().get(source.indexOf(column));
    }

    /** Whether the key contains the source's primary key. */
    boolean coversPrimaryKey(final Columns key) {
        final Set<String> keyed = source.stream()
                .filter(column -> key.has(inWarehouse(column, "The key")))
                .map(SourceColumn::name)
                .collect(Collectors.toSet());
        return !table.primaryKey().isEmpty() && keyed.containsAll(table.primaryKey());
    }
}
