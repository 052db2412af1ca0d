package io.incremental.nifi.source;

import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.sql.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source's watermark, as the bounds of ranges need it. */
record SourceWatermark(
        SourceDatabase database, SourceSession session, SourceTable table, SourceColumn column, String zone) {

    RangeSql sql() {
        return new RangeSql(column.sql(), text -> database.literal(column, text));
    }

    /** The condition that a watermark is neither in the future nor infinite. */
    String isSettled() {
        final Vendor vendor = session.vendor();
        final Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        final LocalDateTime wallClock = LocalDateTime.ofInstant(now, ZoneId.of(zone));
        final Optional<String> present = Optional.ofNullable(
                switch (column.family()) {
                    case DATE -> Times.text(wallClock.toLocalDate());
                    case TIMESTAMP -> Times.text(wallClock);
                    case TIMESTAMP_TZ -> Times.text(now);
                    case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE, TEXT, BINARY, TIME, JSON, UUID ->
                        null;
                });
        return present.map(time -> column.sql() + " <= " + database.literal(column, time))
                .or(() -> vendor.settled(column))
                .or(() ->
                        vendor.warehouseKind().flatMap(ranges -> ranges.isFinite(vendor.hashed(column), column.sql())))
                .orElse("1 = 1");
    }

    /** A bound is compared in the warehouse too, so it has no more digits than that keeps. */
    @Nullable
    String read(final ResultSet results, final int position) throws SQLException {
        try {
            final String text = session.vendor().read(results, position, column);
            return text != null && column.family().hasTime() && database.narrows(column)
                    ? Times.toMicroseconds(text)
                    : text;
        } catch (final Unfit e) {
            throw SourceRows.unfit(table, column, e);
        }
    }
}
