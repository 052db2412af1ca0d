package io.incremental.nifi.snowflake;

import io.incremental.nifi.snowflake.Translation.Definition;
import io.incremental.nifi.snowflake.Translation.Type;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps Snowflake's INFORMATION_SCHEMA, with the lengths and kinds of types that DuckDB forgets. */
final class InformationSchema {
    private record Entry(String kind, String comment, Map<String, Type> columns) {}

    private final Connection connection;
    private final Map<List<String>, Entry> objects = new HashMap<>();

    InformationSchema(Connection connection) {
        this.connection = connection;
    }

    /** The Snowflake type for a DuckDB column about which nothing else is known. */
    static String snowflakeType(String duckDb) {
        return switch (duckDb) {
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UBIGINT", "HUGEINT" -> "NUMBER(38,0)";
            case "DOUBLE" -> "FLOAT";
            case "DECIMAL(38,17)" -> "DECFLOAT";
            case "VARCHAR", "\"NULL\"" -> "VARCHAR(16777216)";
            case "BLOB" -> "BINARY(8388608)";
            case "TIME_NS" -> "TIME(9)";
            case "TIMESTAMP", "TIMESTAMP_NS" -> "TIMESTAMP_NTZ(9)";
            case "TIMESTAMPTZ_NS", "TIMESTAMP WITH TIME ZONE" -> "TIMESTAMP_TZ(9)";
            case "JSON" -> "VARIANT";
            default -> duckDb.endsWith("]") ? "ARRAY" : duckDb.replace("DECIMAL", "NUMBER");
        };
    }

    /** A number in a type's parentheses, or 0. */
    static int argument(String type, int position) {
        String[] parts = type.split("[(,)]");
        return parts.length > position && parts[position].matches("\\d+") ? Integer.parseInt(parts[position]) : 0;
    }

    /** Call it after DDL has succeeded. */
    void follow(Translation ddl, String sql) throws SQLException {
        Definition definition = ddl.definition();
        List<String> name = ddl.target();
        Entry before = objects.get(name);
        if (definition.ifAbsent() && before != null) {
            return;
        }
        if (definition.verb().equals("ALTER")) {
            requireSameCollations(before, definition);
        }
        switch (definition.verb()) {
            case "DROP" -> objects.remove(name);
            case "CREATE" -> objects.put(name, new Entry(definition.objectKind(), definition.comment(), columns(ddl)));
            default ->
                objects.put(
                        name,
                        new Entry(
                                before.kind(),
                                definition.comment() == null ? before.comment() : definition.comment(),
                                columns(ddl)));
        }
        publish(name, before != null);
        if (definition.verb().equals("CREATE") && definition.objectKind().equals("VIEW")) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("INSERT OR REPLACE INTO DB.STAND_IN.VIEWS VALUES (%s, %s)"
                        .formatted(
                                name.stream().map(InformationSchema::literal).collect(Collectors.joining(", ")),
                                literal(sql)));
            }
        }
    }

    private static void requireSameCollations(Entry before, Definition alter) throws SQLException {
        for (Map.Entry<String, Type> column : alter.declared().entrySet()) {
            Type held = before.columns().get(column.getKey());
            if (held != null && !Objects.equals(collation(held), collation(column.getValue()))) {
                throw new SQLException("The column cannot change, because of incompatible collations.", "22000", 40053);
            }
        }
    }

    private static String collation(Type type) {
        String[] parts = type.snowflake().split(" COLLATE ");
        return parts.length > 1 ? parts[1] : null;
    }

    private Map<String, Type> columns(Translation ddl) throws SQLException {
        Map<String, Type> columns = new LinkedHashMap<>();
        String name = ddl.target().stream().map(Translation::encode).collect(Collectors.joining("."));
        try (Statement statement = connection.createStatement();
                ResultSet described = statement.executeQuery("DESCRIBE " + name)) {
            while (described.next()) {
                String column = Translation.decode(described.getString(1));
                columns.put(column, type(ddl, column, described.getString(2)));
            }
        }
        return columns;
    }

    /** A column that is selected under its own name keeps its type, or the widest of its types. */
    private Type type(Translation ddl, String column, String duckDb) {
        Map<String, Type> declared = ddl.definition().declared();
        boolean replaced = ddl.definition().verb().equals("CREATE");
        Stream<Type> candidates = declared.containsKey(column)
                ? Stream.ofNullable(declared.get(column))
                : ddl.tables().stream()
                        .filter(table -> !replaced || !table.equals(ddl.target()))
                        .map(objects::get)
                        .filter(Objects::nonNull)
                        .flatMap(source -> Stream.ofNullable(source.columns().get(column)));
        return candidates
                .filter(type -> type.duckDb().equals(duckDb))
                .max(Comparator.comparing(type -> argument(type.snowflake(), 1)))
                .orElseGet(() -> new Type(snowflakeType(duckDb), duckDb));
    }

    private void publish(List<String> name, boolean existed) throws SQLException {
        String owner = name.stream().map(InformationSchema::literal).collect(Collectors.joining(", "));
        try (Statement statement = connection.createStatement()) {
            if (existed) {
                statement.execute("BEGIN; DELETE FROM DB.STAND_IN.COLUMNS"
                        + " WHERE (TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME) = (" + owner + ")");
            }
            Entry entry = objects.get(name);
            if (entry != null) {
                List<String> rows = new ArrayList<>();
                entry.columns()
                        .forEach((column, type) -> rows.add("(%s, %s, %d, %s, %s, 'YES', '%s', %s)"
                                .formatted(
                                        owner,
                                        literal(column),
                                        rows.size() + 1,
                                        typeColumns(type.snowflake()),
                                        literal(collation(type)),
                                        entry.kind().equals("VIEW") ? "VIEW" : "BASE TABLE",
                                        literal(entry.comment()))));
                statement.execute("INSERT INTO DB.STAND_IN.COLUMNS VALUES " + String.join(", ", rows));
            }
            if (existed) {
                statement.execute("COMMIT");
            }
        }
    }

    private static String typeColumns(String type) {
        String name = type.replaceAll("\\(.*", "");
        int size = argument(type, 1);
        return switch (name) {
            case "NUMBER" -> "'NUMBER', NULL, %d, %d, NULL".formatted(size, argument(type, 2));
            case "VARCHAR" -> "'TEXT', %d, NULL, NULL, NULL".formatted(size);
            case "BINARY" -> "'BINARY', %d, NULL, NULL, NULL".formatted(size);
            default -> "'%s', NULL, NULL, NULL, %s".formatted(name, name.startsWith("TIME") ? size : "NULL");
        };
    }

    static String literal(String text) {
        return text == null ? "NULL" : Syntaxes.DUCKDB.literal(text);
    }
}
