package io.incremental.nifi.sandbox.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The entry point of scripts/bench. Each benchmark gets a new NiFi and a new PostgreSQL. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        List<String> known = Benchmark.all().stream().map(Benchmark::name).toList();
        List<String> wanted = Arrays.stream(arguments)
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .toList();
        if (!known.containsAll(wanted)) {
            System.err.println("Unknown benchmark. Choose from " + String.join(", ", known) + ".");
            System.exit(2);
        }
        System.out.printf(
                "%d cores, Java %s%n",
                Runtime.getRuntime().availableProcessors(), Runtime.version().feature());
        for (Benchmark benchmark : Benchmark.all()) {
            if (wanted.isEmpty() || wanted.contains(benchmark.name())) {
                System.out.printf("%n%s%n", benchmark.name());
                try (Arena arena = new Arena(benchmark.heap(), benchmark.readsLog())) {
                    benchmark.run(arena);
                }
            }
        }
    }
}
