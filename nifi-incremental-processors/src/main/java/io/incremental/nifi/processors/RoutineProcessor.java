package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Planner;
import java.io.IOException;
import java.util.Map;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/** A processor whose planner is a {@link Planner.Routine}. Its routines outlast a restart of NiFi. */
@Stateful(
        scopes = Scope.LOCAL,
        description = "On Snowflake, the look-ups that each job's runs begin with, so that they are sent together after"
                + " a restart too. They are SQL with watermarks in it. Clearing it changes no result.")
public abstract class RoutineProcessor extends SqlProcessor {
    private volatile @Nullable StateManager state;

    RoutineProcessor() {}

    @OnScheduled
    public void restoreRoutines(final ProcessContext context) throws IOException {
        if (state == null) {
            final StateManager manager = context.getStateManager();
            connections().routines().restore(StateValues.joined(manager.getState(Scope.LOCAL)));
            state = manager;
        }
    }

    /** A routine changes with every run, which is too often to store it each time. */
    @OnShutdown
    public void storeRoutines() throws IOException {
        final StateManager manager = state;
        final Map<String, String> packed = connections().routines().packed();
        if (manager != null && !packed.isEmpty()) {
            manager.setState(StateValues.split(packed), Scope.LOCAL);
        }
    }
}
