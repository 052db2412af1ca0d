package io.incremental.nifi.bulk;

import io.incremental.nifi.sql.Syntax;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type in no database's spelling.
 *
 * @param size a decimal's precision or a text's length; 0 if it has no limit
 * @param scale the digits after the point, of a decimal or of a second
 */
public record ValueType(Family family, int size, int scale) {
    private static final int MAX_DIGITS = 38;
    private static final int FALLBACK_SCALE = 18;
    private static final int LONG_DIGITS = 18;
    private static final int SPARE_SCALE = 9;
    private static final int MAX_LENGTH = 10_485_760;
    private static final int MICROSECONDS = 6;
    private static final int NANOSECONDS = 9;
    private static final Pattern ARGUMENTS = Pattern.compile("\\((\\d+)(?:, ?(-?\\d+))?\\)");

    public static ValueType of(final Family family) {
        return new ValueType(family, 0, family.hasTime() ? MICROSECONDS : 0);
    }

    public static ValueType decimal(final int precision, final int scale) {
        return scale < 0 && precision > 0
                ? new ValueType(Family.DECIMAL, precision - scale, 0)
                : new ValueType(Family.DECIMAL, precision <= 0 ? 0 : Math.max(precision, scale), Math.max(scale, 0));
    }

    /** A decimal for these digits before and after the point, and for those that later values are likely to have. */
    public static ValueType withRoomFor(final int digits, final int scale, final Syntax syntax) {
        return switch (syntax) {
            case POSTGRESQL -> decimal(0, 0);
            case DUCKDB -> decimal(Math.max(LONG_DIGITS, digits + scale), scale);
            // Snowflake cannot add decimals later.
            case SNOWFLAKE -> decimal(MAX_DIGITS, Math.min(MAX_DIGITS - digits, Math.max(scale, SPARE_SCALE)));
        };
    }

    public static ValueType text(final int length) {
        return new ValueType(Family.TEXT, length < 0 || length > MAX_LENGTH ? 0 : length, 0);
    }

    /** Reads a type as a warehouse's catalog spells it. Empty if it is of no family. */
    public static Optional<ValueType> parse(final Syntax syntax, final String type) {
        final Matcher arguments = ARGUMENTS.matcher(type);
        final boolean sized = arguments.find();
        final int size = sized ? Integer.parseInt(arguments.group(1)) : 0;
        final int scale = sized && arguments.group(2) != null ? Integer.parseInt(arguments.group(2)) : 0;
        final boolean snowflake = syntax == Syntax.SNOWFLAKE;
        final int digits = sized ? size : snowflake ? NANOSECONDS : MICROSECONDS;
        return Optional.ofNullable(
                switch (arguments.replaceFirst("").toUpperCase(Locale.ROOT)) {
                    case "BOOLEAN" -> of(Family.BOOLEAN);
                    case "TINYINT", "UTINYINT", "SMALLINT" -> of(Family.SMALLINT);
                    case "USMALLINT", "INTEGER" -> of(Family.INTEGER);
                    case "UINTEGER", "BIGINT" -> of(Family.BIGINT);
                    case "UBIGINT" -> decimal(20, 0);
                    case "HUGEINT", "UHUGEINT" -> decimal(39, 0);
                    case "NUMERIC", "DECIMAL", "NUMBER" -> decimal(size, scale);
                    case "REAL", "FLOAT" -> of(snowflake ? Family.DOUBLE : Family.REAL);
                    case "DOUBLE", "DOUBLE PRECISION" -> of(Family.DOUBLE);
                    case "TEXT", "VARCHAR", "CHARACTER VARYING", "CHARACTER", "BPCHAR" -> text(size);
                    case "BYTEA", "BLOB", "BINARY" -> of(Family.BINARY);
                    case "DATE" -> of(Family.DATE);
                    case "TIME", "TIME WITHOUT TIME ZONE" -> new ValueType(Family.TIME, 0, digits);
                    case "TIME_NS" -> new ValueType(Family.TIME, 0, NANOSECONDS);
                    case "TIMESTAMP", "TIMESTAMP WITHOUT TIME ZONE", "TIMESTAMP_NTZ" ->
                        new ValueType(Family.TIMESTAMP, 0, digits);
                    case "TIMESTAMP_S" -> new ValueType(Family.TIMESTAMP, 0, 0);
                    case "TIMESTAMP_MS" -> new ValueType(Family.TIMESTAMP, 0, 3);
                    case "TIMESTAMP_NS" -> new ValueType(Family.TIMESTAMP, 0, NANOSECONDS);
                    case "TIMESTAMP WITH TIME ZONE", "TIMESTAMP_TZ", "TIMESTAMP_LTZ" ->
                        new ValueType(Family.TIMESTAMP_TZ, 0, digits);
                    case "JSON", "JSONB", "VARIANT", "OBJECT", "ARRAY" -> of(Family.JSON);
                    case "UUID" -> of(Family.UUID);
                    default -> null;
                });
    }

    /** The nearest type that the warehouse has. Where it is narrower, each value has to be checked. */
    public ValueType within(final Syntax syntax) {
        if (family == Family.DECIMAL && syntax != Syntax.POSTGRESQL && (size == 0 || size > MAX_DIGITS)) {
            return decimal(MAX_DIGITS, size == 0 ? FALLBACK_SCALE : Math.min(scale, FALLBACK_SCALE));
        }
        return family.hasTime()
                ? new ValueType(family, 0, syntax == Syntax.SNOWFLAKE ? NANOSECONDS : MICROSECONDS)
                : this;
    }

    /** Whether some value of this type has more digits than the other type. */
    public boolean exceeds(final ValueType other) {
        return family == Family.DECIMAL ? !equals(other) : scale > other.scale;
    }

    /** The type of a new column, as the warehouse's catalog spells it. */
    public String spelling(final Syntax syntax) {
        final ValueType held = within(syntax);
        final String digits = "(" + held.size + "," + held.scale + ")";
        return switch (family) {
            case BOOLEAN -> pick(syntax, "boolean", "BOOLEAN", "BOOLEAN");
            case SMALLINT -> pick(syntax, "smallint", "SMALLINT", "NUMBER(38,0)");
            case INTEGER -> pick(syntax, "integer", "INTEGER", "NUMBER(38,0)");
            case BIGINT -> pick(syntax, "bigint", "BIGINT", "NUMBER(38,0)");
            case DECIMAL ->
                pick(syntax, size == 0 ? "numeric" : "numeric" + digits, "DECIMAL" + digits, "NUMBER" + digits);
            case REAL -> pick(syntax, "real", "FLOAT", "FLOAT");
            case DOUBLE -> pick(syntax, "double precision", "DOUBLE", "FLOAT");
            case TEXT ->
                size == 0
                        ? pick(syntax, "text", "VARCHAR", "VARCHAR(16777216)")
                        : pick(syntax, "character varying(" + size + ")", "VARCHAR", "VARCHAR(" + size + ")");
            case BINARY -> pick(syntax, "bytea", "BLOB", "BINARY(8388608)");
            case DATE -> pick(syntax, "date", "DATE", "DATE");
            case TIME -> pick(syntax, "time without time zone", "TIME", "TIME(9)");
            case TIMESTAMP -> pick(syntax, "timestamp without time zone", "TIMESTAMP", "TIMESTAMP_NTZ(9)");
            case TIMESTAMP_TZ ->
                pick(syntax, "timestamp with time zone", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP_TZ(9)");
            case JSON -> pick(syntax, "json", "JSON", "VARIANT");
            case UUID -> pick(syntax, "uuid", "UUID", "VARCHAR(36)");
        };
    }

    private static String pick(
            final Syntax syntax, final String postgresql, final String duckDb, final String snowflake) {
        return switch (syntax) {
            case POSTGRESQL -> postgresql;
            case DUCKDB -> duckDb;
            case SNOWFLAKE -> snowflake;
        };
    }
}
