package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.templates.RunViewPipeline;
import io.incremental.nifi.sandbox.warehouse.LineItems;
import java.util.List;

/** The run-view template, with its three schedules competing for one job. */
final class RunViewWorkload implements Workload {
    @Override
    public ProcessGroup place(Canvas canvas) {
        return canvas.importFlow(new RunViewPipeline().file());
    }

    @Override
    public List<String> sources() {
        return List.of(
                "CREATE SCHEMA SAMPLE",
                LineItems.createTable("SAMPLE.LINEITEM"),
                "ALTER TABLE SAMPLE.LINEITEM ADD PRIMARY KEY (L_ORDERKEY, L_LINENUMBER)");
    }

    @Override
    public List<String> starts() {
        return List.of(RunViewPipeline.BRANCH_A, RunViewPipeline.BRANCHES_A_AND_B, RunViewPipeline.ALL_BRANCHES);
    }

    @Override
    public String change(Write write) {
        return """
                INSERT INTO SAMPLE.LINEITEM AS old (L_ORDERKEY, L_LINENUMBER, L_SHIPMODE, L_SHIPDATE, L_PARTKEY)
                SELECT %d, line, (ARRAY['AIR', 'RAIL', 'SHIP'])[line], %s, %d FROM generate_series(1, 3) AS line
                ON CONFLICT (L_ORDERKEY, L_LINENUMBER) DO UPDATE
                SET L_PARTKEY = excluded.L_PARTKEY, L_SHIPDATE = GREATEST(old.L_SHIPDATE, excluded.L_SHIPDATE)
                """.formatted(write.key(), write.date(), write.number());
    }

    @Override
    public List<Target> targets() {
        return List.of(new Target(
                "WORK.PSTG_LINEITEM", LineItems.COLUMNS, "SELECT " + LineItems.COLUMNS + " FROM SAMPLE.LINEITEM"));
    }
}
