package io.incremental.nifi.sandbox.bench;

import java.util.List;

/** Measures a few things side by side, and prints their ratios. */
public interface Benchmark {
    static List<Benchmark> all() {
        return List.of(
                new MergeBenchmark(Engine.POSTGRESQL),
                new MergeBenchmark(Engine.DUCKDB),
                new TableSizeBenchmark(),
                new HybridViewBenchmark(Engine.POSTGRESQL),
                new HybridViewBenchmark(Engine.DUCKDB),
                new IdleRunBenchmark(),
                new RunCountBenchmark(),
                new PagesBenchmark(),
                new ManyTablesBenchmark(),
                new ExtractBenchmark(),
                new ExtractToDuckDbBenchmark(),
                new ExtractScaleBenchmark(Engine.POSTGRESQL),
                new ExtractScaleBenchmark(Engine.DUCKDB),
                new FirstCopyBenchmark(1),
                new ComparisonBenchmark(1));
    }

    String name();

    /** NiFi's heap, as {@code -Xmx} takes it. */
    default String heap() {
        return "1g";
    }

    void run(Arena arena) throws Exception;
}
