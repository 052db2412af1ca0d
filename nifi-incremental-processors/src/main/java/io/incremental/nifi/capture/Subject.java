package io.incremental.nifi.capture;

import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;

/**
 * What is captured, and for whom.
 *
 * @param table the table that the consumer fills
 * @param changes where the pending changes can be read, a companion of that table
 * @param columns all of the source's columns
 * @param captured those that a change holds. Unless it is append-only, they are a key that the table has too.
 * @param appendOnly whether deletes are ignored
 */
public record Subject(
        Relation source, Relation table, Relation changes, Columns columns, Columns captured, boolean appendOnly) {}
