package io.incremental.nifi.sandbox.bench;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps each of TPC-H's queries as a dynamic table, checks it after changes, and counts the incremental ones. */
record TpchQueriesCheck(Engine engine) implements Benchmark {
    private static final double SCALE = 0.05;
    private static final String UNLIMITED = "_unlimited";

    @Override
    public String name() {
        return "tpch-queries-" + engine.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void run(Arena arena) throws IOException {
        Workbench bench = TpchBench.filled(arena, engine, "queries", SCALE);
        Map<String, String> queries = new LinkedHashMap<>();
        for (int number = 1; number <= TpchQueries.COUNT; number++) {
            List<String> statements = TpchQueries.statements(number);
            statements.subList(0, statements.size() - 1).forEach(bench::sql);
            String query = statements.getLast();
            queries.put("q" + number, query);
            if (!TpchQueries.withoutLimit(query).equals(query)) {
                queries.put("q" + number + UNLIMITED, TpchQueries.withoutLimit(query));
            }
        }
        queries.forEach((table, query) -> TpchBench.declare(bench, table, query, "Auto"));
        // A table that adds a column to a shared capture makes the next refresh of the others full.
        queries.keySet().forEach(bench::run);

        Set<String> incremental = new TreeSet<>(queries.keySet());
        for (List<String> changes : TpchQueries.CHANGES) {
            bench.sql(changes.toArray(String[]::new));
            queries.forEach((table, query) -> {
                String how = TpchBench.how(bench.run(table));
                System.out.printf("  %-14s %s%n", table, how);
                bench.requireNone(TpchQueries.differences(table, query));
                if (!how.startsWith("incrementally")) {
                    incremental.remove(table);
                }
            });
        }
        System.out.printf(
                "  All %d are right. Incremental after every change: %d as written, and %d without their LIMIT.%n",
                TpchQueries.COUNT,
                incremental.stream().filter(table -> !table.endsWith(UNLIMITED)).count(),
                incremental.size());
    }
}
