package io.incremental.nifi.catalog;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the warehouse's metadata, for several objects in one statement. */
public final class Catalog {
    private static final String VIEW_TEXT = "catalog/view-text";
    private static final long NO_POSITION = -1;

    private final Warehouse warehouse;
    private final Lineage lineage;
    private final List<Relation> waiting = new ArrayList<>();
    private final Map<Relation, Description> answered = new HashMap<>();

    public Catalog(final Warehouse warehouse, final Lineage lineage) {
        this.warehouse = warehouse;
        this.lineage = lineage;
    }

    /** One name to look up. All but the position are SQL; a part that was not given is NULL. */
    public record Lookup(
            int position, String whole, String quotedDatabase, String database, String schema, String name) {}

    public Description describe(final Relation name) {
        return describe(List.of(name)).getFirst();
    }

    /** Descriptions of the names and then of the others, whose columns may be left out: they may be broken views. */
    public List<Description> describe(final List<Relation> names, final Relation... others) {
        final List<Description> found =
                lookUp(Stream.concat(names.stream(), Arrays.stream(others)).toList(), "Read Columns");
        return IntStream.range(0, found.size())
                .mapToObj(index -> index < names.size() ? withColumns(found.get(index)) : found.get(index))
                .toList();
    }

    /** An object whose columns do not matter. */
    public Description lookUp(final Relation name) {
        return lookUp(List.of(name), "Look Up").getFirst();
    }

    /** Looks the object up together with the next others, which saves a statement. */
    public Supplier<Description> lookUpLater(final Relation name) {
        waiting.add(name);
        return () -> {
            if (!answered.containsKey(name)) {
                lookUp(List.of(), "Look Up");
            }
            return Objects.requireNonNull(answered.get(name));
        };
    }

    /** Like {@link #describe}, but the columns may be left out. */
    public List<Description> lookUp(final List<Relation> names, final String stage) {
        final List<Description> found =
                lookUp(Stream.concat(names.stream(), waiting.stream()).toList(), stage, true);
        found.subList(names.size(), found.size()).forEach(later -> answered.put(later.name(), later));
        waiting.clear();
        return found.subList(0, names.size());
    }

    /** Leaves tables out where that saves time: a catalog may list every table in order to find one. */
    public List<Optional<ViewStamp>> stampsOfViews(final List<Relation> views, final String stage) {
        return lookUp(views, stage, false).stream().map(Description::stamp).toList();
    }

    private List<Description> lookUp(final List<Relation> names, final String stage, final boolean tables) {
        return listing()
                .map(listing -> listed(names, listing.objects(warehouse, names, stage)))
                .orElseGet(() -> queried(names, stage, tables));
    }

    /** Whether the schema exists in which the name would be. */
    public boolean hasSchemaOf(final Relation name, final String stage) {
        return listing()
                .map(listing -> listing.hasSchemaOf(warehouse, name, stage))
                .orElseGet(() -> {
                    final List<String> parts = name.identity().reversed();
                    final Map<String, ?> model = Map.of(
                            "schema", warehouse.literal(parts.get(1)),
                            "database", parts.size() > 2 ? warehouse.literal(parts.get(2)) : "CURRENT_DATABASE()",
                            "quotedDatabase", parts.size() > 2 ? Syntax.quote(parts.get(2)) : "");
                    return !warehouse.read(stage, "catalog/schema", model).isEmpty();
                });
    }

    /** Empty if the warehouse does not show it. */
    public Optional<String> viewText(final Relation view) {
        if (!warehouse.offers(VIEW_TEXT)) {
            return listing().flatMap(listing -> listing.viewText(warehouse, view));
        }
        return warehouse.read("Read View", VIEW_TEXT, Map.of("view", lookup(0, view))).stream()
                .findFirst()
                .map(row -> row.text(0));
    }

    private Optional<Listing> listing() {
        return warehouse.dialect().extension(Listing.class);
    }

    private List<Description> listed(final List<Relation> names, final Map<Relation, Listing.Entry> found) {
        return names.stream()
                .map(name -> {
                    final Listing.Entry entry =
                            found.getOrDefault(name, new Listing.Entry(Description.State.MISSING, ""));
                    return new Description(
                            name,
                            entry.state(),
                            new Columns(warehouse.syntax(), List.of()),
                            ViewStamp.parse(warehouse, entry.comment()));
                })
                .toList();
    }

    private List<Description> queried(final List<Relation> names, final String stage, final boolean tables) {
        final List<Lookup> lookups = IntStream.range(0, names.size())
                .mapToObj(position -> lookup(position, names.get(position)))
                .toList();
        final Map<Long, List<Row>> found =
                warehouse.read(stage, "catalog/describe", Map.of("objects", lookups, "tables", tables)).stream()
                        .collect(Collectors.groupingBy(row -> row.optional(0) == null ? NO_POSITION : row.number(0)));
        final List<Row> namesakes = found.getOrDefault(NO_POSITION, List.of());
        return IntStream.range(0, names.size())
                .mapToObj(position -> description(
                        names.get(position),
                        found.getOrDefault((long) position, about(names.get(position), namesakes))))
                .toList();
    }

    private List<Row> about(final Relation name, final List<Row> rows) {
        return warehouse.dialect().extension(Namesakes.class).stream()
                .flatMap(namesakes -> rows.stream().filter(row -> namesakes.isAbout(row, name)))
                .toList();
    }

    /** The columns of a query, or none if it reads an object that this dry run only planned. */
    public List<Column> shape(final String query) {
        final String upperCase = query.toUpperCase(Locale.ROOT);
        final List<Relation> planned = lineage.planned().stream()
                .map(Lineage.Planned::name)
                .filter(name -> upperCase.contains(name.name().toUpperCase(Locale.ROOT)))
                .toList();
        if (planned.stream().anyMatch(this::awaitsRename)
                || (!planned.isEmpty()
                        && !lookUp(planned, "Read Columns").stream().allMatch(Description::exists))) {
            return List.of();
        }
        return warehouse.executor().shape(warehouse.stage("Check Query", "catalog/shape", Map.of("query", query)));
    }

    /** A dry run leaves a table's columns with their old names, so it cannot plan what reads the new ones. */
    public void requireRenamed(final Relation table) {
        if (awaitsRename(table)) {
            throw new UnknownShape(table, "the renamed columns of " + table);
        }
    }

    private boolean awaitsRename(final Relation table) {
        return lineage.planned().stream()
                .anyMatch(object -> object.awaitsRename() && object.name().matches(warehouse.syntax(), table));
    }

    public Column column(final String name, final String type) {
        return new Column(name, type, warehouse.types().kindOf(type));
    }

    public Lookup lookup(final int position, final Relation relation) {
        final List<String> parts = relation.parts().reversed();
        final String database = parts.size() > 2 ? parts.get(2) : null;
        return new Lookup(
                position,
                warehouse.literal(relation.toString()),
                database == null ? "" : Syntax.quote(database),
                warehouse.literal(database),
                warehouse.literal(parts.size() > 1 ? parts.get(1) : null),
                warehouse.literal(relation.name()));
    }

    private Description description(final Relation name, final List<Row> rows) {
        final Columns columns = new Columns(
                warehouse.syntax(),
                rows.stream()
                        .filter(row -> row.optional(3) != null)
                        .map(row -> column(row.text(3), row.text(4)))
                        .toList());
        return rows.isEmpty()
                ? new Description(name, Description.State.MISSING, columns, Optional.empty())
                : new Description(
                        name,
                        Description.State.valueOf(rows.getFirst().text(1)),
                        columns,
                        ViewStamp.parse(warehouse, rows.getFirst().text(2)));
    }

    private Description withColumns(final Description found) {
        requireRenamed(found.name());
        final Optional<Lineage.Planned> planned =
                warehouse.onWritten(List::<Lineage.Planned>of, lineage::planned).stream()
                        .filter(object -> object.name().matches(warehouse.syntax(), found.name()))
                        .findFirst();
        if (planned.isPresent() && found.state() != Description.State.TABLE) {
            return new Description(
                    found.name(),
                    Description.State.PLANNED,
                    found.columns().with(planned.get().columns()),
                    found.stamp());
        }
        if (found.exists() && listing().isPresent()) {
            final List<Column> listed = listing().orElseThrow().columns(warehouse, found);
            return new Description(found.name(), found.state(), found.columns().with(listed), found.stamp());
        }
        if (!found.exists() || !found.columns().isEmpty() || !warehouse.offers("catalog/columns")) {
            return found;
        }
        // A catalog that would give a view's columns as they once were leaves them out.
        final List<Column> columns =
                warehouse.read("Read Columns", "catalog/columns", Map.of("object", found.name())).stream()
                        .map(row -> column(row.text(0), row.text(1)))
                        .toList();
        return new Description(found.name(), found.state(), found.columns().with(columns), found.stamp());
    }
}
