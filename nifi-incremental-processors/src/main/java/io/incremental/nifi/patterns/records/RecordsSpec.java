package io.incremental.nifi.patterns.records;

import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.sql.ObjectName;

/** LoadRecords' settings. The batch id tells this flow file from others, and is the same when it is redelivered. */
public record RecordsSpec(ObjectName table, LoadRules rules, String batchId, TestSuite tests, boolean dropWithRows) {}
