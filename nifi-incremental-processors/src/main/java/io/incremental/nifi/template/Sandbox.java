package io.incremental.nifi.template;

import java.io.Reader;
import java.util.Objects;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.runtime.parser.LogContext;
import org.apache.velocity.runtime.parser.ParseException;
import org.apache.velocity.runtime.parser.node.SimpleNode;
import org.apache.velocity.util.introspection.Info;
import org.jspecify.annotations.Nullable;

/** The engine for users' templates. It connects Velocity's hooks to the {@link Rendering} that is under way. */
final class Sandbox extends Engine {
    /** Velocity hands no context to member look-ups, so the rendering travels with the thread. */
    private static final ThreadLocal<@Nullable Rendering> CURRENT = new ThreadLocal<>();

    /** Velocity reports each variable and directive to its log context before it evaluates them. */
    private static final LogContext LINES = new LogContext(false) {
        @Override
        public void pushLogContext(final SimpleNode node, final Info position) {
            current().line(position.getLine());
        }
    };

    static final Sandbox INSTANCE = new Sandbox();

    private Sandbox() {
        super(new AllowedMembers());
    }

    /** The SQL with placeholders in it. */
    static String render(final Template template, final Rendering rendering) {
        final VelocityContext context = new VelocityContext(rendering.model()) {
            private static final long serialVersionUID = 1;

            @Override
            public void pushCurrentMacroName(final String name) {
                current().countPass();
                super.pushCurrentMacroName(name);
            }
        };
        CURRENT.set(rendering);
        try {
            template.merge(printing(context, rendering::print), rendering.output());
            return rendering.sql();
        } finally {
            CURRENT.remove();
        }
    }

    static Rendering current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    @Override
    public LogContext getLogContext() {
        return LINES;
    }

    /** Velocity also calls this for each double-quoted string in a directive. */
    @Override
    public SimpleNode parse(final Reader reader, final Template template) throws ParseException {
        final SimpleNode tree = super.parse(reader, template);
        Operator.replaceIn(tree);
        return tree;
    }
}
