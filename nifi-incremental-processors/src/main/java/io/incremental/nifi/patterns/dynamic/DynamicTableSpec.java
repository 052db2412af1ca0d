package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a dynamic table holds, as the user typed it.
 *
 * @param columns the columns to keep; none means all
 */
public record DynamicTableSpec(
        ObjectName table,
        @Nullable ObjectName source,
        @Nullable UserTemplate query,
        Mode mode,
        List<Identifier> columns,
        List<Transform> transforms,
        LoadRules rules,
        RefreshPolicy refresh,
        boolean dropWithRows) {
    public enum Mode {
        QUERY,
        HISTORY,
        CURRENT
    }

    public record Transform(Identifier column, UserTemplate expression) {}
}
