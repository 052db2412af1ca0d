package io.incremental.nifi.compare;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares source rows that have been brought into the warehouse with the table's, value by value. One database does
 * that, in its own types, so it does not matter how either prints or sorts a value.
 */
final class RowComparison {
    private final Warehouse warehouse;
    private final Copy copy;
    private final Columns key;
    private final Relation staged;
    private final List<Pair> pairs;

    /** Fails if a column's two types have no values in common. */
    RowComparison(final Warehouse warehouse, final Original original, final Copy copy, final Relation staged) {
        this.warehouse = warehouse;
        this.copy = copy;
        this.key = original.key();
        this.staged = staged;
        final List<Column> shared = copy.shared().list();
        this.pairs = IntStream.range(0, shared.size())
                .mapToObj(index ->
                        pairs(original, shared.get(index), warehouse.syntax().fold("INCR_VALUE_" + index)))
                .flatMap(List::stream)
                .toList();
    }

    /** The filter selects the table's rows that the staged ones stand for. */
    Mismatch count(final String stage, final String filter) {
        return warehouse.readBack(stage, "mismatch/count", Map.of("rows", rows(filter), "key", identity())).stream()
                .map(row -> new Mismatch(row.number(0), row.number(1), row.number(2)))
                .findFirst()
                .orElse(Mismatch.NONE);
    }

    void sample(final String filter, final Samples samples) {
        final String texts = join(
                pairs,
                pair -> Samples.value(warehouse
                        .expressions()
                        .asText(pair.alias(), pair.alias().toString())));
        final Map<String, ?> model = Map.of(
                "rows",
                rows(filter),
                "key",
                identity(),
                "texts",
                texts,
                "size",
                samples.size(),
                "limit",
                samples.mostRows());
        samples.add(
                warehouse.readBack("Sample Differences", "mismatch/sample", model),
                pairs.stream().map(pair -> pair.alias().renamed(pair.label())).toList(),
                key);
    }

    private String identity() {
        return join(
                pairs.stream()
                        .filter(pair -> key.isEmpty() || key.has(pair.column()))
                        .toList(),
                pair -> pair.alias().toString());
    }

    /** A collation may take two spellings for one value, so rows are also grouped by a hash of their text. */
    private String rows(final String filter) {
        final String columns = join(pairs, pair -> pair.alias().toString());
        final List<Column> texts = pairs.stream()
                .map(Pair::alias)
                .filter(warehouse.types()::mayFold)
                .toList();
        final String exact = warehouse
                .dialect()
                .extension(Checksums.class)
                .filter(any -> !texts.isEmpty())
                .map(sql -> ", "
                        + sql.ownHash(
                                List.of(),
                                texts.stream()
                                        .map(text -> sql.string(text.toString()))
                                        .toList()))
                .orElse("");
        return warehouse.render(
                "mismatch/rows",
                Map.of(
                        "columns",
                        columns,
                        "groups",
                        columns + exact,
                        "source",
                        staged,
                        "sourceValues",
                        join(pairs, pair -> pair.source() + " AS " + pair.alias()),
                        "table",
                        copy.name(),
                        "tableValues",
                        join(pairs, Pair::table),
                        "filter",
                        filter));
    }

    private List<Pair> pairs(final Original original, final Column own, final String alias) {
        final List<Pair> numbers = NumberPairs.of(warehouse, own, copy.held(own), alias);
        return numbers.isEmpty() ? List.of(pair(original, own, alias)) : numbers;
    }

    private Pair pair(final Original original, final Column own, final String alias) {
        final Column held = copy.held(own);
        final Expressions sql = warehouse.expressions();
        final Family from = family(own);
        final Family to = family(held);
        if (own.type().equalsIgnoreCase(held.type()) || areComparable(from, to)) {
            return new Pair(
                    own,
                    held.renamed(alias),
                    sql.comparable(own, own.toString()),
                    sql.comparable(held, held.toString()));
        }
        if ((to == Family.JSON && from == Family.JSON) || (to == Family.UUID && from == Family.TEXT)) {
            final String cast = "CAST(%s AS %s)".formatted(own, held.type());
            return new Pair(
                    own, held.renamed(alias), sql.comparable(held, cast), sql.comparable(held, held.toString()));
        }
        if (from != null && to != null && from != Family.TEXT && to != Family.TEXT) {
            if (Stream.of(from, to).allMatch(family -> family == Family.BOOLEAN || family.isExactNumber())) {
                return new Pair(own, new Column(alias, "INTEGER", Kind.NUMBER), asNumber(own), asNumber(held));
            }
            throw Failure.columnMismatch(
                    "The column %s is %s in %s and %s in %s, so their values cannot be compared."
                            .formatted(own, own.type(), original.label(), held.type(), copy.name()),
                    "Change the table's column, or compare a view that casts it.");
        }
        return new Pair(
                own,
                new Column(alias, "VARCHAR", Kind.TEXT),
                sql.asText(own, own.toString()),
                sql.asText(held, held.toString()));
    }

    /** A UNION finds a type that holds the values of both. Zoned and zone-less times would need a zone. */
    private static boolean areComparable(final @Nullable Family from, final @Nullable Family to) {
        if (from == null || to == null) {
            return false;
        }
        return (from == to && from != Family.JSON)
                || (from.isNumber() && to.isNumber())
                || Stream.of(from, to).allMatch(family -> family == Family.DATE || family == Family.TIMESTAMP);
    }

    private String asNumber(final Column column) {
        return family(column) == Family.BOOLEAN ? "CAST(" + column + " AS INTEGER)" : column.toString();
    }

    private @Nullable Family family(final Column column) {
        return warehouse.types().parse(column.type()).map(ValueType::family).orElse(null);
    }

    private static String join(final List<Pair> some, final Function<Pair, String> sql) {
        return some.stream().map(sql).collect(Collectors.joining(", "));
    }
}
