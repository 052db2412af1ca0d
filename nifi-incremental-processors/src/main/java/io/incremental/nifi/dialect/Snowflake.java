package io.incremental.nifi.dialect;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

final class Snowflake implements Dialect {
    private static final Set<Trait> TRAITS = EnumSet.of(Trait.TABLE_LOCKS, Trait.COSTLY_STATEMENTS);
    /** Too many lock waiters, network and I/O errors, and sessions that are gone. */
    private static final Set<Integer> TRANSIENT_CODES = Set.of(625, 200015, 200016, 200052, 390111, 390112, 390114);

    /** Cancelled by the server, past its time-out, and cancelled by the driver. */
    private static final Set<Integer> TIMEOUT_CODES = Set.of(604, 630, 200005);

    private static final Set<Integer> MISSING_OBJECT_CODES = Set.of(2003, 2043);
    private static final int NANOS_PER_MILLISECOND = 1_000_000;
    private static final Pattern FRACTION = Pattern.compile("(?<=\\d:\\d\\d:\\d\\d)(\\.\\d+)?");

    @Override
    public Syntax syntax() {
        return Syntax.SNOWFLAKE;
    }

    @Override
    public boolean has(final Trait trait) {
        return TRAITS.contains(trait);
    }

    @Override
    public Names names(final Connection connection) {
        return parts -> qualify(parts, connection);
    }

    private static Relation qualify(final List<String> parts, final Connection connection) throws SQLException {
        final List<String> full = new ArrayList<>(parts);
        if (full.size() == 1) {
            full.addFirst(current(connection.getSchema(), "schema", parts));
        }
        if (full.size() == 2) {
            full.addFirst(current(connection.getCatalog(), "database", parts));
        }
        return new Relation(full);
    }

    private static String current(final @Nullable String name, final String level, final List<String> parts) {
        if (name == null || name.isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "The name %s gives no %s, and the connection has none.".formatted(new Relation(parts), level),
                    "Write DATABASE.SCHEMA.NAME, or set the %s in the connection pool.".formatted(level));
        }
        return name;
    }

    @Override
    public Relation scratch(final Relation table, final String role) {
        return table.companion(syntax(), role);
    }

    @Override
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "NUMBER" -> Kind.NUMBER;
            case "FLOAT" -> Kind.FLOAT;
            case "VARCHAR" -> Kind.TEXT;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP_NTZ" -> Kind.TIMESTAMP;
            case "TIMESTAMP_LTZ", "TIMESTAMP_TZ" -> Kind.TIMESTAMP_TZ;
            case "GEOGRAPHY", "GEOMETRY" -> Kind.OPAQUE;
            default -> Kind.ORDERED;
        };
    }

    @Override
    public String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String type = metadata.getColumnTypeName(column);
        return switch (type) {
            case "NUMBER" -> "NUMBER(%d,%d)".formatted(metadata.getPrecision(column), metadata.getScale(column));
            case "VARCHAR", "BINARY" -> "%s(%d)".formatted(type, metadata.getPrecision(column));
            case "DOUBLE" -> "FLOAT";
            case "TIME", "TIMESTAMPNTZ", "TIMESTAMPLTZ", "TIMESTAMPTZ" ->
                "%s(%d)".formatted(type.replace("TIMESTAMP", "TIMESTAMP_"), metadata.getScale(column));
            default -> type;
        };
    }

    /** The driver prints a timestamp in the session's format, which by default stops at milliseconds. */
    @Override
    public @Nullable String text(final ResultSet results, final int column) throws SQLException {
        final String text = results.getString(column);
        if (text == null || !results.getMetaData().getColumnTypeName(column).startsWith("TIMESTAMP")) {
            return text;
        }
        final int nanos = results.getTimestamp(column).getNanos();
        return nanos % NANOS_PER_MILLISECOND == 0
                ? text
                : FRACTION.matcher(text).replaceFirst(String.format(Locale.ROOT, ".%09d", nanos));
    }

    @Override
    public Fault classify(final SQLException exception) {
        final int code = exception.getErrorCode();
        if (TIMEOUT_CODES.contains(code)) {
            return Fault.TIMEOUT;
        }
        if (MISSING_OBJECT_CODES.contains(code)) {
            return Fault.MISSING_OBJECT;
        }
        return TRANSIENT_CODES.contains(code) ? Fault.TRANSIENT : Fault.OTHER;
    }

    @Override
    public Optional<String> rowAddress(final Columns columns) {
        return Optional.empty();
    }

    @Override
    public String comparable(final Column column, final String value) {
        return column.kind() == Kind.OPAQUE ? "ST_ASEWKB(" + value + ")" : value;
    }

    @Override
    public String asText(final Column column, final String value) {
        return switch (column.kind()) {
            case DATE -> SnowflakeTimes.date(value);
            case TIMESTAMP -> SnowflakeTimes.timestamp(value);
            case TIMESTAMP_TZ -> SnowflakeTimes.zoned(value);
            case NUMBER, FLOAT, TEXT, ORDERED, OPAQUE ->
                column.type().matches("TIME(\\(\\d\\))?")
                        ? SnowflakeTimes.time(value)
                        : Dialect.super.asText(column, value);
        };
    }

    /** A FLOAT's text may have only ten digits, so the value is first lowered by more than rounding can add. */
    @Override
    public String asLowerBound(final Column column, final String value) {
        return asText(
                column,
                column.kind() == Kind.FLOAT ? "%1$s * IFF(%1$s > 0, 0.99999999, 1.00000001)".formatted(value) : value);
    }
}
