package io.incremental.nifi.load;

import io.incremental.nifi.sql.Identifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How rows become a table's content, as the user typed it. With no key, rows are appended.
 *
 * @param tracked the columns whose change starts a new row of history; none means all
 * @param keyInDoubt whether nobody typed the key and nothing enforces it, so that each load must check it
 * @param sourceChange what it means if a source with neither key nor window has lost only some of its rows
 */
public record LoadRules(
        List<Identifier> key,
        List<Identifier> versions,
        DriftPolicy drift,
        DeleteRules deletes,
        boolean history,
        List<Identifier> tracked,
        boolean keyInDoubt,
        SourceChange sourceChange,
        Loader loader,
        @Nullable Identifier surrogateKey) {
    public LoadRules(
            final List<Identifier> key,
            final List<Identifier> versions,
            final DriftPolicy drift,
            final DeleteRules deletes,
            final boolean history,
            final List<Identifier> tracked) {
        this(
                key,
                versions,
                drift,
                deletes,
                history,
                tracked,
                false,
                SourceChange.UNKNOWN,
                Loader.PERSISTENT_STAGE,
                null);
    }

    public LoadRules withKey(final List<Identifier> found, final boolean inDoubt) {
        return new LoadRules(
                found, versions, drift, deletes, history, tracked, inDoubt, sourceChange, loader, surrogateKey);
    }

    public LoadRules with(final SourceChange change) {
        return new LoadRules(key, versions, drift, deletes, history, tracked, keyInDoubt, change, loader, surrogateKey);
    }

    public LoadRules with(final Loader other) {
        return new LoadRules(
                key, versions, drift, deletes, history, tracked, keyInDoubt, sourceChange, other, surrogateKey);
    }

    public LoadRules(final List<Identifier> key, final List<Identifier> versions, final DriftPolicy drift) {
        this(key, versions, drift, DeleteRules.NONE, false, List.of());
    }

    public LoadRules withSurrogateKey(final @Nullable Identifier name) {
        return new LoadRules(key, versions, drift, deletes, history, tracked, keyInDoubt, sourceChange, loader, name);
    }
}
