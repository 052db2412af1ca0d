package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.late.Lookback;
import io.incremental.nifi.sql.Identifier;
import org.jspecify.annotations.Nullable;

/**
 * How a watermark column is read.
 *
 * @param persistentColumn its name in the persistent table, if that differs
 * @param zone the time zone of zone-less watermarks
 * @param strict whether the window leaves out rows that tie with its start
 * @param sliceRows about how many rows one transaction loads, or 0 for all
 */
public record WatermarkSpec(
        Identifier column,
        @Nullable Identifier persistentColumn,
        Lookback lookback,
        String zone,
        boolean strict,
        boolean failOnNull,
        long sliceRows) {}
