package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** Keeps look-ups in a table as cheap as the rows that they find. A warehouse that needs no indexes does nothing. */
public interface Indexes {
    /** Columns to index. A key is joined on, so its order is free; other columns are read in order. */
    record Need(Columns columns, boolean key) {}

    /** For a warehouse that needs indexes and statistics. */
    interface Provider extends Extension {
        Indexes of(Warehouse warehouse, Relation table);
    }

    static Indexes of(final Warehouse warehouse, final Relation table) {
        return warehouse
                .dialect()
                .extension(Provider.class)
                .map(provider -> provider.of(warehouse, table))
                .orElseGet(() -> new Indexes() {});
    }

    /** Adds an index on expressions, each in parentheses. */
    default void ensure(final String expressions) {}

    /** Adds the indexes that are missing, and refreshes statistics once the change is a large share of the table. */
    default void maintain(final List<Need> needs, final long changedRows) {}
}
