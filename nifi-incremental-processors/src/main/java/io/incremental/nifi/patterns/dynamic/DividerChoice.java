package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Analysis;
import io.incremental.nifi.query.Divider;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The column by which a table is divided.
 *
 * @param settled whether the table was large enough for the choice to last
 */
record DividerChoice(Divider divider, boolean settled) {
    private static final int SAMPLE_ROWS = 10_000;
    private static final int SETTLED_ROWS = 1000;

    /** A more promising column wins, unless its parts are this many times as large as the smallest. */
    private static final int TOLERANCE = 20;

    /** The longest text that is sure to fit in an index entry. */
    private static final int INDEXED_LENGTH = 600;

    static Optional<DividerChoice> remembered(final Analysis analysis, final QueryProgress progress) {
        return analysis.dividers().stream()
                .filter(divider -> progress.settled() && divider.column().name().equals(progress.divider()))
                .findFirst()
                .map(divider -> new DividerChoice(divider, true));
    }

    /** Chooses by a sample of the table's rows, and indexes the column once the choice is settled. */
    static Optional<DividerChoice> make(
            final Warehouse warehouse, final Relation table, final Analysis analysis, final QueryProgress before) {
        final List<Divider> dividers = analysis.dividers();
        if (dividers.isEmpty()) {
            if (before.settled()) {
                dropIndex(warehouse, table);
            }
            return Optional.empty();
        }
        final String counts = dividers.stream()
                .map(divider -> "COUNT(DISTINCT %s)".formatted(divider.column()))
                .collect(Collectors.joining(", "));
        final String query =
                "SELECT %s, COUNT(*) FROM (SELECT * FROM %s LIMIT %d) AS sampled".formatted(counts, table, SAMPLE_ROWS);
        final Row sample =
                warehouse.executor().read(new Stage("Sample Rows", query)).getFirst();
        final long most = IntStream.range(0, dividers.size())
                .mapToLong(sample::number)
                .max()
                .orElseThrow();
        final Divider divider = dividers.get(IntStream.range(0, dividers.size())
                .filter(index -> sample.number(index) * TOLERANCE >= most)
                .findFirst()
                .orElseThrow());
        final DividerChoice choice = new DividerChoice(divider, sample.number(dividers.size()) >= SETTLED_ROWS);
        if (before.settled()
                && !(choice.settled()
                        && before.divider().equals(divider.column().name()))) {
            dropIndex(warehouse, table);
        }
        if (choice.settled()) {
            choice.createIndex(warehouse, table);
        }
        return Optional.of(choice);
    }

    static void dropIndex(final Warehouse warehouse, final Relation table) {
        if (warehouse.offers("refresh/drop-index")) {
            final Relation index = new Relation(List.of(table.identity().getFirst(), indexName(warehouse, table)));
            warehouse.write("Drop Index", "refresh/drop-index", Map.of("index", index));
        }
    }

    private void createIndex(final Warehouse warehouse, final Relation table) {
        final Column column = divider.column();
        final boolean fits = warehouse
                .types()
                .parse(column.type())
                .filter(type -> type.family() == Family.TEXT
                        ? type.size() > 0 && type.size() <= INDEXED_LENGTH
                        : type.family() != Family.BINARY)
                .isPresent();
        if (warehouse.offers("index/create") && (fits || divider.isIndexed())) {
            final String index = Syntax.quote(indexName(warehouse, table));
            warehouse.write(
                    "Create Index",
                    "index/create",
                    Map.of("index", index, "table", table, "columns", column, "filter", ""));
            warehouse.write("Update Statistics", "index/analyze", Map.of("table", table, "columns", column));
        }
    }

    private static String indexName(final Warehouse warehouse, final Relation table) {
        return table.derived(warehouse.syntax(), "IX_REFRESH").name();
    }
}
