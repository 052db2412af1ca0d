package io.incremental.nifi.query;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A column by whose values a result can be divided, so that only the parts that changes touch are computed again. */
public final class Divider {
    private final Column column;
    private final List<Route> routes = new ArrayList<>();
    private final Set<Relation> unbounded = new LinkedHashSet<>();
    private final List<Term> terms = new ArrayList<>();
    private final boolean indexed;

    private Divider(final Schema schema, final Column column, final List<Shape> shapes, final int position) {
        this.column = column;
        for (final Shape shape : shapes) {
            final Term key = Objects.requireNonNull(shape.fields().get(position).term());
            terms.add(key);
            for (final Occurrence start : shape.tables()) {
                Route.find(shape, start, key).ifPresentOrElse(routes::add, () -> unbounded.add(start.table()));
            }
        }
        routes.removeIf(route -> unbounded.contains(route.source()));
        indexed = terms.stream().allMatch(schema::isIndexed);
    }

    static Optional<Divider> of(
            final Schema schema, final Column column, final List<Shape> shapes, final int position) {
        final boolean usable = shapes.stream()
                .map(shape -> shape.fields().get(position))
                .allMatch(field -> field.term() != null
                        && !field.term().is(Term.Trait.SPLITS_WINDOW)
                        && Term.alike(field.term().type(), column));
        return usable
                ? Optional.of(new Divider(schema, column, shapes, position)).filter(found -> !found.routes.isEmpty())
                : Optional.empty();
    }

    public Column column() {
        return column;
    }

    /** The tables of which any change can touch any row. */
    public Set<Relation> unbounded() {
        return Collections.unmodifiableSet(unbounded);
    }

    /** Whether the column's values come from columns that have an index. */
    public boolean isIndexed() {
        return indexed;
    }

    /** Whether the warehouse is sure to use that index for a filter on the result, as it may not below a window. */
    public boolean isFoundByIndex() {
        return indexed
                && !isPadded()
                && routes.stream()
                        .flatMap(route -> route.steps().stream())
                        .noneMatch(step -> step.getFirst().match() == Link.Match.NOT_DISTINCT);
    }

    /** Whether one row of the result may stand for many rows of a source. */
    public boolean isGrouped() {
        return terms.stream().anyMatch(term -> term.is(Term.Trait.SEALED));
    }

    boolean isPadded() {
        return terms.stream().anyMatch(term -> term.is(Term.Trait.PADDED));
    }

    List<Route> routes() {
        return routes;
    }
}
