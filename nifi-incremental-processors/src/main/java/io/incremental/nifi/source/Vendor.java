package io.incremental.nifi.source;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A kind of source database. Its package implements this, and is registered in META-INF/services. The defaults are
 * JDBC 4.2 and standard SQL. Drivers convert dates through calendars and time zones, so a vendor should have the
 * database itself turn such values into text.
 */
public interface Vendor {
    boolean serves(DatabaseMetaData metadata) throws SQLException;

    /** This vendor, adjusted to one server's version and driver. */
    default Vendor adjustedTo(final DatabaseMetaData metadata) throws SQLException {
        return this;
    }

    /** Present for a database that is a warehouse too. Its templates and hash functions then serve both roles. */
    default Optional<Dialect> dialect() {
        return Optional.empty();
    }

    default String quote(final String name) {
        return Syntax.quote(name);
    }

    /** Describes a table by its quoted name and its label, where the driver's metadata is not good enough. */
    default Optional<SourceTable> describe(final SourceSession session, final String table, final String label) {
        return Optional.empty();
    }

    /** False if the name before a table's is that of a JDBC catalog. */
    default boolean hasSchemas() {
        return true;
    }

    /** The tables of a schema whose rows are also read through a parent table. */
    default Set<String> partitions(final Connection connection, final String schema) throws SQLException {
        return Set.of();
    }

    /** Whether a primary key is sure to be unique. Many analytic databases only record it. */
    default boolean enforcesKeys() {
        return dialect().filter(Dialect::enforcesKeys).isPresent();
    }

    /** The type of a result's column, or null if it is not supported. */
    default @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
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

    /** Whether a warehouse of the same kind can take this name of a supported type as it is. */
    default boolean isBuiltIn(final String typeName) {
        return false;
    }

    /**
     * A column for which {@link #type} has none, as the warehouse's own type, as JSON or as exact text. It stays as it
     * is if there is no way to read it.
     */
    default SourceColumn portable(final SourceColumn column, final boolean sameKind) {
        return column;
    }

    /** Any column, as it is read for a database of another kind. */
    default SourceColumn forOtherKind(final SourceColumn column) {
        return column;
    }

    /** A decimal column as SQL that arithmetic accepts. */
    default String asNumber(final SourceColumn number) {
        return number.sql();
    }

    /** A number as text in the form of {@link Fallback#trimmed}. */
    default SourceColumn asDigits(final SourceColumn number) {
        return number.as(Fallback.trimmed("CAST(" + number.sql() + " AS VARCHAR)"), "VARCHAR", Family.TEXT);
    }

    /** Present if the column may hold values, other than long numbers, that this warehouse's type cannot. */
    default Optional<Fallback> fallback(final SourceColumn column, final Dialect warehouse) {
        return Optional.empty();
    }

    /** The expression from which {@link #read} gets a value of the column. */
    default String select(final SourceColumn column, final String value) {
        return value;
    }

    /** A value as the text that a bulk path takes. */
    default @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        final String text = switch (column.family()) {
            case BOOLEAN -> results.getBoolean(position) ? "t" : "f";
            case SMALLINT, INTEGER, BIGINT, DECIMAL -> text(results.getBigDecimal(position), BigDecimal::toPlainString);
            case REAL -> Float.toString(results.getFloat(position));
            case DOUBLE -> Double.toString(results.getDouble(position));
            case BINARY -> text(results.getBytes(position), Values::binary);
            case DATE -> text(results.getObject(position, LocalDate.class), Times::text);
            case TIME -> text(results.getObject(position, LocalTime.class), Times::text);
            case TIMESTAMP -> text(results.getObject(position, LocalDateTime.class), Times::text);
            case TIMESTAMP_TZ ->
                text(results.getObject(position, OffsetDateTime.class), time -> Times.text(time.toInstant()));
            case TEXT, JSON, UUID -> results.getString(position);
        };
        return results.wasNull() ? null : text;
    }

    /** A quicker way to read rows than value by value, for columns whose values need no check. */
    default Optional<RowSource> export(
            final SourceSession session,
            final SourceTable table,
            final List<SourceColumn> columns,
            final String filter) {
        return Optional.empty();
    }

    /** The reverse of {@link #read}, for a date, a time or text. */
    String literal(SourceColumn column, String text);

    /** The reverse of {@link #read}, for a number. */
    default String number(final SourceColumn column, final String digits) {
        return digits;
    }

    /** A condition for the watermarks below which no open transaction can still add a row. */
    default Optional<String> settled(final SourceColumn watermark) {
        return Optional.empty();
    }

    /** SQL for a number that stands for the columns' values. Without it, rows are fetched and hashed in NiFi. */
    default Optional<String> hash(final List<SourceColumn> columns) {
        return dialect()
                .map(own -> own.ranges()
                        .checksum(columns.stream().map(this::asColumn).toList()));
    }

    /** Without them, a comparison with another database reads every row. */
    default Optional<Checksums> checksums() {
        return dialect().flatMap(own -> own.extension(Checksums.class));
    }

    /** The column as the expressions of {@link #dialect} need it. */
    default Column asColumn(final SourceColumn column) {
        return new Column(
                column.name(), column.typeName(), column.family().kind() == Kind.FLOAT ? Kind.FLOAT : Kind.ORDERED);
    }

    default int fetchSize() {
        return 5000;
    }

    /** Statements that make values' text independent of the session. */
    default List<String> setUp() {
        return List.of();
    }

    /** Statements that undo those of {@link #setUp} which a rollback does not. */
    default List<String> tearDown() {
        return List.of();
    }

    /** Whether a connection that failed in the middle of a result has to be aborted, and not only rolled back. */
    default boolean abortsAfterFailure() {
        return true;
    }

    /** Lost connections, conflicts, exhausted resources, shutdowns and killed sessions are transient. */
    default Fault classify(final SQLException exception) {
        final String state = String.valueOf(exception.getSQLState());
        if (state.matches("42P01|3F000|42S0[24]|S0002")) {
            return Fault.MISSING_OBJECT;
        }
        return state.matches("08...|40...|53...|55P03|57...|70100") ? Fault.TRANSIENT : Fault.OTHER;
    }

    /** Text as a literal of standard SQL, in which a backslash is a plain character. */
    static String quoted(final String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private static <T> @Nullable String text(final @Nullable T value, final Function<T, String> format) {
        return value == null ? null : format.apply(value);
    }
}
