package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;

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

    /** A number's precision can change, but never its scale. Sums and products claim all 38 digits. */
    @Override
    public Optional<String> widerDecimal(final int digits, final int scale, final int heldScale) {
        return scale == heldScale
                ? Optional.of("NUMBER(%d,%d)".formatted(Math.min(digits, 38 - scale) + scale, scale))
                : Optional.empty();
    }

    @Override
    public String doubleType() {
        return "FLOAT";
    }

    @Override
    public int fractionDigits(final String type) {
        return 9;
    }

    @Override
    public boolean widensAnyType() {
        return false;
    }

    /** A FLOAT may be printed with only ten digits. */
    @Override
    public boolean printsFloatsExactly() {
        return false;
    }

    @Override
    public boolean inheritsCollation() {
        return true;
    }
}
