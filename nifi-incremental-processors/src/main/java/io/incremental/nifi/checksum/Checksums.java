package io.incremental.nifi.checksum;

import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a database hashes rows, so that another kind of database gets the same numbers for the same values. Each value is
 * first written as text in one agreed form. The defaults are standard SQL.
 *
 * <p>Different values must never have the same text. Equal values should: where they do not, as with a year before
 * Christ, the rows are read and compared in the warehouse, which costs time but gives no false result.
 */
public interface Checksums extends Extension {
    /** What stands for NULL among a row's texts. No value has this text. */
    String NULL = "'N'";

    /** The first 56 bits of the SHA-256 of the texts, joined by commas and encoded in UTF-8. It is never negative. */
    String hash(List<String> texts);

    /** The same hash whole, as hexadecimal digits in lower case. Only a warehouse needs it. */
    default Optional<String> digest(final List<String> texts) {
        return Optional.empty();
    }

    /** Bytes as hexadecimal digits in lower case. */
    String hex(String value);

    /** A date, time or timestamp as in 2024-01-31 23:59:00.5, in UTC and with no zeros at the end of a fraction. */
    String temporal(String value, ValueType type);

    /** What ends a subquery that computes hashes, if the database would otherwise plan the sums over it badly. */
    default String fence() {
        return "";
    }

    /** Whether the server is new enough. */
    default boolean worksOn(final DatabaseMetaData metadata) throws SQLException {
        return true;
    }

    /**
     * A hash for two databases of this kind, which may be quicker. It is never negative.
     *
     * @param alike the values that have the same type in both, which may be any type
     * @param texts the texts of the others
     */
    default String ownHash(final List<Operand> alike, final List<String> texts) {
        return hash(
                Stream.concat(alike.stream().map(this::ownText), texts.stream()).toList());
    }

    /** Like {@link #text}, for any type. */
    default String ownText(final Operand value) {
        return Optional.ofNullable(value.type())
                .flatMap(type -> text(value.sql(), type))
                .orElseGet(() -> string(value.sql()));
    }

    /** A value in the agreed form, or NULL. Empty if the database cannot write it so. */
    default Optional<String> text(final String value, final ValueType type) {
        return Optional.of(
                switch (type.family()) {
                    case BOOLEAN -> bool(value);
                    case SMALLINT, INTEGER, BIGINT -> digits(value);
                    case DECIMAL -> decimal(value, type);
                    case REAL, DOUBLE -> floating(asDouble(value));
                    case TEXT, JSON -> string(value);
                    case UUID -> uuid(value);
                    case BINARY -> hex(value);
                    case DATE, TIME, TIMESTAMP, TIMESTAMP_TZ -> temporal(value, type);
                });
    }

    /** A REAL as the double that its shortest digits stand for, which is how a warehouse with no REAL holds it. */
    default Optional<String> realAsDouble(final String value) {
        return Optional.of(asDouble(asText(value)));
    }

    default String asText(final String value) {
        return "CAST(" + value + " AS VARCHAR)";
    }

    default String asDouble(final String value) {
        return "CAST(" + value + " AS DOUBLE PRECISION)";
    }

    /** NULL if any part is. */
    default String joined(final String... parts) {
        return "(" + String.join(" || ", parts) + ")";
    }

    /** The length comes first, so that a comma in the text cannot pass for the end of it. */
    default String string(final String value) {
        return joined(asText("LENGTH(" + asText(value) + ")"), "':'", asText(value));
    }

    /** In lower case, with hyphens. */
    default String uuid(final String value) {
        return asText(value);
    }

    default String bool(final String value) {
        return "CASE WHEN %1$s THEN '1' WHEN NOT %1$s THEN '0' END".formatted(value);
    }

    /** An exact number with as many decimals as its type has. */
    default String digits(final String value) {
        return asText(value);
    }

    /** With no zeros at the end of a fraction, so that the scale of its type does not matter. */
    default String decimal(final String value, final ValueType type) {
        return type.scale() == 0 ? digits(value) : withoutZeros(digits(value));
    }

    /** For text that has a decimal point. */
    default String withoutZeros(final String text) {
        return "RTRIM(RTRIM(%s, '0'), '.')".formatted(text);
    }

    /**
     * Databases print doubles in different ways, and some drop digits. So this is a whole number and a power of two,
     * whose product is exactly the value. The power is right to within one, and the whole number has room for that.
     */
    default String floating(final String value) {
        final String exponent = "FLOOR(%s * 1.4426950408889634e0 - 0.5e0)".formatted(logarithm("ABS(" + value + ")"));
        final String mantissa = "(%s / POWER(%s, %s) * 4503599627370496)".formatted(value, asDouble("2"), exponent);
        return ("CASE WHEN %1$s = 0 THEN '0' WHEN ABS(%1$s) BETWEEN 1e-300 AND 1e308 THEN %2$s"
                        + " ELSE LOWER(REPLACE(%3$s, 'Infinity', 'inf')) END")
                .formatted(value, joined(asText(whole(mantissa)), "'p'", asText(whole(exponent))), asText(value));
    }

    default String logarithm(final String value) {
        return "LN(" + value + ")";
    }

    /** A double with no fraction, as an exact number. */
    default String whole(final String value) {
        return "CAST(" + value + " AS BIGINT)";
    }

    /** The texts with {@link #NULL} for each that is NULL, and the separator between them. */
    static String list(final List<String> texts, final String separator) {
        return texts.stream()
                .map(text -> "COALESCE(%s, %s)".formatted(text, NULL))
                .collect(Collectors.joining(separator));
    }
}
