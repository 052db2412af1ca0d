package io.incremental.nifi.postgresql;

import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The indexes and statistics of one table. */
record PostgresqlIndexes(Warehouse warehouse, Relation table) implements Indexes {
    private static final double STALE_SHARE = 0.1;

    @Override
    public void ensure(final String expressions) {
        final List<Row> existing = list();
        if (existing.getFirst().number(0) > 0) {
            create(expressions, "", existing.stream().map(row -> row.text(2)).collect(Collectors.toSet()));
        }
    }

    @Override
    public void maintain(final List<Need> needs, final long changedRows) {

        final List<Row> existing = list();
        // Only an owner may index or analyse a table.
        if (!existing.isEmpty() && existing.getFirst().number(0) == 0) {
            return;
        }
        final Set<String> names = existing.stream().map(row -> row.text(2)).collect(Collectors.toSet());
        for (final Need need : needs) {
            if (existing.stream().noneMatch(index -> serves(index, need))) {
                create(need.columns().toString(), "", names);
            }
            if (need.key() && need.columns().list().stream().anyMatch(column -> nullable(existing, column))) {
                final String filter = need.columns().join(" OR ", column -> column + " IS NULL");
                create(
                        need.columns()
                                .join(
                                        ", ",
                                        column -> "(" + PostgresqlExpressions.asArray(column, column.toString()) + ")"),
                        filter,
                        names);
            }
        }
        final long knownRows = existing.isEmpty() ? 0 : existing.getFirst().number(1);
        if (changedRows > 0 && changedRows > knownRows * STALE_SHARE) {
            final String columns = needs.stream()
                    .flatMap(need -> need.columns().list().stream())
                    .map(Column::toString)
                    .distinct()
                    .collect(Collectors.joining(", "));
            warehouse.write("Update Statistics", "index/analyze", Map.of("table", table, "columns", columns));
        }
    }

    private List<Row> list() {
        return warehouse.read("Read Indexes", "index/list", Map.of("table", warehouse.literal(table.toString())));
    }

    private static boolean serves(final Row index, final Need need) {
        final List<String> wanted = need.columns().names();
        final List<String> leading =
                names(index.text(3)).stream().limit(wanted.size()).toList();
        return need.key() ? leading.containsAll(wanted) : leading.equals(wanted);
    }

    private static boolean nullable(final List<Row> existing, final Column column) {
        return existing.isEmpty() || !names(existing.getFirst().text(4)).contains(column.name());
    }

    private static List<String> names(final String json) {
        return Json.read(json, String[].class).map(Arrays::asList).orElse(List.of());
    }

    private void create(final String columns, final String filter, final Set<String> existing) {
        final String name = table.derived(
                        warehouse.syntax(), "IX_" + Digest.of(columns).substring(0, 8))
                .name();
        if (existing.add(name)) {
            warehouse.write(
                    "Create Index",
                    "index/create",
                    Map.of("index", Syntax.quote(name), "table", table, "columns", columns, "filter", filter));
        }
    }
}
