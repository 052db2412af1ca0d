package io.incremental.nifi.compare;

import io.incremental.nifi.sql.Column;

/**
 * A column's value on each side, in types that can be compared.
 *
 * @param label what a sample calls it
 * @param alias the name that both values get
 */
record Pair(Column column, String label, Column alias, String source, String table) {
    Pair(final Column column, final Column alias, final String source, final String table) {
        this(column, column.name(), alias, source, table);
    }
}
