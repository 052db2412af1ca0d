package io.incremental.nifi.sandbox.bench;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Refreshes of a join and two aggregates over TPC-H, beside the same tables with Refresh Mode Full. */
record RefreshBenchmark(Engine engine) implements Benchmark {
    private static final int ROUNDS = 5;
    private static final String FULL = "_full";
    private static final String JOIN = "every_line";
    private static final int HIGHEST_ORDER_KEY = 6_000_000;

    /** One order in ten among this many of the newest keys is 0.1% of the orders at scale 1. */
    private static final int RECENT_KEYS = 60_000;

    private record Times(double auto, double full) {}

    @Override
    public String name() {
        return "refresh-" + engine.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void run(Arena arena) throws IOException {
        Map<String, String> queries = new LinkedHashMap<>();
        queries.put(JOIN, """
                SELECT l_orderkey, l_linenumber, l_quantity, l_extendedprice, o_orderdate, o_totalprice, c_name
                FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey""");
        queries.put("q3", TpchQueries.withoutLimit(TpchQueries.statements(3).getLast()));
        queries.put("q1", TpchQueries.statements(1).getLast());

        Map<String, Times> small = measure(declared(arena, queries, "small", 0.1), queries, Change.recent(0.1), ROUNDS);
        Workbench bench = declared(arena, queries, "large", 1);
        Map<String, Times> large = measure(bench, queries, Change.recent(1), ROUNDS);
        large.forEach((table, times) -> {
            arena.time(table + ": refresh in full", times.full());
            arena.time(table + ": refresh", times.auto());
            double rebuild = bench.timeOf("CREATE TABLE rebuilt AS " + queries.get(table), "DROP TABLE rebuilt");
            arena.ratio(table + ": CREATE TABLE AS / incremental", rebuild / times.auto());
            if (table.equals(JOIN) || (engine == Engine.POSTGRESQL && table.equals("q1"))) {
                arena.atLeast(
                        table + ": full / incremental", times.full() / times.auto(), engine == Engine.DUCKDB ? 5 : 20);
            } else {
                arena.ratio(table + ": full / incremental", times.full() / times.auto());
            }
            arena.atMost(table + ": incremental / full", times.auto() / times.full(), 1.3);
            arena.atMost(
                    table + ": ten times the table",
                    times.auto() / small.get(table).auto(),
                    1.5);
        });
        // One change lies near the size at which a refresh turns full, and one above it.
        for (int oneIn : List.of(25, 7)) {
            measure(bench, queries, new Change("%1$s %% 997 %% " + oneIn + " = 0", true), 1)
                    .forEach((table, times) -> arena.atMost(
                            table + ": one order in " + oneIn + " changed, to a full refresh",
                            times.auto() / times.full(),
                            1.3));
        }
    }

    private Workbench declared(Arena arena, Map<String, String> queries, String name, double scale) {
        Workbench bench = TpchBench.filled(arena, engine, name, scale);
        queries.forEach((table, query) -> {
            TpchBench.declare(bench, table, query, "Auto");
            TpchBench.declare(bench, table + FULL, query, "Full");
        });
        // A table that adds a column to a shared capture makes the next refresh of the others full.
        queries.keySet().forEach(bench::run);
        bench.warmUp("q1");
        // On PostgreSQL, Q1's first change starts its running totals.
        Change.recent(scale).make(bench);
        FlowFile started = bench.run("q1");
        System.out.println(Workbench.profile(started) + "; " + TpchBench.how(started));
        if (scale == 1 && engine == Engine.POSTGRESQL) {
            arena.atMost(
                    "q1: its first change, to a full refresh",
                    Workbench.millis(started) / Workbench.millis(bench.run("q1" + FULL)),
                    1.3);
        }
        TpchBench.settle(bench);
        return bench;
    }

    /** @param orders the condition for the changed orders, with a place for the key's column */
    private record Change(String orders, boolean large) {
        static Change recent(double scale) {
            long after = Math.round(HIGHEST_ORDER_KEY * scale) - RECENT_KEYS;
            return new Change("%1$s > " + after + " AND %1$s %% 997 %% 10 = 0", false);
        }

        void make(Workbench bench) {
            bench.sql(
                    "UPDATE orders SET o_totalprice = o_totalprice + 1 WHERE " + orders.formatted("o_orderkey"),
                    "UPDATE lineitem SET l_extendedprice = l_extendedprice + 1 WHERE "
                            + orders.formatted("l_orderkey"));
            // Or the first of two refreshes would pay for tidying up after the change.
            if (large && bench.engine() == Engine.POSTGRESQL) {
                new PostgresWarehouse(null, bench.url()).execute("VACUUM orders, lineitem", "CHECKPOINT");
            }
        }
    }

    /** Each table gets a change of its own, or the second would find it captured by the first. */
    private static Map<String, Times> measure(Workbench bench, Map<String, String> queries, Change change, int rounds) {
        Map<String, Times> times = new LinkedHashMap<>();
        queries.forEach((table, query) -> {
            List<Double> autos = new ArrayList<>();
            List<Double> fulls = new ArrayList<>();
            bench.run(table);
            for (int round = 0; round < rounds; round++) {
                change.make(bench);
                FlowFile auto = bench.run(table);
                System.out.println(Workbench.profile(auto) + "; " + TpchBench.how(auto));
                autos.add(Workbench.millis(auto));
                if (round == rounds - 1 || !table.equals(JOIN)) {
                    // The join's full refresh is long, and varies little.
                    fulls.add(Workbench.millis(bench.run(table + FULL)));
                }
            }
            bench.requireNone(TpchQueries.differences(table, query));
            times.put(table, new Times(Arena.median(autos), Arena.median(fulls)));
        });
        return times;
    }
}
