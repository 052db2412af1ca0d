package io.incremental.nifi.sandbox.demo;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sandbox.templates.ReplicateDatabase;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.DuckDbWarehouse;
import io.incremental.nifi.sandbox.warehouse.TpchSource;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.Map;

/** Copies a second database, and then follows its inserts, updates and deletes, and a new column. */
final class ReplicationScenario implements Scenario {
    @Override
    public Template template() {
        return new ReplicateDatabase();
    }

    @Override
    public void play(final Performance demo) {
        final Path file = ((DuckDbWarehouse) demo.warehouse()).file().resolveSibling("application.duckdb");
        final Warehouse source = new DuckDbWarehouse(demo.flow(), file);
        final TpchSource tables = new TpchSource(source, "SAMPLE");
        demo.flow().setParameters(Map.of("Source File", file.toString(), "SOURCE", tables.schema()));
        tables.createWithEarlyRows();
        demo.say("Generated NATION, ORDERS and LINEITEM in a second database.");
        demo.flow().startExceptSources();
        demo.run(ReplicateDatabase.SCHEDULE);

        source.execute(
                "INSERT INTO SAMPLE.NATION VALUES (25, 'PORTUGAL', 3, 'new')",
                "ALTER TABLE SAMPLE.NATION ADD COLUMN N_CURRENCY VARCHAR DEFAULT 'USD'",
                "UPDATE SAMPLE.ORDERS SET O_ORDERSTATUS = 'X' WHERE O_ORDERKEY = 7",
                "DELETE FROM SAMPLE.LINEITEM WHERE L_ORDERKEY = 7");
        demo.say("Added a nation and a column, changed an order, and deleted its lines.");
        demo.run(ReplicateDatabase.SCHEDULE);
        demo.show("RAW.ORDERS__LOADS", """
                SELECT ROWS_READ, ROWS_INSERTED, ROWS_UPDATED, ROWS_DELETED
                FROM RAW.ORDERS__LOADS
                WHERE ROWS_READ IS NOT NULL
                ORDER BY LOAD_TS""");

        TpchSource.TABLES.forEach((table, usual) -> {
            final String columns = usual + ("NATION".equals(table) ? ", N_CURRENCY" : "");
            final String query = "SELECT " + columns + " FROM %s." + table + " ORDER BY ALL";
            if (!demo.warehouse().query(query.formatted("RAW")).equals(source.query(query.formatted("SAMPLE")))) {
                throw new Failure(
                        ErrorCode.BAD_DATA,
                        "RAW." + table + " differs from its source.",
                        "Compare the DuckDB files in NiFi's folder.");
            }
            demo.say("RAW." + table + " equals its source, row for row.");
        });
    }
}
