package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;

/** A warehouse's column types. */
public interface Types {
    Kind kindOf(String type);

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

    /** The widest floating-point type. */
    default String doubleType() {
        return "DOUBLE";
    }

    /** The digits after the second of a timestamp type that is written without a precision. */
    default int fractionDigits(final String type) {
        return 6;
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
