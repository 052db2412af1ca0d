package io.incremental.nifi.patterns.records;

import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.sql.ObjectName;

/**
 * LoadRecords' settings.
 *
 * @param keepsMissing whether a key's row keeps its value in a column that a JSON record lacks
 * @param batchId tells this flow file from others, and is the same when it is redelivered
 */
public record RecordsSpec(
        ObjectName table,
        LoadRules rules,
        boolean keepsMissing,
        String batchId,
        TestSuite tests,
        boolean dropWithRows) {}
