package io.incremental.nifi.sql;

import io.incremental.nifi.error.Failure;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Values of a watermark column as people type them, turned into text that reads the same in every session. */
public final class Bounds {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,60}(?:\\.\\d{1,60})?(?:[eE][+-]?\\d{1,3})?");

    private static final int LAST_YEAR = 9999;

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
                wallClock(text, zone)
                        .filter(time -> time.toLocalTime().equals(LocalTime.MIDNIGHT))
                        .map(time -> time.toLocalDate().toString());
            case TIMESTAMP -> wallClock(text, zone).map(Times::text);
            case TIMESTAMP_TZ -> instant(text, zone).map(Times::text);
            case TEXT -> Optional.of(typed);
            case ORDERED, OPAQUE -> Optional.of(text);
        };
        return value.orElseThrow(() -> Failure.invalidParameter(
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

    /** The instant of a date or time. One that the zone's clocks skip stands for the end of that gap. */
    public static Optional<Instant> instant(final String text, final String zone) {
        return moment(text).map(moment -> {
            final ZoneId clocks = moment.offset() == null ? ZoneId.of(zone) : moment.offset();
            final ZoneOffsetTransition change = clocks.getRules().getTransition(moment.local());
            return change != null && change.isGap()
                    ? change.getInstant()
                    : moment.local().atZone(clocks).toInstant();
        });
    }

    /** A time without an offset stays as it is, because a zone-less column can hold one that the zone skips. */
    private static Optional<LocalDateTime> wallClock(final String text, final String zone) {
        return moment(text)
                .map(moment -> moment.offset() == null
                        ? moment.local()
                        : LocalDateTime.ofInstant(moment.local().toInstant(moment.offset()), ZoneId.of(zone)));
    }

    /** People type any case and spacing. Years stop at four digits, so that values sort as text. */
    private static Optional<Times.Moment> moment(final String text) {
        try {
            return Times.moment(text.toUpperCase(Locale.ROOT).replaceAll("[T ]+(?=\\d)| +", " "))
                    .filter(moment -> moment.local().getYear() <= LAST_YEAR);
        } catch (final DateTimeException e) {
            return Optional.empty();
        }
    }
}
