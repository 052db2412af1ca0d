package io.incremental.nifi.template;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.exception.VelocityException;
import org.jspecify.annotations.Nullable;

/** A built-in HTML page. Every value that it prints is escaped; there is no way to print one as markup. */
public final class HtmlTemplate {
    private HtmlTemplate() {}

    /** The path is that of a resource in the bundle's jar. */
    public static String render(final String path, final Map<String, ?> model) {
        try {
            final Template template = Resources.find(path).orElseThrow(() -> new VelocityException("it is missing"));
            return Engine.merge(
                    template, Engine.printing(new VelocityContext(new HashMap<>(model)), HtmlTemplate::escape));
        } catch (final VelocityException exception) {
            throw Resources.broken(path, exception);
        }
    }

    /** Only ASCII is left, so the page survives a mail program that assumes another character set. */
    private static @Nullable String escape(final @Nullable Object value) {
        return value == null
                ? null
                : value.toString()
                        .codePoints()
                        .mapToObj(letter -> letter > '~' || "<>&\"'".indexOf(letter) >= 0
                                ? "&#" + letter + ";"
                                : Character.toString(letter))
                        .collect(Collectors.joining());
    }
}
