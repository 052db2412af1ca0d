package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;

/** Keeps the surrogate keys of a loaded table right in the rows that the load itself does not write. */
record SurrogateUpkeep(SurrogateKey surrogate, Description table, Columns columns) {
    SurrogateUpkeep {
        if (table.columns()
                .named(surrogate.column().name())
                .filter(held -> held.kind() != Kind.TEXT)
                .isPresent()) {
            throw surrogate.taken(table.name());
        }
    }

    boolean isNeeded() {
        return surrogate.isOutdated(table.name(), flagged());
    }

    /** Call it under the lock, after the load's writes. */
    void carryOut(final boolean redefined, final List<Load> loads, final boolean followedDeletes) {
        if (table.exists()) {
            surrogate.complete(table.name(), flagged(), redefined);
        }
        if (followedDeletes) {
            surrogate.afterDeletes(table.name(), flagged());
        }
        Indexes.of(surrogate.warehouse(), table.name())
                .maintain(
                        List.of(new Indexes.Need(columns.with(List.of(surrogate.column())), false)),
                        table.columns().has(surrogate.column())
                                ? Load.total(loads).changed()
                                : Long.MAX_VALUE);
    }

    private boolean flagged() {
        return DeleteRules.hasFlag(columns);
    }
}
