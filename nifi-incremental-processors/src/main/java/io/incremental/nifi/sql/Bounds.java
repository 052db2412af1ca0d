package io.incremental.nifi.sql;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values of a watermark column as people type them, turned into text that reads the same in every session. */
public final class Bounds {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,60}(?:\\.\\d{1,60})?(?:[eE][+-]?\\d{1,3})?");
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})(?:[T ]+(\\d{1,2}:\\d{2}(?::\\d{2}(?:\\.\\d{1,9})?)?))?"
                    + " *(Z|UTC|[+-]\\d{2}(?::?\\d{2})?)?");
    private static final DateTimeFormatter WALL_CLOCK = DateTimeFormatter.ISO_LOCAL_DATE_TIME;

    private record Typed(LocalDateTime local, @Nullable ZoneId offset) {
        /** A zone-less column can hold a time that the zone's clocks skip. */
        LocalDateTime onTheClockOf(final String zone) {
            return offset == null ? local : LocalDateTime.ofInstant(instant(zone), ZoneId.of(zone));
        }

        /** The first instant at which the clocks show this time or a later one. */
        Instant instant(final String zone) {
            final ZoneId clocks = offset == null ? ZoneId.of(zone) : offset;
            final ZoneOffsetTransition change = clocks.getRules().getTransition(local);
            return change != null && change.isGap()
                    ? change.getInstant()
                    : local.atZone(clocks).toInstant();
        }
    }

    private Bounds() {}

    public static boolean isNumber(final String text) {
        return NUMBER.matcher(text).matches();
    }

    /** A time with no offset is a time in the zone. */
    public static String parse(final String parameter, final String typed, final Column column, final String zone) {
        final String text = typed.strip().replaceFirst("^(['\"])(.*)\\1$", "$2");
        final Optional<String> value = switch (column.kind()) {
            case NUMBER, FLOAT -> Optional.of(text).filter(Bounds::isNumber);
            case DATE ->
                time(text)
                        .map(time -> time.onTheClockOf(zone))
                        .filter(time -> time.toLocalTime().equals(LocalTime.MIDNIGHT))
                        .map(time -> time.toLocalDate().toString());
            case TIMESTAMP ->
                time(text)
                        .map(time -> WALL_CLOCK.format(time.onTheClockOf(zone)).replace('T', ' '));
            case TIMESTAMP_TZ -> instant(text, zone);
            case TEXT -> Optional.of(typed);
            case ORDERED, OPAQUE -> Optional.of(text);
        };
        return value.orElseThrow(() -> new Failure(
                ErrorCode.INVALID_PARAMETER,
                "The parameter %s, %s, is not a value for the %s column %s."
                        .formatted(parameter, Failure.excerpt(typed), column.type(), column),
                column.kind().isNumeric()
                        ? "Write digits, with a point for decimals and no other separator."
                        : "Write the year first, as in 2024-01-31"
                                + (column.kind() == Kind.DATE ? "." : " 18:00:00.")));
    }

    /** Whether the first of two parsed values is the later. False if only the warehouse can tell. */
    public static boolean isAfter(final Column column, final String first, final String second) {
        return column.kind().isNumeric()
                ? new BigDecimal(first).compareTo(new BigDecimal(second)) > 0
                : column.kind().isTemporal() && first.compareTo(second) > 0;
    }

    /** The instant of a temporal value, as text for a zoned literal. */
    public static Optional<String> instant(final String text, final String zone) {
        return time(text).map(time -> utc(time.instant(zone)));
    }

    private static String utc(final Instant instant) {
        return WALL_CLOCK.format(instant.atOffset(ZoneOffset.UTC)).replace('T', ' ') + "+00:00";
    }

    private static Optional<Typed> time(final String text) {
        final Matcher parts = TIME.matcher(text.toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        try {
            final LocalDateTime local = LocalDate.of(
                            Integer.parseInt(parts.group(1)),
                            Integer.parseInt(parts.group(2)),
                            Integer.parseInt(parts.group(3)))
                    .atTime(
                            parts.group(4) == null
                                    ? LocalTime.MIDNIGHT
                                    : LocalTime.parse(parts.group(4).replaceFirst("^\\d:", "0$0")));
            return Optional.of(new Typed(local, parts.group(5) == null ? null : ZoneId.of(parts.group(5))));
        } catch (final DateTimeException e) {
            return Optional.empty();
        }
    }
}
