package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Folding;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * For a key that its source compares without regard to case or to trailing spaces. When a row comes under another
 * spelling, the rows that are held take that first, so the merge finds them.
 */
record Respelling(Warehouse warehouse, LoadTables tables, LoadPlan plan, Optional<Supply> supply) {

    void carryOut() {
        if (!tables.table().exists()) {
            return;
        }
        final Map<Column, Folding> loose = new LinkedHashMap<>();
        plan.key().list().forEach(column -> loose.put(column, folding(column)));
        loose.values().removeIf(Folding.EXACT::equals);
        if (!loose.isEmpty()) {
            Stream.of(tables.table(), tables.versions(), tables.tombstones())
                    .filter(table -> table.exists()
                            && plan.key().without(table.columns()).isEmpty())
                    .forEach(table -> respell(table.name(), loose));
        }
    }

    private Folding folding(final Column column) {
        final Types types = warehouse.types();
        if (!types.mayFold(column) || SystemColumn.SOURCE_SUFFIX.in(plan.key()).equals(Optional.of(column))) {
            return Folding.EXACT;
        }
        if (supply.isPresent()) {
            return supply.get().folding(column);
        }
        final Column own = tables.source().columns().named(column.name()).orElse(null);
        if (own == null || own.kind() != column.kind() || types.inheritsCollation()) {
            return Folding.EXACT;
        }
        final String probe = Folding.probe(tables.source().name().toString(), own.toString());
        final Row row = warehouse.executor().read(new Stage("Probe Key", probe)).getFirst();
        return Folding.of(row.number(0), row.number(1));
    }

    private void respell(final Relation table, final Map<Column, Folding> loose) {
        final Columns key = plan.key();
        final Columns spelled = key.filter(loose::containsKey);
        final BiFunction<Column, String, String> folded =
                (column, value) -> loose.containsKey(column) ? loose.get(column).fold(value) : value;
        Indexes.of(warehouse, table)
                .ensure(key.join(", ", column -> "(" + folded.apply(column, column.toString()) + ")"));
        final String partition = key.join(", ", column -> folded.apply(column, column.toString()));
        final Ranking ranking = Ranking.highest(
                partition, plan.versions().plus(key).list().stream().map(Column::toString));
        final Map<String, Object> model =
                new HashMap<>(Map.of("table", table, "batch", plan.batch().select(), "key", key, "ranking", ranking));
        // The load fills an empty surrogate key again, from the new spelling.
        final String emptied = plan.surrogateKey()
                .filter(surrogate -> table.equals(tables.table().name()))
                .map(surrogate -> ", " + surrogate.column() + " = NULL")
                .orElse("");
        model.put("assignments", spelled.join(", ", column -> column + " = " + column.of("s")) + emptied);
        model.put(
                "same",
                key.join(
                        " AND ",
                        column -> folded.apply(column, column.of("t")) + " = " + folded.apply(column, column.of("s"))));
        model.put(
                "differs",
                spelled.join(
                        " OR ",
                        column -> "MD5(%s) <> MD5(%s)"
                                .formatted(Folding.EXACT.fold(column.of("t")), Folding.EXACT.fold(column.of("s")))));
        warehouse.write("Respell Keys", "merge/respell", model);
    }
}
