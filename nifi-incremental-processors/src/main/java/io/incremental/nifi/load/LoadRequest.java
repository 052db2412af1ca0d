package io.incremental.nifi.load;

import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One load of one table.
 *
 * @param key tells this load from the run's other loads of the table, and is the same on a replay
 * @param window the incremental view's window, if the source's rows came through one
 * @param views the views that must still be this run's once the source has been read
 */
public record LoadRequest(
        Relation table,
        Relation source,
        LoadRules rules,
        String key,
        Lineage.Feed feed,
        @Nullable Window window,
        List<Lineage.View> views,
        LoadHooks hooks) {
    boolean hasHooks() {
        return !hooks.equals(LoadHooks.NONE);
    }
}
