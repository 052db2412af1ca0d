package io.incremental.nifi.snowflake;

import io.incremental.nifi.testing.Syntaxes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The stand-in's dynamic tables: ordinary ones that run their SELECT again when told to, and never by themselves. */
final class DynamicTables {
    private static final String NAME = "(\"DB\"\\.\"WORK\"\\.\"((?:[^\"]|\"\")+)\")";

    private final Map<String, Map<String, String>> tables = new ConcurrentHashMap<>();

    DynamicTables(TranslatedSnowflake snowflake) {
        snowflake
                .answer("SELECT CURRENT_WAREHOUSE", "name", "COMPUTE_WH")
                .instead("CREATE (OR REPLACE )?DYNAMIC TABLE", this::create)
                .instead("ALTER DYNAMIC TABLE", this::alter)
                .instead("SHOW DYNAMIC TABLES", sql -> List.of(show()))
                .instead("DROP DYNAMIC TABLE", sql -> {
                    tables.remove(find(NAME, sql));
                    return List.of(sql.replaceFirst("DYNAMIC ", ""));
                });
    }

    private List<String> create(String sql) {
        String[] parts = sql.split("\nAS\n", 2);
        Map<String, String> table = new HashMap<>(Map.of(
                "name",
                find(NAME, sql).replaceFirst(NAME, "$2").replace("\"\"", "\""),
                "refresh_mode",
                find("REFRESH_MODE = (\\w+)", sql).replace("AUTO", "INCREMENTAL"),
                "cluster_by",
                "",
                "query",
                parts[1]));
        set(table, parts[0]);
        tables.put(find(NAME, sql), table);
        return List.of("CREATE OR REPLACE TABLE %s COMMENT = %s AS SELECT * FROM (\n%s\n) AS declared WHERE %s"
                .formatted(find(NAME, sql), find("COMMENT = (.*)", sql), parts[1], parts[0].contains("ON_CREATE")));
    }

    private List<String> alter(String sql) {
        String name = find(NAME, sql);
        set(tables.get(name), sql);
        return sql.endsWith("REFRESH")
                ? List.of(
                        "DELETE FROM " + name,
                        "INSERT INTO %s\n%s".formatted(name, tables.get(name).get("query")),
                        "SELECT '' AS statistics")
                : List.of();
    }

    private static void set(Map<String, String> table, String clauses) {
        table.compute("target_lag", (field, old) -> or(find("TARGET_LAG = '?(DOWNSTREAM|[^']+)", clauses), old));
        table.compute("warehouse", (field, old) -> or(find("WAREHOUSE = \"([^\"]+)", clauses), old));
        if (clauses.contains("CLUSTER")) {
            String key = find("CLUSTER BY (.*)", clauses);
            table.put("cluster_by", key == null ? "" : "LINEAR" + key);
        }
    }

    private String show() {
        List<String> fields = List.of("name", "target_lag", "warehouse", "refresh_mode", "cluster_by");
        if (tables.isEmpty()) {
            return "SELECT '' AS \"name\" WHERE FALSE";
        }
        return tables.entrySet().stream()
                .map(table -> fields.stream()
                        .map(field ->
                                Syntaxes.SNOWFLAKE.literal(table.getValue().get(field)) + " AS \"" + field + '"')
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
}
