package io.incremental.nifi.load;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Folding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The columns that an extract reads, and what they become in the warehouse. As a supply, it has every source row.
 *
 * @param columns the warehouse's column for each chosen one, in the same order
 */
public record Selection(
        SourceDatabase source, SourceTable table, List<SourceColumn> chosen, Columns columns, boolean truncateTimes)
        implements Supply {

    public static Selection of(
            final SourceDatabase source,
            final SourceTable table,
            final List<SourceColumn> chosen,
            final Columns held,
            final boolean truncateTimes) {
        final Dialect dialect = source.session().warehouse().dialect();
        final List<String> names = ColumnNames.match(
                chosen.stream().map(SourceColumn::name).toList(), held, BulkPath.of(dialect), table.label());
        final List<Column> columns = IntStream.range(0, chosen.size())
                .mapToObj(index ->
                        dialect.types().column(names.get(index), source.warehouseType(table, chosen.get(index))))
                .toList();
        return new Selection(source, table, chosen, held.with(columns), truncateTimes);
    }

    public Column inWarehouse(final SourceColumn column, final String property) {
        if (!chosen.contains(column)) {
            throw Failure.invalidSetting(
                    "%s needs the column %s, which Columns leaves out."
                            .formatted(property, Failure.excerpt(column.name())),
                    "Add it to Columns.");
        }
        return columns.list().get(chosen.indexOf(column));
    }

    public RowSource where(final String filter) {
        return source.rows(table, chosen, filter, truncateTimes);
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public RowSource rows() {
        return where("");
    }

    @Override
    public Folding folding(final Column column) {
        return columns.named(column.name())
                .map(own -> source.folding(table, chosen.get(columns.list().indexOf(own))))
                .orElse(Folding.EXACT);
    }

    /** True if the key contains the source's primary key. Truncating times could make two keys equal. */
    @Override
    public boolean isUniqueBy(final Columns key) {
        final Set<String> keyed = chosen.stream()
                .filter(column -> key.has(inWarehouse(column, "The key")))
                .map(SourceColumn::name)
                .collect(Collectors.toSet());
        return source.vendor().enforcesKeys()
                && !truncateTimes
                && !table.primaryKey().isEmpty()
                && keyed.containsAll(table.primaryKey());
    }
}
