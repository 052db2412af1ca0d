package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Database;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stand-in's dynamic tables: ordinary ones that run their SELECT again when told to, and never by themselves. */
final class DynamicTables {
    private static final String NAME = "(\"DB\"\\.\"WORK\"\\.\"((?:[^\"]|\"\")+)\")";

    private final Map<String, Map<String, String>> tables = new ConcurrentHashMap<>();

    /** CREATE OR ALTER is not atomic. With this, it fails after it has changed the comment. */
    boolean altersPartly;

    DynamicTables(TranslatedSnowflake snowflake) {
        snowflake
                .answer("SELECT CURRENT_WAREHOUSE", "name", "COMPUTE_WH")
                .answer("SHOW WAREHOUSES", "is_current|state|running|auto_suspend", "Y|SUSPENDED|0|600")
                .instead("CREATE (OR REPLACE |OR ALTER )?(TRANSIENT )?DYNAMIC TABLE", this::create)
                .instead("SELECT STATE, STATE_MESSAGE", this::history)
                .instead("EXPLAIN CHANGES ALTER DYNAMIC TABLE \\S+ REFRESH", sql -> predict(snowflake, sql))
                .instead("ALTER DYNAMIC TABLE", this::alter)
                .instead("SHOW DYNAMIC TABLES", sql -> List.of(show()))
                .instead("DROP DYNAMIC TABLE", sql -> {
                    tables.remove(find(NAME, sql));
                    return List.of(sql.replaceFirst("DYNAMIC ", ""));
                });
    }

    /** From now on the table's refreshes fail, until it is replaced. Its data is as old as this. */
    void failRefreshes(String name, String error, Duration age) {
        Map<String, String> table = tables.get(Statements.IN_SCHEMA + Syntax.quote(name));
        table.put("error", error);
        table.put("data_timestamp", Statements.shown(Instant.now().minus(age)));
    }

    /** The last refresh was passed over, because a table that this one reads has failed. */
    void skipRefreshes(String name, Duration age) {
        failRefreshes(name, "Skipped refreshing because an input dynamic table failed.", age);
        tables.get(Statements.IN_SCHEMA + Syntax.quote(name)).put("state", "'SKIPPED', 'UPSTREAM_FAILED'");
    }

    /** A hundred skipped refreshes follow the last one, and without RESULT_LIMIT the function gives no more rows. */
    private List<String> history(String sql) {
        Map<String, String> table = tables.get(find(NAME, sql));
        List<String> refreshes = new ArrayList<>(List.of("'SKIPPED', 'NOT_EFFECTIVE_TICK_TO_REFRESH', '', 3"));
        if (sql.contains("RESULT_LIMIT")) {
            refreshes.add("'SUCCEEDED', '', '', 1");
            if (!table.get("error").isEmpty()) {
                refreshes.add("%s, %s, 2"
                        .formatted(
                                table.getOrDefault("state", "'FAILED', '100038'"),
                                Syntaxes.SNOWFLAKE.literal(table.get("error"))));
            }
        }
        String rows = Statements.rows("STATE|STATE_CODE|STATE_MESSAGE|DATA_TIMESTAMP", refreshes.stream())
                .getFirst();
        return List.of(
                sql.replaceFirst("(?s)TABLE\\(.*\n\\)\\)", Matcher.quoteReplacement("(" + rows + ") AS history")));
    }

    /** It compiles the query, and so foresees no error that a row would cause. */
    private List<String> predict(TranslatedSnowflake snowflake, String sql) {
        Map<String, Object> properties = new HashMap<>(Map.of("is_expect_failure", false));
        try (Connection session = snowflake.connect();
                Statement statement = session.createStatement()) {
            statement.execute("SELECT * FROM (\n%s\n) AS declared LIMIT 0"
                    .formatted(tables.get(find(NAME, sql)).get("query")));
        } catch (SQLException e) {
            properties.putAll(Map.of("is_expect_failure", true, "expect_failure_reason", e.getMessage()));
        }
        String effects = Json.write(List.of(Map.of("effect_type", "DYNAMIC_TABLE_REFRESH", "properties", properties)));
        return Statements.rows("domain|effects", Stream.of("'DYNAMIC_TABLE', " + Syntaxes.SNOWFLAKE.literal(effects)));
    }

    private List<String> create(String sql) throws SQLException {
        String[] parts = sql.split("\nAS\n", 2);
        String name = find(NAME, sql);
        if (parts[0].contains("SCHEDULER = DISABLE") == parts[0].contains("TARGET_LAG")) {
            throw new SQLException("TARGET_LAG is needed with the scheduler, and not allowed without it");
        }
        Map<String, String> table = new HashMap<>(Map.of(
                "name",
                name.replaceFirst(NAME, "$2").replace("\"\"", "\""),
                "refresh_mode",
                find("REFRESH_MODE = (\\w+)", sql).replace("AUTO", "ADAPTIVE"),
                "cluster_by",
                "",
                "error",
                "",
                "data_timestamp",
                Statements.shown(Instant.now()),
                "query",
                parts[1]));
        set(table, parts[0]);
        if (altersPartly && sql.startsWith("CREATE OR ALTER")) {
            return List.of(
                    "COMMENT ON TABLE %s IS %s".formatted(name, find("COMMENT = (.*)", sql)),
                    "SELECT CAST('Partial updates may have been applied' AS INTEGER)");
        }
        Map<String, String> before = tables.put(name, table);
        // CREATE OR ALTER starts no refresh. The old rows stay, or here none if the query has changed.
        boolean altered = sql.startsWith("CREATE OR ALTER") && before != null;
        if (altered && before.get("query").equals(parts[1])) {
            return List.of("COMMENT ON TABLE %s IS %s".formatted(name, find("COMMENT = (.*)", sql)));
        }
        return List.of("CREATE OR REPLACE TABLE %s COMMENT = %s AS SELECT * FROM (\n%s\n) AS declared WHERE %s"
                .formatted(name, find("COMMENT = (.*)", sql), parts[1], !altered && parts[0].contains("ON_CREATE")));
    }

    private List<String> alter(String sql) throws SQLException {
        String name = find(NAME, sql);
        if (sql.contains(" SET COMMENT = ")) {
            return List.of("COMMENT ON TABLE %s IS %s".formatted(name, find("COMMENT = (.*)", sql)));
        }
        set(tables.get(name), sql);
        return sql.endsWith("REFRESH")
                ? Stream.concat(refresh(name).stream(), Stream.of("SELECT '' AS statistics"))
                        .toList()
                : List.of();
    }

    /** A refresh reaches the dynamic tables that the query names, unless either side has no scheduler. */
    private List<String> refresh(String name) throws SQLException {
        Map<String, String> table = tables.get(name);
        if (!table.get("error").isEmpty()) {
            throw new SQLException(table.get("error"), "22000", 91930);
        }
        List<String> statements = new ArrayList<>();
        for (String other : tables.keySet()) {
            if (table.get("query").contains(other)
                    && Stream.of(table, tables.get(other)).noneMatch(side -> "DISABLE".equals(side.get("scheduler")))) {
                statements.addAll(refresh(other));
            }
        }
        statements.addAll(List.of("DELETE FROM " + name, "INSERT INTO %s\n%s".formatted(name, table.get("query"))));
        return statements;
    }

    private static void set(Map<String, String> table, String clauses) {
        table.compute("target_lag", (field, old) -> or(find("TARGET_LAG = '?(DOWNSTREAM|[^']+)", clauses), old));
        table.compute("scheduler", (field, old) -> or(find("SCHEDULER = (\\w+)", clauses), old));
        if ("DISABLE".equals(table.get("scheduler"))) {
            table.remove("target_lag");
        }
        table.compute("warehouse", (field, old) -> or(find("WAREHOUSE = \"([^\"]+)", clauses), old));
        if (clauses.contains("CLUSTER")) {
            String key = find("CLUSTER BY (.*)", clauses);
            table.put("cluster_by", key == null ? "" : "LINEAR" + key);
        }
    }

    private String show() {
        List<String> fields =
                List.of("name", "target_lag", "warehouse", "refresh_mode", "cluster_by", "scheduler", "data_timestamp");
        if (tables.isEmpty()) {
            return "SELECT '' AS \"name\" WHERE FALSE";
        }
        return tables.entrySet().stream()
                .map(table -> fields.stream()
                        .map(field -> Statements.literal(table.getValue().get(field)) + " AS \"" + field + '"')
                        .collect(Collectors.joining(", ", "SELECT ", ", COUNT(*) AS \"rows\" FROM " + table.getKey())))
                .collect(Collectors.joining(" UNION ALL "));
    }

    private static String or(String value, String otherwise) {
        return value == null ? otherwise : value;
    }

    private static String find(String pattern, String sql) {
        Matcher found = Pattern.compile(pattern).matcher(sql);
        return found.find() ? found.group(1) : null;
    }

    /** The scheduled refreshes of an hour. A table whose query fails keeps its old data. */
    void refreshOnSchedule(Database db) {
        tables.values().stream()
                .filter(table -> table.containsKey("target_lag"))
                .forEach(table -> {
                    try {
                        db.rows(table.get("query"));
                        db.execute("ALTER DYNAMIC TABLE %s%s REFRESH"
                                .formatted(Statements.IN_SCHEMA, Syntax.quote(table.get("name"))));
                    } catch (IllegalStateException e) {
                        failRefreshes(table.get("name"), e.getCause().getMessage(), Duration.ofHours(1));
                    }
                });
    }
}
