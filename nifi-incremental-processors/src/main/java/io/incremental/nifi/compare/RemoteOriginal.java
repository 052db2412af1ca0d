package io.incremental.nifi.compare;

import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.load.Selection;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source in another database. Its rows come in by the warehouse's bulk path. */
public final class RemoteOriginal implements Original {
    private final Selection selection;
    private final SourceDatabase source;
    private final Columns key;
    private final Optional<Checksums> checksums;

    /** The key is the typed one, or else the primary key. The held columns give the source's their names. */
    public RemoteOriginal(
            final SourceDatabase source,
            final SourceTable table,
            final List<SourceColumn> chosen,
            final List<Identifier> typedKey,
            final Columns held) {
        this.source = source;
        this.selection = Selection.of(source, table, chosen, held, false);
        final List<Identifier> names = typedKey.isEmpty()
                ? table.primaryKey().stream().map(Identifier::exact).toList()
                : typedKey;
        final List<Column> named = names.stream()
                .map(name -> selection.inWarehouse(table.require(name, "Business Key"), "Business Key"))
                .toList();
        this.key = selection.columns().filter(named::contains);
        this.checksums = source.checksums();
    }

    @Override
    public String label() {
        return selection.table().label();
    }

    @Override
    public String sql() {
        return selection.table().sql();
    }

    @Override
    public String id() {
        return Digest.of(source.address(), sql());
    }

    @Override
    public Columns columns() {
        return selection.columns();
    }

    @Override
    public ColumnIds columnIds() {
        return ColumnIds.of(
                columns().names(),
                name -> selection.table().columnIds().getOrDefault(own(name).name(), ""));
    }

    @Override
    public Columns key() {
        return key;
    }

    @Override
    public boolean enforcesKey() {
        return selection.isUniqueBy(key);
    }

    @Override
    public boolean isInWarehouse() {
        return false;
    }

    @Override
    public boolean isSameKind() {
        return source.vendor()
                .dialect()
                .map(Dialect::syntax)
                .equals(Optional.of(columns().syntax()));
    }

    @Override
    public Optional<Checksums> checksums() {
        return checksums;
    }

    @Override
    public Operand operand(final Column column) {
        final SourceColumn own = own(column.name());
        final String sql = own.family() == Family.DECIMAL ? source.vendor().asNumber(own) : own.sql();
        return new Operand(sql, own.typeName(), own.type());
    }

    @Override
    public String printed(final Column column) {
        final SourceColumn own = own(column.name());
        return source.vendor().select(own, own.sql());
    }

    @Override
    public List<Row> read(final String stage, final String template, final Map<String, ?> model) {
        return source.session().rows(stage, template, model);
    }

    @Override
    public long copy(final String filter, final Relation table, final @Nullable Long sequence) {
        return new BulkWriter(source.session().warehouse(), table, columns(), sequence).write(selection.where(filter));
    }

    private SourceColumn own(final String name) {
        return selection.chosen().get(columns().names().indexOf(name));
    }
}
