package io.incremental.nifi.bulk;

/** Rows that can be sent once. */
public interface RowSource {

    /** Whether they can come in the warehouse's own binary form, because the source is a database of its kind. */
    default boolean offersBinary() {
        return false;
    }

    /** Returns the number of rows sent. */
    long send(RowStream stream);
}
