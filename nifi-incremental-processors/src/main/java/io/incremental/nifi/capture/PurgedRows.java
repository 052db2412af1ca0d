package io.incremental.nifi.capture;

import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Map;

/**
 * Tells from DuckDB's statistics that a log had rows which no comparison saw. It may find too few: a checkpoint can
 * erase every trace of them.
 */
record PurgedRows(Warehouse warehouse, Subject subject) {
    /** The source's size and its tally of distinct values. Both include a commit that is under way. */
    record Statistics(long size, long tally) {}

    Statistics read() {
        final String size = warehouse.render("compare/size", Map.of("entry", entry()));
        final String tally = warehouse.render(
                "compare/tally",
                Map.of(
                        "source", subject.source(),
                        "statistics", subject.columns().join(", ", "CAST(stats(sample.%s) AS VARCHAR)"::formatted)));
        return warehouse
                .readBack("Read Statistics", "compare/statistics", Map.of("size", size, "tally", tally))
                .stream()
                .map(row -> new Statistics(row.number(0), row.number(1)))
                .findFirst()
                .orElse(new Statistics(0, 0));
    }

    /**
     * Call it outside a transaction.
     *
     * @param sameColumns whether the rows were seen with the columns that the source has now
     */
    long countCommitted(final boolean sameColumns) {
        final Statistics statistics = read();
        if (count(statistics, sameColumns) == 0) {
            return 0;
        }
        // Another commit has to wait for one that is under way.
        raiseSize("Await Commits", 0);
        return count(statistics, sameColumns);
    }

    /** It includes rows that the transaction cannot see yet. */
    long count(final Statistics statistics, final boolean sameColumns) {
        if (warehouse.dialect().expressions().rowAddress(subject.columns()).isEmpty()) {
            return 0;
        }
        final long tally = sameColumns ? statistics.tally() : 0;
        if (count(statistics.size(), tally, "0") == 0) {
            return 0;
        }
        final String unseen = sameColumns
                ? "(\n%s\n)".formatted(seen().changes(subject.columns(), seen().changedBlocks(subject.columns())))
                : subject.source().toString();
        return count(statistics.size(), tally, "(SELECT COUNT(*) FROM %s)".formatted(unseen));
    }

    /** Goes on without these rows. */
    void forget(final long rows) {
        raiseSize("Forget Missed Rows", rows);
        warehouse.inTransaction(() -> {
            final long tally = read().tally();
            seen().record(SeenRows.Fact.TALLY, String.valueOf(tally));
            return tally;
        });
    }

    /** @param unexplained how many of the counted rows the next comparison must still account for */
    void record(final Statistics statistics, final long unexplained) {
        seen().record(SeenRows.Fact.SIZE, String.valueOf(Math.max(0, statistics.size() - unexplained)));
        seen().record(SeenRows.Fact.TALLY, String.valueOf(statistics.tally()));
        seen().recordEnd();
    }

    private long count(final long size, final long tally, final String unseen) {
        final boolean nested = subject.columns().list().stream()
                .anyMatch(column ->
                        column.kind() == Kind.ORDERED && !column.type().matches("BOOLEAN|UUID|TIME|BLOB"));
        final Map<String, ?> model = Map.of(
                "size", size,
                "tally", tally,
                "oldSize", seen().fact(SeenRows.Fact.SIZE),
                "oldTally", seen().fact(SeenRows.Fact.TALLY),
                "oldEnd", seen().fact(SeenRows.Fact.END),
                "unseen", unseen,
                "seen", seen().name(),
                "source", subject.source(),
                "entry", entry(),
                "nested", nested);
        return warehouse.readBack("Count Missed Rows", "compare/missed", model).stream()
                .mapToLong(row -> row.number(0))
                .sum();
    }

    private void raiseSize(final String stage, final long rows) {
        final Map<String, ?> model = Map.of(
                "table", seen().name(),
                "assignments", "INCR_HASH = INCR_HASH + " + rows,
                "filter", "INCR_FACT = '%s'".formatted(SeenRows.Fact.SIZE));
        warehouse.inTransaction(() -> warehouse.write(stage, "table/update", model));
    }

    /** The source's row in the catalog, as SQL that can follow FROM. */
    private String entry() {
        final List<String> parts = subject.source().parts().reversed();
        return warehouse.render(
                "compare/entry",
                Map.of(
                        "name", warehouse.literal(parts.getFirst()),
                        "schema", warehouse.literal(parts.size() > 1 ? parts.get(1) : null),
                        "database", warehouse.literal(parts.size() > 2 ? parts.get(2) : null)));
    }

    private SeenRows seen() {
        return new SeenRows(warehouse, subject);
    }
}
