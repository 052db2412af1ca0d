package io.incremental.nifi.query;

import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A query over one table, as totals to which a change can be added without reading the rest of its group.
 *
 * @param read the columns that the filter, the keys and the measures read
 * @param keys divide the rows at least as finely as the query's groups, which come first
 * @param measures aggregates whose parts add up; the first counts the rows
 */
public record Totals(
        Relation source, Columns read, String filter, List<String> keys, List<String> measures, Result result) {
    /** Totals are kept where the warehouse has this template. */
    public static final String TEMPLATE = "refresh/totals";

    static final String ROWS = "COUNT(*)";

    /**
     * The query's select list and HAVING, over the totals.
     *
     * @param groups how many of the keys it groups by
     */
    public record Result(List<String> values, int groups, String having) {}

    /** The name of a key's column among the totals. */
    static String key(final int position) {
        return "INCR_KEY_" + position;
    }

    static String measure(final int position) {
        return "INCR_TOTAL_" + position;
    }

    /** The query that gives the result's rows from a table of the totals. */
    public String resultOf(final Relation totals) {
        final String groups =
                IntStream.range(0, result.groups()).mapToObj(Totals::key).collect(Collectors.joining(", "));
        return "SELECT %s\nFROM %s".formatted(String.join(", ", result.values()), totals)
                + (groups.isEmpty() ? "" : "\nGROUP BY " + groups)
                + (result.having().isEmpty() ? "" : "\nHAVING " + result.having());
    }
}
