package io.incremental.nifi.duckdb;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses a query that could write, or reach a file. DuckDB can shut off files only for a whole engine and for good,
 * and loads need them. So this reads DuckDB's own parse of the query, and admits only what it knows to be harmless.
 */
final class QueryCheck {
    private static final Set<String> QUERIES =
            Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE");
    private static final Set<String> TABLE_FUNCTIONS = Set.of(
            "range",
            "generate_series",
            "unnest",
            "json_each",
            "json_tree",
            "duckdb_tables",
            "duckdb_views",
            "duckdb_columns",
            "duckdb_constraints",
            "duckdb_indexes",
            "duckdb_schemas",
            "duckdb_functions");
    /** They bind other SQL, or tell settings, which may hold keys. */
    private static final Set<String> REFUSED = Set.of("json_serialize_plan", "current_setting", "getenv");

    private static final Set<String> REFUSED_VIEWS = Set.of("pg_settings", "duckdb_logs");
    private static final Set<String> HARMLESS_VOLATILE =
            Set.of("random", "uuid", "gen_random_uuid", "uuidv4", "uuidv7");
    /** The parser makes calls of these, and the catalog does not list them. */
    private static final Set<String> SYNTAX = Set.of("unnest", "unlist", "date", "->>", "->");

    private static final Pattern VIEW = Pattern.compile("(?s)CREATE (?:\"[^\"]*+\"|[^\"])*? AS (.*)");
    /** DuckDB takes an unknown table's name for a file if it has an ending. */
    private static final Pattern NO_FILE = Pattern.compile("[^./\\\\:]+");

    private final Warehouse warehouse;
    private final Set<String> functions;
    private final Set<String> checkedViews = new HashSet<>();

    QueryCheck(final Warehouse warehouse) {
        this.warehouse = warehouse;
        this.functions = warehouse.read("List Functions", "console/functions", Map.of()).stream()
                .map(row -> row.text(0))
                .collect(Collectors.toSet());
    }

    void require(final String query) {
        final String json = warehouse
                .read("Parse Query", "console/parse", Map.of("query", warehouse.literal(query)))
                .getFirst()
                .text(0);
        final JsonNode parsed = Json.read(json, JsonNode.class)
                .orElseThrow(() -> Failure.limitExceeded("The query is nested too deeply.", "Simplify it."));
        if ("parser".equals(parsed.path("error_type").asText())) {
            throw Failure.invalidSetting(
                    "The query has a %s.".formatted(parsed.path("error_message").asText()), "Correct it.");
        }
        if (parsed.path("statements").size() != 1) {
            throw Failure.unsupported(
                    "The console runs one query at a time, and only one that reads.",
                    "Write one SELECT, DESCRIBE, SHOW or SUMMARIZE. RunSql runs the others.");
        }
        visit(parsed);
    }

    private void visit(final JsonNode node) {
        final String type = node.path("type").asText();
        if (type.endsWith("_NODE") && !QUERIES.contains(type)) {
            throw refused("a statement that writes");
        }
        if (node.path("show_type").asText().equals("SHOW")) {
            throw Failure.unsupported(
                    "SHOW with a name may tell a setting.", "Use DESCRIBE for a table, or SHOW ALL TABLES.");
        }
        if (type.equals("TABLE_FUNCTION")) {
            final JsonNode call = node.path("function");
            requireFunction(call, TABLE_FUNCTIONS::contains);
            node.forEachEntry((field, value) ->
                    (field.equals("function") ? value.valueStream() : Stream.of(value)).forEach(this::visit));
            return;
        }
        if (type.equals("BASE_TABLE")) {
            requireTable(node.at("/qualified_name/path")
                    .valueStream()
                    .map(JsonNode::asText)
                    .toList());
        }
        if (node.has("function_name")) {
            requireFunction(
                    node,
                    name -> !REFUSED.contains(name)
                            && (functions.contains(name) || SYNTAX.contains(name) || HARMLESS_VOLATILE.contains(name)));
        }
        node.forEach(this::visit);
    }

    /** A user's macro may hide a built-in function, and do anything. */
    private void requireFunction(final JsonNode call, final Predicate<String> allowed) {
        final String name = call.path("function_name").asText().toLowerCase(Locale.ROOT);
        if (!allowed.test(name) || functions.contains("macro " + name)) {
            throw refused("the function " + Failure.excerpt(name));
        }
    }

    private void requireTable(final List<String> path) {
        final String name = path.isEmpty() ? "" : path.getLast();
        final List<Row> namesakes =
                warehouse.read("Find Table", "console/objects", Map.of("name", warehouse.literal(name)));
        final boolean safe = (path.size() == 1 && NO_FILE.matcher(name).matches())
                || namesakes.stream().anyMatch(row -> isAt(row, path));
        if (!safe || REFUSED_VIEWS.contains(name.toLowerCase(Locale.ROOT))) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    Failure.excerpt(String.join(".", path)) + " is no table or view that the console can read.",
                    "Correct the name. SHOW ALL TABLES lists them.");
        }
        namesakes.stream()
                .filter(row -> path.size() == 1 || isAt(row, path))
                .flatMap(row -> Stream.ofNullable(row.optional(2)))
                .filter(checkedViews::add)
                .forEach(view -> require(VIEW.matcher(view).replaceFirst("$1")));
    }

    /** The row has a database, a schema, a view's SQL, and whether that database is searched by default. */
    private static boolean isAt(final Row row, final List<String> path) {
        final boolean searched = Boolean.parseBoolean(row.text(3));
        final boolean main = row.text(1).equals("main");
        return switch (path.size()) {
            case 1 -> searched && main;
            case 2 ->
                (searched && row.text(1).equalsIgnoreCase(path.getFirst()))
                        || (main && row.text(0).equalsIgnoreCase(path.getFirst()));
            case 3 ->
                row.text(0).equalsIgnoreCase(path.getFirst()) && row.text(1).equalsIgnoreCase(path.get(1));
            default -> false;
        };
    }

    private static Failure refused(final String what) {
        return Failure.unsupported(
                "The query, or a view that it reads, uses " + what + ". The console only reads tables,"
                        + " with built-in functions that reach no file.",
                "Correct the name, or run the query in RunSql.");
    }
}
