package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import java.util.List;
import java.util.Map;

/**
 * ReplicateDatabase by comparing, for tables with a number as their key, with text, and with none. Two tables load at a
 * time, in several commits, and all through one small pool.
 */
final class ReplicationWorkload implements Workload {
    private static final List<String> TABLES = List.of("NUMBERED", "NAMED", "LOOSE");

    @Override
    public ProcessGroup place(Canvas canvas) {
        return new Chain(canvas, "Replication")
                .then(
                        "ReplicateDatabase",
                        Map.of(
                                "Source Schema",
                                "APP",
                                "Target Schema",
                                "RAW",
                                "Parallel Tables",
                                "2",
                                "Rows Per Commit",
                                "500"))
                .finish();
    }

    @Override
    public void adapt(ProcessGroup flow) {
        flow.processor("ReplicateDatabase")
                .setProperties(Map.of(
                        "Source Connection Pool", flow.service("PostgreSQL").id()));
    }

    @Override
    public List<String> sources() {
        return List.of("""
                CREATE SCHEMA APP;
                CREATE TABLE APP.NUMBERED (ID BIGINT PRIMARY KEY, VAL BIGINT);
                CREATE TABLE APP.NAMED (ID TEXT PRIMARY KEY, VAL BIGINT);
                CREATE TABLE APP.LOOSE (ID BIGINT, VAL BIGINT);
                INSERT INTO APP.NUMBERED SELECT id, 0 FROM generate_series(0, 2000) AS id""");
    }

    @Override
    public String change(Write write) {
        String statements = write.deletes() ? """
                DELETE FROM APP.NUMBERED WHERE ID = %1$d * 37;
                UPDATE APP.NAMED SET ID = 'moved %2$d' WHERE ID = 'key %1$d';
                DELETE FROM APP.LOOSE WHERE ID = %1$d""" : """
                INSERT INTO APP.NUMBERED VALUES (%1$d * 37, %2$d) ON CONFLICT (ID) DO UPDATE SET VAL = excluded.VAL;
                INSERT INTO APP.NAMED VALUES ('key %1$d', %2$d) ON CONFLICT (ID) DO UPDATE SET VAL = excluded.VAL;
                INSERT INTO APP.LOOSE VALUES (%1$d, %2$d %% 2)""";
        return statements.formatted(write.key(), write.number());
    }

    @Override
    public List<Target> targets() {
        return TABLES.stream()
                .map(table -> new Target("RAW." + table, "ID, VAL", "SELECT ID, VAL FROM APP." + table))
                .toList();
    }
}
