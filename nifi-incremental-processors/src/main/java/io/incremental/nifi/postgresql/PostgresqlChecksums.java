package io.incremental.nifi.postgresql;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

final class PostgresqlChecksums implements Checksums {
    private static final long LARGEST_HASH = (1L << 56) - 1;

    @Override
    public String hash(final List<String> texts) {
        return "CAST(CAST('x' || encode(substr(sha256(convert_to(%s, 'UTF8')), 1, 7), 'hex') AS bit(56)) AS bigint)"
                .formatted(row(texts));
    }

    /** The columns' hashes are hashed again, or a sum would miss two rows that swap a value. */
    @Override
    public String ownHash(final List<Operand> alike, final List<String> texts) {
        final List<String> hashes = new ArrayList<>();
        alike.forEach(value -> hashes.add(ownHash(value, hashes.size() + 1)));
        if (!texts.isEmpty()) {
            hashes.add("hashtextextended(%s COLLATE \"C\", 0)".formatted(row(texts)));
        }
        return hashes.stream()
                .map(hash -> "COALESCE(" + hash + ", 0)")
                .collect(Collectors.joining(" # ", "(hashint4extended(0, ", ") & " + LARGEST_HASH + ")"));
    }

    /** The planner expects a range for each key, and would sort whole rows on disk to group them. */
    @Override
    public String fence() {
        return " OFFSET 0";
    }

    @Override
    public Optional<String> digest(final List<String> texts) {
        return Optional.of("encode(sha256(convert_to(%s, 'UTF8')), 'hex')".formatted(row(texts)));
    }

    @Override
    public String hex(final String value) {
        return "encode(%s, 'hex')".formatted(value);
    }

    /** The driver keeps DateStyle at ISO. */
    @Override
    public String temporal(final String value, final ValueType type) {
        return asText(type.family() == Family.TIMESTAMP_TZ ? value + " AT TIME ZONE 'UTC'" : value);
    }

    @Override
    public String decimal(final String value, final ValueType type) {
        return "CAST(%1$s AS text)"
                .formatted(type.size() > 0 && type.scale() == 0 ? value : "trim_scale(" + value + ")");
    }

    /** A server without trim_scale is read row by row. */
    @Override
    public boolean worksOn(final DatabaseMetaData metadata) throws SQLException {
        final int firstWithTrimScale = 13;
        return metadata.getDatabaseMajorVersion() >= firstWithTrimScale;
    }

    /** A function takes at most 100 arguments, and an array any number. */
    private static String row(final List<String> texts) {
        return "array_to_string(ARRAY[%s], ',', %s)".formatted(String.join(", ", texts), NULL);
    }

    /**
     * The server's hash of a bigint folds it to 32 bits, so that 1 equals 2^32, and its hash of a numeric ignores the
     * sign. A seed has neither flaw. The binary form of the other types does not depend on the session's settings.
     */
    private static String ownHash(final Operand value, final int position) {
        // The hash of a float's zero is its seed, and a bigint stands in a seed's place. Small seeds would cancel out.
        final long seed = new SplittableRandom(position).nextLong() >>> 1;
        final String hash = switch (value.typeName().replaceAll("\\(.*?\\)", "")) {
            case "smallint", "integer" -> "hashint4extended(%s, %d)";
            case "boolean" -> "hashint4extended(CAST(%s AS integer), %d)";
            case "bigint" -> "hashint4extended(%3$d, %1$s)";
            case "real", "double precision" -> "hashfloat8extended(%s, %d)";
            case "text", "character varying" -> "hashtextextended(%s COLLATE \"C\", %d)";
            case "character", "bpchar" -> "hashbpcharextended(%s COLLATE \"C\", %d)";
            case "uuid" -> "uuid_hash_extended(%s, %d)";
            case "date", "timestamp without time zone" -> "timestamp_hash_extended(%s, %d)";
            case "timestamp with time zone" -> "timestamp_hash_extended(%s AT TIME ZONE 'UTC', %d)";
            // Only a numeric with no precision can be infinite, which hashes like NaN.
            case "numeric" ->
                value.typeName().contains("(")
                        ? "hashint4extended(CASE WHEN %1$s < 0 THEN -%3$d ELSE %3$d END,"
                                + " hash_numeric_extended(%1$s, 1))"
                        : "hashtextextended(CAST(trim_scale(%s) AS text), %d)";
            default -> "hashtextextended(encode(sha256(record_send(ROW(%s))), 'hex'), %d)";
        };
        return hash.formatted(value.sql(), seed, position);
    }
}
