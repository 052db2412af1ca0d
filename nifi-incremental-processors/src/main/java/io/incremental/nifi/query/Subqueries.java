package io.incremental.nifi.query;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Checks every node of some expressions, and adds the tables of their subqueries to a shape. */
final class Subqueries {
    private final Tracer tracer;
    private final Terms terms;
    private List<Shape> shapes;

    private Subqueries(final Tracer tracer, final Shape shape, final List<String> aliases) {
        this.tracer = tracer;
        this.terms = tracer.terms(shape, aliases);
        this.shapes = List.of(shape);
    }

    static List<Shape> scan(
            final Tracer tracer, final Shape shape, final List<String> aliases, final List<Expression> nodes) {
        final Subqueries found = new Subqueries(tracer, shape, aliases);
        nodes.forEach(node -> found.visit(node, false, null));
        return found.shapes;
    }

    /** The same for conditions that must all hold, where a result of NULL is as good as FALSE. */
    static List<Shape> scanConditions(
            final Tracer tracer, final Shape shape, final List<String> aliases, final List<Expression> conditions) {
        final Subqueries found = new Subqueries(tracer, shape, aliases);
        conditions.forEach(node -> found.visit(node, true, null));
        return found.shapes;
    }

    /** @param test the nearest IN around the node, whose subquery the node may be */
    private void visit(final Expression node, final boolean required, final @Nullable Test test) {
        switch (node) {
            case Select subquery ->
                add(subquery, test != null && test.subquery().equals(subquery) ? test : null);
            case Column column -> {
                tracer.schema().mentions().noteColumn(column.getColumnName());
                terms.scope().resolve(column);
            }
            case AllColumns star -> tracer.schema().mentions().noteStar();
            case Function call
            when call.toString().equalsIgnoreCase("COUNT(*)") -> {
                tracer.schema().noteCall("count");
                return;
            }
            case Function call -> tracer.schema().noteCall(call.getName());
            case AnalyticExpression call -> tracer.schema().noteCall(call.getName());
            case StringValue text when Functions.isMovingTime(text.getValue()) -> throw NotIncremental.varies(text);
            case DateTimeLiteralExpression time
            when Functions.isMovingTime(time.getValue().replace("'", "")) -> throw NotIncremental.varies(time);
            default -> {}
        }
        final Test nearest = Nodes.membership(node)
                .map(in -> new Test(
                        in.values(),
                        in.subquery(),
                        required && !in.negated() ? Link.Match.EQUAL : Link.Match.EQUAL_OR_UNKNOWN))
                .orElse(test);
        Nodes.children(node).forEach(child -> visit(child, false, nearest));
    }

    private record Test(List<Expression> values, Select subquery, Link.Match match) {}

    private void add(final Select subquery, final @Nullable Test test) {
        final List<Shape> inner = tracer.inside(terms.scope()).select(subquery).stream()
                .map(shape -> test == null ? shape : shape.linked(links(shape, test)))
                .toList();
        shapes = Tracer.limited(shapes.stream().flatMap(shape -> inner.stream().map(shape::under)));
    }

    private List<Link> links(final Shape inner, final Test test) {
        if (inner.fields().size() != test.values().size()) {
            return List.of();
        }
        return IntStream.range(0, inner.fields().size())
                .mapToObj(index -> Link.of(
                        inner.fields().get(index).term(), terms.of(test.values().get(index)), test.match()))
                .flatMap(Optional::stream)
                .filter(link -> inner.has(link.start()))
                .toList();
    }
}
