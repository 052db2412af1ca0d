package io.incremental.nifi.source;

import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

record DuckDbVendor() implements Vendor {
    private static final Set<String> AS_TEXT = Set.of("ENUM", "INTERVAL", "TIME WITH TIME ZONE", "BIT");

    @Override
    public Optional<Syntax> twin() {
        return Optional.of(Syntax.DUCKDB);
    }

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String name = metadata.getColumnTypeName(column);
        return AS_TEXT.contains(name)
                ? ValueType.text(0)
                : new DuckDb().types().parse(name).orElse(null);
    }

    @Override
    public String select(final SourceColumn column, final String value) {
        if (column.family() == Family.BINARY) {
            return "'\\x' || lower(hex(" + value + "))";
        }
        return "CAST(%s AS VARCHAR)"
                .formatted(column.family() == Family.TIMESTAMP_TZ ? "timezone('UTC', " + value + ")" : value);
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        final String text = results.getString(position);
        if (text == null || !column.family().hasDate() || text.endsWith("infinity")) {
            return text;
        }
        final String zoned = column.family() == Family.TIMESTAMP_TZ ? text + Times.UTC : text;
        return zoned.contains(" (BC)") ? zoned.replace(" (BC)", "") + " BC" : zoned;
    }

    @Override
    public String literal(final SourceColumn column, final String text) {
        return Syntax.DUCKDB.literal(
                column.family().hasDate() ? text.replaceFirst("^([^ ]+)(.*) BC", "$1 (BC)$2") : text);
    }
}
