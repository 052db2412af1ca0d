package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Kind;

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
}
