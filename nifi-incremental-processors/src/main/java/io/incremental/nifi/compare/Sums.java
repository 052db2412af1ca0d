package io.incremental.nifi.compare;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Bounds;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks both databases what their tables hold, without moving rows. */
record Sums(Warehouse warehouse, Original original, Sides sides) {
    private static final String SELECT = "source/select";

    /** The lowest and highest whole number of the key, in either table. */
    record Span(BigInteger low, BigInteger high, boolean tableHasNumbers) {}

    private record Sum(long rows, BigInteger hashes) {
        static final Sum NONE = new Sum(0, BigInteger.ZERO);
    }

    /** Empty if the key has no column of whole numbers, or neither table has a value in it. */
    Optional<Span> span() {
        if (sides.source().number().isEmpty()) {
            return Optional.empty();
        }
        final List<Row> ends = askBoth(
                        "Find %s Keys",
                        SELECT,
                        side -> select(
                                side,
                                "MIN(%1$s), MAX(%1$s)".formatted(side.number().orElseThrow())))
                .stream()
                .map(List::getFirst)
                .toList();
        final List<String> texts = ends.stream()
                .flatMap(row -> row.values().stream())
                .filter(Objects::nonNull)
                .toList();
        // A decimal may be NaN.
        if (texts.isEmpty() || !texts.stream().allMatch(Bounds::isNumber)) {
            return Optional.empty();
        }
        final List<BigInteger> numbers =
                texts.stream().map(Sums::whole).sorted().toList();
        return Optional.of(
                new Span(numbers.getFirst(), numbers.getLast(), ends.getLast().optional(0) != null));
    }

    boolean tableHasRows() {
        return new Tables(warehouse)
                .anyRow("Look For Rows", sides.table().table(), sides.table().live());
    }

    /** All rows as one range, which is taken to differ. */
    Range count() {
        final List<List<Row>> counts = askBoth("Count %s Rows", SELECT, side -> select(side, "COUNT(*)"));
        return new Range(
                null,
                counts.getFirst().getFirst().number(0),
                counts.getLast().getFirst().number(0),
                true);
    }

    /** Every range in which either table has rows. Unless the rows are hashed, each is taken to differ. */
    RangeSet ranges(final Scope within, final Cut cut, final Scope asked, final boolean hashed) {
        final List<Map<@Nullable BigInteger, Sum>> sums = askBoth(
                        "Sum Up %s Ranges",
                        "checksum/sums",
                        side -> Map.of(
                                "range",
                                cut.rangeOf(side),
                                "hash",
                                hashed ? side.rowHash().orElseThrow() : "0",
                                "table",
                                side.table(),
                                "filter",
                                side.filter(asked),
                                "fence",
                                side.fence()))
                .stream()
                .map(Sums::byRange)
                .toList();
        final Map<@Nullable BigInteger, Range> ranges = new TreeMap<>(Range.ORDER);
        sums.forEach(side -> side.keySet().forEach(id -> {
            final Sum source = sums.getFirst().getOrDefault(id, Sum.NONE);
            final Sum table = sums.getLast().getOrDefault(id, Sum.NONE);
            ranges.put(id, new Range(id, source.rows(), table.rows(), !hashed || !source.equals(table)));
        }));
        return new RangeSet(within, cut, List.copyOf(ranges.values()));
    }

    private static Map<String, ?> select(final Side side, final String values) {
        return Map.of("values", values, "table", side.table(), "filter", side.live());
    }

    private static Map<@Nullable BigInteger, Sum> byRange(final List<Row> rows) {
        final Map<@Nullable BigInteger, Sum> sums = new HashMap<>();
        for (final Row row : rows) {
            sums.put(row.optional(0) == null ? null : whole(row.text(0)), new Sum(row.number(1), whole(row.text(2))));
        }
        return sums;
    }

    private static BigInteger whole(final String text) {
        return new BigDecimal(text).toBigIntegerExact();
    }

    /** The source's answer, then the table's. Two databases work at the same time. */
    private List<List<Row>> askBoth(
            final String stage, final String template, final Function<Side, Map<String, ?>> model) {
        final Supplier<List<Row>> source =
                () -> original.read(stage.formatted("Source"), template, model.apply(sides.source()));
        final Supplier<List<Row>> table =
                () -> warehouse.read(stage.formatted("Table"), template, model.apply(sides.table()));
        if (original.isInWarehouse()) {
            return List.of(source.get(), table.get());
        }
        final String name = Thread.currentThread().getName() + " source";
        final CompletableFuture<List<Row>> theirs = CompletableFuture.supplyAsync(
                source, task -> Thread.ofPlatform().name(name).daemon().start(task));
        try {
            final List<Row> ours = table.get();
            return List.of(theirs.join(), ours);
        } catch (final CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            // The source's connection may go back to its pool only when its statement has ended.
            theirs.exceptionally(failure -> List.of()).join();
        }
    }
}
