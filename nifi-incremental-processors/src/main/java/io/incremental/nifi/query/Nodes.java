package io.incremental.nifi.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.AnyType;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.JsonExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.expression.WindowOffset;
import net.sf.jsqlparser.expression.WindowRange;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.FunctionAllColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Takes parsed expressions apart. A kind of node that is not listed here makes the query a full refresh. */
final class Nodes {
    private static final Pattern INNERMOST = Pattern.compile("\\([^()]*\\)|\\bCASE\\b(?:(?!\\bCASE\\b).)*?\\bEND\\b");

    /** A test of some values against the rows of a subquery, by IN or by = ANY. */
    record Membership(List<Expression> values, Select subquery, boolean negated) {}

    private Nodes() {}

    static Expression bare(final Expression node) {
        return node instanceof ParenthesedExpressionList<?> list && list.size() == 1 ? bare(list.getFirst()) : node;
    }

    static List<Expression> listed(final @Nullable Object node) {
        if (node instanceof Collection<?> list) {
            return list.stream().flatMap(item -> listed(item).stream()).toList();
        }
        if (node instanceof OrderByElement order) {
            return List.of(order.getExpression());
        }
        return node == null ? List.of() : List.of((Expression) node);
    }

    static List<Expression> all(final @Nullable Object... nodes) {
        return listed(Arrays.asList(nodes));
    }

    /**
     * The conditions that must all hold. JSqlParser takes everything after IN for its right side, so that part of its
     * tree is put right, and an OR is looked for in the text.
     */
    static List<Expression> conjuncts(final Expression condition) {
        final Expression node = bare(condition);
        return hasOr(node) ? List.of(node) : split(node);
    }

    static Optional<Membership> membership(final Expression node) {
        if (node instanceof InExpression in && firstOperand(in.getRightExpression()) instanceof Select subquery) {
            // What follows the subquery may be an OR, so such a test need not hold.
            final boolean alone = in.getRightExpression() instanceof Select;
            return Optional.of(new Membership(listed(in.getLeftExpression()), subquery, in.isNot() || !alone));
        }
        if (node instanceof EqualsTo equal
                && equal.getRightExpression() instanceof AnyComparisonExpression any
                && any.getAnyType() != AnyType.ALL) {
            return Optional.of(new Membership(listed(equal.getLeftExpression()), any.getSelect(), false));
        }
        return Optional.empty();
    }

    /** The expressions directly inside a node. A subquery has none. */
    static List<Expression> children(final Expression node) {
        return switch (node) {
            case Select subquery -> List.of();
            case Column column -> all(column.getArrayConstructor());
            case ExpressionList<?> list -> listed(list);
            case LikeExpression like -> all(like.getLeftExpression(), like.getRightExpression(), like.getEscape());
            case BinaryExpression binary -> all(binary.getLeftExpression(), binary.getRightExpression());
            case InExpression in -> all(in.getLeftExpression(), in.getRightExpression());
            case Between range ->
                all(range.getLeftExpression(), range.getBetweenExpressionStart(), range.getBetweenExpressionEnd());
            case NotExpression not -> all(not.getExpression());
            case SignedExpression signed -> all(signed.getExpression());
            case IsNullExpression test -> all(test.getLeftExpression());
            case IsBooleanExpression test -> all(test.getLeftExpression());
            case ExistsExpression exists -> all(exists.getRightExpression());
            case AnyComparisonExpression any -> all(any.getSelect());
            case CaseExpression choice ->
                all(choice.getSwitchExpression(), choice.getWhenClauses(), choice.getElseExpression());
            case WhenClause when -> all(when.getWhenExpression(), when.getThenExpression());
            case CastExpression cast -> all(cast.getLeftExpression());
            case ExtractExpression extract -> all(extract.getExpression());
            case IntervalExpression interval -> all(interval.getExpression());
            case TrimFunction trim -> all(trim.getExpression(), trim.getFromExpression());
            case TimezoneExpression zoned -> all(zoned.getLeftExpression(), zoned.getTimezoneExpressions());
            case ArrayConstructor array -> all(array.getExpressions());
            case JsonExpression json ->
                all(
                        json.getExpression(),
                        json.getIdentList().stream().map(Map.Entry::getKey).toList());
            case Function call -> arguments(call);
            case AnalyticExpression call -> arguments(call);
            case TimeKeyExpression clock -> throw NotIncremental.varies(clock);
            default -> {
                if (!isLiteral(node) && !isStar(node) && !(node instanceof AllValue)) {
                    throw NotIncremental.uses(node);
                }
                yield List.of();
            }
        };
    }

    static List<Expression> parts(final WindowDefinition window) {
        final WindowElement frame = window.getWindowElement();
        final WindowRange range = frame == null ? null : frame.getRange();
        final Stream<WindowOffset> bounds = range == null
                ? Stream.ofNullable(frame).map(WindowElement::getOffset)
                : Stream.of(range.getStart(), range.getEnd());
        return all(
                window.getPartitionExpressionList(),
                window.getOrderByElements(),
                bounds.filter(Objects::nonNull)
                        .flatMap(bound -> Stream.ofNullable(bound.getExpression()))
                        .toList());
    }

    static boolean isLiteral(final Expression node) {
        return node instanceof LongValue
                || node instanceof DoubleValue
                || node instanceof StringValue
                || node instanceof BooleanValue
                || node instanceof NullValue
                || node instanceof DateTimeLiteralExpression;
    }

    /** Not with EXCLUDE or REPLACE. */
    static boolean isStar(final Expression node) {
        return node instanceof AllColumns stars
                && !(node instanceof FunctionAllColumns)
                && all(stars.getExceptColumns()).isEmpty()
                && (stars.getReplaceExpressions() == null
                        || stars.getReplaceExpressions().isEmpty());
    }

    static String functionName(final String typed) {
        return typed.replaceFirst(".*[. ]", "").replace("\"", "").toLowerCase(Locale.ROOT);
    }

    private static List<Expression> arguments(final Function call) {
        if (Stream.of(call.getKeep(), call.getHavingClause(), call.getLimit(), call.getAttribute())
                .anyMatch(Objects::nonNull)) {
            throw NotIncremental.uses(call);
        }
        return all(call.getParameters(), call.getNamedParameters(), call.getOrderByElements());
    }

    private static List<Expression> arguments(final AnalyticExpression call) {
        if (Stream.of(call.getKeep(), call.getHavingClause(), call.getLimit()).anyMatch(Objects::nonNull)) {
            throw NotIncremental.uses(call);
        }
        return all(
                call.getExpression(),
                call.getOffset(),
                call.getDefaultValue(),
                call.getFilterExpression(),
                call.getFuncOrderBy(),
                parts(call.getWindowDefinition()));
    }

    private static List<Expression> split(final Expression node) {
        final List<Expression> parts = new ArrayList<>();
        if (node instanceof AndExpression both) {
            parts.addAll(conjuncts(both.getLeftExpression()));
            parts.addAll(conjuncts(both.getRightExpression()));
        } else if (node instanceof NotExpression not && not.getExpression() instanceof InExpression in) {
            parts.addAll(split(in));
            parts.set(0, new NotExpression(parts.getFirst()));
        } else if (node instanceof InExpression in && in.getRightExpression() instanceof AndExpression rest) {
            parts.addAll(split(new InExpression(in.getLeftExpression(), rest.getLeftExpression()).withNot(in.isNot())));
            parts.addAll(conjuncts(rest.getRightExpression()));
        } else {
            parts.add(node);
        }
        return parts;
    }

    private static Expression firstOperand(final Expression node) {
        return node instanceof AndExpression || node instanceof OrExpression
                ? firstOperand(((BinaryExpression) node).getLeftExpression())
                : node;
    }

    private static boolean hasOr(final Expression node) {
        String text = Parsing.withoutQuoted(node.toString());
        while (INNERMOST.matcher(text).find()) {
            text = INNERMOST.matcher(text).replaceAll(" ");
        }
        return Pattern.compile("\\bX?OR\\b").matcher(text).find();
    }
}
