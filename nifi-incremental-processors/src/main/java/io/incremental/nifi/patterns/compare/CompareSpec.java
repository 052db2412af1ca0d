package io.incremental.nifi.patterns.compare;

import io.incremental.nifi.compare.Comparison;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * CompareTables' settings.
 *
 * @param source null for the object that the upstream processor made
 * @param key none for the source's primary key
 */
public record CompareSpec(
        @Nullable ObjectName source,
        ObjectName table,
        List<Identifier> key,
        boolean repair,
        Comparison.Options options) {}
