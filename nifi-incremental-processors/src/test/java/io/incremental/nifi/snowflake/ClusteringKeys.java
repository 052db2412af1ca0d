package io.incremental.nifi.snowflake;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The stand-in's clustering keys, which keep their columns from being renamed. */
final class ClusteringKeys {
    private final Map<String, String> byTable = new ConcurrentHashMap<>();

    ClusteringKeys(TranslatedSnowflake snowflake) {
        snowflake
                .instead("ALTER TABLE \\S+ CLUSTER BY", sql -> {
                    byTable.put(Statements.name(sql), "LINEAR" + sql.substring(sql.indexOf('(')));
                    return List.of();
                })
                .instead("ALTER TABLE \\S+ DROP CLUSTERING KEY", sql -> {
                    byTable.remove(Statements.name(sql));
                    return List.of();
                });
    }

    void requireAllowed(String sql) throws SQLException {
        Matcher rename = Pattern.compile("ALTER TABLE \\S+\"(\\w+)\" RENAME COLUMN \"(\\w+)\"")
                .matcher(sql);
        if (rename.lookingAt()
                && byTable.getOrDefault(rename.group(1), "").matches("(?is).*\\b" + rename.group(2) + "\\b.*")) {
            throw new SQLException("Cannot rename a column that belongs to a clustering key", "42000", 1003);
        }
    }

    /** The field cluster_by of SHOW OBJECTS, as DuckDB's SQL. */
    String shown() {
        return byTable.entrySet().stream()
                .map(key -> "WHEN TABLE_NAME = %s THEN %s "
                        .formatted(InformationSchema.literal(key.getKey()), InformationSchema.literal(key.getValue())))
                .collect(Collectors.joining("", "CASE WHEN FALSE THEN '' ", "ELSE '' END"));
    }
}
