package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

final class SnowflakeTypes implements Types {
    @Override
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "NUMBER" -> Kind.NUMBER;
            case "FLOAT" -> Kind.FLOAT;
            case "VARCHAR" -> Kind.TEXT;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP_NTZ" -> Kind.TIMESTAMP;
            case "TIMESTAMP_LTZ", "TIMESTAMP_TZ" -> Kind.TIMESTAMP_TZ;
            case "GEOGRAPHY", "GEOMETRY" -> Kind.OPAQUE;
            default -> Kind.ORDERED;
        };
    }

    @Override
    public String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String type = metadata.getColumnTypeName(column);
        return switch (type) {
            case "NUMBER" -> "NUMBER(%d,%d)".formatted(metadata.getPrecision(column), metadata.getScale(column));
            case "VARCHAR", "BINARY" -> "%s(%d)".formatted(type, metadata.getPrecision(column));
            case "DOUBLE" -> "FLOAT";
            case "TIME", "TIMESTAMPNTZ", "TIMESTAMPLTZ", "TIMESTAMPTZ" ->
                "%s(%d)".formatted(type.replace("TIMESTAMP", "TIMESTAMP_"), metadata.getScale(column));
            default -> type;
        };
    }
}
