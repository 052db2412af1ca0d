package io.incremental.nifi.source;

import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Any other database, through JDBC 4.2 and standard SQL. */
record StandardVendor(String quotationMark) implements Vendor {

    static @Nullable ValueType jdbcType(final ResultSetMetaData metadata, final int column) throws SQLException {
        final int precision = metadata.getPrecision(column);
        final int scale = metadata.getScale(column);
        return switch (metadata.getColumnType(column)) {
            case Types.BOOLEAN, Types.BIT -> ValueType.of(Family.BOOLEAN);
            case Types.TINYINT, Types.SMALLINT -> ValueType.of(Family.SMALLINT);
            case Types.INTEGER -> ValueType.of(Family.INTEGER);
            case Types.BIGINT -> ValueType.of(Family.BIGINT);
            // Drivers report a decimal with a floating point by a negative scale, or by no precision.
            case Types.NUMERIC, Types.DECIMAL ->
                ValueType.decimal(scale < 0 || precision > 1000 ? 0 : precision, scale);
            case Types.REAL -> ValueType.of(Family.REAL);
            case Types.FLOAT, Types.DOUBLE -> ValueType.of(Family.DOUBLE);
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR -> ValueType.text(precision);
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> ValueType.text(0);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> ValueType.of(Family.BINARY);
            case Types.DATE -> ValueType.of(Family.DATE);
            case Types.TIME -> new ValueType(Family.TIME, 0, scale);
            case Types.TIMESTAMP -> new ValueType(Family.TIMESTAMP, 0, scale);
            case Types.TIMESTAMP_WITH_TIMEZONE -> new ValueType(Family.TIMESTAMP_TZ, 0, scale);
            default -> null;
        };
    }

    static @Nullable String value(final ResultSet results, final int position, final Family family)
            throws SQLException {
        final String text = switch (family) {
            case BOOLEAN -> results.getBoolean(position) ? "t" : "f";
            case SMALLINT, INTEGER, BIGINT, DECIMAL -> text(results.getBigDecimal(position), BigDecimal::toPlainString);
            case REAL -> Float.toString(results.getFloat(position));
            case DOUBLE -> Double.toString(results.getDouble(position));
            case BINARY -> binary(results, position);
            case DATE -> text(results.getObject(position, LocalDate.class), Times::text);
            case TIME -> text(results.getObject(position, LocalTime.class), Times::text);
            case TIMESTAMP -> text(results.getObject(position, LocalDateTime.class), Times::text);
            case TIMESTAMP_TZ ->
                text(results.getObject(position, OffsetDateTime.class), time -> Times.text(time.toInstant()));
            case TEXT, JSON, UUID -> results.getString(position);
        };
        return results.wasNull() ? null : text;
    }

    static @Nullable String binary(final ResultSet results, final int position) throws SQLException {
        return text(results.getBytes(position), Values::binary);
    }

    @Override
    public String quote(final String name) {
        return quotationMark.isEmpty()
                ? Syntax.quote(name)
                : quotationMark + name.replace(quotationMark, quotationMark + quotationMark) + quotationMark;
    }

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        return switch (metadata.getColumnTypeName(column).toUpperCase(Locale.ROOT)) {
            case "UUID" -> ValueType.of(Family.UUID);
            case "JSON" -> ValueType.of(Family.JSON);
            default -> jdbcType(metadata, column);
        };
    }

    @Override
    public String select(final SourceColumn column, final String value) {
        return value;
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        return value(results, position, column.family());
    }

    @Override
    public String literal(final SourceColumn column, final String text) {
        if (text.indexOf('\\') >= 0) {
            throw new Failure(
                    ErrorCode.BAD_DATA,
                    "The mark %s has a backslash, which databases read in different ways."
                            .formatted(Failure.excerpt(text)),
                    "Choose another Watermark Column.");
        }
        final Family family = column.family();
        return (family == Family.DATE ? "DATE " : family.hasDate() ? "TIMESTAMP " : "") + Syntax.DUCKDB.literal(text);
    }

    @Override
    public boolean enforcesKeys() {
        return false;
    }

    private static <T> @Nullable String text(final @Nullable T value, final Function<T, String> format) {
        return value == null ? null : format.apply(value);
    }
}
