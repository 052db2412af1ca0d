package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Kind;
import java.util.Map;

/**
 * Tells from DuckDB's statistics that rows were added to a log and deleted again between two comparisons. It may find
 * too few, because a checkpoint can erase every trace of them.
 */
record PurgedRows(Warehouse warehouse, Subject subject) {
    /** The source's size, and the sum of its estimates of distinct values. Both include a commit that is under way. */
    private record Statistics(long size, long tally) {}

    /**
     * Fails if there were such rows, or warns and forgets them if that is accepted. Call it outside a transaction.
     *
     * @param sameColumns whether the rows were seen with the columns that the source has now
     */
    void requireNone(final boolean sameColumns, final boolean accepted) {
        final Statistics statistics = read();
        if (count(statistics, sameColumns) == 0) {
            return;
        }
        // The rows may belong to a commit that is under way. A commit of our own has to wait for that one.
        warehouse.inTransaction(() -> raiseSize("Await Commits", 0));
        final long missed = count(statistics, sameColumns);
        if (missed == 0) {
            return;
        }
        final String text = Plural.format(
                missed,
                "At least %d {row was|rows were} added to %s and deleted again before a merge saw {it|them}.",
                missed,
                subject.source());
        if (!accepted) {
            throw new Failure(
                    ErrorCode.STREAM_BROKEN,
                    text,
                    "Purge only rows that were merged, or set Use Triggers On DuckDB. If rows are updated in the"
                            + " source, set Stream Type to Standard. To go on without these rows, set On Broken Stream"
                            + " to Re-Read Source.");
        }
        warehouse.warn(text);
        warehouse.inTransaction(() -> {
            seen().record(SeenRows.Fact.TALLY, read().tally());
            return raiseSize("Forget Missed Rows", missed);
        });
    }

    /** Takes the source's present state as the one to compare with. */
    void recordStart() {
        record(read(), 0);
    }

    /** The same during a merge. Rows may have come and gone since the run checked, and the next run must find those. */
    void recordTake() {
        final Statistics statistics = read();
        record(statistics, count(statistics, true));
    }

    private void record(final Statistics statistics, final long unexplained) {
        seen().record(SeenRows.Fact.SIZE, Math.max(0, statistics.size() - unexplained));
        seen().record(SeenRows.Fact.TALLY, statistics.tally());
        seen().recordEnd();
    }

    private Statistics read() {
        final Map<String, ?> model = Map.of(
                "entry", entry(),
                "source", subject.source(),
                "columns", subject.columns().list());
        return warehouse.readBack("Read Statistics", "compare/statistics", model).stream()
                .map(row -> new Statistics(row.number(0), row.number(1)))
                .findFirst()
                .orElse(new Statistics(0, 0));
    }

    /** The number of added rows that the statistics show and this transaction cannot see. */
    private long count(final Statistics statistics, final boolean sameColumns) {
        if (warehouse.expressions().rowAddress(subject.columns()).isEmpty()) {
            return 0;
        }
        final long tally = sameColumns ? statistics.tally() : 0;
        // Counting the new rows exactly takes a comparison, so that is done only if the cheap count finds something.
        if (count(statistics.size(), tally, "0") == 0) {
            return 0;
        }
        final String unseen = sameColumns
                ? "(\n%s\n)".formatted(seen().changes(subject.columns()))
                : subject.source().toString();
        return count(statistics.size(), tally, "(SELECT COUNT(*) FROM %s)".formatted(unseen));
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

    private long raiseSize(final String stage, final long rows) {
        final Map<String, ?> model = Map.of(
                "table", seen().name(),
                "assignments", "INCR_HASH = INCR_HASH + " + rows,
                "filter", SeenRows.Fact.SIZE.filter());
        return warehouse.write(stage, "table/update", model);
    }

    /** The source's row in the catalog, as SQL that can follow FROM. */
    private String entry() {
        final Catalog.Lookup source = new Catalog(warehouse, Lineage.NONE).lookup(0, subject.source());
        return warehouse.render("compare/entry", Map.of("source", source));
    }

    private SeenRows seen() {
        return new SeenRows(warehouse, subject);
    }
}
