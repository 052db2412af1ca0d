package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Relation;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the processor that makes a window and the one that loads it tell each other within a run. It exists on one node
 * only, so it holds nothing but hints.
 */
public final class Relay {
    private static final int REMEMBERED = 1000;
    private static final Map<String, Relay> BY_WINDOW = new LinkedHashMap<>();

    private final Relation source;
    private final @Nullable String token;
    private volatile @Nullable Forecast forecast;

    /**
     * A look-up of the window's maker that the load has outdated.
     *
     * @param sql its text in the next run, if that is known
     */
    record Forecast(String stage, @Nullable String sql) {}

    private Relay(final Relation source, final @Nullable String token) {
        this.source = source;
        this.token = token;
    }

    static synchronized Relay open(
            final String runId, final Relation view, final Relation source, final @Nullable String token) {
        final Relay relay = new Relay(source, token);
        BY_WINDOW.put(runId + view, relay);
        if (BY_WINDOW.size() > REMEMBERED) {
            BY_WINDOW.remove(BY_WINDOW.keySet().iterator().next());
        }
        return relay;
    }

    static synchronized Optional<Relay> find(final String runId, final Relation view) {
        return Optional.ofNullable(BY_WINDOW.get(runId + view));
    }

    /** What the window reads. */
    public Relation source() {
        return source;
    }

    /** The source's token from before the window was made. See {@link ChangeHint}. */
    public @Nullable String token() {
        return token;
    }

    /** Says that a stage of the window's maker will have another text in the next run, and which if that is known. */
    public void outdate(final String stage, final Optional<String> sql) {
        forecast = new Forecast(stage, sql.orElse(null));
    }

    Optional<Forecast> forecast() {
        return Optional.ofNullable(forecast);
    }
}
