package io.incremental.nifi.query;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.Distinct;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;

/**
 * Turns one SELECT into shapes. Grouping needs no link: a column of the result that is a term has one value in all of a
 * group's rows, and an aggregate is no term.
 */
record Block(Tracer tracer, PlainSelect select) {
    /** Without ROWS, these give the same result however tied rows are ordered. */
    private static final Set<String> INDIFFERENT_TO_TIES =
            Set.of("rank", "dense_rank", "percent_rank", "cume_dist", "sum", "count", "min", "max", "avg");

    /** The rows that can change each other's results, in a window function or DISTINCT ON. */
    private record Partition(List<Expression> by, boolean breaksTies) {}

    List<Shape> shapes() {
        requireKnownClauses();
        final List<Partition> partitions = partitions();
        List<Shape> shapes = rows();
        // A partition's other rows are a second mention of the same tables, linked to the first by its columns.
        final Set<String> done = new HashSet<>();
        for (final Partition partition : partitions) {
            if (done.add(partition.by().toString())) {
                final List<Shape> others = rows();
                shapes = Tracer.limited(shapes.stream()
                        .flatMap(shape -> others.stream()
                                .map(other -> shape.under(other).linked(links(other, shape, partition)))));
            }
        }
        return shapes.stream()
                .map(shape -> shape.with(outputs(shape, partitions)))
                .toList();
    }

    private List<Shape> rows() {
        final List<Expression> conditions = select.getWhere() == null ? List.of() : Nodes.conjuncts(select.getWhere());
        return Tracer.limited(new Joins(tracer)
                .from(select.getFromItem(), select.getJoins()).stream()
                        .flatMap(shape -> Subqueries.scanConditions(tracer, shape, aliases(), conditions).stream()
                                .map(scanned -> scanned.linked(links(shape, conditions))))
                        .flatMap(shape -> Subqueries.scan(tracer, shadowed(shape), aliases(), expressions()).stream()
                                .map(scanned -> scanned.with(shape.fields()))));
    }

    /** In HAVING and QUALIFY, a name that is both a column and an alias may mean either. */
    private Shape shadowed(final Shape shape) {
        if (select.getHaving() == null && select.getQualify() == null) {
            return shape;
        }
        return shape.with(shape.fields().stream()
                .map(field -> aliases().stream().anyMatch(field.name()::equalsIgnoreCase)
                        ? new Shape.Field(field.owner(), field.name(), null, field.merged())
                        : field)
                .toList());
    }

    /** A condition on a column of the query around this one links one way: that query's rows do not depend on it. */
    private List<Link> links(final Shape shape, final List<Expression> conditions) {
        return conditions.stream()
                .flatMap(condition -> terms(shape).equality(condition).stream())
                .flatMap(link -> Stream.of(link, link.reversed()))
                .filter(link -> shape.has(link.start()))
                .map(link -> shape.has(link.end()) ? link : link.outwards())
                .toList();
    }

    private List<Link> links(final Shape other, final Shape shape, final Partition partition) {
        return partition.by().stream()
                .flatMap(
                        node -> Link.of(terms(other).of(node), terms(shape).of(node), Link.Match.NOT_DISTINCT).stream())
                .filter(link -> other.has(link.start()))
                .toList();
    }

    private List<Shape.Field> outputs(final Shape shape, final List<Partition> partitions) {
        final Terms terms = terms(shape);
        final List<Shape.Field> fields = new ArrayList<>();
        for (final SelectItem<?> item : select.getSelectItems()) {
            if (item.getExpression() instanceof AllColumns star) {
                final List<Shape.Field> all = terms.scope()
                        .visible(
                                star instanceof AllTableColumns of
                                        ? tracer.fold(of.getTable().getName())
                                        : "");
                if (all.isEmpty()) {
                    throw NotIncremental.uses(star);
                }
                all.forEach(field -> fields.add(new Shape.Field(field.name(), field.term())));
            } else {
                fields.add(new Shape.Field(nameOf(item), isOneValue(item) ? terms.of(item.getExpression()) : null));
            }
        }
        final boolean grouped = select.getGroupBy() != null
                || (select.getDistinct() != null && distinctOn().isEmpty());
        return fields.stream()
                .map(field -> field.map(term -> grouped ? term.with(Term.Trait.SEALED) : term)
                        .map(term -> splits(term, terms, partitions) ? term.with(Term.Trait.SPLITS_WINDOW) : term))
                .toList();
    }

    private static boolean splits(final Term term, final Terms terms, final List<Partition> partitions) {
        return partitions.stream()
                .filter(Partition::breaksTies)
                .anyMatch(partition -> partition.by().stream()
                        .flatMap(node -> Stream.ofNullable(terms.of(node)))
                        .noneMatch(term::sameAs));
    }

    /** An expression over a group's key could tell the group's equal values apart, unless it is itself the key. */
    private boolean isOneValue(final SelectItem<?> item) {
        final Expression node = Nodes.bare(item.getExpression());
        return select.getGroupBy() == null
                || node instanceof Column
                || groups().stream()
                        .anyMatch(group -> group instanceof AllValue
                                || Nodes.bare(meant(group)).toString().equalsIgnoreCase(node.toString()));
    }

    /** The item of the select list that a number or an alias stands for. */
    private Expression meant(final Expression typed) {
        final Expression node = Nodes.bare(typed);
        final List<SelectItem<?>> items = select.getSelectItems();
        if (node instanceof LongValue place) {
            if (items.stream().anyMatch(item -> item.getExpression() instanceof AllColumns)) {
                throw NotIncremental.uses("a column's number beside *");
            }
            return items.get((int) place.getValue() - 1).getExpression();
        }
        return items.stream()
                .filter(item -> node instanceof Column column
                        && column.getTable() == null
                        && tracer.schema().syntax().sameName(nameOf(item), tracer.fold(column.getColumnName())))
                .<Expression>map(SelectItem::getExpression)
                .findFirst()
                .orElse(node);
    }

    private List<Partition> partitions() {
        final List<Partition> partitions = new ArrayList<>();
        expressions().forEach(node -> collectWindows(node, partitions));
        if (distinctOn().isEmpty()) {
            return partitions;
        }
        if (!partitions.isEmpty()) {
            throw NotIncremental.uses("DISTINCT ON beside a window function");
        }
        // PostgreSQL calls CAST(ts AS date) ts, and DISTINCT ON (ts) then means that column of the result.
        if (select.getSelectItems().stream()
                .anyMatch(item -> nameOf(item).isEmpty() && !(item.getExpression() instanceof AllColumns))) {
            throw NotIncremental.uses("DISTINCT ON beside an expression that has no alias");
        }
        return List.of(new Partition(distinctOn().stream().map(this::meant).toList(), true));
    }

    private void collectWindows(final Expression node, final List<Partition> partitions) {
        if (node instanceof AnalyticExpression call
                && call.getType() != AnalyticType.FILTER_ONLY
                && call.getType() != AnalyticType.WITHIN_GROUP) {
            final WindowDefinition window = call.getWindowName() == null
                    ? call.getWindowDefinition()
                    : windows().stream()
                            .filter(named ->
                                    tracer.fold(named.getWindowName()).equals(tracer.fold(call.getWindowName())))
                            .findFirst()
                            .orElseThrow(() -> NotIncremental.uses(call));
            final WindowElement frame = window.getWindowElement();

            partitions.add(new Partition(
                    Nodes.listed(window.getPartitionExpressionList()),
                    !INDIFFERENT_TO_TIES.contains(Nodes.functionName(call.getName()))
                            || (frame != null && frame.getType() == WindowElement.Type.ROWS)));
        }
        Nodes.children(node).forEach(child -> collectWindows(child, partitions));
    }

    /** All but those of FROM and WHERE. Without a LIMIT, ORDER BY matters to DISTINCT ON alone. */
    private List<Expression> expressions() {
        return Nodes.all(
                select.getSelectItems().stream().map(SelectItem::getExpression).toList(),
                groups(),
                select.getHaving(),
                select.getQualify(),
                windows().stream().map(Nodes::parts).toList(),
                distinctOn(),
                distinctOn().isEmpty() ? null : select.getOrderByElements());
    }

    /** The statement must print the same when it is put together from the clauses that are understood here. */
    private void requireKnownClauses() {
        final PlainSelect known = new PlainSelect();
        known.setWithItemsList(select.getWithItemsList());
        known.setDistinct(select.getDistinct());
        known.setSelectItems(select.getSelectItems());
        known.setFromItem(select.getFromItem());
        known.setJoins(select.getJoins());
        known.setWhere(select.getWhere());
        known.setGroupByElement(select.getGroupBy());
        known.setHaving(select.getHaving());
        known.setQualify(select.getQualify());
        known.setWindowDefinitions(select.getWindowDefinitions());
        known.setOrderByElements(select.getOrderByElements());
        if (!known.toString().equals(select.toString())) {
            throw NotIncremental.uses(select);
        }
        if (select.getGroupBy() != null
                && Pattern.compile("(?i)\\b(?:GROUPING SETS|ROLLUP|CUBE)\\b")
                        .matcher(select.getGroupBy().toString())
                        .find()) {
            throw NotIncremental.uses(select.getGroupBy());
        }
    }

    private List<Expression> groups() {
        return select.getGroupBy() == null
                ? List.of()
                : Nodes.listed(select.getGroupBy().getGroupByExpressionList());
    }

    private List<Expression> distinctOn() {
        final Distinct distinct = select.getDistinct();
        return distinct == null || distinct.getOnSelectItems() == null
                ? List.of()
                : distinct.getOnSelectItems().stream()
                        .<Expression>map(SelectItem::getExpression)
                        .toList();
    }

    private List<WindowDefinition> windows() {
        return Objects.requireNonNullElse(select.getWindowDefinitions(), List.of());
    }

    private List<String> aliases() {
        return select.getSelectItems().stream()
                .filter(item -> item.getAlias() != null)
                .map(this::nameOf)
                .toList();
    }

    private String nameOf(final SelectItem<?> item) {
        if (item.getAlias() != null) {
            return tracer.fold(item.getAlias().getName());
        }
        return Nodes.bare(item.getExpression()) instanceof Column column ? tracer.fold(column.getColumnName()) : "";
    }

    private Terms terms(final Shape shape) {
        return tracer.terms(shape, aliases());
    }
}
