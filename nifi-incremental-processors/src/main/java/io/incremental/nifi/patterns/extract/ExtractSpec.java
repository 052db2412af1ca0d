package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.late.Lookback;
import io.incremental.nifi.load.InferredKey;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ExtractTable's settings.
 *
 * @param audit null for EXTRACT_AUDIT in the table's schema
 * @param columns the columns to extract; none means all
 * @param watermark null if every run reads the whole source
 * @param primaryKey whether the source's primary key stands in for a missing business key
 */
public record ExtractSpec(
        ObjectName source,
        ObjectName table,
        @Nullable ObjectName audit,
        List<Identifier> columns,
        @Nullable Identifier watermark,
        Lookback lookback,
        String zone,
        LoadRules rules,
        InferredKey.Use primaryKey,
        boolean keysOnly,
        boolean truncateTimes,
        TestSuite tests,
        boolean dropWithRows) {}
