package io.incremental.nifi.compare;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source in the warehouse itself. None of its rows leaves the warehouse. */
public record LocalOriginal(Warehouse warehouse, Relation name, Columns columns, Columns key) implements Original {
    @Override
    public String label() {
        return name.toString();
    }

    @Override
    public String sql() {
        return name.toString();
    }

    @Override
    public String id() {
        return String.join(".", name.identity());
    }

    @Override
    public ColumnIds columnIds() {
        return ColumnIds.of(columns.names(), column -> "");
    }

    @Override
    public boolean enforcesKey() {
        return false;
    }

    @Override
    public boolean isInWarehouse() {
        return true;
    }

    @Override
    public boolean isSameKind() {
        return true;
    }

    @Override
    public Optional<Checksums> checksums() {
        return warehouse.dialect().extension(Checksums.class);
    }

    @Override
    public Operand operand(final Column column) {
        return Copy.operand(warehouse, column);
    }

    @Override
    public String printed(final Column column) {
        return warehouse.expressions().asText(column, column.toString());
    }

    @Override
    public List<Row> read(final String stage, final String template, final Map<String, ?> model) {
        return warehouse.read(stage, template, model);
    }

    @Override
    public long copy(final String filter, final Relation table, final @Nullable Long sequence) {
        return new TableSql(warehouse, table).copy("Read Source Rows", name, columns, filter, sequence);
    }
}
