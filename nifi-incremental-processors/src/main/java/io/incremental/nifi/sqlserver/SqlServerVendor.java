package io.incremental.nifi.sqlserver;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQL Server as a source. */
public final class SqlServerVendor implements Vendor {

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equals("Microsoft SQL Server");
    }

    @Override
    public Optional<Checksums> checksums() {
        return Optional.of(new SqlServerChecksums());
    }

    @Override
    public boolean enforcesKeys() {
        return true;
    }

    @Override
    public String quote(final String name) {
        return "[" + name.replace("]", "]]") + "]";
    }

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        return switch (metadata.getColumnTypeName(column)) {
            case "timestamp", "rowversion" -> ValueType.of(Family.BIGINT);
            case "datetimeoffset" -> new ValueType(Family.TIMESTAMP_TZ, 0, metadata.getScale(column));
            case "uniqueidentifier" -> ValueType.of(Family.UUID);
            case "xml" -> ValueType.text(0);
            case "sql_variant", "geometry", "geography", "hierarchyid", "udt" -> null;
            default -> Vendor.super.type(metadata, column);
        };
    }

    @Override
    public SourceColumn portable(final SourceColumn column, final boolean sameKind) {
        final String text = switch (column.typeName()) {
            case "geometry", "geography" ->
                "('SRID=' + CAST(%1$s.STSrid AS varchar(10)) + ';' + %1$s.AsTextZM())".formatted(column.sql());
            case "hierarchyid" -> column.sql() + ".ToString()";
            default -> "";
        };
        return text.isEmpty() ? column : column.as(text, "nvarchar", Family.TEXT);
    }

    /** Style 121 is yyyy-mm-dd hh:mi:ss with every digit of the second, in any language. */
    @Override
    public String select(final SourceColumn column, final String value) {
        if (isRowVersion(column)) {
            return "CAST(" + value + " AS bigint)";
        }
        if (column.family() == Family.TIMESTAMP_TZ) {
            return "CONVERT(varchar(27), CAST(SWITCHOFFSET(%s, '+00:00') AS datetime2(7)), 121)".formatted(value);
        }
        return column.family().isTemporal() ? "CONVERT(varchar(27), " + value + ", 121)" : value;
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        if (!column.family().isTemporal()) {
            return Vendor.super.read(results, position, column);
        }
        final String text = results.getString(position);
        return text != null && column.family() == Family.TIMESTAMP_TZ ? text + Times.UTC : text;
    }

    /** A datetime counts in 300ths of a second, so only a literal of its own type equals it. */
    @Override
    public String literal(final SourceColumn column, final String text) {
        return column.family().hasDate()
                ? "CAST(%s AS %s)".formatted(Vendor.quoted(text.replace(' ', 'T')), column.typeName())
                : "N" + Vendor.quoted(text);
    }

    @Override
    public String number(final SourceColumn column, final String digits) {
        return isRowVersion(column)
                ? "CAST(CAST(%s AS bigint) AS binary(8))".formatted(digits.startsWith("-") ? "0" : digits)
                : digits;
    }

    /** A transaction that is still open may hold a lower rowversion than one that has committed. */
    @Override
    public Optional<String> settled(final SourceColumn watermark) {
        return isRowVersion(watermark) ? Optional.of(watermark.sql() + " < MIN_ACTIVE_ROWVERSION()") : Optional.empty();
    }

    private static boolean isRowVersion(final SourceColumn column) {
        return column.typeName().equals("timestamp") || column.typeName().equals("rowversion");
    }
}
