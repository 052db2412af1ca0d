package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.compare.Repair;
import io.incremental.nifi.patterns.SchemaTables;
import io.incremental.nifi.sql.ObjectName;

/**
 * ReplicateDatabase's settings.
 *
 * @param source the source's schema, and the patterns of its tables
 * @param parallel how many tables are worked on at a time
 * @param partRows about how many rows one transaction writes
 */
public record ReplicationSpec(
        SchemaTables source,
        ObjectName targetSchema,
        Repair.Keeping keeping,
        int parallel,
        long partRows,
        boolean dropWithRows) {}
