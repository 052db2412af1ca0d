package io.incremental.nifi.source;

import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * A source's column.
 *
 * @param sql its quoted name, or the expression that converts it for the warehouse
 * @param typeName the source's own name for the type of that SQL
 * @param type null if its values cannot be moved between kinds of database
 * @param builtIn whether another database of the source's kind is sure to have the type
 */
public record SourceColumn(
        String name, String sql, String typeName, @Nullable ValueType type, boolean builtIn) {

    /** A column of an unsupported type counts as text, which is how it moves between two databases of one kind. */
    public Family family() {
        return type == null ? Family.TEXT : type.family();
    }

    /** This column as an expression of another type. */
    public SourceColumn as(final String expression, final String otherTypeName, final Family family) {
        return new SourceColumn(name, expression, otherTypeName, ValueType.of(family), false);
    }
}
