package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import java.util.Optional;

final class DuckDbTypes implements Types {
    @Override
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL" -> Kind.NUMBER;
            case "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "UHUGEINT" -> Kind.NUMBER;
            case "FLOAT", "DOUBLE" -> Kind.FLOAT;
            case "VARCHAR" -> Kind.TEXT;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> Kind.TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS" -> Kind.TIMESTAMP_TZ;
            default -> Kind.ORDERED;
        };
    }

    @Override
    public int fractionDigits(final String type) {
        return switch (type) {
            case "TIMESTAMP_S" -> 0;
            case "TIMESTAMP_MS" -> 3;
            case "TIMESTAMP_NS", "TIMESTAMPTZ_NS" -> 9;
            default -> Types.super.fractionDigits(type);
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
}
