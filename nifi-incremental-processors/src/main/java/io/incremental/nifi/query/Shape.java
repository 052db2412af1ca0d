package io.incremental.nifi.query;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way in which a query makes rows: the tables that matter, how they are linked, and the columns. A query has a
 * shape for each branch of a UNION, and two for a FULL JOIN.
 */
record Shape(List<Occurrence> tables, List<Link> links, List<Field> fields) {
    static final Shape EMPTY = new Shape(List.of(), List.of(), List.of());

    /**
     * A column of a query, or of an item of its FROM clause.
     *
     * @param owner the name of that item; empty if there is none
     * @param name empty if the warehouse makes one up
     * @param term null if the value does not come from one row of one table
     * @param merged whether USING has put another column in its place, so that it must be named with its owner
     */
    record Field(String owner, String name, @Nullable Term term, boolean merged) {
        Field(final String name, final @Nullable Term term) {
            this("", name, term, false);
        }

        Field map(final UnaryOperator<Term> change) {
            return new Field(owner, name, term == null ? null : change.apply(term), merged);
        }
    }

    Shape with(final List<Field> others) {
        return new Shape(tables, links, others);
    }

    Shape map(final UnaryOperator<Term> change) {
        return with(fields.stream().map(field -> field.map(change)).toList());
    }

    Shape linked(final List<Link> more) {
        return new Shape(tables, concat(links, more), fields);
    }

    /** With the tables and links of another that decides about these rows, but gives them no column. */
    Shape under(final Shape other) {
        return new Shape(concat(tables, other.tables), concat(links, other.links), fields);
    }

    Shape beside(final Shape other) {
        return under(other).with(concat(fields, other.fields));
    }

    boolean has(final Occurrence table) {
        return tables.contains(table);
    }

    private static <T> List<T> concat(final List<T> first, final List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
