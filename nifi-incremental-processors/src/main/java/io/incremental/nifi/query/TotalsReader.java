package io.incremental.nifi.query;

import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;

/** Takes a query apart into {@link Totals}. It rewrites the tree that it is given. */
final class TotalsReader {
    private static final Pattern FIXED_SCALE = Pattern.compile("smallint|integer|bigint|numeric\\(.*");

    /** Equal values of any other type may be written differently, as 1.0 and 1.00 are. */
    private static final Pattern ONE_SPELLING =
            Pattern.compile(FIXED_SCALE + "|boolean|uuid|date|timestamp.*|text|character.*");

    private final Schema schema;
    private final Relation source;
    private final PlainSelect select;
    private final Set<String> read = new HashSet<>();
    private final List<String> groups = new ArrayList<>();
    private final List<String> keys = new ArrayList<>();
    private final List<String> measures = new ArrayList<>(List.of(Totals.ROWS));
    private boolean aggregates;

    private TotalsReader(final Schema schema, final Relation source, final PlainSelect select) {
        this.schema = schema;
        this.source = source;
        this.select = select;
    }

    /**
     * Empty unless the query has only sums, counts and averages of one table's exact numbers.
     *
     * @param sql a query that was traced to this table alone
     * @param names those of its columns, as SQL
     */
    static Optional<Totals> read(
            final Schema schema, final Relation source, final String sql, final List<String> names) {
        if (!(Parsing.select(sql) instanceof PlainSelect select
                && select.getFromItem() instanceof Table table
                && (table.getAlias() == null || table.getAlias().getAliasColumns() == null)
                && Stream.of(select.getWithItemsList(), select.getJoins(), select.getDistinct(), select.getQualify())
                        .allMatch(Objects::isNull)
                && schema.find(table.getFullyQualifiedName(), null).name().equals(source)
                && words(schema, select.toString()).equals(words(schema, sql)))) {
            return Optional.empty();
        }
        try {
            return Optional.of(new TotalsReader(schema, source, select).totals(names));
        } catch (final NotIncremental e) {
            return Optional.empty();
        }
    }

    /** Parts of the query are printed from its tree, which must therefore say what the user wrote. */
    private static List<String> words(final Schema schema, final String sql) {
        return Words.of(schema.syntax(), sql).stream()
                .map(word -> word.text().matches("\\w+") ? word.text().toUpperCase(Locale.ROOT) : word.text())
                .filter(word -> !word.equals(";"))
                .toList();
    }

    private Totals totals(final List<String> names) {
        final List<Expression> items = select.getSelectItems().stream()
                .<Expression>map(SelectItem::getExpression)
                .toList();
        final List<Expression> grouped = select.getGroupBy() == null
                ? List.of()
                : Nodes.listed(select.getGroupBy().getGroupByExpressionList()).stream()
                        .map(this::meant)
                        .toList();
        final Set<Column> columns = Collections.newSetFromMap(new IdentityHashMap<>());
        Nodes.all(items, grouped, select.getWhere(), select.getHaving()).forEach(node -> collect(node, columns));
        columns.forEach(this::spellExactly);
        grouped.forEach(group -> groups.add(Nodes.bare(group).toString()));
        keys.addAll(groups);
        final List<String> values = IntStream.range(0, items.size())
                .mapToObj(index -> value(select.getSelectItem(index), names.get(index)))
                .toList();
        final String having = select.getHaving() == null ? "" : overTotals(select.getHaving());
        if (groups.isEmpty() && !aggregates) {
            throw NotIncremental.uses(select);
        }
        groups.stream()
                .filter(group -> !ONE_SPELLING.matcher(typeOf(group)).matches())
                .forEach(group -> keys.add("concat(%s)".formatted(group)));
        return new Totals(
                source,
                schema.columnsOf(source).filter(column -> read.contains(column.name())),
                select.getWhere() == null ? "TRUE" : select.getWhere().toString(),
                keys,
                measures,
                new Totals.Result(values, groups.size(), having));
    }

    /** In GROUP BY a name means the table's column, or else the result's. */
    private Expression meant(final Expression typed) {
        final Expression node = Nodes.bare(typed);
        if (node instanceof LongValue place) {
            return select.getSelectItem((int) place.getValue() - 1).getExpression();
        }
        return select.getSelectItems().stream()
                .filter(item -> node instanceof Column column
                        && schema.columnsOf(source)
                                .named(fold(column.getColumnName()))
                                .isEmpty()
                        && item.getAlias() != null
                        && fold(item.getAlias().getName()).equals(fold(column.getColumnName())))
                .<Expression>map(SelectItem::getExpression)
                .findFirst()
                .orElse(node);
    }

    private static void collect(final Expression node, final Set<Column> columns) {
        if (node instanceof Select || node instanceof AllTableColumns) {
            throw NotIncremental.uses(node);
        }
        if (node instanceof Column column) {
            columns.add(column);
        }
        Nodes.children(node).forEach(child -> collect(child, columns));
    }

    private void spellExactly(final Column column) {
        final String name = schema.columnsOf(source)
                .named(fold(column.getColumnName()))
                .filter(Term::canFollow)
                .orElseThrow(() -> NotIncremental.uses(column))
                .name();
        read.add(name);
        column.withColumnName(Syntax.quote(name)).setTable(null);
    }

    /** JSqlParser may take the end of an expression for its alias, such as the last word of x::interval day. */
    private String value(final SelectItem<?> item, final String name) {
        if (item.getAlias() != null
                && !Syntax.quote(fold(item.getAlias().getName())).equals(name)) {
            throw NotIncremental.uses(item);
        }
        return "%s AS %s".formatted(overTotals(item.getExpression()), name);
    }

    private String overTotals(final Expression item) {
        final int group = groups.indexOf(Nodes.bare(item).toString());
        if (group >= 0) {
            return Totals.key(group);
        }
        rewrite(item);
        return item.toString();
    }

    /** A node cannot be replaced in its parent, so an aggregate becomes a COALESCE of its one replacement. */
    private void rewrite(final Expression node) {
        switch (node) {
            case Column column
            when groups.contains(column.toString()) ->
                column.setColumnName(Totals.key(groups.indexOf(column.toString())));
            case Function call
            when !Functions.isScalar(call.getName().toLowerCase(Locale.ROOT)) -> {
                if (call.isDistinct() || Nodes.children(call).size() != 1) {
                    throw NotIncremental.uses(call);
                }
                final String total = total(call.getName(), Nodes.children(call).getFirst(), List.of());
                call.withName("COALESCE").withAllColumns(false).setParameters(new Column().withColumnName(total));
            }
            case AnalyticExpression call -> {
                if (call.getType() != AnalyticType.FILTER_ONLY
                        || call.isDistinct()
                        || call.getExpression() == null
                        || Nodes.children(call).size() != 2) {
                    throw NotIncremental.uses(call);
                }
                final String total =
                        total(call.getName(), call.getExpression(), List.of("(" + call.getFilterExpression() + ")"));
                call.withName("COALESCE")
                        .withExpression(new Column().withColumnName(total))
                        .setFilterExpression(null);
            }
            case Column column -> throw NotIncremental.uses(column);
            case AllColumns star -> throw NotIncremental.uses(star);
            default -> Nodes.children(node).forEach(this::rewrite);
        }
    }

    /** The aggregate over the totals, with the type and the digits that it has over the rows. */
    private String total(final String typed, final Expression argument, final List<String> filter) {
        aggregates = true;
        final String name = typed.toLowerCase(Locale.ROOT);
        final List<String> present = new ArrayList<>(filter);
        final boolean fixed = hasFixedScale(argument, present);
        final String count = fixed || Nodes.isStar(argument)
                ? measure(Totals.ROWS, present)
                : measure("COUNT(%s)".formatted(argument), filter);
        if (name.equals("count")) {
            return "CAST(COALESCE(SUM(%s), 0) AS bigint)".formatted(count);
        }
        final String type = name.matches("sum|avg") ? typeOf("SUM(%s)".formatted(argument)) : "";
        if (!type.matches("bigint|numeric")) {
            throw NotIncremental.uses(typed);
        }
        // A sum has the most decimals of its values, so values that differ in them are summed apart.
        if (!fixed && type.equals("numeric")) {
            final String wanted = filter.isEmpty() ? "TRUE" : filter.getFirst();
            keys.add("CASE WHEN %s THEN scale(%s) END".formatted(wanted, argument));
        }
        final String sum =
                "SUM(%s) FILTER (WHERE %s > 0)".formatted(measure("SUM(%s)".formatted(argument), filter), count);
        return name.equals("sum") ? "CAST(%s AS %s)".formatted(sum, type) : "%s / SUM(%s)".formatted(sum, count);
    }

    /** Such a value is NULL only if a column is, so counting it needs no arithmetic. */
    private boolean hasFixedScale(final Expression typed, final List<String> present) {
        final Expression node = Nodes.bare(typed);
        if (node instanceof Column column) {
            present.add(column + " IS NOT NULL");
            return schema.columnsOf(source)
                    .named(fold(column.getColumnName()))
                    .filter(found -> FIXED_SCALE.matcher(found.type()).matches())
                    .isPresent();
        }
        if (node instanceof Addition || node instanceof Subtraction || node instanceof Multiplication) {
            return Nodes.children(node).stream().allMatch(child -> hasFixedScale(child, present));
        }
        return node instanceof LongValue || node instanceof DoubleValue;
    }

    private String measure(final String aggregate, final List<String> conditions) {
        final String sql = conditions.isEmpty()
                ? aggregate
                : "%s FILTER (WHERE %s)".formatted(aggregate, String.join(" AND ", conditions));
        if (!measures.contains(sql)) {
            measures.add(sql);
        }
        return Totals.measure(measures.indexOf(sql));
    }

    /** A plain column needs no statement. */
    private String typeOf(final String expression) {
        return schema.columnsOf(source).list().stream()
                .filter(column -> column.toString().equals(expression))
                .findFirst()
                .or(() -> schema.typeOf(source, expression))
                .map(column -> column.type())
                .orElse("");
    }

    private String fold(final String typed) {
        return Identifier.parse(typed).fold(schema.syntax());
    }
}
