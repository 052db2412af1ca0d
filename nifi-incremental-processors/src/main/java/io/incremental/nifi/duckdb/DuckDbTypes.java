package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class DuckDbTypes implements Types {
    @Override
    public @Nullable ValueType valueType(final TypeName type) {
        return switch (type.name()) {
            case "TINYINT", "UTINYINT" -> ValueType.of(Family.SMALLINT);
            case "USMALLINT" -> ValueType.of(Family.INTEGER);
            case "UINTEGER" -> ValueType.of(Family.BIGINT);
            case "UBIGINT" -> ValueType.decimal(20, 0);
            case "HUGEINT", "UHUGEINT" -> ValueType.decimal(39, 0);
            case "FLOAT" -> ValueType.of(Family.REAL);
            case "DOUBLE" -> ValueType.of(Family.DOUBLE);
            case "BLOB" -> ValueType.of(Family.BINARY);
            case "TIME_NS" -> new ValueType(Family.TIME, 0, ValueType.NANOSECONDS);
            case "TIMESTAMP_S" -> new ValueType(Family.TIMESTAMP, 0, 0);
            case "TIMESTAMP_MS" -> new ValueType(Family.TIMESTAMP, 0, 3);
            case "TIMESTAMP_NS" -> new ValueType(Family.TIMESTAMP, 0, ValueType.NANOSECONDS);
            case "TIMESTAMPTZ_NS" -> new ValueType(Family.TIMESTAMP_TZ, 0, ValueType.NANOSECONDS);
            case "VARIANT" -> ValueType.of(Family.JSON);
            default -> Types.super.valueType(type);
        };
    }

    @Override
    public String spelling(final ValueType type) {
        return switch (type.family()) {
            case REAL -> "FLOAT";
            case DOUBLE -> "DOUBLE";
            case TEXT -> "VARCHAR";
            case BINARY -> "BLOB";
            default -> Types.super.spelling(type);
        };
    }

    /** A bare NULL has a type of its own, and an enum that meets other values becomes text. */
    @Override
    public Optional<String> commonType(final Column held, final Column incoming) {
        if (held.type().equals("\"NULL\"")) {
            return Optional.of(incoming.type());
        }
        if (incoming.type().equals("\"NULL\"")) {
            return Optional.of(held.type());
        }
        final boolean words = incoming.type().startsWith("ENUM(") || incoming.kind() == Kind.TEXT;
        return held.type().startsWith("ENUM(") && words ? Optional.of("VARCHAR") : Optional.empty();
    }

    @Override
    public boolean hasEndlessCalendar() {
        return true;
    }
}
