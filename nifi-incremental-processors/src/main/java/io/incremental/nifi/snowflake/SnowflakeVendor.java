package io.incremental.nifi.snowflake;

import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Snowflake as a source. */
public final class SnowflakeVendor implements Vendor {
    /** Stands for the type of a column that is read as standard JSON. */
    private static final String STANDARD_JSON = "JSON";

    private static final Pattern STRING_OR_UNDEFINED = Pattern.compile("(\"(?:[^\"\\\\]++|\\\\.)*+\")|undefined");

    private final SnowflakeTypes types = new SnowflakeTypes();

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equals("Snowflake");
    }

    @Override
    public Optional<Dialect> dialect() {
        return Optional.of(new Snowflake());
    }

    @Override
    public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
        return types.valueType(TypeName.of(types.resultType(metadata, column)));
    }

    @Override
    public SourceColumn portable(final SourceColumn column, final boolean sameKind) {
        return switch (column.typeName()) {
            case "GEOGRAPHY", "GEOMETRY" -> column.as("ST_ASEWKT(" + column.sql() + ")", "VARCHAR", Family.TEXT);
            case "VECTOR" -> column.as("CAST(" + column.sql() + " AS ARRAY)", "ARRAY", Family.JSON);
            default -> column;
        };
    }

    /** Snowflake prints a NULL in an array as undefined, which no other database takes for JSON. */
    @Override
    public SourceColumn forOtherKind(final SourceColumn column) {
        return column.family() == Family.JSON ? column.as(column.sql(), STANDARD_JSON, Family.JSON) : column;
    }

    @Override
    public String select(final SourceColumn column, final String value) {
        return switch (column.family()) {
            case DATE -> SnowflakeTimes.date(value);
            case TIME -> SnowflakeTimes.time(value);
            case TIMESTAMP -> SnowflakeTimes.timestamp(value);
            case TIMESTAMP_TZ -> SnowflakeTimes.zoned(value);
            // A structured value does not become a VARIANT by itself.
            case JSON -> "TO_JSON(CAST(%s AS VARIANT))".formatted(value);
            case REAL, DOUBLE -> SnowflakeFloats.text(value);
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, TEXT, BINARY, UUID -> value;
        };
    }

    @Override
    public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
            throws SQLException {
        if (column.family().kind() == Kind.FLOAT) {
            final String digits = results.getString(position);
            return digits == null ? null : SnowflakeFloats.parse(digits, column.name());
        }
        if (column.typeName().equals(STANDARD_JSON)) {
            final String json = results.getString(position);
            return json == null || !json.contains("undefined")
                    ? json
                    : STRING_OR_UNDEFINED.matcher(json).replaceAll(found -> found.group(1) == null ? "null" : "$1");
        }
        if (!column.family().isTemporal()) {
            return Vendor.super.read(results, position, column);
        }
        final String text = results.getString(position);
        return text == null ? null : Values.fit(text, Objects.requireNonNull(column.type()));
    }

    @Override
    public String literal(final SourceColumn column, final String text) {
        final String literal = Snowflake.SYNTAX.literal(text);
        return column.family().hasDate()
                ? "CAST(%s AS %s)".formatted(literal, types.spelling(ValueType.of(column.family())))
                : literal;
    }

    /** No other type holds its values. */
    @Override
    public boolean isBuiltIn(final String typeName) {
        return typeName.equals(SnowflakeTypes.DECFLOAT);
    }

    /** A DECFLOAT may be printed with an exponent, whose zeros must stay. Snowflake has no TRIM(TRAILING). */
    @Override
    public SourceColumn asDigits(final SourceColumn number) {
        final String text = "CAST(" + number.sql() + " AS VARCHAR)";
        return number.as(
                "CASE WHEN %1$s ILIKE '%%e%%' OR %1$s NOT LIKE '%%.%%' THEN %1$s ELSE %2$s END"
                        .formatted(text, new SnowflakeChecksums().withoutZeros(text)),
                "VARCHAR",
                Family.TEXT);
    }

    /** A bare literal is a NUMBER, which has too few digits for some values of the other types. */
    @Override
    public String number(final SourceColumn column, final String digits) {
        return column.family().kind() == Kind.FLOAT || isBuiltIn(column.typeName())
                ? "CAST(%s AS %s)".formatted(Snowflake.SYNTAX.literal(digits), column.typeName())
                : digits;
    }
}
