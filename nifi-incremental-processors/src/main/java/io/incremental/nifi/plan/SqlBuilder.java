package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.template.TemplateFolder;
import io.incremental.nifi.template.Templates;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes SQL for one kind of warehouse. It has no connection, so a class that takes it sends nothing. */
public sealed class SqlBuilder permits Warehouse {
    final Dialect dialect;
    final Templates templates;

    public SqlBuilder(final Dialect dialect, final TemplateFolder overrides) {
        this.dialect = dialect;
        this.templates = new Templates(dialect.syntax(), overrides);
    }

    public Dialect dialect() {
        return dialect;
    }

    public Syntax syntax() {
        return dialect.syntax();
    }

    public Types types() {
        return dialect.types();
    }

    public Expressions expressions() {
        return dialect.expressions();
    }

    public Clock clock() {
        return dialect.clock();
    }

    public Ranges ranges() {
        return dialect.ranges();
    }

    public String literal(final @Nullable String text) {
        return text == null ? "CAST(NULL AS VARCHAR)" : syntax().literal(text);
    }

    /** The model's values are SQL already: names quoted, text escaped. */
    public String render(final String template, final Map<String, ?> model) {
        return templates.render(template, model);
    }

    public Stage stage(final String name, final String template, final Map<String, ?> model) {
        return new Stage(name, render(template, model));
    }

    /** Whether the warehouse has the template. Some are for statements that few warehouses need. */
    public boolean offers(final String template) {
        return templates.has(template);
    }
}
