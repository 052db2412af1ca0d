package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.math.BigDecimal;
import java.util.List;
import org.apache.velocity.context.InternalContextAdapter;
import org.apache.velocity.runtime.parser.node.ASTAddNode;
import org.apache.velocity.runtime.parser.node.ASTComparisonNode;
import org.apache.velocity.runtime.parser.node.ASTEQNode;
import org.apache.velocity.runtime.parser.node.ASTIntegerRange;
import org.apache.velocity.runtime.parser.node.ASTIntegerRange.IntegerRange;
import org.apache.velocity.runtime.parser.node.ASTMathNode;
import org.apache.velocity.runtime.parser.node.ASTNENode;
import org.apache.velocity.runtime.parser.node.Node;
import org.apache.velocity.runtime.parser.node.SimpleNode;
import org.apache.velocity.util.DuckType;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates one operator of a user's template: a comparison, arithmetic or a range. Velocity has no hook for these,
 * and its own versions read an object as the same text for {@code ==} and for {@code +}. Here {@code ==} must see a
 * parameter's content, while {@code +} must see only its placeholder.
 */
final class Operator extends SimpleNode {
    private static final int MAX_DIGITS = 1000;

    private final Node original;

    private Operator(final Node original) {
        super(original.getType());
        this.original = original;
    }

    static void replaceIn(final Node parent) {
        for (int index = 0; index < parent.jjtGetNumChildren(); index++) {
            final Node child = parent.jjtGetChild(index);
            replaceIn(child);
            if (child instanceof ASTComparisonNode
                    || child instanceof ASTMathNode
                    || child instanceof ASTIntegerRange) {
                parent.jjtAddChild(new Operator(child), index);
            }
        }
    }

    @Override
    public Object init(final InternalContextAdapter context, final Object data) {
        return original.init(context, data);
    }

    @Override
    public String literal() {
        return original.literal();
    }

    @Override
    public boolean evaluate(final InternalContextAdapter context) {
        return DuckType.asBoolean(value(context), true);
    }

    @Override
    public Object value(final InternalContextAdapter context) {
        final Rendering rendering = Sandbox.current();
        rendering.line(original.getLine());
        final Object left = original.jjtGetChild(0).value(context);
        final Object right = original.jjtGetChild(1).value(context);
        return switch (original) {
            case ASTNENode ignored -> !equal(left, right);
            case ASTEQNode ignored -> equal(left, right);
            case ASTComparisonNode comparison -> comparison.compareNumbers(number(left), number(right));
            case ASTAddNode ignored
            when !(left instanceof Number && right instanceof Number) -> rendering.print(left) + rendering.print(right);
            case ASTMathNode arithmetic -> arithmetic.perform(number(left), number(right), context);
            default -> range(number(left), number(right));
        };
    }

    private static boolean equal(final @Nullable Object left, final @Nullable Object right) {
        final String leftText = Sandbox.current().reveal(left);
        final String rightText = Sandbox.current().reveal(right);
        if (left instanceof Number || right instanceof Number) {
            return TypedForms.isNumber(leftText)
                    && TypedForms.isNumber(rightText)
                    && new BigDecimal(leftText.strip()).compareTo(new BigDecimal(rightText.strip())) == 0;
        }
        return (left instanceof Boolean || right instanceof Boolean)
                ? leftText.strip().equalsIgnoreCase(rightText.strip())
                : leftText.equals(rightText);
    }

    private static List<Integer> range(final Number from, final Number to) {
        if (Math.max(Math.abs(from.doubleValue()), Math.abs(to.doubleValue())) > Integer.MAX_VALUE) {
            throw Failure.limitExceeded("A range ends beyond 2,147,483,647.", "Generate the numbers in SQL.");
        }
        return new IntegerRange(from.intValue(), to.intValue(), from.intValue() < to.intValue() ? 1 : -1);
    }

    private static Number number(final @Nullable Object operand) {
        final String label = operand instanceof Value value ? value.label() : "An operand";
        final Number number = operand instanceof Number given
                ? given
                : TypedForms.number(new Value.Text(label, Sandbox.current().reveal(operand)));
        if (number.toString().length() > MAX_DIGITS) {
            throw Failure.limitExceeded("A number has more than 1,000 digits.", "Do the arithmetic in SQL.");
        }
        // Velocity gives whole BigDecimals a fraction when it computes with them.
        return number instanceof BigDecimal decimal && decimal.scale() <= 0 ? decimal.toBigInteger() : number;
    }
}
