package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.templates.ExtractTables;
import java.util.List;
import java.util.Map;

/** The extract template: a table without a watermark, one with a key and one without, which travel through NiFi. */
final class ExtractWorkload implements Workload {
    @Override
    public ProcessGroup place(Canvas canvas) {
        return canvas.importFlow(new ExtractTables().file());
    }

    @Override
    public void adapt(ProcessGroup flow) {
        flow.processor("Extract")
                .setProperties(Map.of(
                        "Source Connection Pool", flow.service("PostgreSQL").id()));
        flow.service("Source").resource().delete();
    }

    @Override
    public List<String> sources() {
        return List.of("""
                CREATE SCHEMA RAW;
                CREATE SCHEMA TPCH;
                CREATE TABLE TPCH.NATION AS SELECT id AS N_NATIONKEY, '' AS N_COMMENT FROM generate_series(0, 24) AS id;
                CREATE TABLE TPCH.ORDERS (O_ORDERKEY BIGINT PRIMARY KEY, O_CUSTKEY BIGINT, O_ORDERDATE DATE);
                CREATE TABLE TPCH.LINEITEM (L_ORDERKEY BIGINT, L_SHIPDATE DATE)""");
    }

    @Override
    public List<String> starts() {
        return List.of(ExtractTables.SCHEDULE);
    }

    @Override
    public String sequenceTable() {
        return "RAW.LOAD_SEQUENCE";
    }

    @Override
    public String change(Write write) {
        return """
                UPDATE TPCH.NATION SET N_COMMENT = '%2$d' WHERE N_NATIONKEY = %1$d %% 25;
                INSERT INTO TPCH.ORDERS AS old VALUES (%1$d, %2$d, %3$s) ON CONFLICT (O_ORDERKEY) DO UPDATE
                SET O_CUSTKEY = excluded.O_CUSTKEY, O_ORDERDATE = GREATEST(old.O_ORDERDATE, excluded.O_ORDERDATE);
                INSERT INTO TPCH.LINEITEM VALUES (%1$d, %3$s)""".formatted(write.key(), write.number(), write.date());
    }

    @Override
    public List<Target> targets() {
        return List.of(
                copyOf("NATION", "N_NATIONKEY, N_COMMENT"),
                copyOf("ORDERS", "O_ORDERKEY, O_CUSTKEY, O_ORDERDATE"),
                copyOf("LINEITEM", "L_ORDERKEY, L_SHIPDATE"));
    }

    private static Target copyOf(String table, String columns) {
        return new Target("RAW." + table, columns, "SELECT %s FROM TPCH.%s".formatted(columns, table));
    }
}
