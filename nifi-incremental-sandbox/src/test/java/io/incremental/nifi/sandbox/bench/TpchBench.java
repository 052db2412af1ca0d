package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.TpchDatabase;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Puts TPC-H's tables in a workbench's database. It sends statements through NiFi, which has DuckDB's file open. */
record TpchBench(Workbench bench) implements Warehouse {
    static Workbench filled(Arena arena, Engine engine, String name, double scale) {
        Workbench bench = new Workbench(arena, engine, name);
        Warehouse database = engine == Engine.DUCKDB ? new TpchBench(bench) : new PostgresWarehouse(null, bench.url());
        new TpchDatabase(database, scale).create();
        if (engine == Engine.POSTGRESQL) {
            database.execute(TpchQueries.INDEXES.toArray(String[]::new));
        }
        settle(bench);
        return bench;
    }

    /** Does now what the server would otherwise do in the middle of a measurement. */
    static void settle(Workbench bench) {
        if (bench.engine() == Engine.POSTGRESQL) {
            new PostgresWarehouse(null, bench.url()).execute("VACUUM ANALYZE", "CHECKPOINT");
        }
    }

    /** Draws a job of the table's name, and runs it once. */
    static void declare(Workbench bench, String table, String query, String mode) {
        bench.job(table, bench.processor("DynamicTable", "Table Name", table, "Query", query, "Refresh Mode", mode));
        bench.run(table);
    }

    /** What the report says about the way in which the table was refreshed. */
    static String how(FlowFile run) {
        List<String> notes = new ArrayList<>(run.json().path("notes").findValuesAsText("text"));
        notes.removeIf(note -> !note.contains(" was refreshed "));
        return notes.getLast().replaceFirst(".* was refreshed ", "");
    }

    @Override
    public void execute(String... statements) {
        bench.sql(statements);
    }

    @Override
    public void load(String table, Path file) {
        bench.sql("COPY " + table + " FROM '" + file + "' (FORMAT csv, HEADER false)");
    }

    @Override
    public void attach() {
        throw new UnsupportedOperationException("A workbench has its pool already.");
    }

    @Override
    public <T> T visit(Visit<T> work) {
        throw new UnsupportedOperationException("NiFi has the database open.");
    }
}
