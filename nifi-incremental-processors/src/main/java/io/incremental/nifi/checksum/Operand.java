package io.incremental.nifi.checksum;

import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * A value to hash.
 *
 * @param typeName the database's own name for its type
 * @param type null if other kinds of database have no such type
 */
public record Operand(String sql, String typeName, @Nullable ValueType type) {
    public boolean is(final Family family) {
        return type != null && type.family() == family;
    }
}
