package io.incremental.nifi.query;

import io.incremental.nifi.sql.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Concat;
import net.sf.jsqlparser.expression.operators.arithmetic.Division;
import net.sf.jsqlparser.expression.operators.arithmetic.Modulo;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import org.jspecify.annotations.Nullable;

/** Finds the term that an expression stands for, if it is one. */
record Terms(Schema schema, Scope scope) {
    /** The nodes that JSqlParser prints as they were typed. */
    private static final List<Class<? extends Expression>> PLAIN = List.of(
            Addition.class,
            Subtraction.class,
            Multiplication.class,
            Division.class,
            Modulo.class,
            Concat.class,
            ComparisonOperator.class,
            AndExpression.class,
            OrExpression.class,
            NotExpression.class,
            IsNullExpression.class,
            SignedExpression.class,
            CaseExpression.class,
            WhenClause.class,
            CastExpression.class,
            ExtractExpression.class,
            IntervalExpression.class,
            TrimFunction.class,
            TimezoneExpression.class,
            ParenthesedExpressionList.class);

    @Nullable
    Term of(final Expression expression) {
        final Expression node = Nodes.bare(expression);
        if (node instanceof Column column) {
            return scope.resolve(column);
        }
        final Term same = unchanged(node);
        return same == null ? computed(node) : same;
    }

    /** The link for a condition that two terms are equal. */
    Optional<Link> equality(final Expression condition) {
        return condition instanceof EqualsTo equal
                ? Link.of(of(equal.getLeftExpression()), of(equal.getRightExpression()), Link.Match.EQUAL)
                : Optional.empty();
    }

    /** Sees through the casts to text that PostgreSQL adds to a view, and the COALESCE of an outer join's keys. */
    private @Nullable Term unchanged(final Expression node) {
        if (node instanceof CastExpression cast
                && cast.getColDataType().toString().equalsIgnoreCase("text")) {
            final Term term = of(cast.getLeftExpression());
            return term != null && term.type().kind() == Kind.TEXT && !Term.isPadded(term.type()) ? term : null;
        }
        if (node instanceof Function call
                && Nodes.functionName(call.getName()).equals("coalesce")
                && Nodes.children(call).size() == 2) {
            return either(
                    of(Nodes.children(call).getFirst()), of(Nodes.children(call).getLast()));
        }
        return null;
    }

    private @Nullable Term either(final @Nullable Term first, final @Nullable Term second) {
        if (first == null || second == null || !Term.alike(first.type(), second.type())) {
            return null;
        }
        if (second.at() == null || decides(first, second)) {
            return first.with(Term.Trait.SEALED);
        }
        return first.at() == null || decides(second, first) ? second.with(Term.Trait.SEALED) : null;
    }

    /** Whether the other is either equal to the term or the NULL of an outer join. */
    private boolean decides(final Term term, final Term other) {
        return scope.shape().links().stream()
                .anyMatch(link -> link.intoPadded()
                        && link.from().sameAs(term)
                        && link.to().sameAs(other));
    }

    private @Nullable Term computed(final Expression node) {
        final List<Column> columns = new ArrayList<>();
        if (!collect(node, columns) || columns.isEmpty()) {
            return null;
        }
        final List<Term> terms = new ArrayList<>();
        for (final Column column : columns) {
            final Term term = scope.resolve(column);
            if (term == null || term.at() == null || term.is(Term.Trait.PADDED) || term.is(Term.Trait.SEALED)) {
                return null;
            }
            terms.add(term);
        }
        final Occurrence at = Objects.requireNonNull(terms.getFirst().at());
        if (!terms.stream().allMatch(term -> at.equals(term.at()))) {
            return null;
        }
        final String sql = "(" + printed(node, columns, terms) + ")";
        return schema.typeOf(at.table(), sql)
                .map(type -> new Term(
                        at,
                        sql,
                        terms.stream().flatMap(term -> term.reads().stream()).collect(Collectors.toSet()),
                        type,
                        terms.stream().flatMap(term -> term.traits().stream()).collect(Collectors.toSet())))
                .orElse(null);
    }

    private static boolean collect(final Expression node, final List<Column> columns) {
        if (node instanceof Column column) {
            return columns.add(column);
        }
        // On DuckDB, what stands before a function's name may be its first argument.
        final boolean plain = node instanceof Function call
                ? !call.getName().contains(".") && Functions.isScalar(Nodes.functionName(call.getName()))
                : Nodes.isLiteral(node) || PLAIN.stream().anyMatch(type -> type.isInstance(node));
        return plain && Nodes.children(node).stream().allMatch(child -> collect(child, columns));
    }

    /** Prints the tree with the terms in place of its columns, and leaves it as it was. */
    private static String printed(final Expression node, final List<Column> columns, final List<Term> terms) {
        final List<Runnable> undo = new ArrayList<>();
        for (int index = 0; index < columns.size(); index++) {
            final Column column = columns.get(index);
            final Table table = column.getTable();
            final String name = column.getColumnName();
            undo.add(() -> column.withColumnName(name).setTable(table));
            column.withColumnName("(" + terms.get(index).sql() + ")").setTable(null);
        }
        final String sql = node.toString();
        undo.forEach(Runnable::run);
        return sql;
    }
}
