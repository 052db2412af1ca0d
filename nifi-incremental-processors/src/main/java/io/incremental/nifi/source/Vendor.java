package io.incremental.nifi.source;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What differs between kinds of source. Drivers convert dates through calendars and time zones, so wherever the vendor
 * is known, the database itself turns such values into text.
 */
sealed interface Vendor
        permits PostgresqlVendor, MariaDbVendor, DuckDbVendor, SqlServerVendor, SnowflakeVendor, StandardVendor {
    int FETCH_ROWS = 5000;

    static Vendor of(final DatabaseMetaData metadata) throws SQLException {
        return switch (metadata.getDatabaseProductName()) {
            case "PostgreSQL" -> new PostgresqlVendor();
            case "DuckDB" -> new DuckDbVendor();
            case "MariaDB", "MySQL" ->
                new MariaDbVendor(
                        metadata.getDriverName().contains("MariaDB"), metadata.getDatabaseMajorVersion() >= 8);
            case "Microsoft SQL Server" -> new SqlServerVendor();
            case "Snowflake" -> new SnowflakeVendor();
            default -> new StandardVendor(metadata.getIdentifierQuoteString().strip());
        };
    }

    default String quote(final String name) {
        return Syntax.quote(name);
    }

    /** The warehouse that has the same types, if there is one. */
    default Optional<Syntax> twin() {
        return Optional.empty();
    }

    /** The type of a result's column, or null if it is not supported. */
    @Nullable
    ValueType type(ResultSetMetaData metadata, int column) throws SQLException;

    /** The expression from which {@link #read} gets a value of the column. */
    String select(SourceColumn column, String value);

    /** A value in the form in which rows travel. */
    @Nullable
    String read(ResultSet results, int position, SourceColumn column) throws SQLException;

    /** The reverse of {@link #read}, for a date, a time or text. */
    String literal(SourceColumn column, String text);

    default String number(final SourceColumn column, final String digits) {
        return digits;
    }

    /** The rows that may give the upper bound. */
    default Optional<String> settled(final SourceColumn watermark) {
        return Optional.empty();
    }

    /** Whether a primary key is sure to be unique. Many analytic databases only record it. */
    default boolean enforcesKeys() {
        return true;
    }

    /** SQL for a number that stands for the values. Without it, rows are fetched in order to be summed up. */
    default Optional<String> hash(final List<SourceColumn> columns) {
        return warehouseKind()
                .map(ranges ->
                        ranges.checksum(columns.stream().map(this::hashed).toList()));
    }

    /** Present for a database that is a warehouse too. */
    default Optional<Ranges> warehouseKind() {
        return twin().flatMap(syntax -> Dialects.all().stream()
                        .filter(dialect -> dialect.syntax() == syntax)
                        .findFirst())
                .map(Dialect::ranges);
    }

    /** The column as that warehouse's catalog would describe it. */
    default Column hashed(final SourceColumn column) {
        return new Column(
                column.name(),
                column.typeName(),
                column.family() == Family.REAL || column.family() == Family.DOUBLE ? Kind.FLOAT : Kind.ORDERED);
    }

    default int fetchSize() {
        return FETCH_ROWS;
    }

    /** Statements that make values' text independent of the session. */
    default List<String> setUp() {
        return List.of();
    }

    /** Statements that undo those of {@link #setUp} which a rollback does not. */
    default List<String> tearDown() {
        return List.of();
    }
}
