package io.incremental.nifi.patterns;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import java.util.List;

/** One processor's work for one run. A run, a dry run and the Verify button all go through it. */
public interface Planner {
    Result carryOut(RunContext context, Lineage lineage);

    /** Whether it must see what the run has committed so far. */
    default boolean buildsOnRun() {
        return true;
    }

    /** A planner that begins with the same look-ups run after run, and waits for nothing between them. */
    interface Routine extends Planner {
        /** The settings that decide the look-ups. */
        List<?> subjects();
    }

    /** Whether it holds a connection to a source beside the one to the warehouse. */
    default boolean readsSource() {
        return false;
    }

    /** Work for which {@link #readsSource} holds. */
    interface WithSource extends Planner {
        @Override
        default boolean readsSource() {
            return true;
        }
    }
}
