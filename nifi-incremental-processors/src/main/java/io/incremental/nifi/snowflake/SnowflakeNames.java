package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

record SnowflakeNames(Connection connection) implements Names {
    @Override
    public Relation resolve(final List<String> parts) throws SQLException {
        final List<String> full = new ArrayList<>(parts);
        if (full.size() == 1) {
            full.addFirst(current(connection.getSchema(), "schema", parts));
        }
        if (full.size() == 2) {
            full.addFirst(current(connection.getCatalog(), "database", parts));
        }
        return new Relation(full);
    }

    private static String current(final @Nullable String name, final String level, final List<String> parts) {
        if (name == null || name.isEmpty()) {
            throw Failure.invalidSetting(
                    "The name %s gives no %s, and the connection has none.".formatted(new Relation(parts), level),
                    "Write DATABASE.SCHEMA.NAME, or set the %s in the connection pool.".formatted(level));
        }
        return name;
    }
}
