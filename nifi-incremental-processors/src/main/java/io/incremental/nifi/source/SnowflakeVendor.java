package io.incremental.nifi.source;

import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.snowflake.SnowflakeTimes;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record SnowflakeVendor() implements Vendor {

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        final int scale = metadata.getScale(column);
        return switch (metadata.getColumnTypeName(column)) {
            case "NUMBER" -> ValueType.decimal(metadata.getPrecision(column), scale);
            case "DOUBLE" -> ValueType.of(Family.DOUBLE);
            case "BOOLEAN" -> ValueType.of(Family.BOOLEAN);
            case "VARCHAR" -> ValueType.text(metadata.getPrecision(column));
            case "BINARY" -> ValueType.of(Family.BINARY);
            case "DATE" -> ValueType.of(Family.DATE);
            case "TIME" -> new ValueType(Family.TIME, 0, scale);
            case "TIMESTAMPNTZ" -> new ValueType(Family.TIMESTAMP, 0, scale);
            case "TIMESTAMPLTZ", "TIMESTAMPTZ" -> new ValueType(Family.TIMESTAMP_TZ, 0, scale);
            case "VARIANT", "OBJECT", "ARRAY" -> ValueType.of(Family.JSON);
            default -> null;
        };
    }

    @Override
    public String select(final SourceColumn column, final String value) {
        return switch (column.family()) {
            case DATE -> SnowflakeTimes.date(value);
            case TIME -> SnowflakeTimes.time(value);
            case TIMESTAMP -> SnowflakeTimes.timestamp(value);
            case TIMESTAMP_TZ -> SnowflakeTimes.zoned(value);
            case JSON -> "TO_JSON(%s)".formatted(value);
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE, TEXT, BINARY, UUID -> value;
        };
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        final Family family = column.family();
        if (!family.hasDate() && !family.hasTime()) {
            return StandardVendor.value(results, position, family);
        }
        final String text = results.getString(position);
        return text == null ? null : Values.fit(text, Objects.requireNonNull(column.type()));
    }

    @Override
    public String literal(final SourceColumn column, final String text) {
        final String literal = Syntax.SNOWFLAKE.literal(text);
        return column.family().hasDate()
                ? "CAST(%s AS %s)".formatted(literal, new Snowflake().types().spelling(ValueType.of(column.family())))
                : literal;
    }

    @Override
    public Optional<Ranges> warehouseKind() {
        return Optional.of(new Snowflake().ranges());
    }

    @Override
    public boolean enforcesKeys() {
        return false;
    }
}
