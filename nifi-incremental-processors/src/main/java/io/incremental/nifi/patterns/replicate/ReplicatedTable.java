package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;

/**
 * A table of the source, and its copy.
 *
 * @param schema the exact name of the source's schema
 * @param name the table's exact name there
 * @param source the same as a whole name
 */
public record ReplicatedTable(String schema, String name, ObjectName source, Relation target) {}
