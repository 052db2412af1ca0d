package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.templates.CustomerHistory;
import java.util.List;

/** The customer history template: changes and deletes that reach the log in another order than they happened. */
final class CustomerHistoryWorkload implements Workload {
    @Override
    public ProcessGroup place(Canvas canvas) {
        return canvas.importFlow(new CustomerHistory().file());
    }

    @Override
    public List<String> sources() {
        return List.of("CREATE SCHEMA SAMPLE", """
                CREATE TABLE SAMPLE.CUSTOMER_CHANGES (
                    C_CUSTKEY INTEGER, C_ACCTBAL BIGINT, OPERATION VARCHAR(1), CHANGED_AT TIMESTAMP,
                    RECEIVED_AT TIMESTAMP, PRIMARY KEY (C_CUSTKEY, CHANGED_AT))""");
    }

    @Override
    public List<String> starts() {
        return List.of(CustomerHistory.HOURLY);
    }

    /** A change may have happened well before it was received. */
    @Override
    public String change(Write write) {
        return """
                INSERT INTO SAMPLE.CUSTOMER_CHANGES VALUES (%d, %d, '%s', %s - %d * INTERVAL '7 min', %4$s)
                ON CONFLICT DO NOTHING""".formatted(
                write.key() % 200, write.number(), write.deletes() ? "D" : "U", write.time(), write.number() % 3);
    }

    @Override
    public List<Target> targets() {
        return List.of(
                new Target("WORK.CUSTOMER_HISTORY", "C_CUSTKEY, C_ACCTBAL, START_TIME, END_TIME, IS_CURRENT", """
                SELECT C_CUSTKEY, C_ACCTBAL, CHANGED_AT, ENDED_AT, ENDED_AT IS NULL
                FROM (
                    SELECT *, LEAD(CHANGED_AT) OVER (PARTITION BY C_CUSTKEY ORDER BY CHANGED_AT) AS ENDED_AT
                    FROM SAMPLE.CUSTOMER_CHANGES) AS versions
                WHERE OPERATION <> 'D'"""));
    }
}
