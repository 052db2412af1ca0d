package io.incremental.nifi.snowflake;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Optional;

final class SnowflakeChecksums implements Checksums {
    private static final long HALF_A_MANTISSA = 1L << 26;

    @Override
    public String hash(final List<String> texts) {
        return "TO_NUMBER(LEFT(SHA2(CONCAT_WS(',', %s), 256), 14), 'xxxxxxxxxxxxxx')"
                .formatted(Checksums.list(texts, ", "));
    }

    /** A VARIANT does not keep the text that it was made from, and a DECFLOAT may be printed with an exponent. */
    @Override
    public Optional<String> text(final String value, final ValueType type) {
        return hasNoPlainText(type) ? Optional.empty() : Checksums.super.text(value, type);
    }

    @Override
    public String ownText(final Operand value) {
        if (value.typeName().matches("GEOGRAPHY|GEOMETRY")) {
            return hex("ST_ASEWKB(" + value.sql() + ")");
        }
        return value.type() == null || hasNoPlainText(value.type())
                ? asText("HASH(" + value.sql() + ")")
                : Checksums.super.ownText(value);
    }

    @Override
    public Optional<String> digest(final List<String> texts) {
        return Optional.of("SHA2(CONCAT_WS(',', %s), 256)".formatted(Checksums.list(texts, ", ")));
    }

    @Override
    public String hex(final String value) {
        return "LOWER(TO_VARCHAR(%s, 'HEX'))".formatted(value);
    }

    @Override
    public String temporal(final String value, final ValueType type) {
        if (type.family() == Family.DATE) {
            return SnowflakeTimes.date(value);
        }
        final String wallClock =
                type.family() == Family.TIMESTAMP_TZ ? "CONVERT_TIMEZONE('UTC', " + value + ")" : value;
        return withoutZeros(
                type.family() == Family.TIME ? SnowflakeTimes.time(value) : SnowflakeTimes.timestamp(wallClock));
    }

    /** A branch of a CASE may be computed for rows that do not take it, and the logarithm of zero is an error. */
    @Override
    public String logarithm(final String value) {
        return "LN(NULLIF(%s, 0))".formatted(value);
    }

    /** A cast from FLOAT is not documented to keep more than 15 digits, so it is made in two halves. */
    @Override
    public String whole(final String value) {
        return "(CAST(FLOOR(%1$s / %2$d) AS BIGINT) * %2$d + CAST(%1$s - FLOOR(%1$s / %2$d) * %2$d AS BIGINT))"
                .formatted(value, HALF_A_MANTISSA);
    }

    private static boolean hasNoPlainText(final ValueType type) {
        return type.family() == Family.JSON || (type.family() == Family.DECIMAL && type.size() == 0);
    }
}
