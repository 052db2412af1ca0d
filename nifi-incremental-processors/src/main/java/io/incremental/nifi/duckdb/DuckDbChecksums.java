package io.incremental.nifi.duckdb;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class DuckDbChecksums implements Checksums {
    @Override
    public String hash(final List<String> texts) {
        return "CAST('0x' || left(sha256(concat_ws(',', %s)), 14) AS BIGINT)".formatted(Checksums.list(texts, ", "));
    }

    /** The hash of a number of 128 bits is the same for 0 and -1, so only the plainest types are hashed as they are. */
    @Override
    public String ownHash(final List<Operand> alike, final List<String> texts) {
        final Stream<String> values = alike.stream()
                .map(value -> value.typeName().matches("BOOLEAN|(SMALL|BIG)INT|INTEGER|DATE|TIMESTAMP|VARCHAR")
                        ? value.sql()
                        : ownText(value));
        return Stream.concat(values, texts.stream()).collect(Collectors.joining(", ", "(hash(hash(", ")) >> 8)"));
    }

    @Override
    public Optional<String> digest(final List<String> texts) {
        return Optional.of("sha256(concat_ws(',', %s))".formatted(Checksums.list(texts, ", ")));
    }

    @Override
    public String hex(final String value) {
        return "lower(hex(" + value + "))";
    }

    @Override
    public String temporal(final String value, final ValueType type) {
        if (type.family() != Family.TIMESTAMP_TZ) {
            return asText(value);
        }
        return asText(
                type.scale() > ValueType.MICROSECONDS ? "epoch_ns(" + value + ")" : "timezone('UTC', " + value + ")");
    }

    /** A type with no digit before the point prints 0.5 as .5. */
    @Override
    public String decimal(final String value, final ValueType type) {
        return type.size() == type.scale()
                ? withoutZeros("replace(%s, '.', '0.')".formatted(digits(value)))
                : Checksums.super.decimal(value, type);
    }
}
