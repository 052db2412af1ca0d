package io.incremental.nifi.snowflake;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The stand-in's SHOW commands on the catalog, as DuckDB queries. */
final class Shows {

    private static final String NAME = "\"((?:[^\"]|\"\")+)\"";
    private static final Pattern LIST = Pattern.compile("SHOW (OBJECTS|VIEWS|TERSE SCHEMAS) IN (?:DATABASE|SCHEMA) "
            + NAME + "(?:\\." + NAME + ")?(?: STARTS WITH '((?:[^']|'')*)')? LIMIT (\\d+)");
    private static final Pattern COLUMNS =
            Pattern.compile("SHOW COLUMNS IN (?:TABLE|VIEW) " + NAME + "\\." + NAME + "\\." + NAME);
    private static final Pattern PRIMARY_KEY =
            Pattern.compile("SHOW PRIMARY KEYS IN TABLE " + NAME + "\\." + NAME + "\\." + NAME);
    private static final String DATA_TYPE = """
            json_object(
                'type', CASE DATA_TYPE WHEN 'NUMBER' THEN 'FIXED' WHEN 'FLOAT' THEN 'REAL' ELSE DATA_TYPE END,
                'precision', CASE WHEN DATA_TYPE LIKE 'TIME%' THEN 0 ELSE NUMERIC_PRECISION END,
                'scale', COALESCE(NUMERIC_SCALE, DATETIME_PRECISION),
                'length', CHARACTER_MAXIMUM_LENGTH,
                'collation', COLLATION_NAME,
                'nullable', TRUE)::VARCHAR""";

    private Shows() {}

    static Optional<String> query(TranslatedSnowflake snowflake, String sql) throws SQLException {
        Matcher columns = COLUMNS.matcher(sql);
        if (columns.matches()) {
            String from = "FROM DB.STAND_IN.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                    .formatted(name(columns.group(2)), name(columns.group(3)));
            require(snowflake, from, 2003);
            return Optional.of("SELECT COLUMN_NAME AS %s, %s AS %s %s ORDER BY ORDINAL_POSITION"
                    .formatted(label("column_name"), DATA_TYPE, label("data_type"), from));
        }
        Matcher key = PRIMARY_KEY.matcher(sql);
        if (key.matches()) {
            String names = snowflake.primaryKeys.getOrDefault(key.group(3), List.of()).stream()
                    .map(InformationSchema::literal)
                    .collect(Collectors.joining(", "));
            return Optional.of("SELECT * FROM unnest([%s]::VARCHAR[]) WITH ORDINALITY AS key (%s, %s)"
                    .formatted(names, label("column_name"), label("key_sequence")));
        }
        Matcher list = LIST.matcher(sql);
        if (!list.matches()) {
            return Optional.empty();
        }
        String start = Objects.requireNonNullElse(list.group(4), "").replace("\\\\", "\\");
        return Optional.of("SELECT * FROM (%s) WHERE starts_with(%s, '%s') ORDER BY 1 LIMIT %s"
                .formatted(all(snowflake, list.group(1), list.group(3)), label("name"), start, list.group(5)));
    }

    private static String all(TranslatedSnowflake snowflake, String kind, String schema) throws SQLException {
        if (schema == null) {
            return "SELECT SCHEMA_NAME AS %s FROM DB.STAND_IN.SCHEMATA GROUP BY 1".formatted(label("name"));
        }
        require(snowflake, "FROM duckdb_schemas() WHERE replace(schema_name, '^', '') = " + name(schema), 2043);
        String fields = kind.equals("VIEWS")
                ? "VIEW_DEFINITION AS %s FROM DB.STAND_IN.VIEWS".formatted(label("text"))
                : ("CASE TABLE_TYPE WHEN 'VIEW' THEN 'VIEW' ELSE 'TABLE' END AS %s, COALESCE(COMMENT, '') AS %s,"
                                + " CASE WHEN list_contains([%s]::VARCHAR[], TABLE_NAME) THEN 'Y' ELSE 'N' END AS %s"
                                + ", %s AS %s FROM DB.STAND_IN.TABLES")
                        .formatted(
                                label("kind"),
                                label("comment"),
                                snowflake.icebergTables.stream()
                                        .map(InformationSchema::literal)
                                        .collect(Collectors.joining(", ")),
                                label("is_iceberg"),
                                snowflake.clusteringKeys.shown(),
                                label("cluster_by"));
        return "SELECT TABLE_NAME AS %s, %s WHERE TABLE_SCHEMA = %s".formatted(label("name"), fields, name(schema));
    }

    private static void require(TranslatedSnowflake snowflake, String from, int code) throws SQLException {
        if (snowflake.evaluate("COUNT(*) " + from).equals("0")) {
            throw new SQLException("Object does not exist, or operation cannot be performed.", "02000", code);
        }
    }

    private static String label(String field) {
        return Translation.encode(field);
    }

    private static String name(String quoted) {
        return InformationSchema.literal(quoted.replace("\"\"", "\""));
    }
}
