package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A database's column types, as a warehouse and as a source. The defaults are standard SQL. */
public interface Types {
    /** The digits that a decimal keeps after the point, when it has too many for the warehouse. */
    int FALLBACK_SCALE = 18;

    /** The database's type table. Null for a type whose values cannot move to another kind of database. */
    default @Nullable ValueType valueType(final TypeName type) {
        final int digits = type.size().orElse(secondDigits());
        return switch (type.name()) {
            case "BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "REAL", "DATE", "JSON", "UUID" ->
                ValueType.of(Family.valueOf(type.name()));
            case "DECIMAL", "NUMERIC" -> ValueType.decimal(type.size().orElse(0), type.scale());
            case "DOUBLE PRECISION" -> ValueType.of(Family.DOUBLE);
            case "VARCHAR", "CHARACTER VARYING", "CHARACTER" ->
                ValueType.text(type.size().orElse(0));
            case "BINARY VARYING" -> ValueType.of(Family.BINARY);
            case "TIME", "TIME WITHOUT TIME ZONE" -> new ValueType(Family.TIME, 0, digits);
            case "TIMESTAMP", "TIMESTAMP WITHOUT TIME ZONE" -> new ValueType(Family.TIMESTAMP, 0, digits);
            case "TIMESTAMP WITH TIME ZONE" -> new ValueType(Family.TIMESTAMP_TZ, 0, digits);
            default -> null;
        };
    }

    /** The reverse: the type of a new column, as the catalog spells it. */
    default String spelling(final ValueType type) {
        return switch (type.family()) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DATE, TIME, TIMESTAMP, JSON, UUID ->
                type.family().name();
            case DECIMAL ->
                "DECIMAL(%d,%d)".formatted(nearest(type).size(), nearest(type).scale());
            case DOUBLE -> "DOUBLE PRECISION";
            case TEXT -> "CHARACTER VARYING" + (type.size() == 0 ? "" : "(" + type.size() + ")");
            case BINARY -> "BINARY VARYING";
            case TIMESTAMP_TZ -> "TIMESTAMP WITH TIME ZONE";
        };
    }

    default Optional<ValueType> parse(final String type) {
        return Optional.ofNullable(valueType(TypeName.of(type)));
    }

    default Kind kindOf(final String type) {
        return parse(type).map(known -> known.family().kind()).orElse(Kind.ORDERED);
    }

    default Column column(final String name, final String type) {
        return new Column(name, type, kindOf(type));
    }

    /** The digits of a second that a time has, unless its type says otherwise. */
    default int secondDigits() {
        return ValueType.MICROSECONDS;
    }

    /** The nearest type that the warehouse has. Where it is narrower, each value has to be checked. */
    default ValueType nearest(final ValueType type) {
        if (type.family() == Family.DECIMAL && (type.size() == 0 || type.size() > ValueType.MAX_DIGITS)) {
            return ValueType.decimal(
                    ValueType.MAX_DIGITS, type.size() == 0 ? FALLBACK_SCALE : Math.min(type.scale(), FALLBACK_SCALE));
        }
        return type.family().hasTime() ? new ValueType(type.family(), 0, secondDigits()) : type;
    }

    /** Whether dates and times include infinity, the years before Christ and the time 24:00. */
    default boolean hasEndlessCalendar() {
        return false;
    }

    /** A decimal for these digits before and after the point, and for those that later values are likely to have. */
    default ValueType withRoomFor(final int digits, final int scale) {
        final int digitsOfALong = 18;
        return ValueType.decimal(Math.max(digitsOfALong, digits + scale), scale);
    }

    /** The type of a query's column, spelled as the catalog spells it. */
    default String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        return metadata.getColumnTypeName(column);
    }

    /**
     * The type for so many digits before and after the point, if a number column with the held scale can change to it.
     * Integer.MAX_VALUE digits stand for no limit.
     */
    default Optional<String> widerDecimal(final int digits, final int scale, final int heldScale) {
        return digits <= 38 - scale ? Optional.of("DECIMAL(%d,%d)".formatted(digits + scale, scale)) : Optional.empty();
    }

    /** Whether a column that is neither a number nor text can change to a finer or longer type. */
    default boolean widensAnyType() {
        return true;
    }

    /** Whether a floating-point number keeps all its digits when it is cast to text. */
    default boolean printsFloatsExactly() {
        return true;
    }

    /** The type that holds the values of both columns, where one has a type that only this warehouse knows. */
    default Optional<String> commonType(final Column held, final Column incoming) {
        return Optional.empty();
    }

    /** Whether the column's collation could make it ignore case or trailing spaces. */
    default boolean mayFold(final Column column) {
        return column.kind() == Kind.TEXT;
    }

    /** Whether a table that is created from a source always compares text as the source does. */
    default boolean inheritsCollation() {
        return false;
    }
}
