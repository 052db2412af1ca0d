package io.incremental.nifi.files;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The schema that a change event may carry. Only it tells that a number is a date, or that text is a decimal. */
record EventSchema(String json, Map<String, JsonNode> fields) {
    static final EventSchema NONE = new EventSchema("", Map.of());

    private static final String UNAVAILABLE = "__debezium_unavailable_value";
    private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(StandardCharsets.UTF_8);
    /** The placeholder as text, as bytes, and in arrays of text, numbers and UUIDs, and in a map. */
    private static final Set<String> PLACEHOLDERS = Set.of(
            UNAVAILABLE,
            Base64.getEncoder().encodeToString(UNAVAILABLE_BYTES),
            Json.write(List.of(UNAVAILABLE)),
            Arrays.toString(UNAVAILABLE_BYTES).replace(" ", ""),
            Json.write(List.of(UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString())),
            Json.write(Map.of(UNAVAILABLE, UNAVAILABLE)));

    /** Whether the value stands for a large one that an update has left as it was. */
    static boolean isUnavailable(final @Nullable Object value) {
        return value != null && PLACEHOLDERS.contains(value.toString());
    }

    /** The schema of the next event, which is mostly this one again. */
    EventSchema orOf(final @Nullable Object next) {
        final String text = next instanceof Records.Nested nested ? nested.json() : "";
        if (text.equals(json)) {
            return this;
        }
        final Map<String, JsonNode> found = new HashMap<>();
        Json.read(text, JsonNode.class)
                .ifPresent(envelope -> envelope.path("fields").forEach(part -> {
                    if (part.path("field").asText().matches("before|after")) {
                        part.path("fields")
                                .forEach(field -> found.put(field.path("field").asText(), field));
                    }
                }));
        return new EventSchema(text, found);
    }

    Optional<ValueType> type(final String name) {
        final JsonNode field = fields.get(name);
        if (field == null) {
            return Optional.empty();
        }
        final JsonNode parameters = field.path("parameters");
        final int precision = parameters.path("connect.decimal.precision").asInt();
        return Optional.ofNullable(
                switch (logical(field)) {
                    case "Decimal" ->
                        precision == 0
                                ? null
                                : ValueType.decimal(
                                        precision, parameters.path("scale").asInt());
                    case "VariableScaleDecimal" -> null;
                    case "Date", "IsoDate" -> ValueType.of(Family.DATE);
                    case "Time", "MicroTime", "NanoTime" -> ValueType.of(Family.TIME);
                    case "Timestamp", "MicroTimestamp", "NanoTimestamp" -> ValueType.of(Family.TIMESTAMP);
                    case "ZonedTimestamp" -> ValueType.of(Family.TIMESTAMP_TZ);
                    case "Json" -> ValueType.of(Family.JSON);
                    case "Uuid" -> ValueType.of(Family.UUID);
                    default -> plain(field.path("type").asText());
                });
    }

    Object decode(final String name, final Object value, final long line) {
        final JsonNode field = fields.get(name);
        try {
            return field == null ? value : decode(field, value);
        } catch (final IllegalArgumentException | DateTimeException e) {
            throw new Failure(
                    ErrorCode.BAD_DATA,
                    "In line %d, the value %s of %s is not what the event's schema says."
                            .formatted(line, Failure.excerpt(value.toString()), Failure.excerpt(name)),
                    "Correct the event.",
                    e);
        }
    }

    private static Object decode(final JsonNode field, final Object value) {
        final String text = value.toString();
        return switch (logical(field)) {
            case "Decimal" ->
                value instanceof String
                        ? decimal(text, field.path("parameters").path("scale").asInt())
                        : value;
            case "VariableScaleDecimal" -> {
                final Map<String, @Nullable Object> parts = JsonRecords.members(value);
                yield decimal(String.valueOf(parts.get("value")), Integer.parseInt(String.valueOf(parts.get("scale"))));
            }
            case "Date" -> Times.text(LocalDate.ofEpochDay(Long.parseLong(text)));
            case "IsoDate" -> text.replace("Z", "");
            case "Time" -> time(text, ChronoUnit.MILLIS);
            case "MicroTime" -> time(text, ChronoUnit.MICROS);
            case "NanoTime" -> time(text, ChronoUnit.NANOS);
            case "Timestamp" -> timestamp(text, ChronoUnit.MILLIS);
            case "MicroTimestamp" -> timestamp(text, ChronoUnit.MICROS);
            case "NanoTimestamp" -> timestamp(text, ChronoUnit.NANOS);
            case "Json" -> new Records.Nested(text);
            default ->
                field.path("type").asText().equals("bytes")
                        ? Base64.getDecoder().decode(text)
                        : value;
        };
    }

    private static @Nullable ValueType plain(final String type) {
        return switch (type) {
            case "boolean" -> ValueType.of(Family.BOOLEAN);
            case "int8", "int16", "int32", "int64" -> ValueType.of(Family.BIGINT);
            case "float", "double" -> ValueType.of(Family.DOUBLE);
            case "string" -> ValueType.text(0);
            case "bytes" -> ValueType.of(Family.BINARY);
            case "array", "struct", "map" -> ValueType.of(Family.JSON);
            default -> null;
        };
    }

    private static String logical(final JsonNode field) {
        final String name = field.path("name").asText();
        return name.substring(name.lastIndexOf('.') + 1);
    }

    private static Records.Numeral decimal(final String base64, final int scale) {
        final BigInteger unscaled = new BigInteger(Base64.getDecoder().decode(base64));
        return new Records.Numeral(new BigDecimal(unscaled, scale).toPlainString(), true);
    }

    private static String time(final String count, final ChronoUnit unit) {
        return Times.text(
                LocalTime.ofNanoOfDay(Duration.of(Long.parseLong(count), unit).toNanos()));
    }

    private static String timestamp(final String count, final ChronoUnit unit) {
        return Times.text(LocalDateTime.ofInstant(Instant.EPOCH.plus(Long.parseLong(count), unit), ZoneOffset.UTC));
    }
}
