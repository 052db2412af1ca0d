package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Guesses whether a load will find changes, from a token that moves when the source is written. A load that expects
 * some does not first ask its table, which would be one more join. A wrong guess costs time, and never a row.
 */
public final class ChangeHint {
    private static final String TEMPLATE = "changes/token";

    private @Nullable String token;
    private boolean unreadable;
    private boolean moved;
    /** Whether the token's last move brought nothing, as when another branch of the source is written. */
    private boolean misleading;
    /** Whether the last run found changes that no token showed. */
    private boolean surprised;

    private boolean expected;

    /** What one run leaves for the next. */
    record Memory(@Nullable String token, boolean unreadable, boolean misleading, boolean surprised) {
        static final Memory NONE = new Memory(null, false, false, false);
    }

    ChangeHint(final Memory memory) {
        token = memory.token;
        unreadable = memory.unreadable;
        misleading = memory.misleading;
        surprised = memory.surprised;
    }

    Memory memory() {
        return new Memory(token, unreadable, misleading, surprised);
    }

    /** Null if the warehouse gives no token for the source. */
    @Nullable
    String read(final Warehouse warehouse, final Relation source) {
        if (unreadable || !warehouse.offers(TEMPLATE)) {
            return null;
        }
        final Map<String, ?> model = Map.of("name", warehouse.literal(source.toString()));
        final Optional<Row> answer = warehouse.unlessRefused(
                () -> warehouse.read("Read Change Token", TEMPLATE, model).getFirst());
        unreadable = answer.isEmpty();
        return answer.map(row -> row.optional(0)).orElse(null);
    }

    /** Call it once a run, with the source's token if there is one. */
    public void see(final @Nullable String now) {
        moved = now != null && token != null && !now.equals(token);
        token = now;
        expected = moved ? !misleading : surprised;
        surprised = false;
    }

    public boolean expectsChanges() {
        return expected;
    }

    /** For a load to which nothing but this hint could have pointed. */
    public void learn(final boolean changed) {
        if (moved) {
            misleading = !changed;
        } else {
            surprised = changed;
        }
    }
}
