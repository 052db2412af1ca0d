package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.NamedObjects;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.patterns.ViewScope;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.schedule.NativeRefresh;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import io.incremental.nifi.template.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows that a dynamic table is made of: those of its source or its query, with the chosen columns transformed. */
final class Input {
    private final RunContext context;
    private final Catalog catalog;
    private final List<Identifier> chosen;
    private final Relation table;
    private final @Nullable Description source;
    private final String query;
    private final Map<String, String> transforms = new HashMap<>();
    private @Nullable Columns kept;
    private @Nullable List<Description> named;

    Input(final RunContext context, final Lineage lineage, final DynamicTableSpec spec, final Relation table) {
        this.context = context;
        this.catalog = new Catalog(context, lineage);
        this.chosen = spec.columns();
        this.table = table;
        final UserTemplate template = spec.query();
        final Relation upstream = template != null && spec.source() == null
                ? lineage.source()
                : Sources.resolve(context, lineage, spec.source(), "Source");
        final Variables variables = context.variables(table, upstream);
        if (template == null) {
            Sources.requireDifferent(context, table, Objects.requireNonNull(upstream));
            source = catalog.describe(upstream);
            query = "";
        } else {
            source = null;
            query = template.renderQuery(context.syntax(), variables);
        }
        for (final DynamicTableSpec.Transform transform : spec.transforms()) {
            final Column column = kept().require(transform.column(), "A transform", owner());
            if (transforms.put(column.name(), expression(transform, variables)) != null) {
                throw Failure.invalidSetting("The column %s has two transforms.".formatted(column), "Keep one.");
            }
        }
    }

    /** The input of another processor's table, as that processor rendered it. */
    Input(final RunContext context, final Lineage lineage, final Rendered rendered, final Relation table) {
        this.context = context;
        this.catalog = new Catalog(context, lineage);
        this.chosen = rendered.columns();
        this.table = table;
        this.source = rendered.source().isEmpty() ? null : catalog.describe(context.resolveStored(rendered.source()));
        this.query = rendered.query();
        this.transforms.putAll(rendered.transforms());
    }

    /** @param source the parts of the source's name; none if a query is read */
    record Rendered(List<String> source, String query, List<Identifier> columns, Map<String, String> transforms) {}

    Rendered rendered() {
        return new Rendered(
                source == null ? List.of() : source.name().parts(), query, chosen, new TreeMap<>(transforms));
    }

    /** What the source or the query names. A name that matches nothing is one of the query's own subqueries. */
    List<Description> named() {
        if (named == null) {
            named = source == null ? namedInQuery() : List.of(source);
        }
        return named;
    }

    private List<Description> namedInQuery() {
        final List<Relation> names = NamedObjects.in(context, query);
        if (context.dialect().extension(NativeRefresh.Provider.class).isPresent()) {
            new ViewScope(context, table).requireSessionsMeaning(catalog, query);
        }
        return names.isEmpty() ? List.of() : catalog.lookUp(names, "Look Up");
    }

    List<Relation> namedTables() {
        return named().stream()
                .filter(object -> object.state() == Description.State.TABLE)
                .map(Description::name)
                .distinct()
                .toList();
    }

    /** The table or view that is read, unless a query is. */
    Optional<Description> source() {
        return Optional.ofNullable(source);
    }

    OtherSelections selections(final Lineage lineage) {
        final List<Description> read = named();
        final List<Inputs> inputs = read.stream()
                .flatMap(object -> object.stamp().map(ViewStamp::inputs).stream())
                .toList();
        return OtherSelections.behind(context, lineage, Inputs.union(inputs), read);
    }

    /** What messages call the origin of the rows. */
    Relation owner() {
        return source == null ? table : source.name();
    }

    /** The source or the query, as an item of a FROM clause. */
    String from() {
        return source == null ? "(\n" + query + "\n) AS queried" : source.name().toString();
    }

    /** The query that gives all rows. */
    String select() {
        return source == null && chosen.isEmpty() && transforms.isEmpty() ? query : select(from());
    }

    /** The query that gives the rows of a part of {@link #from}. */
    String select(final String from) {
        final String values = kept().join(
                        ", ",
                        column -> transforms.containsKey(column.name())
                                ? "(%s\n) AS %s".formatted(transforms.get(column.name()), column)
                                : column.toString());
        return "SELECT %s\nFROM %s".formatted(values, from);
    }

    /** The columns, with the types that they have before any transform. */
    Columns kept() {
        if (kept == null) {
            final Columns all = source == null ? shape(query) : source.sourceColumns("Source");
            kept = chosen.isEmpty() ? all : all.require(chosen, "Columns", owner());
        }
        return kept;
    }

    /** The columns, if asked with their types after the transforms, which decide how values are compared. */
    Columns columns(final boolean typed) {
        final List<Column> shape = typed && !transforms.isEmpty() ? catalog.shape(select()) : List.of();
        return shape.isEmpty() ? kept() : kept().with(shape);
    }

    /** Why a key's rows cannot be found from the source's changes to that key, if there is a reason. */
    Optional<String> obstacle(final Columns key) {
        if (source == null) {
            return Optional.of("its rows come from Query, whose changes cannot be captured");
        }
        if (key.list().stream().anyMatch(column -> transforms.containsKey(column.name()))) {
            return Optional.of("a column of its key is transformed");
        }
        return new RowExpression(context, source.columns())
                .doubtfulWord(transforms.values())
                .map(word -> "a transform uses %s, which is not known to depend on its own row alone"
                        .formatted(Failure.excerpt(word)));
    }

    private Columns shape(final String select) {
        final Columns columns = new Columns(context.syntax(), catalog.shape(select));
        return new Description(table, Description.State.PLANNED, columns, Optional.empty()).sourceColumns("Query");
    }

    private String expression(final DynamicTableSpec.Transform transform, final Variables variables) {
        final List<UserStage> parts = transform.expression().render(context.syntax(), variables);
        if (parts.size() != 1) {
            throw Failure.invalidTemplate(
                    "The transform of %s is not one expression."
                            .formatted(Failure.excerpt(transform.column().text())),
                    "Write one, such as UPPER(NAME).");
        }
        return parts.getFirst().sql();
    }
}
