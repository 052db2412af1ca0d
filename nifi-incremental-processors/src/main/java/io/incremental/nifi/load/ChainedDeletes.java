package io.incremental.nifi.load;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A load's part in following the deletes of its tables upstream. They commit with its other rows. */
public final class ChainedDeletes {
    private final Supplier<List<UpstreamDeletes>> planning;
    private List<UpstreamDeletes> planned = List.of();

    ChainedDeletes(final Supplier<List<UpstreamDeletes>> planning) {
        this.planning = planning;
    }

    static ChainedDeletes none() {
        return new ChainedDeletes(List::of);
    }

    /** Call it once the load's tables are defined. */
    void defineTables() {
        planned = planning.get();
        planned.forEach(UpstreamDeletes::defineTables);
    }

    Stream<ChangeSet> changeSets() {
        return planned.stream().flatMap(deletes -> deletes.changeSet().stream());
    }

    /**
     * Call it once the load has written its rows. Returns the number of deleted rows of each branch.
     *
     * @param keptUpTo see {@link FeedDefinition}
     */
    Map<String, Long> write(final Map<String, String> keptUpTo) {
        final Map<String, Long> deleted = new TreeMap<>();
        planned.forEach(deletes -> deleted.merge(deletes.suffix(), deletes.write(keptUpTo), Long::sum));
        deleted.values().removeIf(count -> count == 0);
        return deleted;
    }
}
