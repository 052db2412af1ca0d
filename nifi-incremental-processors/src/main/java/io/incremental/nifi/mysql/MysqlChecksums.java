package io.incremental.nifi.mysql;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Optional;

/** Every text is cast to bytes, because text of two collations cannot be joined. */
final class MysqlChecksums implements Checksums {
    /** A row that is longer than max_allowed_packet gives NULL. With 0 it differs, and is read. */
    @Override
    public String hash(final List<String> texts) {
        final List<String> bytes =
                texts.stream().map(text -> "CAST(" + text + " AS BINARY)").toList();
        return "COALESCE(CAST(CONV(LEFT(SHA2(CONCAT_WS(',', %s), 256), 14), 16, 10) AS SIGNED), 0)"
                .formatted(Checksums.list(bytes, ", "));
    }

    @Override
    public String hex(final String value) {
        return "LOWER(HEX(" + value + "))";
    }

    /** The session is in UTC. */
    @Override
    public String temporal(final String value, final ValueType type) {
        final String text = asText(value);
        return type.family() == Family.DATE
                ? text
                : "IF(%1$s LIKE '%%.%%', %2$s, %1$s)".formatted(text, withoutZeros(text));
    }

    /** The server prints a FLOAT with six digits, which are too few to tell it from the next. */
    @Override
    public Optional<String> realAsDouble(final String value) {
        return Optional.empty();
    }

    @Override
    public String asText(final String value) {
        return "CONVERT(" + value + " USING utf8mb4)";
    }

    @Override
    public String asDouble(final String value) {
        return "(" + value + " + 0e0)";
    }

    @Override
    public String joined(final String... parts) {
        return "CONCAT(" + String.join(", ", parts) + ")";
    }

    @Override
    public String string(final String value) {
        return joined("CHAR_LENGTH(" + asText(value) + ")", "':'", asText(value));
    }

    /** A TINYINT(1) may hold 2, which must not pass for true. */
    @Override
    public String bool(final String value) {
        return digits(value);
    }

    /** The sum makes a number of a BIT or a YEAR, and drops the zeros of ZEROFILL. */
    @Override
    public String digits(final String value) {
        return asText(value + " + 0");
    }

    @Override
    public String withoutZeros(final String text) {
        return "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %s))".formatted(text);
    }

    @Override
    public String whole(final String value) {
        return "CAST(" + value + " AS SIGNED)";
    }
}
