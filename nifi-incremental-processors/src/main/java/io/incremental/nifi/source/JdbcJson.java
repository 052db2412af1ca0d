package io.incremental.nifi.source;

import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.run.Json;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the arrays and structures of a plain JDBC driver as JSON. JDBC names no fields, so both become arrays. */
final class JdbcJson {
    private JdbcJson() {}

    static boolean isNested(final ResultSetMetaData metadata, final int column) throws SQLException {
        return metadata.getColumnType(column) == Types.ARRAY || metadata.getColumnType(column) == Types.STRUCT;
    }

    static @Nullable String of(final @Nullable Object value) throws SQLException {
        return value == null ? null : json(value);
    }

    private static String json(final @Nullable Object value) throws SQLException {
        return switch (value) {
            case null -> "null";
            case Array array -> elements(array);
            case Struct struct -> json(struct.getAttributes());
            case Object[] items -> {
                final List<String> parts = new ArrayList<>();
                for (final Object item : items) {
                    parts.add(json(item));
                }
                yield "[" + String.join(",", parts) + "]";
            }
            case byte[] bytes -> Json.write(Values.binary(bytes));
            case BigDecimal number -> number.toPlainString();
            case Object plain
            when plain instanceof Number || plain instanceof Boolean || plain instanceof String -> Json.write(plain);
            case Object time when time instanceof Temporal || time instanceof UUID -> Json.write(time.toString());
            default ->
                throw new Unfit("holds a %s, which has no exact text"
                        .formatted(value.getClass().getName()));
        };
    }

    /** Dates are asked for as java.time values, which no time zone shifts. */
    private static String elements(final Array array) throws SQLException {
        final List<@Nullable Object> items = new ArrayList<>();
        try (ResultSet rows = array.getResultSet()) {
            while (rows.next()) {
                items.add(
                        switch (array.getBaseType()) {
                            case Types.DATE -> rows.getObject(2, LocalDate.class);
                            case Types.TIME -> rows.getObject(2, LocalTime.class);
                            case Types.TIMESTAMP -> rows.getObject(2, LocalDateTime.class);
                            default -> rows.getObject(2);
                        });
            }
            return json(items.toArray());
        }
    }
}
