package io.incremental.nifi.source;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

record PostgresqlVendor() implements Vendor {
    private static final Set<String> AS_TEXT = Set.of(
            "inet", "cidr", "macaddr", "macaddr8", "xml", "interval", "time with time zone", "bit", "bit varying");

    /** Reads a row of the template source/columns. Enums and other strings of the user's own become text. */
    static SourceColumn column(final Row row) {
        final String typeName = row.text(1);
        final boolean builtIn = row.number(2) > 0;
        final boolean text = row.number(3) > 0 || AS_TEXT.contains(typeName.replaceAll("\\(\\d+\\)", ""));
        final ValueType type = new Postgresql()
                .types()
                .parse(typeName.equals("money") ? "numeric" : typeName)
                .filter(found -> builtIn)
                .orElse(text ? ValueType.text(0) : null);
        return new SourceColumn(row.text(0), Syntax.quote(row.text(0)), typeName, type, builtIn);
    }

    /** A value as COPY should print it for a warehouse that lacks its type. */
    static String portable(final SourceColumn column, final String value) {
        if (column.family() == Family.TEXT) {
            return "CAST(" + value + " AS text)";
        }
        return column.typeName().equals("money") ? "CAST(" + value + " AS numeric)" : value;
    }

    @Override
    public Optional<Syntax> twin() {
        return Optional.of(Syntax.POSTGRESQL);
    }

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        return StandardVendor.jdbcType(metadata, column);
    }

    @Override
    public String select(final SourceColumn column, final String value) {
        return "CAST(" + portable(column, value) + " AS text)";
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        return results.getString(position);
    }

    /** A literal without a type takes the column's. */
    @Override
    public String literal(final SourceColumn column, final String text) {
        return Syntax.POSTGRESQL.literal(text);
    }

    @Override
    public String number(final SourceColumn column, final String digits) {
        return column.typeName().equals("money") ? "CAST(" + digits + " AS money)" : digits;
    }

    @Override
    public Column hashed(final SourceColumn column) {
        final boolean plain = column.builtIn()
                && column.type() != null
                && column.family() != Family.JSON
                && !column.typeName().equals("money")
                && !AS_TEXT.contains(column.typeName().replaceAll("\\(\\d+\\)", ""));
        return plain ? Vendor.super.hashed(column) : new Column(column.name(), column.typeName(), Kind.OPAQUE);
    }

    /** Each statement must see what was committed before it, or a transaction could end unnoticed between two. */
    @Override
    public List<String> setUp() {
        return List.of(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
                "SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex';"
                        + " SET LOCAL IntervalStyle = 'iso_8601'");
    }
}
