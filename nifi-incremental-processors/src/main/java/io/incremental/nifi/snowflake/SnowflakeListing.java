package io.incremental.nifi.snowflake;

import io.incremental.nifi.bookkeeping.BranchTable.Entry;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Listing;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the catalog with SHOW. Unlike INFORMATION_SCHEMA it needs no running warehouse, and gives every precision. */
final class SnowflakeListing implements Listing {

    /** SHOW returns no more. */
    private static final int MOST_ROWS = 10_000;

    /** Such a schema is looked for in every run and seldom exists. Listing it unasked would fail each time. */
    private static final String OPTIONAL_SCHEMA = "__BOOKKEEPING";

    private static final List<String> FIELDS = List.of("name", "kind", "comment");

    /** The field data_type of SHOW COLUMNS. */
    public record DataType(
            String type,
            @Nullable Integer precision,
            @Nullable Integer scale,
            @Nullable Integer length,
            @Nullable String collation) {

        String spelling() {
            return switch (type) {
                case "FIXED" -> "NUMBER(%d,%d)".formatted(precision, scale);
                case "REAL" -> "FLOAT";
                case "TEXT" -> "VARCHAR" + argument(length);
                case "BINARY" -> type + argument(length);
                default -> type.startsWith("TIME") ? type + argument(scale) : type;
            };
        }

        private static String argument(final @Nullable Integer number) {
            return number == null ? "" : "(" + number + ")";
        }
    }

    @Override
    public Map<Relation, Entry> objects(final Warehouse warehouse, final List<Relation> names, final String stage) {
        final Map<Relation, Entry> found = new HashMap<>();
        names.stream()
                .collect(Collectors.groupingBy(Relation::qualifier, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(group -> found.putAll(inSchema(warehouse, group, stage)));
        return found;
    }

    @Override
    public List<Column> columns(final Warehouse warehouse, final Description object) {
        try {
            return showColumns(warehouse, object.state(), object.name())
                    .map(row -> column(warehouse, row))
                    .toList();
        } catch (final StageFailure e) {
            // One of the bundle's views may read what has gone since, and is about to be defined anew.
            final boolean lasting = e.fault() == Fault.OTHER || e.fault() == Fault.MISSING_OBJECT;
            if (!lasting
                    || object.state() != Description.State.VIEW
                    || object.stamp().isEmpty()) {
                throw e;
            }
            warehouse.journal().forgetLastStage();
            warehouse.inform(RunError.tidy("%s cannot be read: %s".formatted(object.name(), e.getMessage())));
            return List.of();
        }
    }

    /** The driver takes an underscore in a schema's name for a wildcard, and then lists the whole database's keys. */
    @Override
    public List<String> primaryKey(final Warehouse warehouse, final Relation table) {
        final Stage show = warehouse.stage("Read Primary Key", "catalog/primary-key", Map.of("table", table));
        return unlessMissing(warehouse, show, List.of("column_name", "key_sequence")).stream()
                .sorted(Comparator.comparingLong(row -> row.number(1)))
                .map(row -> row.text(0))
                .toList();
    }

    @Override
    public boolean hasSchemaOf(final Warehouse warehouse, final Relation name, final String stage) {
        final String schema = name.qualifier().getLast();
        final String scope = "DATABASE " + Syntax.quote(name.qualifier().getFirst());
        return show(warehouse, stage, new Range("TERSE SCHEMAS", scope, schema, 1), List.of("name")).stream()
                .anyMatch(row -> row.text(0).equals(schema));
    }

    @Override
    public Optional<String> viewText(final Warehouse warehouse, final Relation view) {
        return field(warehouse, "Read View", "VIEWS", view, "text").filter(text -> !text.isEmpty());
    }

    static Optional<String> collation(final Warehouse warehouse, final Relation table, final Column column) {
        return showColumns(warehouse, Description.State.TABLE, table)
                .filter(row -> row.text(0).equals(column.name()))
                .findFirst()
                .flatMap(row -> Json.read(row.text(1), DataType.class))
                .map(DataType::collation);
    }

    private static Stream<Row> showColumns(
            final Warehouse warehouse, final Description.State kind, final Relation name) {
        final Stage show =
                warehouse.stage("Read Columns", "catalog/show-columns", Map.of("kind", kind.name(), "object", name));
        return warehouse.executor().show(show, List.of("column_name", "data_type")).stream();
    }

    /** One field of one object. */
    static Optional<String> field(
            final Warehouse warehouse, final String stage, final String kind, final Relation name, final String field) {
        return show(warehouse, stage, new Range(kind, schemaOf(name), name.name(), 1), List.of("name", field)).stream()
                .filter(row -> row.text(0).equals(name.name()))
                .map(row -> row.text(1))
                .findFirst();
    }

    private Map<Relation, Entry> inSchema(final Warehouse warehouse, final List<Relation> names, final String stage) {
        final Relation first = names.getFirst();
        if (first.qualifier().getLast().endsWith(OPTIONAL_SCHEMA) && !hasSchemaOf(warehouse, first, stage)) {
            return Map.of();
        }
        final String start = names.stream().map(Relation::name).reduce(first.name(), SnowflakeListing::commonStart);
        final List<Row> all = show(warehouse, stage, new Range("OBJECTS", schemaOf(first), start, MOST_ROWS), FIELDS);
        final Stream<Row> rows = all.size() < MOST_ROWS
                ? all.stream()
                : names.stream()
                        .map(name -> new Range("OBJECTS", schemaOf(name), name.name(), 1))
                        .flatMap(one -> show(warehouse, stage, one, FIELDS).stream());
        final Map<String, Row> byName = new HashMap<>();
        rows.forEach(row -> byName.putIfAbsent(row.text(0), row));
        final Map<Relation, Entry> found = new HashMap<>();
        for (final Relation name : names) {
            final Row row = byName.get(name.name());
            if (row != null) {
                final boolean view = row.text(1).equals("VIEW");
                found.put(name, new Entry(view ? Description.State.VIEW : Description.State.TABLE, row.text(2)));
            }
        }
        return found;
    }

    private record Range(String kind, String scope, String start, int limit) {}

    /** A schema or database that is missing has nothing in it. */
    private static List<Row> show(
            final Warehouse warehouse, final String stage, final Range range, final List<String> fields) {
        final Map<String, ?> model = Map.of(
                "kind",
                range.kind,
                "scope",
                range.scope,
                "start",
                warehouse.literal(range.start),
                "limit",
                range.limit);
        return unlessMissing(warehouse, warehouse.stage(stage, "catalog/show", model), fields);
    }

    private static List<Row> unlessMissing(final Warehouse warehouse, final Stage show, final List<String> fields) {
        try {
            return warehouse.executor().show(show, fields);
        } catch (final StageFailure e) {
            if (e.fault() != Fault.MISSING_OBJECT) {
                throw e;
            }
            warehouse.journal().forgetLastStage();
            return List.of();
        }
    }

    private static Column column(final Warehouse warehouse, final Row row) {
        final String type = Json.read(row.text(1), DataType.class)
                .orElseThrow(() -> Failure.unsupported(
                        "The column %s has a type that cannot be read: %s."
                                .formatted(Syntax.quote(row.text(0)), Failure.excerpt(row.text(1))),
                        "Leave it out in a view."))
                .spelling();
        return new Column(row.text(0), type, warehouse.types().kindOf(type));
    }

    private static String schemaOf(final Relation name) {
        return "SCHEMA " + new Relation(name.qualifier());
    }

    private static String commonStart(final String one, final String other) {
        final int[] left = one.codePoints().toArray();
        final int differs = Arrays.mismatch(left, other.codePoints().toArray());
        return differs < 0 ? one : new String(left, 0, differs);
    }
}
