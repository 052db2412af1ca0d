package io.incremental.nifi.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import org.jspecify.annotations.Nullable;

/** Turns a FROM clause into shapes. */
record Joins(Tracer tracer) {
    /** Which side keeps its rows that have no partner. A FULL JOIN is LEFT and RIGHT_ALONE together. */
    private enum Kept {
        NEITHER,
        LEFT,
        RIGHT,
        RIGHT_ALONE
    }

    List<Shape> from(final @Nullable FromItem first, final @Nullable List<Join> joins) {
        // A comma binds less tightly than JOIN.
        List<Shape> before = List.of(Shape.EMPTY);
        List<Shape> current = first == null ? before : tracer.item(first);
        for (final Join join : Objects.requireNonNullElse(joins, List.<Join>of())) {
            final int conditions = join.getOnExpressions().size() + (using(join).isEmpty() ? 0 : 1);
            if (join.isNatural()
                    || join.isSemi()
                    || join.isApply()
                    || conditions != (join.isSimple() || join.isCross() ? 0 : 1)) {
                throw NotIncremental.uses(join);
            }
            final List<Shape> right =
                    besides(before.getFirst().beside(current.getFirst())).item(join.getFromItem());
            if (join.isSimple()) {
                before = cross(before, current);
                current = right;
            } else {
                current = Tracer.limited(current.stream()
                        .flatMap(left -> right.stream().flatMap(other -> joined(left, other, join))));
            }
        }
        return cross(before, current);
    }

    /** On DuckDB a subquery in FROM sees the items before it, whose names then hide those of the query around. */
    private Tracer besides(final Shape earlier) {
        if (tracer.outer() == null) {
            return tracer;
        }
        final Shape unknown = earlier.with(earlier.fields().stream()
                .map(field -> new Shape.Field(field.owner(), field.name(), null, field.merged()))
                .toList());
        return tracer.inside(new Scope(tracer.schema().syntax(), unknown, List.of(), tracer.outer()));
    }

    private static List<Shape> cross(final List<Shape> left, final List<Shape> right) {
        return Tracer.limited(left.stream().flatMap(shape -> right.stream().map(shape::beside)));
    }

    private Stream<Shape> joined(final Shape left, final Shape right, final Join join) {
        final Shape both = left.beside(right);
        final List<Expression> conditions = join.getOnExpressions().stream()
                .flatMap(on -> Nodes.conjuncts(on).stream())
                .toList();
        final List<Shape> scanned = Subqueries.scanConditions(tracer, both, List.of(), conditions);
        final Terms terms = tracer.terms(both, List.of());
        final List<Link> rightwards = Stream.concat(
                        conditions.stream().map(terms::equality),
                        using(join).stream()
                                .map(name -> Link.of(
                                        field(left, name).term(),
                                        field(right, name).term(),
                                        Link.Match.EQUAL)))
                .flatMap(Optional::stream)
                .flatMap(link -> Stream.of(link, link.reversed()))
                .filter(link -> left.has(link.start()) && right.has(link.end()))
                .toList();
        final List<Kept> sides = join.isFull()
                ? List.of(Kept.LEFT, Kept.RIGHT_ALONE)
                : List.of(join.isLeft() ? Kept.LEFT : join.isRight() ? Kept.RIGHT : Kept.NEITHER);
        return sides.stream().flatMap(kept -> {
            final List<Shape.Field> fields = fields(left, right, join, kept);
            final List<Link> links = links(rightwards, kept);
            return scanned.stream().map(shape -> shape.linked(links).with(fields));
        });
    }

    private List<Link> links(final List<Link> rightwards, final Kept kept) {
        final int number = kept == Kept.NEITHER ? 0 : tracer.nextNumber();
        final List<Link> links = new ArrayList<>();
        for (final Link link : rightwards) {
            links.add(link.inJoin(number, kept == Kept.LEFT));
            if (kept != Kept.RIGHT_ALONE) {
                links.add(link.reversed().inJoin(number, kept == Kept.RIGHT));
            }
        }
        return links;
    }

    private List<Shape.Field> fields(final Shape left, final Shape right, final Join join, final Kept kept) {
        final Shape first = switch (kept) {
            case NEITHER, LEFT -> left;
            case RIGHT -> left.map(term -> term.with(Term.Trait.PADDED));
            case RIGHT_ALONE -> left.map(Term::asNull);
        };
        final Shape second = kept == Kept.LEFT ? right.map(term -> term.with(Term.Trait.PADDED)) : right;
        final List<Shape.Field> fields = new ArrayList<>(first.beside(second).fields());
        final boolean inFront = !using(join).isEmpty() && tracer.schema().listsMergedColumnsFirst();
        for (final String name : using(join).reversed()) {
            final Shape.Field one = field(first, name);
            final Shape.Field other = field(second, name);
            final int place = inFront ? 0 : fields.indexOf(one);
            for (final Shape.Field hidden : List.of(one, other)) {
                fields.set(fields.indexOf(hidden), new Shape.Field(hidden.owner(), name, hidden.term(), true));
            }
            final boolean fromLeft = kept == Kept.NEITHER || kept == Kept.LEFT;
            fields.add(place, new Shape.Field(name, fromLeft ? merged(one, other) : merged(other, one)));
        }
        return fields;
    }

    private static @Nullable Term merged(final Shape.Field kept, final Shape.Field other) {
        final Term term = kept.term();
        final Term partner = other.term();
        return term != null && partner != null && Term.alike(term.type(), partner.type())
                ? term.with(Term.Trait.SEALED)
                : null;
    }

    private Shape.Field field(final Shape side, final String name) {
        return side.fields().stream()
                .filter(field -> !field.merged() && tracer.schema().syntax().sameName(field.name(), name))
                .findFirst()
                .orElseThrow(() -> NotIncremental.uses("USING (" + name + ")"));
    }

    private List<String> using(final Join join) {
        return join.getUsingColumns().stream()
                .map(column -> tracer.fold(column.getColumnName()))
                .toList();
    }
}
