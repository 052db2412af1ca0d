package io.incremental.nifi.changelog;

import io.debezium.data.SpecialValueDecimal;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import io.incremental.nifi.sql.Times;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Debezium's own conversions, which round, shift and replace values. Each value becomes text as the
 * log's parser gave it. Bytes become the characters of the same codes.
 */
public final class RawValues implements CustomConverter<SchemaBuilder, RelationalColumn> {
    /** The row has to be read from its table. A real value that equals this only costs that read. */
    public static final String UNREADABLE = "\uFFFF";

    private static final int LAST_YEAR = 9999;

    public static byte[] bytes(final String raw) {
        return raw.getBytes(StandardCharsets.ISO_8859_1);
    }

    @Override
    public void configure(final java.util.Properties properties) {}

    @Override
    public void converterFor(final RelationalColumn column, final ConverterRegistration<SchemaBuilder> registration) {
        registration.register(SchemaBuilder.string().optional(), RawValues::text);
    }

    private static @Nullable String text(final @Nullable Object value) {
        return switch (value) {
            case null -> null;
            case String text -> text;
            case byte[] bytes -> new String(bytes, StandardCharsets.ISO_8859_1);
            case Boolean flag -> flag ? "t" : "f";
            case BigDecimal number -> number.toPlainString();
            case SpecialValueDecimal number ->
                number.getDecimalValue().map(BigDecimal::toPlainString).orElse(UNREADABLE);
            case Number number -> number.toString();
            case LocalDate date -> isUsual(date.getYear()) ? Times.text(date) : UNREADABLE;
            case LocalDateTime time -> isUsual(time.getYear()) ? Times.text(time) : UNREADABLE;
            // The parser gives a time with no zone as an instant of UTC.
            case Instant time -> text(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
            case OffsetDateTime time -> isUsual(time.getYear()) ? Times.text(time.toInstant()) : UNREADABLE;
            case ZonedDateTime time -> text(time.toOffsetDateTime());
            default -> UNREADABLE;
        };
    }

    /** Infinity comes as a far year. */
    private static boolean isUsual(final int year) {
        return year >= 1 && year <= LAST_YEAR;
    }
}
