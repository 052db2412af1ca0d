package io.incremental.nifi.capture;

import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;

/**
 * What is captured, and for whom.
 *
 * @param table the table into which the changes are merged
 * @param changes the object from which the pending changes can be read
 * @param columns all of the source's columns
 * @param key the columns that identify a row in both tables
 * @param appendOnly whether deletes are ignored
 */
public record Subject(
        Relation source, Relation table, Relation changes, Columns columns, Columns key, boolean appendOnly) {
    /** The columns that a change must have. Unless deletes are ignored, the source still has the rest of the row. */
    public Columns captured() {
        return appendOnly ? columns : key;
    }
}
