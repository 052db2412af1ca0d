package io.incremental.nifi.processors;

import io.incremental.nifi.join.JoinResult;
import io.incremental.nifi.run.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.ProcessException;

/** The joins that a processor has decided, in its local state. */
final class JoinResults {
    private static final int REMEMBERED = 1000;

    private final ProcessSession session;
    private final Map<String, String> stored;
    private boolean changed;

    JoinResults(final ProcessSession session) {
        this.session = session;
        try {
            this.stored = new HashMap<>(StateValues.joined(session.getState(Scope.LOCAL)));
        } catch (final IOException e) {
            throw new ProcessException(e);
        }
    }

    Optional<JoinResult> of(final String key) {
        return Optional.ofNullable(stored.get(key)).flatMap(json -> Json.read(json, JoinResult.class));
    }

    void add(final String key, final JoinResult result) {
        stored.put(key, Json.write(result));
        changed = true;
    }

    void save() {
        if (!changed) {
            return;
        }
        final Map<String, String> newest = stored.keySet().stream()
                .map(key -> Map.entry(
                        key,
                        key.startsWith(JobRecord.KEY)
                                ? Long.MAX_VALUE
                                : of(key).map(JoinResult::at).orElse(0L)))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(REMEMBERED
                        + stored.keySet().stream()
                                .filter(key -> key.startsWith(JobRecord.KEY))
                                .count())
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> stored.getOrDefault(entry.getKey(), "")));
        try {
            session.setState(StateValues.split(newest), Scope.LOCAL);
        } catch (final IOException e) {
            throw new ProcessException(e);
        }
    }
}
