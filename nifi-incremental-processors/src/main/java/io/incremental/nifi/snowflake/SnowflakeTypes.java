package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

final class SnowflakeTypes implements Types {
    static final String DECFLOAT = "DECFLOAT";

    private static final int MAX_SCALE = 37;

    @Override
    public @Nullable ValueType valueType(final TypeName type) {
        final int digits = type.size().orElse(secondDigits());
        return switch (type.name()) {
            case "NUMBER" -> ValueType.decimal(type.size().orElse(0), type.scale());
            case DECFLOAT -> ValueType.decimal(0, 0);
            case "FLOAT" -> ValueType.of(Family.DOUBLE);
            case "BINARY" -> ValueType.of(Family.BINARY);
            case "TIMESTAMP_NTZ" -> new ValueType(Family.TIMESTAMP, 0, digits);
            case "TIMESTAMP_TZ", "TIMESTAMP_LTZ" -> new ValueType(Family.TIMESTAMP_TZ, 0, digits);
            case "VARIANT", "OBJECT", "ARRAY", "MAP" -> ValueType.of(Family.JSON);
            default -> Types.super.valueType(type);
        };
    }

    @Override
    public String spelling(final ValueType type) {
        return switch (type.family()) {
            case BOOLEAN, DATE -> type.family().name();
            case SMALLINT, INTEGER, BIGINT -> "NUMBER(38,0)";
            case DECIMAL -> Types.super.spelling(type).replace("DECIMAL", "NUMBER");
            case REAL, DOUBLE -> "FLOAT";
            case TEXT -> type.size() == 0 ? "VARCHAR(16777216)" : "VARCHAR(" + type.size() + ")";
            case BINARY -> "BINARY(8388608)";
            case TIME -> "TIME(9)";
            case TIMESTAMP -> "TIMESTAMP_NTZ(9)";
            case TIMESTAMP_TZ -> "TIMESTAMP_TZ(9)";
            case JSON -> "VARIANT";
            case UUID -> "VARCHAR(36)";
        };
    }

    @Override
    public Kind kindOf(final String type) {
        return type.matches("GEOGRAPHY|GEOMETRY") ? Kind.OPAQUE : Types.super.kindOf(type);
    }

    @Override
    public int secondDigits() {
        return ValueType.NANOSECONDS;
    }

    @Override
    public ValueType nearest(final ValueType type) {
        final ValueType near = Types.super.nearest(type);
        return near.scale() > MAX_SCALE ? ValueType.decimal(near.size(), MAX_SCALE) : near;
    }

    /** A column's scale cannot grow later, so it starts with some to spare. */
    @Override
    public ValueType withRoomFor(final int digits, final int scale) {
        final int spareScale = 9;
        return ValueType.decimal(
                ValueType.MAX_DIGITS, Math.min(ValueType.MAX_DIGITS - digits, Math.max(scale, spareScale)));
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
        return scale == heldScale && digits != Integer.MAX_VALUE
                ? Optional.of("NUMBER(%d,%d)".formatted(Math.min(digits, 38 - scale) + scale, scale))
                : Optional.empty();
    }

    /** Another database's UUID arrives as text. Text that is no UUID fails the cast. */
    @Override
    public Optional<String> commonType(final Column held, final Column incoming) {
        return held.type().equals("UUID") && incoming.type().equals(spelling(ValueType.of(Family.UUID)))
                ? Optional.of(held.type())
                : Optional.empty();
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
