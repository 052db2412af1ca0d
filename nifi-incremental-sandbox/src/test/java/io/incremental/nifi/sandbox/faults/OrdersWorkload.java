package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.templates.IncrementalOrders;
import java.util.List;

/** The orders template: a join, a merge, and hard deletes that only reconciliation can see. */
final class OrdersWorkload implements Workload {
    @Override
    public ProcessGroup place(Canvas canvas) {
        return canvas.importFlow(new IncrementalOrders().file());
    }

    /** The old orders keep the deletes of a long outage below Max Delete Percent. */
    @Override
    public List<String> sources() {
        return List.of("""
                CREATE SCHEMA SAMPLE;
                CREATE TABLE SAMPLE.REGION AS SELECT 1 AS R_REGIONKEY, TEXT 'ASIA' AS R_NAME;
                CREATE TABLE SAMPLE.NATION AS SELECT 1 AS N_NATIONKEY, 1 AS N_REGIONKEY, TEXT 'JAPAN' AS N_NAME;
                CREATE TABLE SAMPLE.CUSTOMER AS
                SELECT id AS C_CUSTKEY, 1 AS C_NATIONKEY, 'Customer ' || id AS C_NAME, TEXT 'BUILDING' AS C_MKTSEGMENT
                FROM generate_series(0, 8) AS id;
                CREATE TABLE SAMPLE.ORDERS (O_ORDERKEY BIGINT PRIMARY KEY, O_CUSTKEY INTEGER, O_ORDERDATE DATE);
                INSERT INTO SAMPLE.ORDERS SELECT -id, 1, DATE '1991-01-01' FROM generate_series(1, 5000) AS id""");
    }

    @Override
    public List<String> starts() {
        return List.of(IncrementalOrders.HOURLY);
    }

    /** A new order, and a change to an earlier one. An order's key is never used again. */
    @Override
    public String change(Write write) {
        String earlier = write.deletes()
                ? "DELETE FROM SAMPLE.ORDERS"
                : "UPDATE SAMPLE.ORDERS SET O_CUSTKEY = %d, O_ORDERDATE = GREATEST(O_ORDERDATE, %s)"
                        .formatted(write.number() % 10, write.date());
        return "INSERT INTO SAMPLE.ORDERS VALUES (%d, 1, %s); %s WHERE O_ORDERKEY = %d"
                .formatted(write.number(), write.date(), earlier, write.key() * 4);
    }

    @Override
    public List<Target> targets() {
        return List.of(new Target("WORK.PSTG_ORDERS", "O_ORDERKEY, O_CUSTKEY, O_ORDERDATE, C_NAME", """
                SELECT O_ORDERKEY, O_CUSTKEY, O_ORDERDATE, C_NAME
                FROM SAMPLE.ORDERS LEFT JOIN SAMPLE.CUSTOMER ON C_CUSTKEY = O_CUSTKEY"""));
    }
}
