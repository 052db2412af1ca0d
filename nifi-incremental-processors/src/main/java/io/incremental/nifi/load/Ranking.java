package io.incremental.nifi.load;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Newest per key. Merges, histories, hybrid views and dynamic tables all pick a key's winning row with this SQL.
 *
 * @param partition the expressions that are equal in the rows that compete
 * @param order the sort order, with the winner first
 */
public record Ranking(String partition, String order) {
    /**
     * The ordering rule, for rows that have INCR_DELETED. The highest version wins, and a NULL one loses. At equal
     * versions a delete wins; after that the values decide, in their order, so that the choice repeats.
     */
    public static Ranking newest(final Columns key, final Versions versions, final Columns values) {
        final Stream<String> ties = values.without(versions.columns()).list().stream()
                .map(column -> versions.expressions().comparable(column, column.toString()));
        return highest(
                key.toString(),
                Stream.of(versions.columns().list().stream().map(Column::toString), Stream.of("INCR_DELETED"), ties)
                        .flatMap(Function.identity()));
    }

    static Ranking highest(final String partition, final Stream<String> values) {
        return new Ranking(
                partition, values.map(value -> value + " DESC NULLS LAST").collect(Collectors.joining(", ")));
    }

    /** The same order, but any row that is not a delete beats the deletes. */
    public Ranking liveFirst() {
        return new Ranking(partition, "INCR_DELETED, " + order);
    }

    /** A row's place among those of its key, where the winner's is 1. */
    public String rank() {
        return over("ROW_NUMBER()");
    }

    /** The winner's value of the column, on each row of its key. */
    public String winning(final Column column) {
        return over("FIRST_VALUE(" + column + ")");
    }

    private String over(final String function) {
        return "%s OVER (PARTITION BY %s ORDER BY %s)".formatted(function, partition, order);
    }
}
