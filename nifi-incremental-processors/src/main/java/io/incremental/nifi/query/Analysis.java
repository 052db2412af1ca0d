package io.incremental.nifi.query;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a query's result can be kept up to date.
 *
 * @param sources the tables that it reads, also through views
 * @param dividers the columns by which it can be divided, the most promising first; there may be none if it has totals
 */
public record Analysis(Schema schema, List<Relation> sources, List<Divider> dividers, Optional<Totals> totals) {
    /** Each one adds a column to a capture. */
    private static final int MAX_DIVIDERS = 6;

    /**
     * Analyses a query that the warehouse has accepted.
     *
     * @param columns the result's columns
     * @throws NotIncremental if the query must be computed whole
     */
    public static Analysis of(final Schema schema, final String sql, final List<Column> columns) {
        final List<Shape> shapes = trace(schema, sql);
        schema.requireSteadyFunctions();
        final List<Shape.Field> fields = shapes.getFirst().fields();
        if (fields.size() != columns.size()) {
            throw new NotIncremental("the columns of its query could not be traced to its tables");
        }
        final List<Relation> sources = shapes.stream()
                .flatMap(shape -> shape.tables().stream())
                .map(Occurrence::table)
                .distinct()
                .toList();
        final List<Divider> all = IntStream.range(0, fields.size())
                .mapToObj(position -> Divider.of(schema, columns.get(position), shapes, position))
                .flatMap(Optional::stream)
                .sorted(Comparator.<Divider>comparingInt(
                                divider -> divider.unbounded().size())
                        .thenComparing(Divider::isPadded)
                        .thenComparing(divider -> !divider.isIndexed()))
                .toList();
        final Optional<Totals> totals = sources.size() == 1 && schema.keepsTotals()
                ? TotalsReader.read(
                        schema,
                        sources.getFirst(),
                        sql,
                        columns.stream().map(Column::toString).toList())
                : Optional.empty();
        if (all.isEmpty() && totals.isEmpty()) {
            throw new NotIncremental("no column of its query tells which rows a change can touch: select a key, or a"
                    + " column of GROUP BY or PARTITION BY");
        }
        sources.forEach(schema::requireCapturable);
        return new Analysis(
                schema,
                sources,
                all.stream()
                        .filter(divider -> divider.unbounded().size()
                                == all.getFirst().unbounded().size())
                        .limit(MAX_DIVIDERS)
                        .toList(),
                totals);
    }

    /** The columns of a source whose old and new values are needed, whichever divider is used. */
    public Columns needed(final Relation source) {
        final Set<String> names = dividers.stream()
                .flatMap(divider -> divider.routes().stream())
                .flatMap(Route::terms)
                .filter(term -> term.at() != null && term.at().table().equals(source))
                .flatMap(term -> term.reads().stream())
                .collect(Collectors.toSet());
        return schema.columnsOf(source)
                .filter(column -> names.contains(column.name())
                        || totals.filter(kept -> kept.read().has(column)).isPresent());
    }

    /** The columns of a source that the query may read. A change to any other cannot touch its rows. */
    public Columns read(final Relation source) {
        return schema.columnsOf(source).filter(schema.mentions()::mayRead);
    }

    /** The warehouse has accepted the query, so what is not understood here must not fail the run. */
    static List<Shape> trace(final Schema schema, final String sql) {
        try {
            return Tracer.trace(schema, sql);
        } catch (final Failure | ClassCastException | IndexOutOfBoundsException e) {
            throw new NotIncremental("its query has a name or a clause that could not be traced");
        }
    }
}
