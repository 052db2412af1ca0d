package io.incremental.nifi.query;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the warehouse says about the tables, views and expressions of one query. Each is asked about once. */
public final class Schema {
    private final Warehouse warehouse;
    private final Relation target;
    private final Catalog catalog;
    private final Map<Relation, Description> objects = new LinkedHashMap<>();
    private final Map<Relation, String> views = new LinkedHashMap<>();
    private final Map<String, Optional<Column>> types = new HashMap<>();
    private final Map<Relation, Set<String>> indexed = new HashMap<>();
    private final Set<String> functions = new TreeSet<>();
    private final Mentions mentions = new Mentions();

    /** The target is the table that holds the query's rows. */
    public Schema(final Warehouse warehouse, final Relation target) {
        this.warehouse = warehouse;
        this.target = target;
        this.catalog = new Catalog(warehouse, Lineage.NONE);
    }

    public static boolean inOneDatabase(final Relation left, final Relation right) {
        return database(left).equals(database(right));
    }

    public Columns columnsOf(final Relation table) {
        return describe(table).columns();
    }

    /** Changes with anything but rows that could change the query's result. */
    public String digest() {
        final List<Relation> tables = objects.values().stream()
                .filter(object -> object.state() == Description.State.TABLE)
                .map(Description::name)
                .toList();
        return Digest.of(
                tables.stream()
                        .map(table -> table.identity() + columnsOf(table).join(",", part -> part + part.type()))
                        .collect(Collectors.joining()),
                Json.write(ColumnIds.read(warehouse, tables)),
                String.join("", views.values()),
                warehouse
                        .read("Read Settings", "refresh/settings", Map.of())
                        .getFirst()
                        .text(0));
    }

    public boolean viewsAreUnchanged() {
        return views.entrySet().stream()
                .allMatch(view -> catalog.viewText(view.getKey()).equals(Optional.of(view.getValue())));
    }

    /** Makes the tracing stop at a view, as it does at a table. */
    void treatAsTable(final Relation view, final Columns columns) {
        objects.put(view, new Description(view, Description.State.TABLE, columns, Optional.empty()));
    }

    Syntax syntax() {
        return warehouse.syntax();
    }

    /** @param view the view in whose text the name stands, if it does */
    Description find(final String typed, final @Nullable Relation view) {
        final ObjectName name = ObjectName.parse(typed);
        final Description usual = describe(warehouse.resolve(name));
        if (view == null
                || !warehouse.dialect().viewsLookInOwnSchema()
                || name.parts().size() > 1) {
            return usable(usual);
        }
        final Description near = describe(view.sibling(syntax(), usual.name().name()));
        if (near.exists() && usual.exists() && !near.name().equals(usual.name())) {
            throw new NotIncremental("%s in the view %s could mean two tables".formatted(typed, view));
        }
        return usable(near.exists() ? near : usual);
    }

    String textOf(final Relation view) {
        return views.computeIfAbsent(view, name -> catalog.viewText(name).orElseThrow(() -> NotIncremental.uses(name)));
    }

    /** Empty for a type that cannot be followed, and for an expression that needs the rest of its query. */
    Optional<Column> typeOf(final Relation table, final String expression) {
        return types.computeIfAbsent(
                "SELECT %s AS computed FROM %s".formatted(expression, table),
                query -> warehouse
                        .unlessRefused(() -> catalog.shape(query))
                        .flatMap(columns ->
                                columns.stream().filter(Term::canFollow).findFirst()));
    }

    /** Whether * lists the columns of USING before the others, as the standard says, or leaves them in place. */
    boolean listsMergedColumnsFirst() {
        return catalog.shape("SELECT * FROM (SELECT 1 AS a, 2 AS b) AS l JOIN (SELECT 2 AS b) AS r USING (b)")
                .getFirst()
                .name()
                .equalsIgnoreCase("b");
    }

    boolean isIndexed(final Term term) {
        final Occurrence at = term.at();
        return at != null
                && warehouse.offers("refresh/indexed")
                && indexed.computeIfAbsent(
                                at.table(),
                                table -> warehouse
                                        .read(
                                                "Read Indexes",
                                                "refresh/indexed",
                                                Map.of("name", warehouse.literal(table.toString())))
                                        .stream()
                                        .map(row -> Syntax.quote(row.text(0)))
                                        .collect(Collectors.toSet()))
                        .contains(term.sql());
    }

    Mentions mentions() {
        return mentions;
    }

    boolean keepsTotals() {
        return warehouse.offers(Totals.TEMPLATE);
    }

    void noteCall(final String typed) {
        functions.add(Nodes.functionName(typed));
        mentions.noteCall(typed);
    }

    void requireSteadyFunctions() {
        Functions.doubtful(warehouse, functions, true).ifPresent(name -> {
            throw NotIncremental.varies(name);
        });
    }

    void requireCapturable(final Relation table) {
        final Map<String, ?> model = Map.of("source", catalog.lookup(0, table));
        Captures.of(warehouse.dialect())
                .obstacle(warehouse, table)
                .or(() -> warehouse.read("Check Source", "refresh/source", model).stream()
                        .flatMap(row -> Stream.ofNullable(row.optional(0)))
                        .findFirst())
                .ifPresent(text -> {
                    throw new NotIncremental(
                            "its source %s %s, so its changes cannot be followed".formatted(table, text));
                });
    }

    private Description usable(final Description found) {
        if (found.name().equals(target)) {
            throw new NotIncremental("its query reads the table itself");
        }
        if (!found.exists() || !inOneDatabase(found.name(), target)) {
            throw new NotIncremental("its source %s is not a table or view of this database".formatted(found.name()));
        }
        return found;
    }

    /** Every table that shares a capture must spell its source alike. */
    private Description describe(final Relation name) {
        return objects.computeIfAbsent(name, spelled -> {
            final Relation exact = warehouse.resolve(new ObjectName(
                    spelled.identity().stream().map(Identifier::exact).toList()));
            return warehouse
                    .unlessRefused(() -> catalog.describe(exact))
                    .orElseThrow(() -> new NotIncremental("this role may not look up its source " + exact));
        });
    }

    private static List<String> database(final Relation name) {
        return name.identity().subList(0, Math.max(0, name.identity().size() - 2));
    }
}
