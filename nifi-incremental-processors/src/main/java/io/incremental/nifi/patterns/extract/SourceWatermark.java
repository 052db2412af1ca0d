package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source table's watermark column.
 *
 * @param zone the time zone of a date or a zone-less time
 */
record SourceWatermark(SourceDatabase source, SourceTable table, SourceColumn column, String zone) {
    static final String PROPERTY = "Watermark Column";

    SourceWatermark {
        if (column.type() == null || column.family().kind() == Kind.ORDERED) {
            throw Failure.invalidSetting(
                    "Watermark Column names %s, whose type %s cannot be a watermark."
                            .formatted(Failure.excerpt(column.name()), column.typeName()),
                    "Choose a date, timestamp, number or text.");
        }
    }

    /** The table's rows by ranges of the watermark, for the check for late rows. */
    RangeSource ranges(final List<SourceColumn> columns) {
        return source.vendor().hash(columns).isPresent()
                ? new HashedRanges(this, columns)
                : new FetchedRanges(this, columns);
    }

    RangeSql sql() {
        return new RangeSql(column.sql(), this::literal);
    }

    String literal(final String text) {
        return source.literal(column, text);
    }

    /** The highest watermark among the rows that pass the filter. */
    Optional<String> upperBound(final Optional<String> filter) {
        final String condition = Stream.concat(filter.stream(), source.vendor().settled(column).stream())
                .collect(Collectors.joining(" AND "));
        return source.highest("Fix Upper Bound", table, column, condition);
    }

    /** The condition that a watermark is neither in the future nor infinite. */
    String isSettled() {
        final Vendor vendor = source.vendor();
        if (!column.family().hasDate()) {
            return vendor.settled(column)
                    .or(() -> vendor.dialect()
                            .flatMap(own -> own.ranges().isFinite(vendor.asColumn(column), column.sql())))
                    .orElse("1 = 1");
        }
        final Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        final LocalDateTime wallClock = LocalDateTime.ofInstant(now, ZoneId.of(zone));
        final String local =
                column.family() == Family.DATE ? Times.text(wallClock.toLocalDate()) : Times.text(wallClock);
        return column.sql() + " <= " + literal(column.family() == Family.TIMESTAMP_TZ ? Times.text(now) : local);
    }

    /** The bound of a range, from the first value of a row. */
    @Nullable
    String readBound(final ResultSet row) throws SQLException {
        final String text = source.first(row, table, column);
        return text == null ? null : asBound(text);
    }

    /** The warehouse compares a range's bounds too, so they have no more digits than it keeps. */
    String asBound(final String text) {
        return column.family().hasTime() && source.narrows(column) ? Times.toMicroseconds(text) : text;
    }

    /** A value from the warehouse as the source writes it. Empty for the likes of -infinity, which bound nothing. */
    Optional<String> fromWarehouse(final String text) {
        final Family family = column.family();
        if (!family.hasDate()) {
            return Optional.of(text);
        }
        try {
            final String value = family == Family.DATE ? text.replaceFirst(" \\d\\d:.*\\d$", "") : text;
            return Optional.ofNullable(Values.fit(value, new ValueType(family, 0, ValueType.NANOSECONDS)));
        } catch (final Unfit e) {
            return Optional.empty();
        }
    }
}
