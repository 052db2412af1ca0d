package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells whether the tables that a query joins to its window have changed since the last load. It compares checksums,
 * so it puts nothing on those tables, and sees the writes of any program.
 */
public final class JoinedTables {
    private static final String PREFIX = "joined:";
    /** Stands between the digest of a table and its number of rows. */
    private static final String ROWS = "#";

    private final RunContext context;
    private final List<Description> tables;
    private final Map<String, String> stored;
    private final Optional<String> selection;
    private final Optional<List<String>> sums;

    /** One table, as the template needs it. */
    public record Summed(Relation name, String hash) {}

    /**
     * Call it outside a transaction, before the query is read.
     *
     * @param opaque whether the query also reads something that has no name
     */
    public JoinedTables(
            final RunContext context,
            final LoadRequest request,
            final LoadTables load,
            final List<Description> tables,
            final boolean opaque) {
        this.context = context;
        this.tables = tables;
        this.stored = QueryLoad.stored(request, load);
        this.selection = selection(request.feed()).map(PREFIX::concat);
        // A role may be allowed to read only some columns.
        this.sums = opaque || tables.stream().anyMatch(table -> table.columns().isEmpty())
                ? Optional.empty()
                : context.unlessRefused(this::sum);
    }

    List<Description> tables() {
        return tables;
    }

    boolean areVisible() {
        return sums.isPresent();
    }

    /** A run of all branches also counts for each of them. */
    boolean haveChanged() {
        return digest().filter(now -> tables.isEmpty()
                        || now.equals(stored.get(PREFIX))
                        || selection.map(stored::get).equals(Optional.of(now)))
                .isEmpty();
    }

    /** The tables that may have changed since the last load of all branches. */
    List<Description> changed() {
        final List<String> before = List.of(stored.getOrDefault(PREFIX, "").split(","));
        return tables.stream()
                .filter(table -> sums.filter(now -> before.contains(now.get(tables.indexOf(table))))
                        .isEmpty())
                .toList();
    }

    /** Whether one of them has fewer rows than at the last load, or none. */
    boolean haveShrunk() {
        final List<String> now = sums.orElse(List.of());
        final List<String> before = List.of(selection
                .map(stored::get)
                .orElseGet(() -> stored.getOrDefault(PREFIX, ""))
                .split(","));
        return IntStream.range(0, now.size())
                .anyMatch(index -> rowsIn(now.get(index))
                        < Math.max(1, before.size() == now.size() ? rowsIn(before.get(index)) : 0));
    }

    /** Names the branches that the load reads, as {@link #selection(Lineage.Feed)} does. */
    Optional<String> branches() {
        return selection.map(name -> name.substring(PREFIX.length()));
    }

    private static long rowsIn(final String sum) {
        return sum.contains(ROWS) ? Long.parseLong(sum.substring(sum.indexOf(ROWS) + 1)) : 0;
    }

    /** The rest of a sentence after "because". */
    String reason() {
        if (sums.isEmpty()) {
            return "it reads a file, a function or a table whose changes cannot be seen";
        }
        return changed().stream()
                .map(table -> table.name().toString())
                .collect(Collectors.joining(" and ", "", " may have changed"));
    }

    /** Whether they are as they were before the query was read. If not, it may have seen a passing state. */
    boolean areSteady() {
        return sums.isPresent() && context.onWritten(() -> sums.orElseThrow().equals(sum()), () -> true);
    }

    /** What to remember, if the load has seen the tables as they were summed. */
    Map<String, String> state() {
        final Map<String, String> state = new TreeMap<>();
        digest().filter(now -> !tables.isEmpty()).ifPresent(now -> {
            stored.forEach((name, value) -> {
                if (name.startsWith(PREFIX) && value.equals(now)) {
                    state.put(name, value);
                }
            });
            selection.filter(name -> haveChanged()).ifPresent(name -> state.put(name, now));
        });
        return state;
    }

    /** Names the branches that the load reads: the empty text for all of them, and nothing if they are not known. */
    private Optional<String> selection(final Lineage.Feed feed) {
        if (!feed.partial()) {
            return Optional.of("");
        }
        final List<String> names = feed.branches().isEmpty()
                ? context.run().parameters().selection().suffixes()
                : feed.branches();
        return Optional.of(String.join(",", names)).filter(text -> !text.isEmpty());
    }

    private Optional<String> digest() {
        return sums.map(each -> String.join(",", each));
    }

    private List<String> sum() {
        if (tables.isEmpty()) {
            return List.of();
        }
        final List<Summed> summed = tables.stream()
                .map(table -> new Summed(table.name(), context.ranges().rowHash(table.columns())))
                .toList();
        return context.readBack("Check Joined Tables", "input/joined", Map.of("tables", summed)).stream()
                .sorted(Comparator.comparingLong(row -> row.number(0)))
                .map(row -> Digest.of(
                                summed.get((int) row.number(0)).toString(),
                                row.values().toString())
                        + ROWS
                        + row.number(1))
                .toList();
    }
}
