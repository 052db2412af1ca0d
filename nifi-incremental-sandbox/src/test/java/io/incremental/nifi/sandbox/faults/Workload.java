package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import java.util.List;
import java.util.stream.Stream;

/** A flow under test, the changes to its sources, and what its targets must hold in the end. */
interface Workload {
    /** Every template that reads a database and needs no Snowflake. */
    static List<Workload> templates() {
        return List.of(
                new RunViewWorkload(),
                new OrdersWorkload(),
                new CustomerHistoryWorkload(),
                new DeferredMergeWorkload(),
                new CallCentreWorkload(),
                new ExtractWorkload());
    }

    static List<Workload> all() {
        return Stream.concat(
                        templates().stream(),
                        Stream.of(
                                new KeylessWorkload(),
                                new ChangeLogWorkload(),
                                new HistoryWorkload(),
                                new TablesWorkload(),
                                new ReplicationWorkload(),
                                new LogWorkload()))
                .toList();
    }

    default String name() {
        return getClass().getSimpleName();
    }

    /** Imports or draws the flow, with an embedded pool named Warehouse, as the templates have. */
    ProcessGroup place(Canvas canvas);

    /** Called once PostgreSQL's pool has replaced the embedded one. */
    default void adapt(ProcessGroup flow) {}

    /** The statements that make the sources in an empty database. */
    List<String> sources();

    /** The StartJob processors to schedule. The last one loads everything. */
    default List<String> starts() {
        return List.of(Chain.START);
    }

    default String sequenceTable() {
        return "WORK.LOAD_SEQUENCE";
    }

    /** One source transaction. */
    String change(Write write);

    List<Target> targets();

    /** Columns of a table that the flow loads, and a query that computes them afresh from the sources. */
    record Target(String table, String columns, String recomputation) {}
}
