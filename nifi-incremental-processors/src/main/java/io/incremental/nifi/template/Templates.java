package io.incremental.nifi.template;

import io.incremental.nifi.sql.Syntax;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.exception.VelocityException;

/** The SQL templates of one warehouse. Models are trusted: their values go in verbatim. */
public record Templates(Syntax syntax, TemplateFolder overrides) {
    private static final String ROOT = "/io/incremental/nifi/templates/";

    /** Renders a template such as {@code view/create}: the user's replacement, or else the built-in one. */
    public String render(final String name, final Map<String, ?> model) {
        final Optional<Template> replacement = overrides.find(syntax, name);
        try {
            final Template template = replacement
                    .or(() -> builtIn(syntax, name))
                    .orElseThrow(() -> new VelocityException("there is none for " + syntax.folder()));
            return Engine.merge(template, new VelocityContext(new HashMap<>(model)))
                    .strip();
        } catch (final VelocityException exception) {
            throw Engine.failureIn(exception)
                    .orElseGet(() -> replacement.isPresent()
                            ? TemplateFolder.failed(replacement.get().getName(), exception)
                            : Resources.broken(name, exception));
        }
    }

    public boolean has(final String name) {
        return builtIn(syntax, name).isPresent();
    }

    /** The one place that knows where built-in templates lie. The warehouse's own wins over the common one. */
    static Optional<Template> builtIn(final Syntax syntax, final String name) {
        return Resources.find(ROOT + syntax.folder() + "/" + name + ".sql.vm")
                .or(() -> Resources.find(ROOT + "common/" + name + ".sql.vm"));
    }
}
