package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;

final class PostgresqlTypes implements Types {
    @Override
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "smallint", "integer", "bigint", "numeric" -> Kind.NUMBER;
            case "real", "double precision" -> Kind.FLOAT;
            case "text", "character varying", "character", "bpchar" -> Kind.TEXT;
            case "date" -> Kind.DATE;
            case "timestamp without time zone" -> Kind.TIMESTAMP;
            case "timestamp with time zone" -> Kind.TIMESTAMP_TZ;
            case "boolean", "uuid", "bytea", "time without time zone" -> Kind.ORDERED;
            default -> Kind.OPAQUE;
        };
    }

    @Override
    public String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String type = metadata.getColumnTypeName(column);
        final int precision = metadata.getPrecision(column);
        final boolean limited = precision > 0 && precision < Integer.MAX_VALUE;
        return switch (type) {
            case "int2", "smallserial" -> "smallint";
            case "int4", "serial" -> "integer";
            case "int8", "bigserial" -> "bigint";
            case "float4" -> "real";
            case "float8" -> "double precision";
            case "bool" -> "boolean";
            case "timestamp", "time" -> type + " without time zone";
            case "timestamptz" -> "timestamp with time zone";
            case "numeric" -> limited ? "numeric(%d,%d)".formatted(precision, metadata.getScale(column)) : type;
            case "varchar" -> "character varying" + (limited ? "(" + precision + ")" : "");
            case "bpchar" -> limited ? "character(" + precision + ")" : type;
            default -> type;
        };
    }

    @Override
    public Optional<String> widerDecimal(final int digits, final int scale, final int heldScale) {
        return Optional.of(digits == Integer.MAX_VALUE ? "numeric" : "numeric(%d,%d)".formatted(digits + scale, scale));
    }

    @Override
    public String doubleType() {
        return "double precision";
    }

    /** A padded column ignores trailing spaces in the table too, so its keys match as they are. */
    @Override
    public boolean mayFold(final Column column) {
        return column.type().endsWith("citext")
                || (column.kind() == Kind.TEXT && !column.type().matches("character\\(.*|bpchar"));
    }
}
