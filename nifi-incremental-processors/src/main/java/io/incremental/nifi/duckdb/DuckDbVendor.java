package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.source.Fallback;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DuckDB as a source. */
public final class DuckDbVendor implements Vendor {
    private static final Set<String> AS_TEXT = Set.of("ENUM", "INTERVAL", "TIME WITH TIME ZONE", "BIT");
    private static final Pattern NESTED = Pattern.compile("(?s)(?:STRUCT|MAP|UNION)\\(.*|.*]");
    private static final Pattern NOT_READ_BACK = Pattern.compile("\\b(?:UNION\\(|VARIANT\\b|ENUM\\[)");

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equals("DuckDB");
    }

    @Override
    public Optional<Dialect> dialect() {
        return Optional.of(new DuckDb());
    }

    /** A zoned time of nanoseconds has none, because {@link #select} is not known to keep its last digits. */
    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String name = metadata.getColumnTypeName(column);
        if (name.equals("TIMESTAMPTZ_NS")) {
            return null;
        }
        return AS_TEXT.contains(name) ? ValueType.text(0) : new DuckDbTypes().valueType(TypeName.of(name));
    }

    @Override
    public boolean isBuiltIn(final String typeName) {
        return !typeName.equals("ENUM");
    }

    /** A list, structure or map can be read back from its text. A union's text leaves out which member it holds. */
    @Override
    public SourceColumn portable(final SourceColumn column, final boolean sameKind) {
        final String type = column.typeName();
        if (!NESTED.matcher(type).matches()) {
            return column.as("CAST(" + column.sql() + " AS VARCHAR)", "VARCHAR", Family.TEXT);
        }
        return sameKind && !NOT_READ_BACK.matcher(type).find()
                ? new SourceColumn(column.name(), column.sql(), type, null, true)
                : column.as("to_json(" + column.sql() + ")", "JSON", Family.JSON);
    }

    @Override
    public Optional<Fallback> fallback(final SourceColumn column, final Dialect warehouse) {
        if (!column.family().hasDate() || warehouse.types().hasEndlessCalendar()) {
            return Optional.empty();
        }
        final String value = column.sql();
        final String text = column.family() == Family.TIMESTAMP_TZ
                ? "%s || CASE WHEN isfinite(%s) THEN '%s' ELSE '' END"
                        .formatted(select(column, value), value, Times.UTC)
                : select(column, value);
        return Optional.of(new Fallback(
                Fallback.offTheCalendar("CAST(" + value + " AS DATE)"),
                column.as("(" + text + ")", "VARCHAR", Family.TEXT),
                false));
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
        return Vendor.quoted(column.family().hasDate() ? text.replaceFirst("^([^ ]+)(.*) BC", "$1 (BC)$2") : text);
    }

    @Override
    public boolean abortsAfterFailure() {
        return false;
    }

    /** The driver gives no SQLState. */
    @Override
    public Fault classify(final SQLException exception) {
        return String.valueOf(exception.getMessage()).contains("Catalog Error: Table")
                ? Fault.MISSING_OBJECT
                : Fault.OTHER;
    }
}
