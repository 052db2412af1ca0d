package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.testing.Syntaxes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * However changes are shuffled, batched, replayed or interrupted, the table equals the model's. The system property
 * {@code seeds} sets how many seeds each kind of table gets.
 */
abstract class OrderContract extends Contract {
    private record Kind(boolean history, boolean soft, boolean retain, boolean sizeTracked) {}

    private static final List<Kind> KINDS = List.of(
            new Kind(false, false, false, true),
            new Kind(false, true, false, true),
            new Kind(false, true, true, true),
            new Kind(true, false, false, true),
            new Kind(true, false, false, false),
            new Kind(true, true, false, true),
            new Kind(true, true, true, false));

    @TestFactory
    Stream<DynamicTest> theTableEqualsTheModel() {
        db.execute(Change.createTable("src"));
        int seeds = Integer.getInteger("seeds", db.syntax() == Syntaxes.SNOWFLAKE ? 1 : 3);
        return IntStream.range(0, seeds * KINDS.size())
                .mapToObj(seed ->
                        DynamicTest.dynamicTest("seed " + seed, () -> check(seed, KINDS.get(seed % KINDS.size()))));
    }

    private void check(int seed, Kind kind) {
        Random random = new Random(seed * 7919L);
        String table = "tgt" + seed;
        Step load = stage(
                        "Table Name",
                        table,
                        "Source",
                        "src",
                        "Business Key",
                        "shop, item",
                        "Version Columns",
                        "version")
                .with(
                        "Operation Column",
                        "op",
                        "Soft Delete",
                        "" + kind.soft,
                        "Retain Last Non-Deleted Values",
                        "" + kind.retain)
                .with("Keep History", "" + kind.history, "Tracked Columns", kind.sizeTracked ? "" : "color");
        List<Change> waiting = Change.generate(random, 40);
        Collections.shuffle(waiting, random);
        List<Change> loaded = new ArrayList<>();
        while (!waiting.isEmpty()) {
            List<Change> next = waiting.subList(0, Math.min(waiting.size(), 1 + random.nextInt(14)));
            List<Change> batch = new ArrayList<>(next);
            next.clear();
            loaded.stream().filter(change -> random.nextInt(8) == 0).forEach(batch::add);
            refill("src", Change.values(batch));
            Passage run = start();
            if (random.nextBoolean()) {
                interrupt(run, load, random.nextInt(24));
            }
            run.through(load).succeeded();
            loaded.addAll(batch);
            String flag = kind.soft ? ", is_deleted" : "";
            assertThat(db.rows("SELECT shop, item, color, size, "
                            + (kind.history ? "start_time, end_time, is_current" : "version") + flag + " FROM "
                            + table))
                    .as("seed %d, %s, after %s", seed, kind, batch)
                    .containsExactlyInAnyOrderElementsOf(
                            kind.history
                                    ? Change.history(loaded, kind.soft, kind.retain, kind.sizeTracked)
                                    : Change.current(loaded, kind.soft, kind.retain));
        }
    }
}
