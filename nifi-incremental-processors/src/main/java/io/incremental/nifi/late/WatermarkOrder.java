package io.incremental.nifi.late;

import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Times;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What can be told about a watermark's values from their text. Text itself sorts in ways that only its database knows.
 */
record WatermarkOrder(Kind kind) {
    private static final Duration RECENT = Duration.ofHours(1);
    private static final int NEWEST_RANGES = 2;

    /** False if only the database can tell. */
    boolean isAtLeast(final String value, final String other) {
        if (value.equals(other)) {
            return true;
        }
        if (kind.isNumeric()) {
            return Bounds.isNumber(value)
                    && Bounds.isNumber(other)
                    && new BigDecimal(value).compareTo(new BigDecimal(other)) >= 0;
        }
        return instant(value)
                .flatMap(first -> instant(other).map(second -> !first.isBefore(second)))
                .orElse(false);
    }

    /** An hour before a time, and a day before a date. Any other value stays. */
    String shortlyBefore(final String value) {
        return instant(value)
                .map(time -> time.minus(RECENT))
                .map(time -> kind == Kind.TIMESTAMP_TZ
                        ? Times.text(time)
                        : kind == Kind.DATE
                                ? Times.text(LocalDate.ofInstant(time, ZoneOffset.UTC))
                                : Times.text(LocalDateTime.ofInstant(time, ZoneOffset.UTC)))
                .orElse(value);
    }

    /**
     * The slot from which ranges are checked in every run: the newest ones, and the last hour's. Ids tell no time, so
     * theirs is the time at which they were loaded.
     */
    long recentSlot(final List<RecordedRange> ranges) {
        if (ranges.isEmpty()) {
            return 0;
        }
        final RecordedRange last = ranges.getLast();
        final String recent = shortlyBefore(last.high());
        final Predicate<RecordedRange> isRecent = kind.isTemporal()
                ? range -> !isAtLeast(recent, range.high())
                : range -> range.recordedAt() > Math.max(0, last.recordedAt() - RECENT.toSeconds());
        int first = Math.max(0, ranges.size() - NEWEST_RANGES);
        while (first > 0 && isRecent.test(ranges.get(first - 1))) {
            first--;
        }
        return ranges.get(first).slot();
    }

    private Optional<Instant> instant(final String value) {
        return kind.isTemporal() ? Bounds.instant(value, "UTC") : Optional.empty();
    }
}
