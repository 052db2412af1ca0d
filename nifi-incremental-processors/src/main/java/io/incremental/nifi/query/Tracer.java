package io.incremental.nifi.query;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperation;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/**
 * Turns a query into its shapes.
 *
 * @param named the common table expressions in force, the innermost first
 * @param outer the scope of the query around a subquery
 * @param view the view whose text this is
 * @param numbers numbers the tables and joins of the whole query
 */
record Tracer(
        Schema schema,
        List<Named> named,
        @Nullable Scope outer,
        @Nullable Relation view,
        AtomicInteger numbers) {
    /** Unions that are joined multiply, and so do the statements that follow them. */
    private static final int MAX_SHAPES = 128;

    private static final int MAX_NUMBER = 2000;

    /** A common table expression, and the tracer of the place where it was declared. */
    record Named(String name, WithItem<?> item, Tracer tracer) {}

    static List<Shape> trace(final Schema schema, final String sql) {
        return new Tracer(schema, List.of(), null, null, new AtomicInteger()).select(parse(schema, sql));
    }

    static List<Shape> limited(final Stream<Shape> shapes) {
        final List<Shape> list = shapes.limit(MAX_SHAPES + 1L).toList();
        if (list.size() > MAX_SHAPES) {
            throw new NotIncremental("its query has more than %d combinations of branches".formatted(MAX_SHAPES));
        }
        return list;
    }

    Tracer inside(final Scope scope) {
        return new Tracer(schema, named, scope, view, numbers);
    }

    Terms terms(final Shape shape, final List<String> aliases) {
        return new Terms(schema, new Scope(schema.syntax(), shape, aliases, outer));
    }

    String fold(final String typed) {
        return Identifier.parse(typed).fold(schema.syntax());
    }

    int nextNumber() {
        if (numbers.incrementAndGet() > MAX_NUMBER) {
            throw new NotIncremental("its query reads too many tables");
        }
        return numbers.get();
    }

    List<Shape> select(final Select select) {
        if (Stream.of(select.getLimit(), select.getLimitBy(), select.getOffset(), select.getFetch())
                .anyMatch(Objects::nonNull)) {
            throw new NotIncremental("its query has a LIMIT, so any change can move any row in or out");
        }
        final Tracer tracer = declaring(select);
        return switch (select) {
            case PlainSelect block -> new Block(tracer, block).shapes();
            case SetOperationList branches -> tracer.union(branches);
            case LateralSubSelect lateral -> throw NotIncremental.uses("LATERAL");
            case ParenthesedSelect nested -> tracer.select(plain(nested).getSelect());
            case Values rows -> List.of(constants(rows));
            default -> throw NotIncremental.uses(select);
        };
    }

    List<Shape> item(final FromItem item) {
        plain(item);
        return switch (item) {
            case Table table -> table(table);
            case Select subquery -> aliased(select(subquery), "", item.getAlias());
            case ParenthesedFromItem nested -> {
                final List<Shape> joined = new Joins(this).from(nested.getFromItem(), nested.getJoins());
                yield item.getAlias() == null ? joined : aliased(joined, "", item.getAlias());
            }
            default -> throw NotIncremental.uses(item);
        };
    }

    private static Select parse(final Schema schema, final String sql) {
        schema.mentions().noteText(sql);
        return Parsing.select(sql);
    }

    private Tracer declaring(final Select select) {
        Tracer tracer = this;
        for (final WithItem<?> item : Objects.requireNonNullElse(select.getWithItemsList(), List.<WithItem<?>>of())) {
            if (item.isRecursive() || !(item.getParenthesedStatement() instanceof Select)) {
                throw NotIncremental.uses(item.isRecursive() ? "WITH RECURSIVE" : item);
            }
            final List<Named> more = new ArrayList<>(tracer.named);
            more.addFirst(new Named(fold(item.getAliasName()), item, tracer));
            tracer = new Tracer(schema, more, outer, view, numbers);
        }
        return tracer;
    }

    private List<Shape> table(final Table table) {
        final Alias alias = table.getAlias();
        if (!table.toString().equals(table.getFullyQualifiedName() + (alias == null ? "" : alias))) {
            throw NotIncremental.uses(table);
        }
        schema.mentions().noteTable(table.getName(), false);
        final String name = fold(table.getName());
        for (final Named common : named) {
            if (table.getSchemaName() == null && schema.syntax().sameName(common.name(), name)) {
                final List<SelectItem<?>> columns =
                        Objects.requireNonNullElse(common.item().getWithItemList(), List.of());
                final List<String> names =
                        columns.stream().map(column -> fold(column.toString())).toList();
                return aliased(renamed(common.tracer().select(common.item().getSelect()), "", names), name, alias);
            }
        }
        final Description found = schema.find(table.getFullyQualifiedName(), view);
        return aliased(found.state() == Description.State.VIEW ? view(found) : List.of(stored(found)), name, alias);
    }

    private Shape stored(final Description table) {
        final Occurrence at = new Occurrence(nextNumber(), table.name());
        return new Shape(
                List.of(at),
                List.of(),
                table.columns().list().stream()
                        .map(column ->
                                new Shape.Field(column.name(), Term.canFollow(column) ? Term.of(at, column) : null))
                        .toList());
    }

    private List<Shape> view(final Description found) {
        final Select text = parse(schema, schema.textOf(found.name()));
        final List<Shape> shapes = new Tracer(schema, List.of(), null, found.name(), numbers).select(text);
        if (shapes.getFirst().fields().size() != found.columns().list().size()) {
            throw NotIncremental.uses(found.name());
        }
        return renamed(shapes, "", found.columns().names());
    }

    private List<Shape> aliased(final List<Shape> shapes, final String own, final @Nullable Alias alias) {
        if (alias == null) {
            return renamed(shapes, own, List.of());
        }
        // JSqlParser takes the first word of these joins for an alias.
        if (alias.getName().matches("(?i)ANTI|SEMI|ASOF|POSITIONAL")) {
            throw NotIncremental.uses(alias.getName() + " JOIN");
        }
        final List<Alias.AliasColumn> columns = Objects.requireNonNullElse(alias.getAliasColumns(), List.of());
        schema.mentions().noteTable(alias.getName(), !columns.isEmpty());
        return renamed(
                shapes,
                fold(alias.getName()),
                columns.stream().map(column -> fold(column.name)).toList());
    }

    private static List<Shape> renamed(final List<Shape> shapes, final String owner, final List<String> names) {
        return shapes.stream()
                .map(shape -> {
                    final List<Shape.Field> fields = new ArrayList<>();
                    for (final Shape.Field field : shape.fields()) {
                        final String name = fields.size() < names.size() ? names.get(fields.size()) : field.name();
                        if (!field.merged()) {
                            fields.add(new Shape.Field(owner, name, field.term(), false));
                        }
                    }
                    return shape.with(fields);
                })
                .toList();
    }

    /** A row of any branch of UNION, INTERSECT or EXCEPT matters only to the result's rows that are equal to it. */
    private List<Shape> union(final SetOperationList branches) {
        for (final SetOperation operation : branches.getOperations()) {
            if (!operation.toString().strip().matches("(?:UNION|INTERSECT|EXCEPT)(?: ALL| DISTINCT)?")) {
                throw NotIncremental.uses(operation);
            }
        }
        final boolean keepsRows = branches.getOperations().stream()
                .allMatch(operation -> operation instanceof UnionOp all && all.isAll());
        final List<Shape> shapes = limited(branches.getSelects().stream().flatMap(branch -> select(branch).stream()));
        final List<Shape.Field> first = shapes.getFirst().fields();
        if (shapes.stream().anyMatch(shape -> shape.fields().size() != first.size())) {
            throw NotIncremental.uses(branches);
        }
        return shapes.stream()
                .map(shape -> shape.with(IntStream.range(0, first.size())
                        .mapToObj(index ->
                                new Shape.Field(first.get(index).name(), common(shapes, shape, index, keepsRows)))
                        .toList()))
                .toList();
    }

    /** A branch's type decides how the others' values are converted, so all must be known and alike. */
    private static @Nullable Term common(
            final List<Shape> shapes, final Shape shape, final int index, final boolean keepsRows) {
        final Term own = shape.fields().get(index).term();
        boolean exact = keepsRows;
        for (final Shape other : shapes) {
            final Term term = other.fields().get(index).term();
            if (own == null || term == null || !Term.alike(own.type(), term.type())) {
                return null;
            }
            exact &= own.type().type().equals(term.type().type());
        }
        return exact || own == null ? own : own.with(Term.Trait.SEALED);
    }

    private Shape constants(final Values rows) {
        final List<Expression> values = Nodes.listed(rows.getExpressions());
        if (Subqueries.scan(this, Shape.EMPTY, List.of(), values).stream()
                .anyMatch(shape -> !shape.tables().isEmpty())) {
            throw NotIncremental.uses(rows);
        }
        final Expression first = rows.getExpressions().getFirst();
        final int width = first instanceof ExpressionList<?> row ? row.size() : values.size();
        return Shape.EMPTY.with(Collections.nCopies(width, new Shape.Field("", null)));
    }

    private static <T extends FromItem> T plain(final T item) {
        if (Stream.of(item.getPivot(), item.getUnPivot(), item.getSampleClause())
                .anyMatch(Objects::nonNull)) {
            throw NotIncremental.uses(item);
        }
        return item;
    }
}
