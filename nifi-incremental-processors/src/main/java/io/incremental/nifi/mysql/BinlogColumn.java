package io.incremental.nifi.mysql;

import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.changelog.RawValues;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.TypeName;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column as the catalog has it, which tells how to read its values in the binlog. */
record BinlogColumn(String name, String dataType, String columnType, String charset, String extra) {
    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Pattern PLAIN_ENUM = Pattern.compile("enum\\('[\\w .+/-]*+'(?:,'[\\w .+/-]*+')*+\\)");
    private static final String ZERO_TIMESTAMP = Times.text(Instant.EPOCH);

    /** See {@link ChangeLog#decoder}. */
    Optional<UnaryOperator<String>> decoder(final Family family) {
        if (extra.matches("(?i).*(?:VIRTUAL|STORED|PERSISTENT).*")) {
            return Optional.empty();
        }
        final UnaryOperator<String> decoder = switch (dataType) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" ->
                family == Family.BOOLEAN ? raw -> raw.matches("[01]") ? raw : RawValues.UNREADABLE : whole();
            // With a fixed number of decimals, a query rounds the value.
            case "float", "double" -> columnType.contains("(") ? null : UnaryOperator.identity();
            case "decimal", "date", "datetime" -> UnaryOperator.identity();
            case "timestamp" -> raw -> raw.equals(ZERO_TIMESTAMP) ? RawValues.UNREADABLE : raw;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> text();
            case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
                raw -> Values.binary(RawValues.bytes(raw));
            // The binlog leaves out the zeros at the end.
            case "binary" -> {
                final int length = TypeName.of(columnType).size().orElse(1);
                yield raw -> Values.binary(Arrays.copyOf(RawValues.bytes(raw), length));
            }
            case "enum" -> label();
            default -> null;
        };
        return Optional.ofNullable(decoder);
    }

    /** The binlog's parser takes every number for a signed one. */
    private UnaryOperator<String> whole() {
        final BigInteger range = BigInteger.ONE.shiftLeft(BITS.getOrDefault(dataType, Long.SIZE));
        return columnType.contains("unsigned")
                ? raw -> raw.startsWith("-") ? new BigInteger(raw).add(range).toString() : raw
                : UnaryOperator.identity();
    }

    private @Nullable UnaryOperator<String> text() {
        if (charset.startsWith("utf8")) {
            return raw -> new String(RawValues.bytes(raw), StandardCharsets.UTF_8);
        }
        return charset.matches("ascii|latin\\d")
                ? raw -> raw.chars().allMatch(letter -> letter <= Byte.MAX_VALUE) ? raw : RawValues.UNREADABLE
                : null;
    }

    /** The binlog has a label's number. The catalog prints unusual labels inexactly. */
    private @Nullable UnaryOperator<String> label() {
        if (!PLAIN_ENUM.matcher(columnType).matches()) {
            return null;
        }
        final String[] labels =
                ("','" + columnType.substring("enum('".length(), columnType.length() - 2)).split("','", -1);
        return raw -> raw.matches("\\d{1,5}") && Integer.parseInt(raw) < labels.length
                ? labels[Integer.parseInt(raw)]
                : RawValues.UNREADABLE;
    }
}
