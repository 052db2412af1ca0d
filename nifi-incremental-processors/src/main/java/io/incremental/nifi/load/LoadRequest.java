package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One load of one table.
 *
 * @param key tells this load from the run's other loads of the table, and is the same on a replay
 * @param window the incremental view's window, if the source's rows came through one
 * @param views the views that must still be this run's once the source has been read
 * @param defined present if the table is to remember the load's definition
 */
public record LoadRequest(
        Relation table,
        Relation source,
        LoadRules rules,
        String key,
        Lineage.Feed feed,
        @Nullable Window window,
        List<Lineage.View> views,
        LoadHooks hooks,
        Optional<Feed> defined) {
    boolean hasHooks() {
        return !hooks.equals(LoadHooks.NONE);
    }

    Window.Strategy strategy() {
        return window == null ? Window.Strategy.WATERMARKS : window.strategy();
    }

    /** The window, if it was made for this table. */
    Optional<Window> ownWindow(final Syntax syntax) {
        return Optional.ofNullable(window).filter(given -> given.table().matches(syntax, table));
    }

    /** An incremental view from an earlier run still overlaps the table, and says so in its stamp. */
    LoadRequest orWindowOf(final Description view) {
        final Window found =
                window == null ? view.stamp().map(ViewStamp::window).orElse(null) : window;
        return new LoadRequest(table, source, rules, key, feed, found, views, hooks, defined);
    }

    public LoadRequest reading(final Lineage.Feed rows, final List<Lineage.View> watched) {
        return new LoadRequest(table, source, rules, key, rows, window, watched, hooks, defined);
    }
}
