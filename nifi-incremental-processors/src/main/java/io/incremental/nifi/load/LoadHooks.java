package io.incremental.nifi.load;

import io.incremental.nifi.run.Load;
import java.util.List;
import java.util.Optional;

/** Work that shares a load's transaction. Neither part runs again when the flow file is replayed. */
public interface LoadHooks {
    LoadHooks NONE = new LoadHooks() {};

    /** Whether they may change the table's rows in ways that the load does not count. */
    default boolean mayChangeRows() {
        return false;
    }

    /** The condition for the table's rows that the source stands for, if it is a copy of only some. */
    default Optional<String> scope() {
        return Optional.empty();
    }

    default void before() {}

    default void after(final List<Load> loads) {}

    /** The counts as the run is to report them. */
    default List<Load> reported(final List<Load> loads) {
        return loads;
    }
}
