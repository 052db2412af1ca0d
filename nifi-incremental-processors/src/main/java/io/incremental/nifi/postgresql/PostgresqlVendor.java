package io.incremental.nifi.postgresql;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.changelog.ChangeLog;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.source.Fallback;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceSession;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL as a source. */
public final class PostgresqlVendor implements Vendor, ChangeLog.Provider {
    private static final Set<String> AS_TEXT = Set.of(
            "INET", "CIDR", "MACADDR", "MACADDR8", "XML", "INTERVAL", "TIME WITH TIME ZONE", "BIT", "BIT VARYING");

    /** A value as COPY should print it for a warehouse that lacks its type. */
    static String portable(final SourceColumn column, final String value) {
        if (column.family() == Family.TEXT) {
            return "CAST(" + value + " AS text)";
        }
        return column.typeName().equals("money") ? "CAST(" + value + " AS numeric)" : value;
    }

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equals("PostgreSQL");
    }

    @Override
    public Optional<Dialect> dialect() {
        return Optional.of(new Postgresql());
    }

    @Override
    public ChangeLog log(final LogSource source, final List<String> tables) {
        return new PostgresqlLog(source, tables);
    }

    @Override
    public Set<String> partitions(final Connection connection, final String schema) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("""
                SELECT c.relname FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
                WHERE c.relispartition AND n.nspname = ?""")) {
            query.setString(1, schema);
            return Row.allOf(query.executeQuery()).stream()
                    .map(row -> row.text(0))
                    .collect(Collectors.toSet());
        }
    }

    /** The driver's metadata hides domains, and does not show that child tables may repeat a key. */
    @Override
    public Optional<SourceTable> describe(final SourceSession session, final String table, final String label) {
        final List<Row> rows = session.rows(
                "Read Source Columns", "source/columns", Map.of("table", Postgresql.SYNTAX.literal(table)));
        final List<String> key = rows.stream()
                .filter(row -> row.number(4) > 0)
                .map(row -> row.text(0))
                .toList();
        return Optional.of(new SourceTable(
                table,
                label,
                rows.stream()
                        .map(row -> column(row, session.warehouse().dialect() instanceof Postgresql))
                        .toList(),
                key,
                rows.stream().collect(Collectors.toMap(row -> row.text(0), row -> row.text(5)))));
    }

    @Override
    public Optional<RowSource> export(
            final SourceSession session,
            final SourceTable table,
            final List<SourceColumn> columns,
            final String filter) {
        return Optional.of(new CopiedRows(session, table, columns, filter));
    }

    @Override
    public String asNumber(final SourceColumn number) {
        return portable(number, number.sql());
    }

    @Override
    public Optional<Fallback> fallback(final SourceColumn column, final Dialect warehouse) {
        final Family family = column.family();
        final String value = column.sql();
        if (family == Family.DECIMAL) {
            return Optional.of(new Fallback(value + " = 'NaN'", asDigits(column), false));
        }
        if (!family.isTemporal() || warehouse.types().hasEndlessCalendar()) {
            return Optional.empty();
        }
        return Optional.of(new Fallback(
                family == Family.TIME ? value + " = '24:00'" : Fallback.offTheCalendar(value),
                column.as("CAST(" + value + " AS text)", "text", Family.TEXT),
                false));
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
        return Postgresql.SYNTAX.literal(text);
    }

    @Override
    public String number(final SourceColumn column, final String digits) {
        return column.typeName().equals("money") ? "CAST(" + digits + " AS money)" : digits;
    }

    @Override
    public Column asColumn(final SourceColumn column) {
        final boolean plain = column.builtIn()
                && column.type() != null
                && column.family() != Family.JSON
                && !column.typeName().equals("money")
                && !AS_TEXT.contains(TypeName.of(column.typeName()).name());
        return plain ? Vendor.super.asColumn(column) : new Column(column.name(), column.typeName(), Kind.OPAQUE);
    }

    /** Each statement must see what was committed before it, or a transaction could end unnoticed between two. */
    @Override
    public List<String> setUp() {
        return List.of(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
                "SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex';"
                        + " SET LOCAL IntervalStyle = 'iso_8601'");
    }

    /** Reads a row of the template source/columns. */
    private static SourceColumn column(final Row row, final boolean sameKind) {
        final String name = row.text(0);
        final String typeName = row.text(1);
        final boolean builtIn = row.number(2) > 0;
        final String category = row.text(3);
        final boolean text = category.matches("[SEZ]")
                || AS_TEXT.contains(TypeName.of(typeName).name());
        final ValueType type = new PostgresqlTypes()
                .parse(typeName.equals("money") ? "numeric" : typeName)
                .filter(found -> builtIn)
                .orElse(text ? ValueType.text(0) : null);
        final SourceColumn column = new SourceColumn(name, Syntax.quote(name), typeName, type, builtIn);
        if (type != null || (builtIn && sameKind)) {
            return column;
        }
        if (sameKind && category.equals("A") && row.text(6).matches("[SE]")) {
            return new SourceColumn(name, "CAST(" + column.sql() + " AS text[])", "text[]", null, true);
        }
        return switch (category) {
            case "A" -> column.as(arrayAsJson(column.sql()), "json", Family.JSON);
            case "C" -> column.as("to_json(" + column.sql() + ")", "json", Family.JSON);
            default -> column.as("CAST(" + column.sql() + " AS text)", "text", Family.TEXT);
        };
    }

    /** JSON has no first index, so an array that does not count from 1 becomes a JSON string of its exact text. */
    private static String arrayAsJson(final String array) {
        return "CASE WHEN array_dims(%1$s) ~ '[[](?!1:)' THEN to_json(CAST(%1$s AS text)) ELSE to_json(%1$s) END"
                .formatted(array);
    }
}
