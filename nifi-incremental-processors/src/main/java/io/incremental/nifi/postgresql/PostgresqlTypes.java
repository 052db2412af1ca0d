package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class PostgresqlTypes implements Types {
    @Override
    public @Nullable ValueType valueType(final TypeName type) {
        return switch (type.name()) {
            case "TEXT", "BPCHAR" -> ValueType.text(type.size().orElse(0));
            case "BYTEA" -> ValueType.of(Family.BINARY);
            case "JSONB" -> ValueType.of(Family.JSON);
            default -> Types.super.valueType(type);
        };
    }

    @Override
    public String spelling(final ValueType type) {
        return switch (type.family()) {
            case DECIMAL -> type.size() == 0 ? "numeric" : "numeric(%d,%d)".formatted(type.size(), type.scale());
            case TEXT -> type.size() == 0 ? "text" : "character varying(" + type.size() + ")";
            case BINARY -> "bytea";
            case TIME -> "time without time zone";
            case TIMESTAMP -> "timestamp without time zone";
            default -> Types.super.spelling(type).toLowerCase(Locale.ROOT);
        };
    }

    /** Many types, json among them, have no operator that compares them. */
    @Override
    public Kind kindOf(final String type) {
        return parse(type)
                .map(ValueType::family)
                .filter(family -> family != Family.JSON)
                .map(Family::kind)
                .orElse(Kind.OPAQUE);
    }

    @Override
    public ValueType nearest(final ValueType type) {
        return type.family() == Family.DECIMAL ? type : Types.super.nearest(type);
    }

    @Override
    public ValueType withRoomFor(final int digits, final int scale) {
        return ValueType.decimal(0, 0);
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

    /** A padded column ignores trailing spaces in the table too, so its keys match as they are. */
    @Override
    public boolean mayFold(final Column column) {
        return column.type().endsWith("citext") || (column.kind() == Kind.TEXT && !isPadded(column));
    }

    static boolean isPadded(final Column column) {
        return column.type().matches("character\\(.*|bpchar");
    }

    @Override
    public boolean hasEndlessCalendar() {
        return true;
    }
}
